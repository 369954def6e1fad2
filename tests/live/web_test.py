"""Server-Sent Events, WebSocket and webhooks."""

import asyncio
import base64
import itertools
import json
import threading
import time
import unittest

from peers import Certificate, HttpServer, TcpServer, WebSocketServer
from runs import CHECKPOINTS, KILLS, SECRET, Flood, LiveTest, numbers_in, reading, without_repeats

TOO_LONG = "x" * ((16 << 20) + 1)


def event(n):
    return f"id: {n}\ndata: {reading(n)}\n\n"


def next_number(request):
    return int(request.headers.get("Last-Event-ID", -1)) + 1


class EventStreams(LiveTest):
    def serve(self, answer):
        self.server = self.enterContext(HttpServer(answer))
        return f"http://127.0.0.1:{self.server.port}/feed"

    def test_a_cut_stream_goes_on_after_its_last_whole_event(self):
        def answer(request):
            if (first := next_number(request)) == 30:
                return request.reply(204)
            request.begin_events()
            return request.send("".join(map(event, range(first, first + 10))) + event(first + 10)[:-1])

        run = self.read(self.serve(answer))
        run.end()
        self.assertEqual(run.numbers(), list(range(30)))

    def test_a_server_goes_away_and_comes_back(self):
        def answer(request):
            request.begin_events()
            request.send("".join(event(next_number(request) + i) for i in range(5)))
            request.wait_for_close()

        run = self.read(self.serve(answer))
        run.wait_for(4)
        self.server.stop()
        run.wait_for_note("trying again")
        self.server.start()
        run.wait_for(9)
        self.assert_one_outage(run.stop())
        self.assertEqual(run.numbers(), list(range(10)))

    def test_kills_neither_lose_nor_repeat(self):
        enough = threading.Event()
        sent = [0]

        def answer(request):
            if enough.is_set() and next_number(request) > max(sent):
                request.reply(204)
                return
            request.begin_events()
            for n in itertools.count(next_number(request)):
                if enough.is_set() and n > max(sent):
                    return
                sent.append(n)
                request.send(event(n))
                time.sleep(0.002)

        url = self.serve(answer)
        run = self.kill_often(lambda: self.read(url, CHECKPOINTS), lambda: max(sent) // 20)
        enough.set()
        run.end()
        self.assertEqual(run.numbers(), list(range(max(sent) + 1)))

    def test_types_silence_and_length(self):
        parts = [f"event: tick\n{event(0)}", f"event: ping\ndata: ok\n\ndata: {TOO_LONG}\n\n{event(1)}"]

        def answer(request):
            if not (rest := parts[next_number(request) :]):
                return request.reply(204)
            request.begin_events()
            request.send("".join(rest))
            return request.wait_for_close()

        run = self.read(self.serve(answer) + "#event=tick&event=message&timeout=2s")
        notes = run.end()
        self.assertEqual(
            [(match["n"], match["topic"]) for match in run.matches()], [(0, "tick"), (1, "message")]
        )
        self.assertIn("1 record rejected", notes)
        self.assertIn("nothing came for 2s", notes)

    def test_tls_and_headers(self):
        requests = []

        def answer(request):
            requests.append(request)
            request.reply(204)

        client = Certificate(self.folder, "client")
        port = self.enterContext(HttpServer(answer, Certificate(self.folder).context(client))).port
        (self.folder / "headers.txt").write_text("X-B: two\r\nUser-Agent: mine\n")
        options = (
            "cert-file=client.pem&key-file=client.key&token-env=SECRET&header=X-A:one&header-file=headers.txt"
        )
        self.read(f"https://localhost:{port}/a?key={SECRET}#{options}&ca-file=localhost.pem").end()
        self.assertEqual(requests[0].path, f"/a?key={SECRET}")
        found = [requests[0].headers.get_all(name) for name in ["Authorization", "X-A", "X-B", "User-Agent"]]
        self.assertEqual(found, [[f"Bearer {SECRET}"], ["one"], ["two"], ["mine"]])
        for url in [
            f"localhost:{port}/a?key={SECRET}#{options}",
            f"127.0.0.1:{port}#{options}&ca-file=localhost.pem",
        ]:
            self.assertIn("certificate is not trusted", self.read(f"https://{url}").end(1))

    def test_a_redirect_takes_no_secret_elsewhere(self):
        seen = []

        def answer(request):
            seen.append(str(request.headers))
            request.reply(204)

        target = self.serve(answer)
        url = self.serve(lambda request: request.reply(307, {"Location": target, "Content-Length": "0"}))
        self.read(f"{url}#token={SECRET}").end()
        self.assertIn("answered 307", self.read(f"{url}#header=X-Key:{SECRET}").end(1))
        self.assertEqual([SECRET in headers for headers in seen], [False])

    def test_refusals(self):
        replies = [(503, None), (401, None), (200, {"Content-Type": "text/csv"})]
        url = self.serve(lambda request: request.reply(*replies.pop(0)))
        self.assertRegex(self.read(url).end(1), r"(?s)answered 503\); trying again.*answered 401")
        self.assertIn("'text/csv', not text/event-stream", self.read(url).end(1))
        self.assertIn("Name:value", self.read(f"{url}#header={SECRET}").end(2))
        self.assertIn("control character", self.read(f"{url}#token={SECRET}%0AHost:a").end(2))

    def test_it_pushes_back(self):
        flood = Flood()

        def answer(request):
            request.begin_events()
            for message in flood:
                request.send(f"data: {message}\n\n")
            request.wait_for_close()

        self.assert_pushes_back(self.serve(answer), flood)


class WebSockets(LiveTest):
    def serve(self, talk, **options):
        self.server = self.enterContext(WebSocketServer(talk, **options))
        return f"ws://127.0.0.1:{self.server.port}/feed"

    def test_it_subscribes_after_each_connection(self):
        numbers = itertools.count()
        greetings = []

        async def talk(client):
            greetings.append([await client.recv(), await client.recv()])
            await client.send(reading(next(numbers)))
            await client.wait_closed()

        run = self.read(self.serve(talk) + '#send={"to":"a%20b"}&send-file=secret.txt')
        run.wait_for(0)
        self.server.stop()
        run.wait_for_note("closed the connection with code 1001")
        self.server.start()
        run.wait_for(1)
        self.assert_one_outage(run.stop())
        self.assertEqual(greetings, [['{"to":"a b"}', SECRET]] * 2)

    def test_fragments_pings_and_length_over_tls(self):
        logins = []

        async def talk(client):
            async def fragments():
                yield '{"n"'
                await (await client.ping())
                yield ":1}"

            logins.append(client.request_headers["Authorization"])
            for message in [fragments(), TOO_LONG, reading(2).encode(), reading(3, "é" * 100_000)]:
                await client.send(message)
            await client.wait_closed()

        self.serve(talk, ssl=Certificate(self.folder).context())
        url = f"wss://ann:{SECRET}@localhost:{self.server.port}"
        run = self.read(f"{url}#ca-file=localhost.pem")
        run.wait_for(3)
        self.assertEqual(
            [(m["n"], m.get("pad")) for m in run.matches()], [(1, None), (2, None), (3, "é" * 100_000)]
        )
        self.assertIn("1 record rejected", run.stop())
        self.assertEqual(logins, ["Basic " + base64.b64encode(f"ann:{SECRET}".encode()).decode()])
        self.assertIn("certificate is not trusted", self.read(url).end(1))

    def test_a_dead_server_is_noticed(self):
        async def talk(client):
            client.transport.pause_reading()
            await self.server.stopping.wait()
            client.transport.abort()

        self.read(self.serve(talk) + "#keep-alive=1s").wait_for_note("lost (no answer to a ping)")

    def test_other_servers_are_refused(self):
        def greet(connection):
            connection.recv(4096)
            connection.sendall(b"HTTP/1.1 101 Yes\r\nSec-WebSocket-Accept: x\r\n\r\n")

        for server, message in [
            (HttpServer(lambda request: request.reply(404)), "answered 404 to the WebSocket handshake"),
            (TcpServer(greet), "handshake is wrong"),
        ]:
            with server:
                self.assertIn(message, self.read(f"ws://127.0.0.1:{server.port}").end(1))

    def test_it_pushes_back(self):
        flood = Flood()

        async def talk(client):
            for message in flood:
                await client.send(message)
            await client.wait_closed()

        self.assert_pushes_back(self.serve(talk), flood)

    def test_matches_that_a_server_did_not_read_are_sent_again(self):
        received = []
        clients = itertools.count()

        async def talk(client):
            if next(clients) == 0:
                client.transport.pause_reading()
                await asyncio.sleep(0.3)
                client.transport.abort()
            async for message in client:
                received.append(message)

        run = self.write(self.serve(talk, max_queue=None), 3000)
        run.end()
        self.server.stop()
        self.assertEqual(without_repeats(numbers_in(received)), list(range(3000)))


class Webhooks(LiveTest):
    def serve(self, statuses=(), tls=None):
        """It answers with `statuses`, where None hangs up, and then with 200."""
        statuses = iter(statuses)
        self.posts = []

        def answer(request):
            status = next(statuses, 200)
            post = {
                "status": status,
                "body": request.body,
                "headers": request.headers,
                "at": time.monotonic(),
            }
            self.posts.append({**post, "connection": request.connection})
            if status is None:
                request.close_connection = True
            else:
                request.reply(
                    status, {"Content-Length": "0", **({"Retry-After": "1"} if status == 429 else {})}
                )

        self.server = self.enterContext(HttpServer(answer, tls))
        return f"http://127.0.0.1:{self.server.port}/hook"

    def accepted(self):
        return numbers_in(
            line for post in self.posts if post["status"] == 200 for line in post["body"].splitlines()
        )

    def test_each_match_is_posted_over_one_connection(self):
        self.serve(tls=Certificate(self.folder).context())
        self.write(
            f"https://localhost:{self.server.port}#ca-file=localhost.pem&token-file=secret.txt", 50
        ).end()
        self.assertEqual(self.accepted(), list(range(50)))
        self.assertEqual(len({post["connection"] for post in self.posts}), 1)
        for post in self.posts:
            found = [post["headers"][name] for name in ["Idempotency-Key", "Content-Type", "Authorization"]]
            self.assertEqual(found, [json.loads(post["body"])["@id"], "application/json", f"Bearer {SECRET}"])

    def test_passing_failures_are_retried_with_the_same_batch(self):
        self.write(self.serve([200, 429, 408, 500, None]) + "#batch=100", 1000).end()
        self.assertEqual(self.accepted(), list(range(1000)))
        self.assertEqual(
            len({(post["body"], post["headers"]["Idempotency-Key"]) for post in self.posts[1:6]}), 1
        )
        self.assertGreaterEqual(self.posts[2]["at"] - self.posts[1]["at"], 1)
        self.assertEqual(max(post["body"].count(b"\n") for post in self.posts), 100)
        self.assertEqual(self.posts[0]["headers"]["Content-Type"], "application/x-ndjson")

    def test_a_refusal_ends_the_run_and_the_next_goes_on(self):
        url = self.serve([200, 422])
        notes = self.write(f"{url}?key={SECRET}", 5, "--checkpoint state").end(1)
        self.assertIn(
            f"{url}: the server answered 422 to the match {json.loads(self.posts[1]['body'])['@id']}", notes
        )
        self.write(url, 5, "--checkpoint state").end()
        self.assertEqual(without_repeats(self.accepted()), list(range(5)))

    def test_a_server_that_is_down_is_awaited_until_a_stop(self):
        url = self.serve()
        self.server.stop()
        run = self.write(url, 5)
        run.wait_for_note("not available (Connection refused)")
        self.assertIn("not confirmed", run.stop())
        run = self.write(url, 5)
        run.wait_for_note("trying again")
        self.server.start()
        run.end()
        self.assertEqual(self.accepted(), list(range(5)))

    def test_kills_lose_nothing_and_keep_the_ids(self):
        url = self.serve() + "#batch=50"
        options = "--checkpoint state --checkpoint-every 50ms --speed"
        speeds = iter([300] * KILLS + [1_000_000])
        self.kill_often(
            lambda: self.write(url, 5000, f"{options} {next(speeds)}"), lambda: len(self.posts)
        ).end()
        self.assertEqual(without_repeats(self.accepted()), list(range(5000)))
        self.assertEqual(len({line for post in self.posts for line in post["body"].splitlines()}), 5000)


if __name__ == "__main__":
    unittest.main()
