"""`semcep compare`, on a small generated market."""

import json
import os
import shutil
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from harness import CommandTest

WORKLOADS = Path(__file__).resolve().parents[2] / "bench" / "workloads"
SOURCES = "--input ticks.csv --kb companies.ttl"
STRATEGIES = ["single", "two-step", "multi", "auto"]


class CompareTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(WORKLOADS, self.folder, dirs_exist_ok=True)
        self.semcep("generate . --companies 100 --ticks 700")

    def write(self, name: str, statements: str) -> str:
        (self.folder / name).write_text(f'INCLUDE "market.cep"\n{statements}')
        return name

    def compare(self, arguments: str) -> Any:
        return json.loads(self.semcep(f"compare {arguments} {SOURCES} --format json").stdout)

    def stats(self, arguments: str) -> Any:
        self.semcep(f"run {arguments} {SOURCES} --stats stats.json")
        return json.loads((self.folder / "stats.json").read_text())

    def test_counts_are_those_of_separate_runs(self) -> None:
        for flags in ("", "--no-cache"):
            result = self.compare(f"star.cep {flags}")
            self.assertEqual((result["version"], result["cache"], result["sweep"]), (1, not flags, []))
            self.assertEqual([plan["plan"] for plan in result["plans"]], STRATEGIES)
            for plan in result["plans"]:
                alone = self.stats(f"star.cep --plan {plan['plan']} {flags}")
                self.assertGreater(alone["matches"], 0)
                for key in ("events", "matches", "kb_requests", "kb_rows", "kb_bytes"):
                    self.assertEqual(plan[key], alone[key], key)
                saved = 1 - alone["kb_rows"] / result["plans"][0]["kb_rows"]
                self.assertAlmostEqual(plan["saved"]["kb_rows"], saved, places=4)

    def test_cumulative_cost_rises_from_nothing_to_the_total(self) -> None:
        (plan,) = self.compare("star.cep --plan multi --no-cache")["plans"]
        self.assertTrue(100 < len(plan["cumulative"]) < 300)
        for key in plan["cumulative"][0]:
            values = [point[key] for point in plan["cumulative"]]
            self.assertEqual((values, values[0], values[-1]), (sorted(values), 0, plan[key]))
        self.assertIsNone(plan["speedup"])

    def test_a_plan_file_passes_on_the_events_that_hold(self) -> None:
        steps = [{"subgraphs": ["s1"]}]
        (self.folder / "mine.json").write_text(json.dumps({"version": 1, "keys": [{"steps": steps}]}))
        result = self.compare("star.cep --plan single --plan mine.json --no-cache --sweep")
        self.assertEqual(result["plans"][1]["passed"], result["sweep"][0]["plans"][0]["matches"])
        swept = [[plan["plan"] for plan in cut["plans"]] for cut in result["sweep"]]
        self.assertEqual(swept, [["single"]] * 7)

    def test_the_sweep_equals_shorter_programs(self) -> None:
        parts = [
            "?c dct:subject :Subject0 .",
            "?c dbo:numberOfEmployees ?n FILTER (?n > 9999 && ?n < 99 * t.volume)",
        ]
        parts += ["?c dbo:product :Product0 .", "?c dbo:location/dbo:country dbr:United_States ."]
        for form in (
            "EVENT E {{ MATCH ticks AS t {{ ?c dbp:symbol t.symbol . {} }} }}",
            "EVENT L = ticks AS t {{ ?c dbp:symbol t.symbol . {} }} EVENT E {{ MATCH L }}",
        ):
            names = [self.write(f"{n}.cep", form.format(" ".join(parts[:n]))) for n in range(1, 5)]
            sweep = self.compare("4.cep --emit E --sweep")["sweep"]
            expected = [self.stats(f"{name} --emit E")["matches"] for name in names]
            self.assertEqual([cut["plans"][0]["matches"] for cut in sweep], expected)
            self.assertEqual(len(set(expected)), 4)

    def test_the_sweep_keeps_what_is_read_elsewhere(self) -> None:
        form = "EVENT E {{ MATCH ticks AS t {{ ?c dbp:symbol t.symbol ; dct:subject :Subject0 {} ; "
        form += "dbo:subsidiary ?s }} SEQ ticks AS u {{ ?s dbp:symbol u.symbol }} WITHIN 20ms }}"
        whole = self.write("whole.cep", form.format("; dbo:product :Product0"))
        first = self.compare(f"{whole} --sweep")["sweep"][0]["plans"][0]
        self.assertEqual(first["matches"], self.stats(self.write("cut.cep", form.format("")))["matches"])

    def test_the_table_has_a_row_for_each_plan(self) -> None:
        lines = self.semcep(f"compare star.cep {SOURCES}").stdout.splitlines()
        self.assertIn("from 700 events under every plan", lines[0])
        self.assertEqual([line.split()[0] for line in lines[1:]], ["plan", *STRATEGIES])
        self.assertEqual(len({len(line) for line in lines[1:]}), 1)

    def test_the_page_stands_alone_and_escapes_names(self) -> None:
        name = '<script>&".cep'
        shutil.copy(self.folder / "star.cep", self.folder / name)
        (self.folder / "<b>").write_text('{"version": 1, "keys": [{"steps": []}]}')
        self.semcep(f"compare {name} {SOURCES} --plan single --plan <b> --report page.html")
        page = ElementTree.parse(self.folder / "page.html")
        self.assertEqual(page.findtext(".//h1"), f"Plans for {name}")
        self.assertEqual([len(plot.findall(".//polyline")) for plot in page.iter("svg")], [1, 1, 2, 2, 2])
        self.assertFalse(
            [each for each in page.iter() if each.tag == "script" or {"src", "href"} & {*each.attrib}]
        )

    def test_no_events_and_no_knowledge_leave_no_undefined_number(self) -> None:
        (self.folder / "ticks.csv").write_text("time,symbol,price,volume\n")
        for program in ("star.cep", self.write("plain.cep", "EVENT E { MATCH ticks }")):
            plan = self.compare(f"{program} --report page.html")["plans"][0]
            self.assertEqual((plan["events"], plan["event_latency"], plan["speedup"]), (0, None, None))
            self.assertNotRegex((self.folder / "page.html").read_text(), r"\b(nan|inf)\b")

    def test_wrong_calls_are_refused(self) -> None:
        os.mkfifo(self.folder / "pipe")
        (self.folder / "now.cep").write_text("STREAM s (symbol STRING) EVENT E { MATCH s }")
        for arguments, message in {
            "star.cep --kb companies.ttl --input -": "standard input can be read only once",
            "star.cep --kb companies.ttl --input pipe": "pipe can be read only once",
            "star.cep --kb pipe --input ticks.csv": "pipe can be read only once",
            "now.cep --input ticks.csv": "takes its times from the clock",
            f"star.cep {SOURCES} --plan single --plan mutli": "did you mean 'multi'?",
            f"star.cep {SOURCES} --report ticks.csv": "would overwrite",
            f"star.cep {SOURCES} --plan seq.cep --plan auto --report seq.cep": "would overwrite",
        }.items():
            self.assertIn(message, self.semcep(f"compare {arguments}", 2).stderr)


if __name__ == "__main__":
    unittest.main()
