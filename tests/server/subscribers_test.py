"""Many subscribers, slow ones and vanished ones."""

import socket
import struct
import unittest

from harness import SANITIZED
from serving import EACH, NUMBERS, ServerTest, numbers, wait_until

# A match of 4 kB for each event, so that few events fill every buffer.
WIDE = NUMBERS + f'EVENT Wide {{ MATCH numbers AS e SELECT e.n AS n, "{"x" * 4000}" AS filler }}'


class Subscribers(ServerTest):
    def wait_for_subscribers(self, server, count):
        wait_until(lambda: server.metrics()["semcep_subscribers"] == count, f"{count} subscribers")

    def test_a_hundred_at_once(self):
        server = self.serve()
        server.deploy("each", EACH)
        subscribers = [server.subscribe("each") for _ in range(100)]
        self.assertEqual(server.metrics()["semcep_subscribers"], 100)
        for first in 0, 50, 100:
            server.post(numbers(range(first, first + 50)))
            server.deploy("each", EACH, 200)
            for subscriber in subscribers:
                self.assertEqual(
                    [match["n"] for match in subscriber.take(50)], list(range(first, first + 50))
                )

    def test_past_the_limit_other_requests_are_still_served(self):
        server = self.serve()
        server.deploy("each", EACH)
        subscribers = [server.subscribe("each") for _ in range(256)]
        self.assertIn("256 subscribers", server.get("programs/each/matches", 429)["reason"])
        subscribers.pop().close()
        self.wait_for_subscribers(server, 255)
        late = server.subscribe("each")
        server.post(numbers([1]))
        self.assertEqual(late.take(1)[0]["n"], 1)

    def test_stalled_ones_neither_stall_detection_nor_grow_memory(self):
        server = self.serve("--history 2MB")
        server.deploy("wide", WIDE)
        stalled = [server.subscribe("wide") for _ in range(10)]
        sent = 0

        def memory_after(events):
            nonlocal sent
            for _ in range(events // 1000):
                server.post(numbers(range(sent, sent + 1000)))
                sent += 1000
                server.wait_for("wide", matches=sent)
            return server.metrics()["process_resident_memory_bytes"]

        warm = memory_after(8_000)

        # Each match has either come, in order, or is counted in a gap.
        expected, gaps = 0, 0
        while expected < sent:
            event = stalled[0].next()
            if event.get("event") == "gap":
                expected, gaps = expected + event["data"]["missed"], gaps + 1
            else:
                self.assertEqual(event["data"]["n"], expected)
                expected += 1
        self.assertGreater(gaps, 0)
        self.assertGreater(server.metrics()["semcep_missed_matches_total"], 0)

        if not SANITIZED:
            self.assertLess(memory_after(50_000) - warm, 16 << 20)  # of 200 MB of matches
        server.stop()  # and does not wait for the other nine

    def test_vanished_ones_are_forgotten_without_any_match(self):
        server = self.serve()
        server.deploy("each", EACH)
        for abruptly in True, False:
            with socket.create_connection(("127.0.0.1", server.port)) as connection:
                connection.sendall(b"GET /v1/programs/each/matches HTTP/1.1\r\n\r\n")
                self.wait_for_subscribers(server, 1)
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", abruptly, 0))
            self.wait_for_subscribers(server, 0)

    def test_going_on_after_the_last_id(self):
        server = self.serve()
        server.deploy("each", EACH)
        first = server.subscribe("each")
        server.post(numbers([1, 2, 3]))
        event = first.next()
        self.assertEqual(event["id"], event["data"]["@id"])
        server.wait_for("each", matches=3)

        resumed = server.subscribe("each", "?recent=3", {"Last-Event-ID": event["id"]})
        self.assertEqual([match["n"] for match in resumed.take(2)], [2, 3])
        self.assertEqual(server.subscribe("each", "?recent=1").take(1)[0]["n"], 3)
        lost = server.subscribe("each", headers={"Last-Event-ID": "forgotten"})
        self.assertEqual(lost.take(1), [{"missed": None}])
        self.assertEqual([match["n"] for match in lost.take(3)], [1, 2, 3])
        fresh = server.subscribe("each")
        server.post(numbers([4]))
        self.assertEqual(fresh.take(1)[0]["n"], 4)


if __name__ == "__main__":
    unittest.main()
