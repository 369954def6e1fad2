"""Programs are replaced, fail and are restarted under a stream of posts, and no event is lost."""

import http.client
import json
import os
import random
import resource
import signal
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import SANITIZED
from serving import EACH, NUMBERS, START, ServerTest, numbers, wait_until
from webhook import Webhook

ROUNDS = 4 if SANITIZED else 12
BATCH = 20

# One run counts the numbers from 1 on, and ends at the first that is missing. Under STRICT, so does a repeat.
COUNT = """EVENT Count {
  MATCH POLICY numbers AS zero { FILTER (zero.n = 0) }
    SEQ numbers AS each { FILTER (each.n = PREV(each.n, zero.n) + 1) }+
    SEQ numbers AS last { FILTER (last.n = -1) }
  WITHIN 1d
  SELECT COUNT(each) AS count
}
"""
# Its runs outgrow any --max-memory.
GREEDY = NUMBERS + "EVENT Greedy { MATCH ALL numbers AS a+ SEQ numbers AS b { FILTER (b.n < 0) } WITHIN 1d }"


class Poster(threading.Thread):
    """Posts the numbers in order, each until it is acknowledged."""

    def __init__(self, server):
        super().__init__(daemon=True)
        self.server, self.next, self.statuses, self.is_wanted = server, 0, set(), True
        self.start()

    def run(self):
        while self.is_wanted:
            try:
                body = numbers(range(self.next, self.next + BATCH))
                status = self.server.ask("POST", "/v1/streams/numbers/events", body, None).status
            except (OSError, http.client.HTTPException):
                status = None
            self.statuses.add(status)
            self.next += BATCH if status == 202 else 0
            time.sleep(0.005)

    def wait_for_more(self):
        wanted = self.next + 2 * BATCH
        wait_until(lambda: self.next >= wanted, "posts")

    def finish(self):
        """Returns the last number."""
        self.wait_for_more()
        self.is_wanted = False
        self.join()
        self.server.post(json.dumps({"time": START + self.next, "n": -1}))
        return self.next - 1


class Replacing(ServerTest):
    def test_under_posts(self):
        server = self.serve()
        text = EACH + COUNT.replace("POLICY", "STRICT")
        server.deploy("replaced", text)
        server.deploy("bystander", EACH)
        subscribers = [server.subscribe(name) for name in ("replaced", "bystander")]
        poster = Poster(server)
        for turn in range(ROUNDS):
            poster.wait_for_more()
            extra = f"EVENT Extra {{ MATCH numbers AS e {{ FILTER (e.n < -{turn + 1}) }} }}"
            self.assertEqual(server.deploy("replaced", text + extra, 200)["started_afresh"], ["Extra"])
            server.deploy("passing", EACH)
            server.ask("DELETE", "/v1/programs/passing", status=204)
        last = poster.finish()
        self.assertEqual(poster.statuses, {202})
        for subscriber in subscribers:
            self.assertEqual([match["n"] for match in subscriber.take(last + 2)], [*range(last + 1), -1])
        self.assertEqual(subscribers[0].take(1)[0]["count"], last)
        server.wait_for("replaced", events=last + 2, rejected=0, revision=ROUNDS + 1)

    def test_one_that_cannot_start_leaves_the_old_one_running(self):
        self.write("broken.ttl", "this is no Turtle")
        server = self.serve("--resource broken.ttl --output wrong=tcp://127.0.0.1:1?unknown-option=1")
        text = NUMBERS + COUNT.replace("POLICY", "STRICT")
        server.deploy("p", text)
        subscriber = server.subscribe("p")
        poster = Poster(server)
        # They fail at the check, before the old one is stopped, and after.
        for definition, reason in [
            ("EVENT", "p:1:"),
            ('KNOWLEDGE "broken.ttl"\n' + EACH, "broken.ttl:1:"),
            ({"text": EACH, "outputs": ["wrong"]}, "unknown-option"),
        ]:
            poster.wait_for_more()
            self.assertIn(reason, server.deploy("p", definition, 422)["reason"])
            self.assertEqual(server.wait_for("p", state="running", revision=1)["definition"]["text"], text)
            server.deploy("new", definition, 422)
        self.assertEqual(poster.finish(), subscriber.take(1)[0]["count"])
        self.assertEqual(os.listdir(self.folder / "semcep-state/programs"), ["p"])

    def test_one_that_cannot_be_written_leaves_the_old_ones_state(self):
        server = self.serve()
        server.deploy("p", NUMBERS + COUNT.replace("POLICY", "STRICT"))
        server.post(numbers(range(5)))
        server.wait_for("p", events=5)
        (self.folder / "semcep-state/programs/p/.partial").mkdir()
        self.assertIn(".partial", server.deploy("p", EACH, 500)["reason"])
        self.assertEqual(server.wait_for("p", state="running", revision=1)["started_afresh"], [])
        server.post(numbers([5]) + json.dumps({"time": START + 6, "n": -1}))
        self.assertEqual(server.subscribe("p", "?recent=9").take(1)[0]["count"], 5)

    def test_a_removal_ends_a_first_start(self):
        os.mkfifo(self.folder / "slow.ttl")
        server = self.serve("--resource slow.ttl")
        with ThreadPoolExecutor(2) as pool:
            deploying = pool.submit(server.deploy, "p", 'KNOWLEDGE "slow.ttl"\n' + EACH, 409)
            # It reads triples for as long as it is starting.
            with (
                (self.folder / "slow.ttl").open("wb", buffering=0) as pipe,
                self.assertRaises(BrokenPipeError),
            ):
                removing = pool.submit(server.ask, "DELETE", "/v1/programs/p", status=204)
                while not (removing.done() and removing.exception()):
                    pipe.write(b"<urn:a> <urn:b> 1 .\n" * 1000)
            removing.result()
            self.assertIn("removed", deploying.result()["reason"])
        self.assertEqual(os.listdir(self.folder / "semcep-state/programs"), [])
        server.deploy("p", EACH)

    def test_a_stream_that_is_dropped_and_comes_back_starts_empty(self):
        server = self.serve()
        server.deploy("p", EACH)
        server.post(numbers([1]))
        server.wait_for("p", events=1)
        server.deploy("p", EACH.replace("numbers", "others"), 200)
        server.post(numbers([2]), status=404)
        server.deploy("p", EACH, 200)
        server.post(numbers([3]))
        self.assertEqual([match["n"] for match in server.subscribe("p", "?recent=9").take(2)], [1, 3])

    def test_graphs_that_wait_for_their_turn_are_kept(self):
        server = self.serve()
        server.deploy("p", {"text": EACH, "max_delay": "1s"})
        server.post(numbers([0, 5000]))
        server.wait_for("p", events=1)
        text = (
            "STREAM numbers RDF TIME <urn:at>\nEVENT Each { MATCH numbers AS e { ?s <urn:n> ?n } SELECT ?n }"
        )
        for n in 1, 2, 3:
            server.deploy("p", {"text": text, "max_delay": "1s"}, 200)
            server.post(f'<urn:g> {{ <urn:s> <urn:n> {n} }} <urn:g> <urn:at> "2024-01-0{n}T00:00:00Z" .')
            server.wait_for("p", events=n + 1)
        self.assertEqual([match["n"] for match in server.subscribe("p", "?recent=9").take(3)], [0, [1], [2]])

    def test_many_changes_at_once(self):
        server = self.serve()
        server.deploy("steady", EACH)
        poster = Poster(server)

        def change(turn):
            method, body = ("DELETE", None) if turn % 3 == 2 else ("PUT", EACH if turn % 5 else "EVENT")
            return server.ask(method, "/v1/programs/p", body, None).status

        with ThreadPoolExecutor(4) as pool:
            self.assertIn(201, set(pool.map(change, range(5 * ROUNDS))))
        server.deploy("p", EACH, None)
        server.wait_for("steady", events=poster.finish() + 2)
        server.wait_for("p", state="running")
        self.assertEqual(poster.statuses, {202})


class Restarting(ServerTest):
    def test_killed_and_stopped_under_posts(self):
        hook = Webhook(self)
        server = self.serve(f"--checkpoint-every 30ms --output hook={hook.url}/{{program}}#batch=1000")
        server.deploy("p", {"text": EACH + COUNT.replace("POLICY", "NEXT"), "outputs": ["hook"]})
        server.deploy("silent", EACH)
        chance = random.Random(1)
        poster = Poster(server)
        for turn in range(ROUNDS):
            poster.wait_for_more()
            time.sleep(chance.uniform(0, 0.05))
            server.stop(signal.SIGKILL if turn % 4 else signal.SIGTERM)
            server.start()
        last = poster.finish()
        counts = wait_until(
            lambda: [match["count"] for _, match in hook.matches if "count" in match], "the count"
        )
        self.assertEqual(counts, [last])
        self.assertEqual({match["n"] for _, match in hook.matches if "n" in match}, set(range(-1, last + 1)))
        self.assertEqual({path for path, _ in hook.matches}, {"/p"})

    def test_sigterm_ends_subscriptions_and_repeats_no_match(self):
        server = self.serve("--checkpoint-every 1h")
        server.deploy("each", {"text": EACH, "max_delay": "1ms"})
        subscriber = server.subscribe("each")
        server.post(numbers([1, 2, 3]))
        server.wait_for("each", matches=2)
        server.stop()
        self.assertEqual([match["n"] for match in subscriber.take(2)], [1, 2])
        self.assertIsNone(subscriber.next())
        server.start()
        self.assertEqual(server.get("programs/each")["definition"]["max_delay"], "1ms")
        server.post(numbers([9]))
        self.assertEqual(server.subscribe("each", "?recent=9").take(1)[0]["n"], 3)

    def test_what_no_longer_starts_is_failed_alone(self):
        self.write("numbers.cep", NUMBERS)
        server = self.serve("--resource numbers.cep")
        server.deploy("including", EACH.replace(NUMBERS, 'INCLUDE "numbers.cep"\n'))
        for name in "damaged", "sound":
            server.deploy(name, EACH)
        server.stop()
        self.write("semcep-state/programs/damaged/revision.json", "{")
        server = self.serve()
        self.assertIn("offers no file", server.wait_for("including", state="failed")["error"])
        self.assertIn("is damaged", server.wait_for("damaged", state="failed")["error"])
        self.assertEqual(server.post(numbers([1]))["programs"], ["sound"])
        server.deploy("damaged", EACH, 200)
        server.ask("DELETE", "/v1/programs/including", status=204)
        self.assertEqual(server.get("health"), {"status": "ok"})

    @unittest.skipIf(min(resource.getrlimit(resource.RLIMIT_NOFILE)) < 2048, "it needs 2,048 open files")
    def test_more_open_files_than_the_usual_limit(self):
        server = self.serve()
        server.stop()
        inherited = [self.enterContext(server.log.open()).fileno() for _ in range(990)]
        server.start(["prlimit", "--nofile=1024:2048"], pass_fds=inherited)
        server.deploy("p", EACH)
        subscribers = [server.subscribe("p") for _ in range(50)]
        server.post(numbers([1]))
        self.assertEqual([subscriber.take(1)[0]["n"] for subscriber in subscribers], [1] * 50)

    def test_the_folder_and_the_port_are_its_own(self):
        server = self.serve()
        self.assertIn("another service", self.semcep("serve --listen 0", status=1).stderr)
        self.assertIn(
            "already in use", self.semcep(f"serve --listen {server.port} --state other", status=1).stderr
        )
        self.assertIn("holds other files", self.semcep("serve --listen 0 --state .", status=1).stderr)
        server.stop()
        self.write("semcep-state/format", "semcep service 2\n")
        self.assertIn("cannot read", self.semcep("serve --listen 0", status=1).stderr)


class Failing(ServerTest):
    def test_it_disturbs_no_other_and_catches_up_when_mended(self):
        server = self.serve("--max-memory 1MB --max-queue 16KB")
        server.deploy("greedy", GREEDY)
        server.deploy("each", EACH)
        server.post(numbers(range(40)))
        self.assertIn("--max-memory", server.wait_for("greedy", state="failed")["error"])
        self.assertEqual(server.get("health"), {"status": "degraded"})
        self.assertIn("has failed", server.post(numbers([40]), program="greedy", status=409)["reason"])
        sent = 40
        while not server.post(numbers(range(sent, sent + 100)))["skipped"]:
            sent += 100
            server.wait_for("each", matches=sent)
        self.assertGreater(sent, 40)
        server.deploy("greedy", EACH, 200)
        matches = server.subscribe("greedy", "?recent=100000").take(sent)
        self.assertEqual([match["n"] for match in matches], list(range(sent)))

    def test_a_full_queue_refuses_the_post_for_all(self):
        self.write("slow.ttl", "")
        server = self.serve("--max-queue 16KB --resource slow.ttl")
        server.deploy("quick", EACH)
        server.deploy("slow", 'KNOWLEDGE "slow.ttl"\n' + EACH)
        server.stop()
        # It waits for its knowledge until the pipe is closed.
        (self.folder / "slow.ttl").unlink()
        os.mkfifo(self.folder / "slow.ttl")
        server.start()
        sent = 0
        while (
            answer := server.ask("POST", "/v1/streams/numbers/events", numbers(range(sent, sent + 100)), None)
        ).status == 202:
            sent += 100
            server.wait_for("quick", events=sent)
        self.assertEqual((answer.status, answer.headers["Retry-After"]), (429, "1"))
        self.assertIn("'slow'", answer.json["reason"])
        self.assertEqual(server.get("programs/slow")["state"], "starting")
        self.write("slow.ttl", "<urn:a> <urn:b> 1 .")
        server.wait_for("slow", events=sent)
        server.post(numbers([sent]))
        for name in "quick", "slow":
            server.wait_for(name, events=sent + 1, rejected=0)


if __name__ == "__main__":
    unittest.main()
