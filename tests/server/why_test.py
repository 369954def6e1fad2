"""A recent match is explained by its own events, and by triples that fit together."""

import json
import random
import shutil
import unittest

from description import ROOT
from harness import SANITIZED
from serving import EACH, START, ServerTest, numbers

TICKS = """PREFIX : <urn:>
STREAM ticks (time TIMESTAMP, id INTEGER, symbol STRING, total INTEGER = SUM(id) OVER 1h)
"""
KNOWLEDGE = """@prefix : <urn:> .
:a :ticker "A" ; :supplies :b, :c . :b :ticker "B" ; :supplies :c . :c :ticker "C" .
"""
# The columns of each are the ids of its events; a repeated step gives its first.
PATTERNS = [
    "MATCH ticks AS a SEQ ticks AS b { FILTER (b.symbol != a.symbol) } WITHIN 3s SELECT a.id AS a, b.id AS b",
    "MATCH ALL ticks AS a AND ticks AS b WITHIN 2s PARTITION BY symbol SELECT a.id AS a, b.id AS b",
    "MATCH STRICT ticks AS a SEQ ticks AS b WITHIN 2 EVENTS PARTITION BY symbol SELECT a.id AS a, b.id AS b",
    "MATCH ticks AS a SEQ NOT ticks AS b WITHIN 2s PARTITION BY symbol SELECT a.id AS a",
    "MATCH NOT ticks AS b SEQ ticks AS a WITHIN 2s PARTITION BY symbol SELECT a.id AS a",
    "MATCH ALL ticks AS a SEQ ticks AS b WITHIN 5s PARTITION BY symbol SELECT a.id AS a, b.id AS b CONSUME",
    "MATCH ticks AS a SEQ ticks AS b WITHIN 5s SELECT a.id AS a, b.id AS b SUPPRESS 3s",
    "MATCH ticks AS a TIMES 2 TO * WITHIN 3s PARTITION BY symbol SELECT FIRST(a.id) AS a LONGEST",
    "MATCH ticks AS a { FILTER (a.total > 500) } SELECT a.id AS a, a.total AS total",
    "MATCH P6 AS p SEQ ticks AS b WITHIN 2s SELECT b.id AS b, p.a AS cause",
    "MATCH ticks AS a SEQ clock AS c WITHIN 1s SELECT a.id AS a",
]


def ticks(symbols, gaps=None):
    time, lines = START, []
    for number, symbol in enumerate(symbols):
        time += 1000 * (gaps[number] if gaps else 1)
        lines.append(json.dumps({"time": time, "id": number, "symbol": symbol}))
    return "\n".join([*lines, json.dumps({"@time": time + 10_000})])


def why(server, match, status=200):
    return server.get(f"programs/p/matches/{match['@id']}/why", status)


def all_matches(server):
    count = server.get("programs/p")["matches"]
    return server.subscribe("p", "?recent=100000").take(count)


class Why(ServerTest):
    def test_the_events_are_those_that_the_match_names(self):
        chance = random.Random(1)
        size = 60
        statements = "".join(f"EVENT P{number} {{ {text} }}\n" for number, text in enumerate(PATTERNS))
        server = self.serve()
        server.deploy("p", TICKS + "STREAM clock EVERY 5s\n" + statements)
        server.post(ticks(chance.choices("ABC", k=size), chance.choices([0, 1, 1, 2], k=size)), "ticks")
        server.wait_for("p", events=size)
        server.deploy("p", EACH, 200)  # a match is explained by the revision that found it
        matches = all_matches(server)
        for number in range(len(PATTERNS)):
            own = [match for match in matches if match["event"] == f"P{number}"]
            self.assertGreater(len(own), 2, PATTERNS[number])
            for match in own[-2:] if SANITIZED else own:
                answer = why(server, match)
                self.assertEqual(answer["match"], match)
                firsts = {event["alias"]: event["attributes"] for event in reversed(answer["events"])}
                for alias in {"a", "b"} & set(match):
                    self.assertEqual(int(firsts[alias]["id"]), match[alias], match)
                self.assertEqual(len(answer["absent"]), PATTERNS[number].count("NOT"))

    def test_the_triples_are_those_that_join(self):
        self.write("companies.ttl", KNOWLEDGE)
        server = self.serve("--kb companies.ttl")
        text = """EVENT Listed = ticks AS t { ?any :ticker t.symbol . FILTER (t.id >= 0) }
        EVENT Shock {
          MATCH ALL ticks AS a { ?supplier :ticker a.symbol ; :supplies ?customer }
            SEQ Listed AS b { ?customer :ticker b.symbol . FILTER (b.id > a.id) }
          WITHIN 1m
        }"""
        server.deploy("p", TICKS + text)
        server.post(ticks("AXCB"), "ticks")
        for match, name in zip(server.subscribe("p", "?recent=9").take(2), "cb", strict=True):
            a, b = why(server, match)["events"]
            self.assertEqual(
                [fact["triple"] for fact in a["facts"]], [':a :ticker "A"', f":a :supplies :{name}"]
            )
            self.assertEqual([fact["triple"] for fact in b["facts"]], [f':{name} :ticker "{name.upper()}"'])
            self.assertEqual((b["source"], b["filters"]), ("Listed", ["b.id > a.id", "t.id >= 0"]))

    def test_inferences_over_several_streams(self):
        shutil.copytree(ROOT / "examples/fire", self.folder, dirs_exist_ok=True)
        server = self.serve("--resource ontology.ttl --resource building.ttl --idle 1h")
        server.deploy("p", (self.folder / "fire.cep").read_text())
        subscriber = server.subscribe("p")
        server.post((self.folder / "climate.csv").read_text(), "climate")
        server.post((self.folder / "detectors.trig").read_text(), "detectors")
        fire = next(match for match in iter(lambda: subscriber.take(1)[0], None) if match["event"] == "Fire")
        heat, smoke = why(server, fire)["events"]
        self.assertEqual((heat["stream"], smoke["stream"]), ("climate", "detectors"))
        for event in heat, smoke:
            room = event["facts"][0]
            self.assertTrue(room["triple"].endswith(":takenIn :" + fire["room"].rsplit("/", 1)[1]), room)
            self.assertEqual(room["origin"], "inferred")
            self.assertIn("event", [premise["origin"] for premise in room["premises"]])

    def test_events_from_a_connector_and_without_times(self):
        self.write("numbers.jsonl", numbers([1, 2]))
        server = self.serve("--input numbers=follow:numbers.jsonl")
        server.deploy("p", EACH.replace("time TIMESTAMP, ", ""))
        [event] = why(server, server.subscribe("p", "?recent=9").take(2)[1])["events"]
        self.assertEqual((event["time"], event["attributes"]), (None, {"n": "2"}))

    def test_what_is_no_longer_kept(self):
        server = self.serve("--history 16KB")
        server.deploy("p", EACH.replace("AS e", "AS e { FILTER (e.n = 0) }"))
        server.post(numbers([0]))
        [match] = server.subscribe("p", "?recent=9").take(1)
        why(server, match)
        server.post(numbers(range(1, 5000)))
        server.wait_for("p", events=5000)
        self.assertIn("--history", why(server, match, 410)["hint"])
        why(server, {"@id": "unknown"}, 404)


if __name__ == "__main__":
    unittest.main()
