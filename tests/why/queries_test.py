"""`semcep why` on queries, and on the patterns that read them."""

import json
import random
import unittest
from collections import Counter

from harness import SANITIZED
from query_samples import SOURCES, SUMS, TICKS, UP, QueryTest

PRICES = "{ ?t :symbol ?s ; :price ?p }"
QUERIES = [
    f"REGISTER RSTREAM Q AS SELECT (SUM(?p) AS ?sum) FROM STREAM ticks [RANGE 4s STEP 2s] {PRICES}",
    f"REGISTER ISTREAM Q AS SELECT ?s (MAX(?p) AS ?most) FROM STREAM ticks [RANGE 3s] {PRICES} GROUP BY ?s",
    f"REGISTER DSTREAM Q AS SELECT ?s FROM STREAM ticks [RANGE 3s STEP 1s] {PRICES}",
    f"REGISTER RSTREAM Q AS SELECT ?s FROM STREAM ticks [RANGE TRIPLES 4] {PRICES}",
]


def bag(rows):
    return Counter(json.dumps({**row, "start": None}) for row in rows)


def notes(lines):
    return [(line["action"], note) for line in lines for note in line["notes"]]


class Queries(QueryTest):
    def why(self, options=""):
        return json.loads(self.semcep(f"why {SOURCES} --format json {options}").stdout)

    def test_the_funnel(self):
        self.write(SUMS + UP)
        report = self.why()
        [query], [pattern] = report["reasoners"], report["statements"]
        lines = query["sources"] + query["steps"][:3] + query["outputs"]
        self.assertEqual([line["rows"] for line in lines], [5, 4, 3, 2, 2])
        self.assertEqual((notes(lines), query["traced"]), ([], None))
        self.assertEqual((pattern["matches"], pattern["steps"][0]["events"][0]["passed"]), (1, 2))
        self.assertRegex(self.semcep(f"why {SOURCES}").stdout, r"(?s)^Sums \(p.cep:3:18\): 2 rows.*\nUp ")

    def test_the_first_step_that_gives_nothing_has_a_note(self):
        self.write(SUMS.replace(":ticker", ":tikker"))
        [note] = notes(self.why()["reasoners"][0]["steps"])
        self.assertEqual(note, ("look up", "this is the first step that gives nothing, from 4 rows"))
        self.assertIn(note[1], self.semcep(f"why {SOURCES}").stdout)

    def test_a_window_that_never_closed_is_pointed_out(self):
        self.write(SUMS.replace("PT1M", "PT1H"))
        self.assertIn("--close-windows", self.semcep(f"why {SOURCES}").stdout)
        self.assertEqual(self.why("--close-windows")["reasoners"][0]["outputs"][0]["rows"], 1)

    def test_a_trace_goes_on_through_a_row(self):
        self.write(SUMS + UP)
        report = self.why("--line 4")
        row = self.rows("--emit Sums")[1]
        self.assertEqual(report["reasoners"][0]["traced"], {"brought": 1, "prevented": 0, "rows": [row]})
        [match] = report["statements"][0]["traced_matches"]
        self.assertEqual((match["aliases"], match["through"]), (["b"], ["Sums"]))
        [match] = self.why(f"--stream Sums --at {row['time']}")["statements"][0]["traced_matches"]
        self.assertEqual(match["aliases"], ["b"])

    def test_a_trace_shows_where_the_event_is_lost(self):
        self.write(SUMS + UP)
        report = self.why("--line 5")
        [query] = report["reasoners"]
        self.assertEqual([(step["rows"], step["without"]) for step in query["steps"][:2]], [(4, 3), (3, 3)])
        self.assertEqual([action for action, _ in notes(query["steps"])], ["look up"])
        self.assertEqual((query["traced"]["rows"], report["statements"][0]["traced_matches"]), ([], []))

    def test_a_trace_goes_through_patterns_queries_and_graphs(self):
        self.write(
            "EVENT Dear { MATCH ticks AS t { FILTER (t.price > 30) } SELECT t.price AS price }\n"
            "REGISTER QUERY Made AS CONSTRUCT { :market :saw ?p }\n"
            "WHERE { STREAM Dear [NOW] { ?e :price ?p } }\n"
            "EVENT Seen { MATCH Made AS g { :market :saw ?p FILTER (?p > 45) } }\n"
        )
        for line, passed in (2, []), (4, [1, 1, 0]), (5, [1, 1, 1]):
            seen = self.why(f"--line {line}")["statements"][-1]
            self.assertEqual([gate["passed"] for gate in seen["steps"][0]["events"]], passed)
        self.assertEqual([match["through"] for match in seen["traced_matches"]], [["Made"]])
        self.assertEqual([fact["triple"] for fact in seen["steps"][0]["facts"]], [":market :saw 99"])
        gates = self.why()["statements"][-1]["steps"][0]["events"]
        self.assertEqual([gate["passed"] for gate in gates], [3, 3, 2])

    def test_the_traced_rows_are_those_that_a_run_without_the_line_lacks(self):
        chance = random.Random(1)
        seconds = sorted(chance.choices(range(20), k=25))
        lines = [TICKS.splitlines(keepends=True)[0]]
        lines += [f"2024-01-01T00:00:{at:02}Z,{chance.choice('AB')},{n}\n" for n, at in enumerate(seconds)]
        for query in QUERIES:
            self.write(query, "".join(lines))
            whole, changes = bag(self.rows("--close-windows")), 0
            for line in chance.sample(range(1, len(lines)), 3 if SANITIZED else 10):
                self.write(query, "".join(lines[:line] + lines[line + 1 :]))
                without = bag(self.rows("--close-windows"))
                self.write(query, "".join(lines))
                traced = self.why(f"--line {line + 1} --close-windows")["reasoners"][0]["traced"]
                self.assertEqual(bag(traced["rows"]), whole - without, (query, line))
                self.assertEqual(traced["brought"], (whole - without).total())
                self.assertEqual(traced["prevented"], (without - whole).total())
                changes += traced["brought"]
            self.assertGreater(changes, 0, query)


if __name__ == "__main__":
    unittest.main()
