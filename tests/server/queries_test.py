"""Programs with queries in the service."""

import json
import random
import unittest
from urllib.parse import quote

from harness import SANITIZED
from query_samples import HEAD, KNOWLEDGE, SUMS, TICKS, UP
from serving import START, ServerTest

PREFIX = "PREFIX : <urn:>\n"
IDS = "STREAM ids (time TIMESTAMP, id INTEGER) AS e { ?e :id e.id ; :again e.id }\n"
# Each row lists the ids that its window has a triple of.
WINDOWS = ["RANGE 3s", "RANGE 3s STEP 2s", "NOW", "RANGE TRIPLES 3", "RANGE TRIPLES 6 STEP 3"]
LISTING = """REGISTER RSTREAM {} AS SELECT (GROUP_CONCAT(DISTINCT STR(?id)) AS ?ids)
FROM STREAM {} [{}] {{ {} }}
"""


def graph(second, triples):
    time = f'"2024-01-01T00:00:{second:02}Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
    name = f"<urn:g{second}>"
    return f"{name} <http://www.w3.org/ns/prov#generatedAtTime> {time} .\n{name} {{ {triples} }}\n"


def why(server, row, status=200):
    return server.get(f"programs/p/matches/{row['@id']}/why", status)


class Queries(ServerTest):
    def serve_sums(self):
        self.write("kb.ttl", KNOWLEDGE)
        server = self.serve("--kb kb.ttl")
        server.deploy("p", HEAD + SUMS + UP)
        return server

    def test_rows_are_matches_with_a_plan_and_metrics(self):
        server = self.serve_sums()
        server.post(TICKS, "ticks")
        server.wait_for("p", events=5, matches=3)
        first, _, up = server.subscribe("p", "?recent=9").take(3)
        self.assertEqual(server.metrics()['semcep_matches_total{program="p",event="Sums"}'], 2)
        plan = server.get("programs/p/plan")
        self.assertEqual([(each["event"], each["matches"]) for each in plan["funnels"]], [("Up", 1)])
        self.assertEqual([step["rows"] for step in plan["explain"]["reasoners"][0]["steps"][:3]], [4, 3, 2])

        answer = why(server, first)
        self.assertEqual([event["attributes"]["price"] for event in answer["events"]], ["10", "20"])
        self.assertIn("[RANGE PT1M STEP PT1M]", answer["windows"][0]["text"])
        answer = why(server, up)
        self.assertEqual([event["attributes"]["sum"] for event in answer["events"]], ["30", "40"])
        self.assertEqual(answer["windows"], [])

    def test_windows_last_over_a_replace_and_a_restart(self):
        header, *lines = TICKS.splitlines(keepends=True)
        server = self.serve_sums()
        server.post(header + lines[0], "ticks")
        server.wait_for("p", events=1)
        self.assertEqual(server.deploy("p", HEAD + SUMS, 200)["started_afresh"], [])
        server.post(header + lines[1], "ticks")
        server.wait_for("p", events=2)
        server.stop()
        server.start()
        server.post(header + lines[2], "ticks")
        [row] = server.subscribe("p", "?recent=9").take(1)
        self.assertEqual(row["sum"], 30)
        why(server, row, 410)
        longer = HEAD + SUMS.replace("RANGE PT1M", "RANGE PT2M")
        self.assertEqual(server.deploy("p", longer, 200)["started_afresh"], ["Sums"])

    def test_a_wrong_query_is_refused(self):
        server = self.serve()
        checked = server.ask("POST", "/v1/check", HEAD + SUMS.replace("WINDOW :w {", "WINDOW :v {")).json
        self.assertIn("there is no named window :v", [each["message"] for each in checked["diagnostics"]])
        missing = "SELECT * FROM <urn:kb> FROM STREAM <urn:s> [RANGE 1s] { ?s ?p ?o }"
        self.assertIn("urn:kb", server.deploy("p", missing, 422)["reason"])

    def test_streams_and_knowledge_go_by_their_iris(self):
        self.write("kb.ttl", KNOWLEDGE)
        server = self.serve("--kb <http://example.org/kb>=kb.ttl")
        for number, iri in enumerate(["<http://example.org/s?a=b#c>", f"<http://example.org/{'é/' * 100}>"]):
            query = f"SELECT ?c FROM <http://example.org/kb> FROM STREAM {iri} [NOW] "
            query += "{ :m :saw ?s . ?c :ticker ?s }"
            status = server.deploy("p", PREFIX + query, 200 if number else 201)
            self.assertEqual([stream["name"] for stream in status["streams"]], [iri])
            subscriber = server.subscribe("p")
            server.post(graph(number, '<urn:m> <urn:saw> "A"'), quote(iri, safe=""))
            [row] = subscriber.take(1)
            self.assertEqual(row["c"], "urn:a")
            [event] = why(server, row)["events"]
            self.assertEqual([fact["triple"] for fact in event["facts"]], [':m :saw "A"'])

    def test_a_connector_feeds_a_stream_by_its_iri(self):
        self.write("s.nq", "")
        server = self.serve("--input <urn:s>=follow:s.nq")
        query = "SELECT ?o FROM STREAM <urn:s> [NOW] { ?s ?p ?o }"
        for name, text in ("p", query), ("q", "STREAM named RDF <urn:s>\n" + query):
            [stream] = server.deploy(name, text)["streams"]
            self.assertFalse(stream["accepts_posts"])
            server.post(graph(0, "<urn:a> <urn:b> 1"), quote("<urn:s>", safe=""), name, 409)
        self.write("s.nq", graph(1, "<urn:a> <urn:b> 7") + graph(2, "<urn:a> <urn:b> 8"))
        for name in "p", "q":
            self.assertEqual(server.subscribe(name, "?recent=9").take(1)[0]["o"], 7)

    def test_the_events_of_a_row_are_those_that_it_lists(self):
        chance = random.Random(1)
        queries = [LISTING.format(f"Q{n}", "ids", each, "?e ?p ?id") for n, each in enumerate(WINDOWS)]
        # These events come several at once, by the clock.
        queries.append("REGISTER QUERY Copy SELECT ?id FROM STREAM ids [RANGE 2s STEP 2s] { ?e :id ?id }\n")
        queries.append(LISTING.format("Later", "Copy", "RANGE 2s", "?e :id ?id"))
        server = self.serve()
        server.deploy("p", PREFIX + IDS + "".join(queries))
        seconds = sorted(chance.choices(range(12), k=8 if SANITIZED else 20))
        events = [json.dumps({"time": START + 1000 * second, "id": n}) for n, second in enumerate(seconds)]
        server.post("\n".join(events), "ids")
        server.wait_for("p", events=len(events))
        rows = server.subscribe("p", "?recent=1000").take(server.get("programs/p")["matches"])
        rows = [row for row in rows if "ids" in row]
        self.assertEqual(len({row["event"] for row in rows}), len(WINDOWS) + 1)
        for row in rows:
            held = {event["attributes"]["id"] for event in why(server, row)["events"]}
            self.assertEqual(held, set(row["ids"].split()), row)


if __name__ == "__main__":
    unittest.main()
