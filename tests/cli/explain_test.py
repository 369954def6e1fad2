"""`explain`, plan files, and the options of `run` that choose a plan."""

import json
import random
import re
import unittest
from typing import Any

from case_files import read_cases, rows_of
from harness import CommandTest

HEAD = """
PREFIX : <http://example.org/market/>
PREFIX dbo: <http://dbpedia.org/ontology/>
PREFIX dbp: <http://dbpedia.org/property/>
KNOWLEDGE "market/companies.ttl"
STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE, volume INTEGER)
"""

CHAIN = """
PARAM least = 1000
EVENT Chain {
  MATCH ALL ticks AS a {
      ?x dbp:symbol a.symbol ; dbo:product :Product0 ; dbo:numberOfEmployees ?n ; :supplies ?y .
      FILTER (?n >= $least)
    }
    SEQ ticks AS b { ?y dbp:symbol b.symbol ; a dbo:PublicCompany }
  WITHIN 20ms
}
"""

CONDITIONS = r"""
EVENT Large = ticks AS t {
  ?x dbp:symbol t.symbol ; dbo:numberOfEmployees ?n .
  FILTER (t.volume > 5000 && t.symbol != "a \"b\" . c" && ?n > t.volume)
}
EVENT Mixed {
  MATCH Large AS a { FILTER (a.price > 1) }
    SEQ NOT ticks AS quiet { FILTER (quiet.volume = 1) }
    SEQ ticks AS b {
      ?y dbp:symbol b.symbol . OPTIONAL { ?y :supplies ?z . ?z dbp:symbol a.symbol }
      FILTER (b.price > a.price)
    }
  WITHIN 5ms
}
"""

TICKS = 2000
INPUT = "--input market/ticks.csv"


class PlanTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.semcep(f"generate market --companies 100 --ticks {TICKS}")
        self.write_program(CHAIN)

    def write_program(self, statements: str) -> None:
        (self.folder / "p.cep").write_text(HEAD + statements)

    def write_plan(self, plan: Any) -> None:
        (self.folder / "plan.json").write_text(plan if isinstance(plan, str) else json.dumps(plan))

    def explain(self, options: str = "") -> Any:
        return json.loads(self.semcep(f"explain p.cep --format json {options}").stdout)

    def analyze(self, options: str = "") -> Any:
        return self.explain(f"{INPUT} --analyze {options}")

    def matches(self, options: str = "") -> str:
        output = self.semcep(f"run p.cep {INPUT} {options}").stdout
        self.assertTrue(output)
        return output


def shape(plan: Any) -> Any:
    steps = [(step["subgraphs"], step["access"]) for step in plan["steps"]]
    return steps, [block["access"] for block in plan["blocks"]]


def parts(key: Any) -> list[Any]:
    return [part for plan in [*key["earlier_plans"], key] for part in plan["steps"] + plan["blocks"]]


def with_steps(*steps: Any, **more: Any) -> Any:
    return {"version": 1, "keys": [{"steps": steps, **more}]}


class RunOptions(PlanTest):
    def test_no_plan_changes_the_matches(self) -> None:
        expected = self.matches()
        for plan in ["auto", "single", "two-step", "multi"]:
            for cache in ["", "--no-cache"]:
                self.assertEqual(self.matches(f"--plan {plan} {cache}"), expected, (plan, cache))

    def test_strategies_have_their_steps(self) -> None:
        own = [each for each in self.explain()["keys"][0]["subgraphs"] if not each["joins_steps"]]
        for plan, steps in [("single", 1), ("two-step", 2), ("multi", len(own))]:
            self.assertEqual(len(self.analyze(f"--plan {plan}")["keys"][0]["steps"]), steps)

    def test_without_the_cache_each_event_asks(self) -> None:
        self.write_plan(with_steps({"subgraphs": ["s1"]}))
        for delay in ["", "--max-delay 0s", "--max-delay 1s"]:
            first = self.analyze(f"--plan plan.json --no-cache {delay}")["keys"][0]["steps"][0]["measured"]
            self.assertEqual((first["keys"], first["requests"]), (TICKS, TICKS))
        self.assertEqual(self.analyze("--plan single")["keys"][0]["steps"][0]["measured"]["keys"], 100)

    def test_a_latency_out_of_reach_is_told_once(self) -> None:
        for command in [f"run p.cep {INPUT}", "explain p.cep", f"explain p.cep {INPUT} --analyze"]:
            errors = self.semcep(f"{command} --no-cache --max-latency 0s").stderr
            self.assertEqual(errors.count("no plan can meet --max-latency"), 1, errors)

    def test_auto_meets_a_latency_that_another_plan_misses(self) -> None:
        self.assertIn(
            "--plan auto can meet it", self.semcep("explain p.cep --plan multi --max-latency 0s").stderr
        )
        self.assertNotIn("warning", self.semcep(f"run p.cep {INPUT} --max-latency 0s").stderr)
        self.assertEqual(self.explain("--max-latency 0s")["keys"][0]["estimated"]["latency"], 0)

    def test_wrong_values(self) -> None:
        self.assertIn("did you mean 'multi'", self.semcep(f"run p.cep {INPUT} --plan mutli", 2).stderr)
        self.assertIn("stop, wait, stale", self.semcep(f"run p.cep {INPUT} --kb-on-error skip", 2).stderr)
        self.semcep(f"run p.cep {INPUT} --plan market", 2)


class PlanFiles(PlanTest):
    def assert_refused(self, plan: Any, words: str, options: str = "") -> None:
        self.write_plan(plan)
        for command in [f"run p.cep {INPUT}", "explain p.cep"]:
            errors = self.semcep(f"{command} --plan plan.json {options}", 2).stderr
            self.assertIn(words, errors)
            self.assertIn("plan.json", errors)

    def test_what_explain_writes_is_read_back(self) -> None:
        expected = self.matches()
        for options in ["", INPUT, f"{INPUT} --analyze", "--plan two-step", "--plan multi", "--no-cache"]:
            written = self.explain(options)
            self.write_plan(written)
            self.assertEqual(self.matches("--plan plan.json"), expected)
            self.assertEqual(shape(self.analyze("--plan plan.json")["keys"][0]), shape(written["keys"][0]))

    def test_edited_plans_are_followed_and_change_no_match(self) -> None:
        expected = self.matches()
        plan = self.explain()
        key = plan["keys"][0]
        chance = random.Random(1)
        for _ in range(20):
            ids = [each["id"] for each in key["subgraphs"] if chance.random() < 0.8]
            chance.shuffle(ids)
            key["steps"] = []
            while ids:
                taken = chance.randint(1, 3)
                key["steps"].append(
                    {"subgraphs": ids[:taken], "access": chance.choice(["fetch", "ask", "prefetch"])}
                )
                ids = ids[taken:]
            for block in key["blocks"]:
                block["access"] = chance.choice(["ask", "prefetch"])
            self.write_plan(plan)
            self.assertEqual(self.matches("--plan plan.json"), expected, shape(key))
            self.assertEqual(shape(self.analyze("--plan plan.json")["keys"][0]), shape(key))

    def test_a_short_file(self) -> None:
        self.write_plan(with_steps({"subgraphs": ["s2"]}))
        self.assertEqual(
            shape(self.explain("--plan plan.json")["keys"][0]), ([(["s2"], "ask")], ["ask", "ask"])
        )

    def test_keys_that_are_left_out_are_planned(self) -> None:
        self.write_program(CHAIN + "EVENT Staff { MATCH ticks AS t { ?x dbo:numberOfEmployees t.volume } }")
        self.write_plan(with_steps({"subgraphs": ["s1"], "access": "fetch"}, key="ticks.volume"))
        symbol, volume = self.explain("--plan plan.json")["keys"]
        self.assertEqual(shape(symbol), shape(self.explain()["keys"][0]))
        self.assertEqual(shape(volume), ([(["s1"], "fetch")], ["ask"]))
        self.assert_refused(with_steps(), "the keys are ticks.symbol; ticks.volume")

    def test_files_that_do_not_fit(self) -> None:
        entry = {"key": "ticks.symbol", "steps": []}
        for plan, words in [
            ("", "not valid JSON"),
            ('{"version": 1,\n "keys": [}', "plan.json:2:11"),
            ('{"version": 1, "keys": []} more', "not valid JSON"),
            ("[" * 10_000, "not valid JSON"),
            ([], "expected an object"),
            ({"keys": []}, "'version' is missing"),
            ({"version": "1", "keys": []}, "expected a whole number"),
            ({"version": 2}, "has version 2"),
            ({"version": 1}, "'keys' is missing"),
            ({"version": 1, "keys": [{}]}, "'steps' is missing"),
            ({"version": 1, "keys": [entry, entry]}, "'ticks.symbol' is used twice"),
            (with_steps(key="ticks.price"), "no key 'ticks.price'"),
            (with_steps({"subgraphs": ["s99"]}), "keys[0].steps[0].subgraphs[0]: there is no subgraph 's99'"),
            (with_steps({"subgraphs": ["s1"]}, {"subgraphs": ["s2", "s1"]}), "'s1' is used twice"),
            (with_steps({"subgraphs": []}), "has no subgraph"),
            (with_steps({"subgraphs": "s1"}), "expected a list"),
            (with_steps({"subgraphs": [1]}), "expected a string"),
            (with_steps({"subgraphs": ["s1"], "access": "get"}), "fetch, ask, prefetch"),
            (with_steps({"subgraphs": ["s1"], "acess": "fetch"}), "did you mean 'access'"),
            (with_steps(blocks=[{"id": "b3"}]), "no block 'b3'"),
            (with_steps(blocks=[{"id": "b1"}, {"id": "b1"}]), "'b1' is used twice"),
            (with_steps(blocks=[{"id": "b1", "access": "fetch"}]), "cannot be 'fetch'"),
        ]:
            with self.subTest(words):
                self.assert_refused(plan, words)

    def test_a_changed_program(self) -> None:
        self.assert_refused(self.explain(), "has changed, and is now", "--param least=5")

    def test_prefetches_that_cannot_be(self) -> None:
        step = with_steps({"subgraphs": ["s1"], "access": "prefetch"})
        block = with_steps(blocks=[{"id": "b1", "access": "prefetch"}])
        for plan in [step, block]:
            self.assert_refused(plan, "under --no-cache", "--no-cache")
        self.write_program("EVENT E { MATCH ticks AS t { t.symbol :supplies* ?y } }")
        for plan in [step, block]:
            self.assert_refused(plan, "cannot list the keys")

    def test_no_file_is_lost_to_a_slip(self) -> None:
        self.write_plan("{")
        (self.folder / "out.jsonl").write_text("earlier")
        self.semcep(f"run p.cep {INPUT} --plan plan.json --output out.jsonl", 2)
        self.assertEqual((self.folder / "out.jsonl").read_text(), "earlier")
        errors = self.semcep(f"run p.cep {INPUT} --plan plan.json --output plan.json", 2).stderr
        self.assertIn("would overwrite", errors)


class Explain(PlanTest):
    def test_without_input(self) -> None:
        explanation = self.explain()
        key = explanation["keys"][0]
        self.assertEqual((key["key"], key["basis"]), ("ticks.symbol", "assumptions"))
        self.assertEqual((key["estimated"]["events"], key["estimated"]["new_keys"]), (1_000_000, 100))
        self.assertEqual([block["users"] for block in key["blocks"]], [["Chain.a"], ["Chain.b"]])
        self.assertNotIn("measured", explanation)
        self.assertIn("has no input", self.semcep("explain p.cep --analyze", 2).stderr)

    def test_the_first_batch_gives_the_first_plan_of_a_run(self) -> None:
        first, run = self.explain(INPUT)["keys"][0], self.analyze()["keys"][0]
        self.assertEqual((first["basis"], run["basis"]), ("first-batch", "run"))
        self.assertEqual(first["estimated"], [*run["earlier_plans"], run][0]["estimated"])

    def test_it_does_not_wait_for_the_end_of_a_pipe(self) -> None:
        with self.start("explain p.cep --input -") as process:
            assert process.stdin and process.stdout
            process.stdin.writelines((self.folder / "market/ticks.csv").read_text().splitlines(True)[:100])
            process.stdin.flush()
            self.assertIn("Plan, from the first batch", process.stdout.read())

    def test_an_input_without_events(self) -> None:
        (self.folder / "market/ticks.csv").write_text("time,symbol,price,volume\n")
        self.assertEqual(self.analyze()["keys"][0]["basis"], "assumptions")
        self.assertIn("No event that was read", self.semcep(f"explain p.cep {INPUT}").stdout)

    def test_measurements_add_up_to_those_of_a_run(self) -> None:
        for options in ["", "--no-cache", "--plan multi"]:
            self.matches(f"--stats stats.json {options}")
            stats = json.loads((self.folder / "stats.json").read_text())
            explanation = self.analyze(options)
            key, whole = explanation["keys"][0], explanation["measured"]
            work = [part["measured"] for part in parts(key)]
            self.assertEqual((whole["events"], whole["matches"]), (stats["events"], stats["matches"]))
            for figure in ["requests", "rows", "bytes"]:
                total = sum(each[figure] for each in work) + key["measured"]["planning"][figure]
                self.assertEqual((total, total), (stats[f"kb_{figure}"], whole[f"kb_{figure}"]))
            cost = sum(each["cost"] for each in work) + whole["cost"]["detection"]
            self.assertAlmostEqual(cost / whole["cost"]["total"], 1, places=4)

    def test_each_change_of_plan_has_its_reason(self) -> None:
        # Size is the better filter for the first key, and colour for all that follow.
        self.write_program("EVENT E { MATCH ticks AS t { ?x :id t.volume ; :size :big ; :colour :red } }")
        things = [f":t{n} :id {n} ; {':size :big' if n % 2 else ':colour :red'} ." for n in range(200)]
        (self.folder / "market/companies.ttl").write_text(
            "\n".join(["PREFIX : <http://example.org/market/>", *things])
        )
        ticks = [f"{1704187800000 + n},A,1,{n}" for n in [0, *range(1, 200, 2)]]
        (self.folder / "market/ticks.csv").write_text("\n".join(["time,symbol,price,volume", *ticks]))
        key = self.analyze("--no-cache --plan multi")["keys"][0]
        first, *later = [*key["earlier_plans"], key]
        self.assertIsNone(first["reason"])
        self.assertEqual([plan["steps"][0]["subgraphs"] for plan in [first, key]], [["s1"], ["s2"]])
        text = self.semcep(f"explain p.cep {INPUT} --analyze --no-cache --plan multi").stdout
        for plan in later:
            self.assertRegex(text, f"after {plan['first_event']:,} events?: {plan['reason']}")

    def test_where_conditions_are_decided(self) -> None:
        self.write_program(CONDITIONS)
        a, quiet, b = self.explain()["statements"][0]["steps"]
        filters = ["ticks.volume > 5000", r'ticks.symbol != "a \"b\" . c"', "ticks.price > 1"]
        self.assertEqual((a["source"], a["column_filters"]), ("Large", filters))
        self.assertEqual(a["blocks"], [{"key": "ticks.symbol", "id": "b1"}])
        self.assertEqual(a["solution_filters"], ["?n > t.volume"])
        self.assertEqual((quiet["negated"], quiet["blocks"], quiet["block_per_run"]), (True, [], None))
        self.assertIn("OPTIONAL", b["block_per_run"])
        self.assertEqual(b["join_filters"], ["b.price > a.price"])
        text = self.semcep("explain p.cep").stdout
        for line in [
            "NOT ticks AS quiet +column filter +ticks.volume = 1",
            "asked for each run +{",
            "1 +b -> 2",
        ]:
            self.assertRegex(text, line)

    def test_text_shows_the_figures_of_the_json(self) -> None:
        step = self.analyze("--plan single")["keys"][0]["steps"][0]["measured"]
        figures = " +".join(f"{step[name]:,}" for name in ["keys", "passed", "requests", "rows", "bytes"])
        self.assertRegex(
            self.semcep(f"explain p.cep {INPUT} --analyze --plan single").stdout, f"measured +{figures} "
        )

    def test_a_large_automaton_is_abridged(self) -> None:
        self.write_program(
            f"EVENT E {{ MATCH {' AND '.join(f'ticks AS t{n}' for n in range(6))} WITHIN 1s }}"
        )
        statement = self.explain()["statements"][0]
        self.assertEqual((statement["state_count"], len(statement["states"])), (64, 16))
        self.assertIn("64 states, of which these are the first 16", self.semcep("explain p.cep").stdout)
        self.assertIn("48 more states", self.semcep("explain p.cep --format dot").stdout)

    def test_dot_escapes_its_labels_and_declares_its_nodes(self) -> None:
        self.write_program(CONDITIONS)
        dot = self.semcep("explain p.cep --format dot --plan multi").stdout
        bare = re.sub(r'label="([^"\\\n]|\\.)*"', "", dot)
        self.assertNotRegex(bare, r'["\\]')
        self.assertEqual(bare.count("{"), bare.count("}"))
        ends = {node for edge in re.findall(r"(\w+) -> (\w+)", bare) for node in edge}
        self.assertIn("key0_step1", ends)
        self.assertLessEqual(ends, set(re.findall(r"^ +(\w+) \[", bare, re.MULTILINE)))


class Cases(CommandTest):
    def test_every_program_is_explained_and_runs_by_its_plan_file(self) -> None:
        for case in read_cases():
            command, *arguments = case.commands[0]
            writes = {"--output", "--rejects", "--stats", "--format", "--speed"} & set(arguments)
            if case.error is not None or len(case.commands) > 1 or command != "run" or writes:
                continue
            with self.subTest(case.name):
                for name, text in case.files.items():
                    (self.folder / name).write_bytes(text.encode())
                explain = " ".join(["explain", *arguments])
                self.assertNotRegex(self.semcep(f"{explain} --analyze").stdout, r"\b(nan|inf)\b")
                (self.folder / "plan.json").write_text(self.semcep(f"{explain} --format json").stdout)
                output = self.semcep(" ".join([command, *arguments, "--plan plan.json"])).stdout
                self.assertEqual(rows_of(output), rows_of(case.expected))


if __name__ == "__main__":
    unittest.main()
