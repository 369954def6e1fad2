"""`semcep why`: its funnels, its diagnoses and its traces."""

import json
import random
import unittest
from collections import Counter
from typing import Any

from case_files import read_cases
from harness import CommandTest

HEAD = """PREFIX : <http://example.org/>
KNOWLEDGE "kb.ttl"
STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE)
"""
PREFIXES = """@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
KNOWLEDGE = """
:opel a :Carmaker ; :ticker "OPEL" ; :sector :Metal ; :staff 30000 .
:audi a :Carmaker ; :ticker "AUDI" ; :sector :Metal ; :staff 80000 .
:sap :ticker "SAP" ; :sector :Software ; :staff 100 .
"""
TICKS = """time,symbol,price
2024-01-01T00:00:00Z,OPEL,10
2024-01-01T00:00:05Z,SAP,20
2024-01-01T00:00:05Z,NONE,5
2024-01-01T00:00:11Z,AUDI,30
2024-01-01T00:00:12Z,,1
"""
RALLY = """EVENT Rally {
  MATCH ALL ticks AS a { ?x :ticker a.symbol ; :sector ?sector }
    SEQ ticks AS b { ?y :ticker b.symbol ; :sector ?sector FILTER (b.price > a.price) }
  WITHIN 11s
}"""

Json = dict[str, Any]


def gates_of(statement: Json) -> list[Json]:
    gates = [gate for step in statement["steps"] for gate in step["events"] + step["runs"]]
    return [*gates, *statement["ending"]]


def figures(gates: list[Json]) -> list[tuple[str, int]]:
    return [(gate["kind"], gate["passed"]) for gate in gates]


class WhyTest(CommandTest):
    def write(self, program: str, knowledge: str = KNOWLEDGE, ticks: str = TICKS) -> None:
        (self.folder / "p.cep").write_text(HEAD + program)
        (self.folder / "kb.ttl").write_text(PREFIXES + knowledge)
        (self.folder / "ticks.csv").write_text(ticks)

    def why(self, options: str = "") -> Json:
        report = json.loads(self.semcep(f"why p.cep --input ticks.csv --format json {options}").stdout)
        self.assertEqual(report["version"], 1)
        statement: Json = report["statements"][-1]
        return statement

    def assert_diagnosed(self, place: str, note: str, options: str = "") -> None:
        """The first condition that nothing passes is at `place`, and both formats have the note."""
        statement = self.why(options)
        culprit = next(gate for gate in gates_of(statement) if gate["passed"] == 0)
        self.assertRegex(culprit["place"], f"^p.cep:{place}:")
        self.assertIn(note, "\n".join(culprit["notes"]))
        self.assertIn(note, self.semcep(f"why p.cep --input ticks.csv {options}").stdout)


class Diagnoses(WhyTest):
    def test_a_misspelt_predicate(self) -> None:
        self.write(RALLY.replace("?y :ticker", "?y :tiker"))
        self.assert_diagnosed(
            "6", ":tiker is the predicate of no triple of the knowledge; did you mean :ticker?"
        )

    def test_a_misspelt_object(self) -> None:
        self.write("EVENT E { MATCH ticks AS t { ?c :ticker t.symbol ; :sector :Metall } }")
        self.assert_diagnosed("4", ":Metall is in no triple of the knowledge; did you mean :Metal?")

    def test_a_misspelt_link_of_a_path(self) -> None:
        self.write("EVENT E { MATCH ticks AS t { ?c :ticker t.symbol ; :secter+ ?s } }")
        self.assert_diagnosed("4", "did you mean :sector?")

    def test_another_namespace(self) -> None:
        self.write("EVENT E { MATCH ticks AS t { ?c <https://example.org/ticker> t.symbol } }")
        self.assert_diagnosed("4", "did you mean :ticker?")

    def test_a_ticker_stored_otherwise(self) -> None:
        for stored, how in [
            ('"AUDI"@en', "with a language tag"),
            ('"AUDI"^^:Code', "with another datatype"),
            ('"Audi"', "in another case"),
        ]:
            with self.subTest(stored):
                self.write(RALLY, f":audi :ticker {stored} ; :sector :Metal .")
                self.assert_diagnosed("5", f'"AUDI" is stored {how}, as {stored}')

    def test_a_window_one_second_too_short(self) -> None:
        self.write(RALLY.replace("11s", "10s"))
        self.assert_diagnosed("6", "misses it by 1s")

    def test_a_link_too_short(self) -> None:
        self.write(RALLY.replace("SEQ", "SEQ WITHIN 9s"))
        self.assert_diagnosed("6", "misses it by 2s")

    def test_a_window_far_too_short(self) -> None:
        self.write(RALLY.replace("11s", "1s"))
        self.assertIn("misses it by 10s", self.why()["steps"][1]["runs"][-1]["notes"][0])


class Causes(WhyTest):
    def test_each_cause_is_named_alone(self) -> None:
        opel = 'ticks AS a { FILTER (a.symbol = "OPEL") }'
        audi = 'ticks AS b { FILTER (b.symbol = "AUDI") }'
        for pattern, cause in [
            (f"STRICT {opel} SEQ {audi} WITHIN 1m", "STRICT ends the run"),
            (f"{opel} SEQ {audi} WITHIN 1m PARTITION BY symbol", "without PARTITION BY symbol"),
            (f"{opel} SIM {audi} WITHIN 1m", "the times of the events differ"),
            (f"{opel} TIMES 3 WITHIN 1m", "a needs 3, and the longest run found has 1"),
        ]:
            with self.subTest(pattern):
                self.write(f"EVENT E {{ MATCH {pattern} }}")
                for options in ["", "--line 2"]:
                    (note,) = (
                        note for gate in self.why(options)["steps"][-1]["runs"] for note in gate["notes"]
                    )
                    self.assertIn(cause, note)

    def test_a_policy_that_passes_over_the_event_which_a_join_needs(self) -> None:
        first = 'ticks AS a { FILTER (a.symbol = "OPEL") }'
        for pattern, cause in [
            (
                f"{first} SEQ ticks AS b SEQ ticks AS c {{ FILTER (c.price = b.price + 25) }}",
                "NEXT has given",
            ),
            (f"STRICT {first} SEQ ticks AS b {{ FILTER (b.price > a.price + 15) }}", "STRICT ends the run"),
        ]:
            with self.subTest(pattern):
                self.write(f"EVENT E {{ MATCH {pattern} WITHIN 1m }}")
                self.assert_diagnosed("4", cause)

    def test_repetitions_that_a_filter_cuts_short(self) -> None:
        self.write("EVENT E { MATCH ticks AS a { FILTER (a.price > PREV(a.price)) } TIMES 4 WITHIN 1m }")
        self.assert_diagnosed("4", "a needs 4, and the longest run found has 3")

    def test_same(self) -> None:
        self.write("EVENT E { MATCH ticks AS a { ?c :ticker a.symbol } TIMES 2 SAME ?c WITHIN 1m }")
        self.assert_diagnosed("4", "without SAME, a candidate runs from 2024-01-01T00:00:00Z")

    def test_having_has_its_text_and_values(self) -> None:
        self.write("EVENT E { MATCH ticks AS a TIMES 2 WITHIN 1m HAVING (SUM(a.price) > 100) }")
        self.assertEqual(self.why()["ending"][-1]["text"], "HAVING SUM(a.price) > 100")
        self.assert_diagnosed("4", "SUM(a.price) = 30")

    def test_filters_are_shown_as_written(self) -> None:
        for written in ["b.price > PREV(b.price) + 1", "b.price > PREV(b.price, a.price)", "NOW() > a.time"]:
            with self.subTest(written):
                self.write(
                    f"EVENT E {{ MATCH ticks AS a SEQ ticks AS b {{ FILTER ({written}) }}+ WITHIN 1m }}"
                )
                self.assertEqual(self.why()["steps"][1]["runs"][1]["text"], f"FILTER {written}")


class Funnels(WhyTest):
    def test_steps_and_joins(self) -> None:
        self.write(RALLY)
        statement = self.why()
        first, second = statement["steps"]
        self.assertEqual(figures(first["events"]), [("stream", 5), ("triple", 3), ("triple", 3)])
        self.assertEqual([gate["fell"] for gate in first["events"]], [None, 2, 0])
        self.assertEqual(figures(second["runs"]), [("shape", 3), ("join", 1), ("join", 1), ("window", 1)])
        self.assertEqual(statement["matches"], 1)

    def test_a_logical_event_and_a_partition(self) -> None:
        self.write("""EVENT Cheap = ticks AS t { FILTER (t.price < 15) }
            EVENT E { MATCH Cheap AS a SEQ ticks AS b WITHIN 1m PARTITION BY symbol }""")
        self.assertEqual(
            figures(self.why()["steps"][0]["events"]), [("stream", 5), ("filter", 3), ("partition", 2)]
        )

    def test_not_having_and_deadlines(self) -> None:
        self.write("""EVENT E { MATCH ticks AS a SEQ NOT ticks AS h { FILTER (h.price > 25) } WITHIN 6s
            HAVING (a.price > 1) }""")
        self.assertEqual(
            figures(self.why()["ending"]), [("pattern", 5), ("not", 3), ("having", 2), ("deadline", 1)]
        )

    def test_what_is_pending_upstream_is_no_event(self) -> None:
        self.write("""EVENT F { MATCH ticks AS a SEQ NOT ticks AS x { FILTER (x.price > 99) } WITHIN 10s
              SELECT a.price AS price }
            EVENT G { MATCH F AS f SEQ NOT ticks AS y { FILTER (y.price > 99) } WITHIN 1m }""")
        self.assertEqual(figures(self.why()["ending"]), [("pattern", 1), ("not", 1), ("deadline", 0)])
        self.assertEqual(figures(self.why("--close-windows")["ending"]), [("pattern", 5), ("not", 5)])

    def test_a_variant_with_too_many_matches_is_given_up(self) -> None:
        ticks = "time,symbol,price\n" + "".join(f"2024-01-01T00:00:{n:02}Z,SAP,1\n" for n in range(40))
        self.write(
            "EVENT E { MATCH ALL ticks AS a { FILTER (a.price > PREV(a.price)) }+ WITHIN 1m }", ticks=ticks
        )
        for options in ["", "--max-memory 1MB"]:
            self.assertEqual(
                figures(self.why(options)["steps"][0]["runs"]),
                [("shape", None), ("join", 40), ("window", 40)],
            )

    def test_all_cases_have_the_matches_of_run(self) -> None:
        for case in read_cases():
            *preparations, (command, *arguments) = case.commands
            if case.error is not None or command != "run" or "--checkpoint" in arguments:
                continue
            with self.subTest(case.name):
                self.setUp()
                for name, text in case.files.items():
                    (self.folder / name).write_bytes(text.encode())
                for preparation in preparations:
                    self.semcep(" ".join(preparation))
                expected = Counter(
                    json.loads(line)["event"] for line in (case.expected or "").splitlines() if line
                )
                report = json.loads(self.semcep(f"why {' '.join(arguments)} --format json").stdout)
                for statement in report["statements"]:
                    self.assertEqual(statement["ending"][-1]["passed"], statement["matches"])
                    if "--emit" not in arguments or statement["name"] in arguments:
                        self.assertEqual(statement["matches"], expected.pop(statement["name"], 0))
                for output in (line for each in report["reasoners"] for line in each["outputs"]):
                    if "--emit" not in arguments or output["text"] in arguments:
                        self.assertEqual(output["rows"], expected.pop(output["text"], 0))
                self.assertFalse(expected)


class Traces(WhyTest):
    def test_an_event_of_a_match(self) -> None:
        self.write(RALLY)
        statement = self.why("--at 2024-01-01T00:00:11Z")
        self.assertEqual(
            [(fact["triple"], fact["origin"]) for fact in statement["steps"][1]["facts"]],
            [(':audi :ticker "AUDI"', "knowledge"), (":audi :sector :Metal", "knowledge")],
        )
        match = {
            "start": "2024-01-01T00:00:00Z",
            "time": "2024-01-01T00:00:11Z",
            "aliases": ["b"],
            "through": [],
        }
        self.assertEqual(statement["traced_matches"], [match])

    def test_a_line_tells_simultaneous_events_apart(self) -> None:
        self.write(RALLY)
        self.assert_diagnosed("5", 'finds no ?x :ticker "NONE"', "--line 4")
        self.assert_diagnosed("6", "?sector = :Metal in the block of a; ?sector = :Software", "--line 3")
        self.assert_diagnosed("5", "a.symbol (unbound)", "--line 6")

    def test_next_offers_the_event_to_the_runs_before_it(self) -> None:
        for condition, counts, note in [
            ("b.price > a.price + 25", [1, 0, 0, 0], "a.price = 10; b.price = 30"),
            ("b.price > a.price + 15", [1, 1, 1, 1], ""),
            ("b.price > a.price", [1, 1, 1, 0], "NEXT has given the run an earlier event"),
        ]:
            with self.subTest(condition):
                self.write(f"""EVENT E {{ MATCH ticks AS a {{ FILTER (a.price = 10) }}
                    SEQ ticks AS b {{ FILTER ({condition}) }} WITHIN 1m }}""")
                runs = self.why("--line 5")["steps"][1]["runs"]
                self.assertEqual(
                    figures(runs), list(zip(["shape", "join", "window", "policy"], counts, strict=True))
                )
                self.assertIn(note, "".join(note for gate in runs for note in gate["notes"]))

    def test_a_limited_repetition_is_offered_the_event(self) -> None:
        self.write("""EVENT E { MATCH ticks AS a { FILTER (a.price = 10) }
            SEQ ticks AS b { FILTER (b.price > a.price + 25) } TIMES 2 WITHIN 1m }""")
        runs = self.why("--line 5")["steps"][1]["runs"]
        self.assertEqual(figures(runs), [("shape", 3), ("join", 0), ("window", 0), ("policy", 0)])

    def test_a_window_full_of_simultaneous_events(self) -> None:
        ticks = "time,symbol,price\n" + "".join(f"2024-01-01T00:00:00Z,S{n},1\n" for n in range(1000))
        program = "EVENT E { MATCH ticks AS a SEQ ticks AS b { FILTER (b.price > a.price) } WITHIN 1m }"
        self.write(program, ticks=ticks)
        shape, join, *_ = self.why("--line 1001")["steps"][1]["runs"]
        self.assertEqual(figures([shape, join]), [("shape", 999), ("join", 0)])
        self.assertIn("b.price = 1", join["notes"][0])

    def test_each_event_has_the_matches_that_run_gives_it(self) -> None:
        generator = random.Random(1)
        checked = 0
        for policy in ["NEXT", "ALL", "STRICT"]:
            for pattern in [
                "ticks AS a SEQ ticks AS b { FILTER (b.price > a.price) }",
                "ticks AS a { FILTER (a.price < 3) } AND ticks AS b { FILTER (b.price != a.price) }",
                "ticks AS a SEQ ticks AS b { FILTER (b.price >= a.price) } TIMES 2",
                "ticks AS a SEQ ticks AS b? SEQ ticks AS c { FILTER (c.price >= a.price) }+",
            ]:
                rows = [f"2024-01-01T00:00:0{n // 2}Z,S{n},{generator.randrange(5)}\n" for n in range(8)]
                self.write(
                    f"EVENT E {{ MATCH {policy} {pattern} WITHIN 2s }}",
                    ticks="time,symbol,price\n" + "".join(rows),
                )
                matches = self.semcep("run p.cep --input ticks.csv").stdout.splitlines()
                for number in generator.sample(range(8), 3):
                    with self.subTest(policy=policy, pattern=pattern, number=number):
                        expected = sum(f'"S{number}"' in match for match in matches)
                        statement = self.why(f"--line {number + 2}")
                        runs = statement["steps"][-1]["runs"]
                        self.assertEqual(statement["ending"][-1]["passed"], expected)
                        self.assertEqual(runs[-1]["passed"], expected)
                        self.assertGreaterEqual(runs[-2]["passed"], expected)
                        checked += expected
        self.assertGreater(checked, 50)

    def test_a_filter_shows_its_values(self) -> None:
        self.write("EVENT E { MATCH ticks AS t { ?c :ticker t.symbol ; :staff ?n FILTER (?n > 500) } }")
        self.assert_diagnosed("4", "?n = 100", "--line 3")

    def test_a_not_names_the_event_that_stands_in_its_place(self) -> None:
        self.write("EVENT E { MATCH ticks AS a SEQ NOT ticks AS h { FILTER (h.price > 25) } WITHIN 6s }")
        (note,) = self.why("--line 3")["ending"][1]["notes"]
        self.assertIn("ruled out by the event of ticks at 2024-01-01T00:00:11Z", note)

    def test_an_inference_shows_its_axiom_and_premises(self) -> None:
        (self.folder / "o.ttl").write_text(PREFIXES + ":Carmaker rdfs:subClassOf :Maker .")
        self.write('ONTOLOGY "o.ttl" EVENT E { MATCH ticks AS t { ?c :ticker t.symbol ; a :Maker } }')
        fact = self.why("--line 2")["steps"][0]["facts"][1]
        self.assertEqual(fact["origin"], "inferred")
        self.assertRegex(fact["axiom"], "Carmaker.*Maker")
        self.assertEqual([premise["origin"] for premise in fact["premises"]], ["knowledge"])
        self.assertRegex(fact["premises"][0]["triple"], "^:opel .* :Carmaker$")

    def test_an_event_graph(self) -> None:
        self.write("")
        (self.folder / "p.cep").write_text(
            HEAD.rstrip()
            + " AS e { ?e :symbol e.symbol } EVENT E { MATCH ticks AS t { ?t :symbol ?s . ?c :ticker ?s } }"
        )
        facts = self.why("--line 2")["steps"][0]["facts"]
        self.assertEqual([fact["origin"] for fact in facts], ["event", "knowledge"])

    def test_a_complex_event(self) -> None:
        self.write("""EVENT Seen { MATCH ticks AS t SELECT t.price AS price }
            EVENT E { MATCH Seen AS s { FILTER (s.price > 25) } }""")
        self.assertEqual(len(self.why("--stream Seen --at 2024-01-01T00:00:11Z")["traced_matches"]), 1)

    def test_a_trace_follows_a_cascade(self) -> None:
        self.write("""EVENT Seen { MATCH ticks AS t { ?c :ticker t.symbol ; :sector ?sector }
              SELECT t.price AS price, ?sector, MIN(?c) AS company }
            EVENT Rise { MATCH Seen AS a SEQ Seen AS b { FILTER (b.price > a.price) } WITHIN 1m
              SELECT b.price - a.price AS gain, b.company AS company }
            EVENT E { MATCH Rise AS r { r.company :staff ?n FILTER (?n > 500) } }""")
        statement = self.why("--line 5")
        self.assertEqual(
            [(match["aliases"], match["through"]) for match in statement["traced_matches"]],
            [(["r"], ["Rise"])],
        )
        self.assertEqual([fact["triple"] for fact in statement["steps"][0]["facts"]], [":audi :staff 80000"])
        self.assertIn(", through Rise\n", self.semcep("why p.cep --input ticks.csv --line 5").stdout)
        self.assert_diagnosed("8", "?n = 100", "--line 2")
        self.assertEqual(figures(self.why("--line 3")["steps"][0]["events"])[0], ("stream", 2))
        self.assertEqual(self.why("--line 4")["ending"][-1]["passed"], 0)

    def test_a_trace_says_when_it_follows_only_some_matches(self) -> None:
        ticks = "time,symbol,price\n" + "".join(f"2024-01-01T00:00:{n:02}Z,SAP,1\n" for n in range(30))
        self.write(
            "EVENT P { MATCH ALL ticks AS a SEQ ticks AS b WITHIN 1m SELECT b.price AS p }"
            " EVENT E { MATCH P }",
            ticks=ticks,
        )
        self.assertEqual(self.why("--line 2")["ending"][-1]["passed"], 20)
        self.assertIn("follows the first 20", self.semcep("why p.cep --input ticks.csv --line 2").stdout)

    def test_help_offers_no_pipe(self) -> None:
        self.assertIn("standard input", self.semcep("run --help").stdout)
        self.assertNotIn("standard input", self.semcep("why --help").stdout)

    def test_wrong_calls(self) -> None:
        self.write(RALLY)
        for options, message in [
            ("--input ticks.csv --line 1", "no event starts on line 1"),
            ("--input ticks.csv --at 2024-01-01T00:00:06Z", "00:00:05Z and 2024-01-01T00:00:11Z"),
            ("--input ticks.csv --at noon", "is not a time"),
            ("--input ticks.csv --line 2 --at 2024-01-01T00:00:00Z", "only one"),
            ("--input ticks.csv --line 2 --stream tick", "did you mean 'ticks'?"),
            ("--input -", "can be read only once"),
        ]:
            with self.subTest(options):
                self.assertIn(message, self.semcep(f"why p.cep {options}", 2).stderr)


if __name__ == "__main__":
    unittest.main()
