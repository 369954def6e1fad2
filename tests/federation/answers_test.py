"""Whatever is pushed, a reader gives byte for byte what `semcep run` gives on a file."""

import json
import os
import unittest
from collections import Counter

import programs
from harness import SANITIZED
from nodes import BIG, CARS, DONE, END, PREFIX, SECTORS, START, SUMS, TESTS, TICKS, NodeTest, ticks

SEEDS = int(os.environ.get("SEMCEP_TWIN_SEEDS", 6 if SANITIZED else 40))
KB = "--kb kb.ttl"

QUIET = """EVENT Quiet {
  MATCH ticks AS a { FILTER (a.volume > 90) } SEQ NOT ticks AS b { FILTER (b.volume < 5) }
  WITHIN 3s SELECT a.symbol AS symbol }
"""
STRICT = """EVENT Twice {
  MATCH STRICT ticks AS a { FILTER (a.volume > 80) } SEQ ticks AS b { FILTER (b.volume > 80) }
  WITHIN 1m }
"""
COUNTED = """EVENT Near {
  MATCH ticks AS a { FILTER (a.volume > 90) } SEQ ticks AS b { FILTER (b.volume > 90) }
  WITHIN 5 EVENTS }
"""
MOVING = TICKS.replace(")", ", mean DOUBLE = AVG(price) OVER 10s BY symbol)")
JUMP = "EVENT Jump { MATCH ticks AS t { FILTER (t.price > 1.7 * t.mean) } }\n"
COMPUTED = TICKS.replace(")", ", company IRI = <http://example.org/{symbol}>)")
MAPPED = TICKS[:-1] + " AS e { ?e a :Tick ; :of e.symbol ; :lot [ :volume e.volume ] }\n"
RULES = """PARAM least = 50
RULES CLOCK 1s { hot(S) :- ticks(S, _, V) [2 sec], V > $least, triple(C, :symbol, S). #show hot/1. }
"""
CONTEXTS = """RULES left CLOCK 1s { seen :- ticks("C", _, _).
  go :- ticks("A", _, _), not right::go [1 sec]. #show go/0 as goes. }
RULES right CLOCK 1s { go :- ticks("B", _, V), V > 70, left::seen [2 sec]. }
"""
JOINED = """EVENT Ripple { MATCH ALL ticks AS a { ?a1 :symbol a.symbol } SEQ
  ticks AS b { ?b1 :symbol b.symbol ; :supplies ?a1 } WITHIN 1s SELECT ?a1, b.volume AS volume }
"""
RISING = """EVENT Rising {
  MATCH STRICT Sums AS a SEQ Sums AS b { FILTER (b.sum > a.sum) } WITHIN 1m PARTITION BY s }
"""
GRAPHS = """REGISTER RSTREAM Lots AS CONSTRUCT { ?t :is :Large }
FROM NAMED WINDOW :w ON ticks [RANGE 5s STEP 5s] WHERE { WINDOW :w { ?t :lot/:volume ?v } FILTER (?v > 95) }
"""

# The streams, the statements, those of them that are pushed whole, and the number of filters.
SPREAD = [
    (TICKS, BIG + CARS, [], 2),
    (TICKS, QUIET, [], 2),
    (TICKS, JOINED, [], 2),
    (TICKS, STRICT + BIG, ["Twice"], 1),
    (TICKS, COUNTED, ["Near"], 0),
    (TICKS, "EVENT Low = ticks AS t { FILTER (t.price < 20) }\n" + STRICT.replace("ticks", "Low"), [], 1),
    (MOVING, JUMP, ["Jump"], 0),
    (COMPUTED, "EVENT Food { MATCH ticks AS t { t.company :sector :Food } }\n", [], 1),
    (MAPPED, "EVENT Lot { MATCH ticks AS t { ?t :lot/:volume ?v FILTER (?v > 95) } SELECT ?v }\n", [], 1),
    (MAPPED, "EVENT Own { MATCH ticks AS t { ?t :of 'A' ; :lot ?lot } SELECT ?lot }\n", ["Own"], 0),
    (MAPPED, GRAPHS, ["Lots"], 0),
    (TICKS, SUMS + RISING + CARS, ["Sums"], 1),
    (TICKS, SECTORS, ["Sectors"], 0),
    (TICKS, RULES, ["block of hot"], 0),
    (TICKS, CONTEXTS, ["left, right"], 0),
    (TICKS, SUMS + "EVENT Each { MATCH ticks }\n", [], 0),
]


class Answers(NodeTest):
    def setUp(self):
        super().setUp()
        self.lines = [*ticks(1500), END]

    def test_a_spread_of_programs(self):
        self.publish("--kb ../kb.ttl")
        self.post(self.lines)
        for streams, statements, delegated, filters in SPREAD:
            with self.subTest(statements):
                self.write_program(statements, streams)
                options = KB + " --param least=80" * ("$least" in statements)
                pushed = self.pushed(options)
                self.assertEqual((pushed["statements"], len(pushed["filters"])), (delegated, filters), pushed)
                answer = self.answer(self.lines, options)
                self.assertGreater(answer.count("\n"), 5)
                run = self.read(options)
                self.assert_same(self.output_of(run), answer)
                self.assertNotIn("declines", run.notes())

    def test_random_programs(self):
        self.publish("--kb ../kb.ttl")
        self.post(self.lines[:-1:3], size=7)
        self.post([END])
        self.write("news.jsonl", programs.news(250))
        kinds = Counter()
        for seed in range(SEEDS):
            streams, statements, has_news = programs.program(seed)
            self.write_program(statements, streams)
            options = KB + " --input news=news.jsonl" * has_news
            pushed = self.pushed(options)
            kinds.update(kind for kind in ["statements", "filters"] if pushed[kind])
            run = self.read(f"{options} --idle 1h")
            answer = self.answer([*self.lines[:-1:3], END], options)
            self.assert_same(self.output_of(run), answer, f"seed {seed}\n{streams}{statements}")
            self.assertNotIn("declines", run.notes())
        self.assertGreaterEqual(min(kinds["statements"], kinds["filters"]), SEEDS // 6)

    def test_star_moves_under_a_twentieth_of_the_bytes(self):
        self.semcep("generate . --ticks 60k")
        self.write(
            "p.cep", f'INCLUDE "{TESTS.parent}/bench/workloads/star.cep"\n{DONE}'.replace("1h", "365d")
        )
        head, *rows = (self.folder / "ticks.csv").read_text().splitlines(keepends=True)
        end = json.dumps({"@time": int(rows[0].split(",")[0]) + 365 * 86_400_000})
        self.publish("--max-ahead 36500d")
        self.post(rows, size=5000)
        self.post([end])
        answer = self.semcep("run p.cep --kb companies.ttl --input ticks.csv").stdout
        self.assertGreater(answer.count("\n"), 300)
        moved = []
        for query in ["", "?push=none"]:
            self.relay.bytes = 0
            output = self.output_of(self.read("--kb companies.ttl --max-ahead 36500d", query))
            self.assert_same("".join(output.splitlines(keepends=True)[:-1]), answer)
            moved.append(self.relay.bytes)
        self.assertLess(moved[0], moved[1] / 20)
        self.assertLess(moved[1], len(head) + sum(map(len, rows)), "the raw stream is no larger than its CSV")

    def test_a_query_sends_its_rows_and_not_its_events(self):
        self.publish()
        self.post([*ticks(10_000), END], size=2000)
        self.write_program(SUMS.replace("RANGE 20s STEP 10s", "RANGE 60s STEP 60s"))
        raw = self.output_of(self.read(query="?push=filters"))
        raw_bytes, self.relay.bytes = self.relay.bytes, 0
        self.assert_same(self.output_of(self.read()), raw)
        self.assertLess(self.relay.bytes, raw_bytes / 5)

    def test_an_event_that_is_left_out_still_passes_a_deadline(self):
        def tick(offset, volume):
            return json.dumps({"time": START + offset, "symbol": "A", "volume": volume}) + "\n"

        self.publish()
        self.write_program(QUIET + BIG.replace("> 95", "= 77"))
        run = self.read()
        self.post([tick(0, 99), tick(3000, 50), tick(3000, 77)])
        run.wait_until(run.matches)
        self.assertEqual([match["event"] for match in run.matches()], ["Big"])
        self.post([tick(3001, 50)])
        run.wait_until(lambda: len(run.matches()) == 2)
        run.stop()
        self.assertEqual(run.matches()[1]["time"], "2023-11-14T22:01:03Z")

    def test_silence_moves_the_clock_at_the_publisher(self):
        streams = "STREAM ticks (symbol STRING, volume INTEGER)\n"
        self.publish("--idle 100ms --checkpoint-every 50ms", streams)
        self.write("p.cep", streams + QUIET.replace("3s", "200ms"))
        run = self.read()
        self.post(['{"symbol": "A", "volume": 99}'])
        run.wait_until(run.matches)
        self.assertEqual(run.matches()[0]["symbol"], "A")
        self.assertEqual(self.peer.get("programs/streams")["events"], 1)
        self.peer.get("programs/streams/plan")

    def test_the_publisher_orders_events_and_counts_the_late(self):
        self.publish(delay="2s")
        self.write_program(BIG + STRICT)
        lines = [*self.lines[:-1], self.lines[0], END, json.dumps({"@time": START + 3_602_000}) + "\n"]
        lines[100:104] = reversed(lines[100:104])
        self.post(lines)
        answer = self.answer(lines, "--max-delay 2s --on-error skip")
        self.assert_same(self.output_of(self.read()), answer)
        self.peer.wait_for("streams", events=1500, rejected=1)

    def test_rdf_streams_of_two_nodes_keep_their_blank_nodes_apart(self):
        def graph(offset, statements):
            time = f'"2023-11-14T{offset}Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
            stamp = f":g <http://www.w3.org/ns/prov#generatedAtTime> {time} ."
            return f"@prefix : <http://example.org/> . {stamp} {statements}\n"

        streams = "STREAM ticks RDF\n"
        self.publish(streams=streams)
        other = self.serve("other", "../streams.cep --publish ticks --max-delay 0s")
        for node, level in [(self.peer, 1), (other, 2)]:
            node.post(graph("22:01:00", f":g {{ [] :level {level} }}"), "ticks")
            node.post(graph("23:01:00", ""), "ticks")
        self.write_program(
            """REGISTER RSTREAM Seen AS SELECT (COUNT(DISTINCT ?x) AS ?count) (SUM(?l) AS ?sum)
            FROM NAMED WINDOW :w ON ticks [RANGE 1m STEP 1m] WHERE { WINDOW :w { ?x :level ?l } }\n""",
            streams,
        )
        for more, wanted in [("", (1, 1)), (f"--input ticks=semcep://127.0.0.1:{other.port}/ticks", (2, 3))]:
            row = json.loads(self.output_of(self.read(f"--idle 1h {more}")).splitlines()[0])
            self.assertEqual((row["count"], row["sum"]), wanted)

    def test_a_service_reads_a_stream_and_publishes_it_in_turn(self):
        self.publish()
        self.post(self.lines)
        self.write_program(BIG + SUMS)
        answer = self.answer(self.lines)
        self.write("middle.cep", TICKS + BIG)
        middle = self.serve("middle", f"../middle.cep --publish ticks --input ticks={self.url}")
        middle.deploy("p", PREFIX + TICKS + BIG + SUMS + DONE)
        wanted = [json.loads(line) for line in answer.splitlines()]
        self.assertLess(middle.wait_for("p", matches=len(wanted))["events"], 150)
        found = middle.subscribe("p", "?recent=10000").take(len(wanted))
        self.assertEqual([{name: row[name] for name in row if name != "@id"} for row in found], wanted)
        self.assertEqual(middle.ask("GET", "/v1/programs/p/plan").status, 200)
        self.url = f"semcep://127.0.0.1:{middle.port}/ticks"
        self.assert_same(self.output_of(self.read()), answer)


class ChangingKnowledge(NodeTest):
    def test_the_keys_are_sent_again(self):
        def symbols():
            return {match["s"] for match in run.matches() if "s" in match}

        self.publish()
        self.semcep("kb load store kb.ttl")
        self.write_program(CARS.replace("t.price AS p", "t.symbol AS s"))
        lines = ticks(400)
        run = self.read("--kb store")
        self.post(lines[:200])
        run.wait_until(lambda: symbols() == {"A", "B"})
        self.write("more.ttl", '@prefix : <http://example.org/> . :H :symbol "H" ; :sector :Cars .')
        self.semcep("kb load store more.ttl")
        run.wait_until(lambda: b'"H"' in self.relay.requests[-1])
        self.post([*lines[200:], END])
        later = self.answer([*lines[200:], END], "--kb store")
        self.assertIn('"H"', later)
        self.assertTrue(self.output_of(run).endswith(later))


if __name__ == "__main__":
    unittest.main()
