"""What the service refuses: strangers, other sites, other files, and oversized or malformed requests."""

import json
import os
import re
import socket
import unittest

from description import operations
from serving import EACH, NUMBERS, TOKEN, ServerTest, numbers


class Token(ServerTest):
    def test_another_address_needs_one(self):
        os.environ.pop("SEMCEP_TOKEN", None)
        # Were the refusal to fail, the wrong program would still end the call.
        for address in "0.0.0.0:0", "[::]:0", "128.0.0.1:0":
            self.assertIn(
                "needs a token", self.semcep(f"serve absent.cep --listen {address}", status=2).stderr
            )
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_weak_one_is_refused(self):
        for text, message in {
            "short": "16 or more",
            "\n": "is empty",
            "with a space in it": "16 or more",
        }.items():
            self.write("token", text)
            self.assertIn(message, self.semcep("serve --listen 0 --token-file token", status=2).stderr)

    def test_every_route_with_data_wants_it(self):
        server = self.serve(token=TOKEN)
        server.deploy("x", EACH)
        for method, template, operation in operations():
            path = re.sub(r"{\w+}", "x", template.replace("{file}", "main.js"))
            for given in None, f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer ":
                status = 200 if operation.get("security") == [] else 401
                server.ask(method, path, status=status, headers={"Authorization": given})
        self.assertEqual(server.get("programs/x")["revision"], 1)
        server.ask("GET", "/v1/programs", headers={"Host": "events.example.org"})

    def test_from_a_file(self):
        self.write("token", f"{TOKEN}\n")
        server = self.serve("--token-file token")
        self.assertEqual(server.ask("GET", "/v1/programs", status=401).headers["WWW-Authenticate"], "Bearer")
        server.ask("GET", "/v1/programs", headers={"Authorization": f"bearer {TOKEN}"})


class OtherSites(ServerTest):
    def test_no_write_from_another_origin(self):
        server = self.serve()
        server.deploy("each", EACH)
        for headers in [
            {"Origin": "http://example.org"},
            {"Origin": "null"},
            {"Origin": f"http://127.0.0.1:{server.port + 1}"},
            {"Sec-Fetch-Site": "cross-site"},
            {"Sec-Fetch-Site": "same-site"},
        ]:
            server.ask("PUT", "/v1/programs/each", EACH, 403, headers)
            server.ask("DELETE", "/v1/programs/each", None, 403, headers)
            server.ask("POST", "/v1/streams/numbers/events", numbers([1]), 403, headers)
            self.assertNotIn(
                "Access-Control-Allow-Origin", server.ask("GET", "/v1/programs", None, 200, headers).headers
            )
        server.ask("POST", "/v1/streams/numbers/events", numbers([2]), 202, {"Origin": server.url[:-1]})
        self.assertEqual(server.subscribe("each", "?recent=9").take(1)[0]["n"], 2)

    def test_no_foreign_name_without_a_token(self):
        server = self.serve()
        for host in "example.org", "127.0.0.1.example.org", "localhost.example.org:80":
            server.ask("GET", "/v1/programs", status=403, headers={"Host": host})
        for host in "localhost:1", "LOCALHOST", "127.0.0.2", "[::1]:7370":
            server.ask("GET", "/v1/programs", headers={"Host": host})

    def test_a_refused_body_is_not_taken_for_a_request(self):
        server = self.serve()
        server.deploy("each", EACH)
        inner = "DELETE /v1/programs/each HTTP/1.1\r\nHost: localhost\r\n\r\n"
        for first in (
            "POST /v1/check HTTP/1.1\r\nOrigin: null",
            "POST /absent HTTP/1.1",
            "GET /v1/health HTTP/1.1",
        ):
            answer = server.exchange(f"{first}\r\nContent-Length: {len(inner)}\r\n\r\n{inner}".encode())
            self.assertEqual(answer.count("HTTP/1.1 "), 1, answer)
            self.assertIn("Connection: close", answer)
        server.get("programs/each")


class Requests(ServerTest):
    def test_oversized(self):
        server = self.serve("--max-body 64KB")
        server.deploy("each", EACH)
        path = "/v1/streams/numbers/events"
        large = numbers(range(100_000)).encode()
        for body in large, iter([large]):
            self.assertIn("65,536 bytes", server.ask("POST", path, body, 413).json["reason"])
        self.assertIn("1,048,576", server.deploy("each", EACH + " " * 2**20, 413)["reason"])
        self.assertEqual(server.post(numbers([1]).strip().ljust(65_536))["events"], 1)

    def test_malformed_http(self):
        server = self.serve()
        post = b"POST /v1/check HTTP/1.1\r\n"
        for request, status in {
            b"nonsense\r\n\r\n": 400,
            b"\x16\x03\x01\x02\x00\x01\r\n\r\n": 400,
            b"GET /" + b"a" * 200_000 + b" HTTP/1.1\r\n\r\n": 414,
            b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 100_000 + b"\r\n": 400,
            b"GET / HTTP/1.1\r\nRange: nonsense\r\n\r\n": 416,
            post + b"Content-Length: -1\r\n\r\n": 400,
            post + b"Content-Length: 99999999999999999999\r\n\r\n": 400,
            post + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab": 400,
            post + b"Content-Length: 10\r\n\r\nab": 400,
            post + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n": 400,
            post + b"Transfer-Encoding: chunked\r\nContent-Length: 5\r\n\r\n0\r\n\r\n": 400,
            post + b"Content-Encoding: gzip\r\nContent-Length: 2\r\n\r\nab": 415,
            post + b"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: 2\r\n\r\nab": 415,
        }.items():
            head, _, body = server.exchange(request).partition("\r\n\r\n")
            self.assertTrue(head.startswith(f"HTTP/1.1 {status} "), (request[:80], head))
            self.assertTrue(json.loads(body)["reason"])
        self.assertEqual(server.exchange(b"GET /v1/health HTTP/1.1\r\n\r\n" * 20).count('"ok"'), 20)

    def test_a_body_that_is_cut_short_is_not_taken(self):
        server = self.serve()
        server.deploy("each", EACH)
        post = "POST /v1/streams/numbers/events HTTP/1.1\r\n"
        event = numbers([1])
        for request in [
            f"{post}Content-Length: 999\r\n\r\n{event}".encode(),
            f"{post}Transfer-Encoding: chunked\r\n\r\n{len(event):x}\r\n{event}\r\n".encode(),
            f"{post}Transfer-Encoding: chunked\r\n\r\n{len(event):x}\r\n{event}more\r\n".encode(),
        ]:
            self.assertIn("HTTP/1.1 400 ", server.exchange(request), request)

    def test_malformed_definitions_and_names(self):
        server = self.serve()
        for body, reason in {
            '{"text":': "not valid JSON",
            "{" + '"a":{' * 9999: "not valid JSON",
            "{}": "lacks",
            '{"text":1}': "must be a string",
            '{"text":"","params":[]}': "must be an object",
            '{"text":"","max_delay":"soon"}': "duration",
        }.items():
            self.assertIn(reason, server.deploy("each", body, 400)["reason"])
        for name in "..", "..%2Fother", "a%00", ".hidden", "", "a" * 65:
            self.assertIn("cannot be named", server.deploy(name, EACH, 400)["reason"])
        server.ask("GET", "/page/..%2Fopenapi.json", status=404)
        server.deploy("each", EACH)
        server.get("programs/each/matches?recent=-1", 400)


class Confinement(ServerTest):
    def setUp(self):
        super().setUp()
        self.write("numbers.cep", NUMBERS)
        self.write("offered.ttl", "<urn:a> <urn:has> 1 .")
        self.write("private.ttl", "<urn:a> <urn:has> 2 .")
        # Nobody accepts, so a connection to it would stay in its backlog.
        self.endpoint = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.endpoint.setblocking(False)
        self.url = f"http://127.0.0.1:{self.endpoint.getsockname()[1]}/sparql"

    def tearDown(self):
        self.assertRaises(BlockingIOError, self.endpoint.accept)

    def test_what_is_offered_can_be_used(self):
        server = self.serve("--resource numbers.cep --resource facts=offered.ttl --kb extra=private.ttl")
        offer = {"resources": ["facts", "numbers.cep"], "default_graph": False, "services": ["extra"]}
        self.assertEqual(server.get("resources"), offer | {"inputs": [], "outputs": []})
        block = "{ { <urn:a> <urn:has> e.n } UNION { SERVICE extra { <urn:a> <urn:has> e.n } } }"
        server.deploy(
            "p", f'INCLUDE "numbers.cep" KNOWLEDGE "facts" EVENT E {{ MATCH numbers AS e {block} }}'
        )
        server.post(numbers(range(5)))
        server.wait_for("p", events=5, matches=2)

    def test_no_other_file_or_endpoint_and_no_hint_that_it_exists(self):
        self.write("relay.cep", "KNOWLEDGE $source")
        server = self.serve("--resource offered.ttl --resource relay.cep")
        forms = ['INCLUDE "{}"', 'KNOWLEDGE "{}"', 'KNOWLEDGE other "{}"', 'ONTOLOGY "{}"', "KNOWLEDGE <{}>"]
        forms += ['PARAM source = "{}" KNOWLEDGE $source', 'PARAM source = "{}" INCLUDE "relay.cep"']
        forms += ['RULES CLOCK 1s FROM "{}" {{ }}']
        places = [
            "FILE",
            "./FILE",
            f"{self.folder}/FILE",
            "offered.ttl/../FILE",
            f"file://{self.folder}/FILE",
        ]
        for form in forms:
            for place in [*places, f"{self.url}?FILE"]:
                answers = set()
                for file in "private.ttl", "nowhere.ttl":
                    text = form.format(place.replace("FILE", file)) + "\n" + EACH
                    checked = server.ask("POST", "/v1/check", text)
                    self.assertFalse(checked.json["valid"], text)
                    self.assertEqual(
                        server.deploy("p", text, 422)["diagnostics"], checked.json["diagnostics"]
                    )
                    answers.add(checked.text.replace(file, "FILE"))
                self.assertEqual(len(answers), 1, answers)

    def test_no_other_service(self):
        server = self.serve("--kb offered.ttl")
        server.deploy("p", EACH.replace("AS e", "AS e { SERVICE other { ?s ?p e.n } }"), 422)
        server.deploy("p", EACH.replace("AS e", f"AS e {{ SERVICE <{self.url}> {{ ?s ?p e.n }} }}"))
        server.post(numbers([1]))
        self.assertIn("names no knowledge source", server.wait_for("p", state="failed")["error"])

    def test_no_other_input_output_or_plan(self):
        server = self.serve()
        for member in "plan", "inputs", "knowledge", "output", "checkpoint":
            self.assertIn(
                "no member", server.deploy("p", {"text": EACH, member: "private.ttl"}, 400)["reason"]
            )
        for output in self.url, "private.ttl", "":
            self.assertIn("no output", server.deploy("p", {"text": EACH, "outputs": [output]}, 422)["reason"])
        for stream in "follow:private.ttl", f"{self.url}?", "a=private.ttl", "n" * 300:
            refusal = server.deploy("p", EACH.replace("numbers", f"`{stream}`"), 422)
            self.assertIn("cannot be given events", refusal["reason"])

    def test_an_endpoints_password_stays_with_the_operator(self):
        server = self.serve(f"--resource remote={self.url.replace('//', '//user:hidden@')}")
        for keyword in "INCLUDE", "ONTOLOGY":
            checked = server.ask("POST", "/v1/check", f'{keyword} "remote"\n{EACH}')
            self.assertFalse(checked.json["valid"])
            self.assertNotIn("hidden", checked.text)
        self.assertNotIn("hidden", json.dumps(server.get("resources")))


if __name__ == "__main__":
    unittest.main()
