"""CSRBench's seven queries give the answers that three engines recorded, where those are right.

Left out, since they disagree with any placing of the windows: C-SPARQL's 3 (rows in the wrong window) and
5 (four rows lost), and CQELS's 4, 6 and 7.
"""

import json
import os
import re
import unittest
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from harness import CommandTest

ROOT = Path(__file__).resolve().parents[2]
CSR = Path(os.environ.get("SEMCEP_DATA", ROOT.parent / "shared" / "data")) / "rsp" / "csrbench"
STREAM = "<http://example.org/weather>"
# The second at which SPARQLStream opened its first window, by query.
FIRST_OPENINGS = {1: -8, 2: 0, 3: -1, 4: 0, 5: 0, 6: -2, 7: -1}


def published(number):
    """The query's text up to WHERE, its group, and its window's size and slide in milliseconds."""
    text = re.sub(r"\\ *\n", " ", (CSR / "queries" / "srbench-queries.properties").read_text())
    settings = dict(re.findall(rf"^srb\.query{number}\.(\S+) = (.*)", text, re.MULTILINE))
    head, group = settings["booleanquery"].split("WHERE")
    if number == 6:  # the file says 50 s, but the answers were recorded with 5
        return head, group, 5000, 5000
    return head, group, int(settings["window.size"]), int(settings["window.slide"])


def csparql(number):
    head, group, size, slide = published(number)
    return f"{head} FROM STREAM {STREAM} [RANGE {size}ms STEP {slide}ms] WHERE {group}"


def rspql(number):
    head, group, size, slide = published(number)
    window = f"FROM NAMED WINDOW <urn:w> ON {STREAM} [RANGE PT{size // 1000}S STEP PT{slide // 1000}S]"
    return f"{head} {window} WHERE {{ WINDOW <urn:w> {group} }}"


def cqels(number):
    head, group, size, _ = published(number)
    return f"{head} WHERE {{ STREAM {STREAM} [RANGE {size}ms] {group} }}"


def trig(shift):
    parts = []
    for second, file in enumerate(sorted((CSR / "data").glob("*.ttl"))):
        text, time = file.read_text(), datetime.fromtimestamp(second + shift, UTC).isoformat()
        parts += re.findall(r"^@prefix.*", text, re.MULTILINE)
        parts.append(f'<urn:g{second}> <http://www.w3.org/ns/prov#generatedAtTime> "{time}" .')
        parts.append(f"<urn:g{second}> {{ {re.sub(r'@prefix.*', '', text)} }}")
    return "\n".join(parts)


def comparable(row):
    def value(text):
        try:
            return round(float(text), 9)
        except ValueError:
            return text

    return frozenset((name, value(text)) for name, text in row.items())


def recorded(engine, number):
    """The millisecond and the bag of each evaluation that has rows."""
    relations = json.loads((CSR / "answers" / f"{engine}-answer-{number}.json").read_text())["relations"]
    evaluations = []
    for relation in relations:
        bindings = (entry["binding"] for entry in relation["results"]["bindings"])
        rows = [{name: term["value"] for name, term in binding.items()} for binding in bindings]
        # SPARQLStream went on after the data, with "null" for the average of an empty window.
        if rows and rows != [{"avg": "null"}]:
            evaluations.append((relation["timestamp"], Counter(map(comparable, rows))))
    assert evaluations
    return evaluations


@unittest.skipUnless(CSR.exists(), "CSRBench is absent")
class CsrBench(CommandTest):
    maxDiff = None

    def answers(self, query, shift=0):
        (self.folder / "query.rq").write_text(query)
        (self.folder / "weather.trig").write_text(trig(shift))
        output = self.semcep(f"run query.rq --input {STREAM}=weather.trig --close-windows").stdout
        evaluations = defaultdict(Counter)
        for row in map(json.loads, output.splitlines()):
            time = round(datetime.fromisoformat(row.pop("time")).timestamp() * 1000)
            del row["event"], row["start"]
            evaluations[time][comparable(row)] += 1
        return list(evaluations.items())

    def test_csparql_at_the_same_times(self):
        for number in (1, 2, 4, 6, 7):
            with self.subTest(number):
                # The second recording is stamped with the openings of its windows, not their ends.
                lag = 1000 if number == 2 else 0
                expected = [(time + lag, rows) for time, rows in recorded("csparql", number)]
                self.assertEqual(self.answers(csparql(number)), expected)

    def test_sparqlstream_in_the_same_order(self):
        for number, opening in FIRST_OPENINGS.items():
            with self.subTest(number):
                found = [rows for _, rows in self.answers(rspql(number), -opening)]
                # SPARQL's average of no values is 0, where SPARQLStream reports nothing.
                found = [rows for rows in found if list(rows) != [comparable({"avg": 0})]]
                self.assertEqual(found, [rows for _, rows in recorded("sparqlstream", number)])

    def test_cqels_in_total(self):
        for number in (1, 2, 3, 5):
            with self.subTest(number):
                found, expected = self.answers(cqels(number)), recorded("cqels", number)
                self.assertEqual(
                    sum((rows for _, rows in found), Counter()),
                    sum((rows for _, rows in expected), Counter()),
                )


if __name__ == "__main__":
    unittest.main(verbosity=2)
