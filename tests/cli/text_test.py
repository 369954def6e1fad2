"""Programs and dumps are read however they were saved, and users' text stays text in what is written."""

import csv
import io
import json
import subprocess
import unittest

from harness import SEMCEP, CommandTest

FILES = {
    "données 株/Börse.cep": """# Größere Käufe
PREFIX : <http://example.org/>
INCLUDE "ströme/株価.cep"
KNOWLEDGE "société.SYNTAX"
EVENT Größe {
  MATCH 株価 AS é { ?société :nom é.銘柄 ; :siège ?ville }  # ça
  SELECT é.цена AS prix€, ?ville
}
""",
    "données 株/ströme/株価.cep": "STREAM 株価 (time TIMESTAMP,\n  銘柄 STRING, цена DOUBLE)\n",
    "données 株/société.SYNTAX": """# Liste
<http://example.org/Société> <http://example.org/nom> "トヨタ" .
<http://example.org/Société> <http://example.org/siège> "Köln" .
""",
    "données 株/requête.rq": "# Où\nSELECT ?ville {\n ?s <http://example.org/siège> ?ville }\n",
    "données 株/Kurse [1].csv": "time,銘柄,ЦЕНА\n1,トヨタ,2.5\n",
}

TEXTS = [
    "=1+1",
    "+1",
    "-1+A1",
    "@SUM(A1)",
    " =A1",
    "\t=A1",
    "a;=A1",
    "a\n=A1",
    'a","=A1',
    "\\u0022\u2028\x00",
]
ECHO = "STREAM s (time TIMESTAMP, text STRING) EVENT Seen { MATCH s SELECT s.text AS `=text` }"


class TextTest(CommandTest):
    def call(self, *arguments, status=0):
        done = subprocess.run(
            [SEMCEP, *arguments], cwd=self.folder, capture_output=True, env={"LC_ALL": "C"}, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return (done.stderr if status else done.stdout).decode()


class SavedFiles(TextTest):
    def save(self, syntax, encoding, line_end):
        for name, text in FILES.items():
            path = self.folder / name.replace("SYNTAX", syntax)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text.replace("SYNTAX", syntax).replace("\n", line_end).encode(encoding))

    def test_marks_line_ends_and_names_change_nothing(self):
        for syntax in ("ttl", "nt", "nq", "trig"):
            for encoding, line_end in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r")]:
                with self.subTest(syntax=syntax, encoding=encoding, line_end=line_end):
                    self.save(syntax, encoding, line_end)
                    run = self.call("run", "données 株/Börse.cep", "--input", "株価=données 株/Kurse [1].csv")
                    match = json.loads(run)
                    self.assertEqual(
                        [match[key] for key in ("event", "prix€", "ville")], ["Größe", 2.5, ["Köln"]]
                    )
                    store = f"dépôt {syntax} {encoding} {len(line_end)} {ord(line_end[0])}"
                    self.call("kb", "load", store, f"données 株/société.{syntax}")
                    answer = self.call("kb", "query", store, "@données 株/requête.rq", "--format", "tsv")
                    self.assertEqual(answer, '?ville\n"Köln"\n')

    def test_a_mistake_has_the_same_place_under_any_line_end(self):
        for line_end in ("\n", "\r\n", "\r"):
            (self.folder / "a.cep").write_bytes(
                f"\ufeff# é{line_end}{line_end}STREAM é (x TEXT){line_end}".encode()
            )
            self.assertIn("a.cep:3:13: error", self.call("check", "a.cep", status=2))

    def test_other_encodings_of_programs_and_dumps_are_refused_by_name(self):
        for encoding in ("utf-16", "cp1252"):
            (self.folder / "a.cep").write_bytes('STREAM s (x STRING FROM "Größe")'.encode(encoding))
            (self.folder / "b.cep").write_bytes("STREAM größe (x STRING)".encode(encoding))
            (self.folder / "a.ttl").write_bytes('<urn:s> <urn:p> "Größe" .'.encode(encoding))
            with self.subTest(encoding):
                self.assertIn("UTF-8", self.call("check", "a.cep", status=2))
                self.assertIn("UTF-8", self.call("check", "b.cep", status=2))
                self.assertIn("UTF-8", self.call("kb", "load", "store", "a.ttl", status=1))


class WrittenText(TextTest):
    def setUp(self):
        super().setUp()
        (self.folder / "echo.cep").write_text(ECHO)
        events = [json.dumps({"time": 1, "text": text}) + "\n" for text in TEXTS]
        (self.folder / "texts.jsonl").write_text("".join(events))
        triples = [f"<urn:{n}> <urn:p> {json.dumps(text)} .\n" for n, text in enumerate(TEXTS)]
        (self.folder / "texts.ttl").write_text("".join(triples) + "<urn:n> <urn:p> -1.5 .\n")

    def assert_no_formula(self, output):
        for separator in ",;\t":
            for row in csv.reader(io.StringIO(output, newline=""), delimiter=separator):
                self.assertFalse([cell for cell in row if cell.startswith(tuple("=+-@")) and cell != "-1.5"])

    def test_json_gives_the_texts_back(self):
        output = self.call("run", "echo.cep", "--input", "texts.jsonl")
        self.assertEqual([json.loads(line)["=text"] for line in output.split("\n")[:-1]], TEXTS)

    def test_csv_has_no_formula_under_any_separator(self):
        output = self.call("run", "echo.cep", "--input", "texts.jsonl", "--format", "csv")
        self.assert_no_formula(output)
        rows = list(csv.reader(io.StringIO(output, newline="")))
        self.assertEqual([row[3].replace("'", "") for row in rows[1:]], TEXTS)

    def test_the_csv_of_a_query_has_none_either_and_keeps_its_numbers(self):
        output = self.call("kb", "query", "texts.ttl", "SELECT ?o { ?s ?p ?o }", "--format", "csv")
        self.assert_no_formula(output)
        self.assertIn("\r\n-1.5\r\n", output)

    def test_a_file_name_that_is_no_utf8_leaves_reports_valid(self):
        name = b"M\xfcller<b>.cep"
        (self.folder / name.decode(errors="surrogateescape")).write_text(ECHO)
        compare = ["compare", name, "--input", "texts.jsonl", "--plan", "auto"]
        self.assertEqual(json.loads(self.call(*compare, "--format", "json"))["program"], "M\ufffdller<b>.cep")
        self.assertIn(r"M\xfcller&lt;b&gt;.cep", self.call(*compare, "--report", "-"))


if __name__ == "__main__":
    unittest.main()
