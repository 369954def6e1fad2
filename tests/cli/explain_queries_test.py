"""`explain` and `compare` on programs with queries."""

import json
import unittest

from query_samples import SOURCES, SUMS, UP, QueryTest

PATH = "REGISTER QUERY Reach AS SELECT * WHERE { STREAM ticks [RANGE 1m] { ?t :symbol+ ?s } }\n"


class Explain(QueryTest):
    def reasoners(self, arguments):
        return json.loads(self.semcep(f"explain {arguments} --format json").stdout)["reasoners"]

    def test_a_query_needs_no_input(self):
        self.write(SUMS)
        text = self.semcep("explain p.cep --kb kb.ttl").stdout
        self.assertIn("Query Sums: pull, every 1m; RSTREAM", text)
        self.assertIn("Every step is incremental.", text)
        self.assertNotIn("No step has a block", text)
        [query] = self.reasoners("p.cep --kb kb.ttl")
        self.assertEqual([query[key] for key in ("mode", "every", "operator")], ["pull", ["1m"], "RSTREAM"])
        self.assertEqual(query["sources"], [{"name": "ticks"}])
        steps = [(step["id"], step["action"], step["inputs"]) for step in query["steps"]]
        self.assertEqual(steps[:3], [(1, "columns", []), (2, "look up", [1]), (3, "group", [2])])
        self.assertEqual(self.reasoners(SOURCES), [query])

    def test_a_fallback_is_named_in_every_format(self):
        self.write(PATH)
        [query] = self.reasoners("p.cep")
        self.assertEqual([query[key] for key in ("mode", "every", "operator")], ["push", [], "ISTREAM"])
        [step] = [step for step in query["steps"] if step["fallback"]]
        text = self.semcep("explain p.cep").stdout
        self.assertIn(f"Step {step['id']} falls back to re-evaluation: {step['fallback']}", text)
        self.assertNotIn("Every step", text)
        dot = self.semcep("explain p.cep --format dot").stdout
        self.assertIn(f"re-evaluated: {step['fallback']}", dot)
        self.assertIn(f"reasoner0_step{step['inputs'][0]} -> reasoner0_step{step['id']}", dot)

    def test_analyze_counts_rows_also_of_a_query_that_is_not_emitted(self):
        self.write(SUMS + UP)
        [query] = self.reasoners(f"{SOURCES} --analyze --emit Up")
        self.assertEqual(query["sources"], [{"name": "ticks", "events": 5}])
        self.assertEqual([step["rows"] for step in query["steps"][:3]], [4, 3, 2])
        self.assertEqual(query["outputs"], [{"name": "Sums", "rows": 2}])
        text = self.semcep(f"explain {SOURCES} --analyze").stdout
        self.assertRegex(text, r"(?s)Query Sums.* 2 +3 +look up +1 .*Event Up")

    def test_its_json_is_still_a_plan_file(self):
        self.write(SUMS + UP)
        (self.folder / "plan.json").write_text(self.semcep(f"explain {SOURCES} --format json").stdout)
        self.assertEqual(self.rows("--plan plan.json"), self.rows())


class Compare(QueryTest):
    def compare(self):
        return json.loads(self.semcep(f"compare {SOURCES} --sweep --format json --report r.html").stdout)

    def test_every_plan_finds_the_rows(self):
        self.write(SUMS + UP)
        self.assertEqual([plan["matches"] for plan in self.compare()["plans"]], [3] * 4)

    def test_the_sweep_cuts_the_logical_events_that_a_query_reads(self):
        self.write(
            "STREAM plain (time TIMESTAMP, symbol STRING, price INTEGER)\n"
            "EVENT Wood = plain AS t { ?c :ticker t.symbol ; :sector :Metal ; :product :Wood }\n"
            "REGISTER QUERY Q AS SELECT ?p WHERE { STREAM Wood [NOW] { ?e :price ?p } }\n"
        )
        command = "compare p.cep --input plain=ticks.csv --kb kb.ttl --sweep --plan auto --format json"
        matches = [each["plans"][0]["matches"] for each in json.loads(self.semcep(command).stdout)["sweep"]]
        self.assertEqual((matches[0], matches[-1]), (4, 0))


if __name__ == "__main__":
    unittest.main()
