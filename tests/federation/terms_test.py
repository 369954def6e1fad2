"""What a node says of itself, what it declines, and what it refuses."""

import hashlib
import json
import unittest

from nodes import BIG, CARS, END, KNOWLEDGE, SECTORS, START, SUMS, TICKS, NodeTest, ticks
from peers import Certificate
from relay import Relay
from serving import TOKEN

VOCABULARIES = """PREFIX dcat: <http://www.w3.org/ns/dcat#> PREFIX dct: <http://purl.org/dc/terms/>
PREFIX semcep: <urn:semcep:> PREFIX vocals: <http://w3id.org/rsp/vocals#>
PREFIX vsd: <http://w3id.org/rsp/vocals-sd#>
"""
ROUTE = "/v1/streams/ticks/subscription"
EACH = b"STREAM ticks (symbol STRING) EVENT E { MATCH ticks }"


def request_with(program, state=b""):
    """In version 1 of the format: no attributes, no position, no params, and one statement."""

    def text(string):
        return bytes([len(string)]) + string

    return b"\1\0\0" + text(b"\1\0\0" + text(state) + text(b"")) + b"\0\1" + text(program) + b"\0\1"


class Description(NodeTest):
    def select(self, query):
        answer = self.peer.ask("GET", "/v1/streams")
        self.assertEqual(answer.headers["Content-Type"], "text/turtle; charset=utf-8")
        self.write("streams.ttl", f"@base <http://node/v1/streams> .\n{answer.text}")
        self.write("q.rq", VOCABULARIES + query)
        return self.semcep("kb query streams.ttl @q.rq --format csv").stdout.splitlines()[1:]

    def test_streams_attributes_endpoints_and_knowledge(self):
        self.publish("--kb ../kb.ttl --publish alarms", TICKS + "STREAM alarms RDF\nSTREAM own (n INTEGER)\n")
        streams = """SELECT ?name ?url { ?d a vocals:StreamDescriptor ; dcat:dataset ?s .
          ?s a vocals:Stream ; dct:title ?name ; vocals:hasEndpoint/dcat:accessURL ?url } ORDER BY ?name"""
        self.assertEqual(
            self.select(streams),
            [f"{name},http://node/v1/streams/{name}/subscription" for name in ["alarms", "ticks"]],
        )
        attributes = """SELECT ?name ?type { ?s dct:title "ticks" ;
          semcep:attribute [ semcep:index ?i ; dct:title ?name ; semcep:type ?type ] } ORDER BY ?i"""
        self.assertEqual(
            self.select(attributes), ["time,TIMESTAMP", "symbol,STRING", "price,DOUBLE", "volume,INTEGER"]
        )
        self.assertEqual(self.select("SELECT ?n { ?s a vocals:RDFStream ; dct:title ?n }"), ["alarms"])
        self.assertEqual(
            self.select(
                "SELECT ?hash { ?s a vsd:ProcessingService ; vsd:availableGraph/semcep:sha256 ?hash }"
            ),
            [hashlib.sha256(KNOWLEDGE.encode()).hexdigest()],
        )

    def test_what_it_runs(self):
        self.publish()
        features = "SELECT ?f { ?s a vsd:PublishingService ; vsd:hasFeature ?f } ORDER BY ?f"
        both = ["urn:semcep:PushedFilters", "urn:semcep:PushedStatements"]
        for count, level in enumerate(["none", "filters", "statements"]):
            self.restart_peer(f"--accept-push {level}")
            self.assertEqual(self.select(features), both[:count])


class Declining(NodeTest):
    def assert_falls_back(self, statements, note):
        self.write_program(statements)
        run = self.read("--kb kb.ttl")
        self.assert_same(self.output_of(run), self.answer(self.lines, "--kb kb.ttl"))
        self.assertEqual(run.notes().count("declines"), 1 if note else 0, run.notes())
        self.assertRegex(run.notes(), note or "matches")

    def publish_ticks(self, options):
        self.lines = [*ticks(600), END]
        self.publish(options)
        self.post(self.lines, size=10)

    def test_by_its_flag(self):
        self.publish_ticks("--accept-push none")
        self.assert_falls_back(BIG + SUMS, r"\(it runs nothing for others\), so the raw stream is read")
        self.restart_peer("--accept-push filters")
        self.assert_falls_back(BIG + CARS, None)
        self.assert_falls_back(BIG + SUMS, "it runs filters, and no statements")

    def test_for_other_knowledge(self):
        self.write("other.ttl", KNOWLEDGE.replace(":Cars", ":Boats"))
        self.publish_ticks("--kb ../other.ttl")
        self.assert_falls_back(CARS + SUMS, None)
        self.assert_falls_back(SECTORS, "it does not have the same knowledge")
        self.restart_peer("--kb ../other.ttl --resource ../kb.ttl")
        self.assert_falls_back(SECTORS, None)

    def test_relative_iris_keep_a_statement_at_the_reader(self):
        for name in ["kb.ttl", "copy.ttl"]:
            self.write(name, KNOWLEDGE.replace(":Cars", "<#cars>"))
        self.publish_ticks("--kb ../copy.ttl")
        self.assert_falls_back(SECTORS, None)
        for relative in ["<cars>", '"cars"^^<kind>', "<< <cars> :in :Europe >>"]:
            self.write("kb.ttl", KNOWLEDGE.replace(":Cars", relative))
            self.assertIn("relative IRIs", json.dumps(self.pushed("--kb kb.ttl")))
        self.write("kb.ttl", "@base <http://example.org/> .\n" + KNOWLEDGE.replace(":Cars", "<#cars>"))
        self.assertNotIn("relative IRIs", json.dumps(self.pushed("--kb kb.ttl")))

    def test_for_lack_of_memory_in_mid_stream(self):
        self.publish_ticks("--max-memory 16KB")
        self.assert_falls_back(SUMS.replace("RANGE 20s", "RANGE 200s"), "max-memory.*so the raw stream")

    def test_too_many_keys_leave_the_column_filters(self):
        cars = "".join(f':x{n} :symbol "X{n}" ; :sector :Cars .\n' for n in range(500))
        self.write("kb.ttl", KNOWLEDGE + cars)
        self.publish_ticks("--max-body 2KB")
        self.assert_falls_back(
            CARS.replace(":Cars", ":Cars FILTER (t.volume > 50)"), "the conditions on knowledge are left out"
        )
        self.assertIn(b"volume > 50", self.relay.requests[-1])

    def test_for_lack_of_room(self):
        self.publish_ticks("")
        for _ in range(64):
            connection = self.peer.connect()
            self.addCleanup(connection.close)
            connection.request("POST", ROUTE, request_with(EACH))
            self.assertEqual(self.enterContext(connection.getresponse()).status, 200)
        self.assert_falls_back(BIG, "it has no room for more")

    def test_a_pushed_program_keeps_to_the_rules_of_access(self):
        self.publish_ticks("")
        for request, reason in [
            (request_with(b'KNOWLEDGE "../kb.ttl" ' + EACH), "offers no file"),
            (request_with(b'INCLUDE "../streams.cep" EVENT E { MATCH ticks }'), "offers no file"),
            (request_with(b"STREAM other (n STRING) " + EACH), "reads one stream"),
            (request_with(EACH, state=b"made up"), "not this node's"),
        ]:
            self.assertIn(reason, self.peer.ask("POST", ROUTE, request, 409).json["reason"])

    def test_a_request_that_is_cut_short(self):
        self.publish()
        request = request_with(EACH)
        for size in range(len(request)):
            self.peer.ask("POST", ROUTE, request[:size], 400)


class Urls(NodeTest):
    def test_a_token_through_a_proxy_with_tls_and_a_path(self):
        certificate = Certificate(self.folder)
        self.publish(token=TOKEN)
        lines = [*ticks(300), END]
        self.post(lines)
        secrets = 'PARAM password = "s3cr3t"\nEVENT Own { MATCH Big AS b { FILTER (b.s = $password) } }\n'
        self.write_program(BIG + SUMS + secrets)
        self.assertIn("401", self.read().end(1))
        self.write("token", TOKEN)
        proxy = self.enterContext(Relay(lambda: self.peer.port, certificate.context()))
        self.url = f"semceps://localhost:{proxy.port}/edge/ticks"
        self.assertIn("not trusted", self.read(query="?token-file=token").end(1))
        run = self.read(query=f"?token-file=token&ca-file={certificate.file}")
        self.assert_same(self.output_of(run), self.answer(lines))
        self.assertTrue(proxy.requests[-1].startswith(b"POST /edge/v1/streams/ticks/subscription "))
        self.assertIn(b"Sums", proxy.requests[-1])
        self.assertNotIn(b"s3cr3t", proxy.requests[-1])

    def test_starting_at_the_end(self):
        self.publish()
        self.write_program("EVENT Each { MATCH ticks AS t SELECT t.volume AS n }\n")
        self.post([json.dumps({"time": START, "volume": -1})])
        run = self.read()
        run.wait_for(-1)
        run.stop()
        run = self.read(query="?start=latest")
        for n in range(10_000):
            self.post([json.dumps({"time": START + n, "volume": n})])
            if run.matches():
                break
        self.assertGreaterEqual(run.numbers()[0], 0)

    def test_attributes_go_by_their_names(self):
        self.publish()
        self.post([json.dumps({"time": START, "symbol": "A", "volume": 3}), END], size=1)
        streams = 'STREAM ticks (n INTEGER FROM "volume", at TIMESTAMP, SYMBOL STRING)\n'
        self.write_program("EVENT Each { MATCH ticks AS t }\n", streams)
        row = json.loads(self.output_of(self.read()).splitlines()[0])
        self.assertEqual(row["t"], {"n": 3, "at": "2023-11-14T22:01:00Z", "SYMBOL": "A"})

    def test_mistakes(self):
        self.publish()
        each = "EVENT Each { MATCH ticks }\n"
        for streams, message in [
            (TICKS.replace("volume", "volme"), "has no attribute 'volme'\nhint: did you mean 'volume'?"),
            (TICKS.replace("DOUBLE", "DECIMAL"), "has 'price' as DOUBLE, not as DECIMAL"),
            ("STREAM ticks RDF\n", "the stream 'ticks' is not RDF"),
        ]:
            self.write_program(each, streams)
            self.assertIn(message, self.read().end(1))
        self.write_program(each)
        self.assertIn("publishes no stream 'tickss'\nhint: did you mean", self.read(query="s").end(1))
        self.assertIn("'push' must be none, filters or statements", self.read(query="?push=all").end(2))
        self.assertIn("it names no stream", self.read(query="/").end(2))
        wrong = self.semcep("serve streams.cep --listen 127.0.0.1:0 --publish tick", status=2)
        self.assertIn("has the stream 'tick'\nhint: did you mean 'ticks'?", wrong.stderr)


class Explaining(NodeTest):
    def explain(self, statements, query=""):
        self.write_program(statements)
        return self.semcep(f"explain p.cep --kb kb.ttl --input ticks={self.url}{query}").stdout

    def test_what_is_pushed_and_why_not_more(self):
        self.publish()
        text = self.explain(BIG + CARS + SUMS)
        self.assertRegex(
            text, r'runs there +Sums\n +sends if +e.volume > 95\n +sends if +e.symbol IN \("A", "B"\)'
        )
        text = self.explain(SUMS, "?push=filters")
        self.assertIn("sends  every event", text)
        self.assertIn(
            "Sums needs every event, as it is a windowed query; it runs here, since the URL has", text
        )
        self.assertEqual(self.relay.requests, [])


if __name__ == "__main__":
    unittest.main()
