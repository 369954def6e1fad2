"""Calls, exit statuses and messages of `run` and `check`."""

import json
import signal
import subprocess
import unittest

from harness import SEMCEP, CommandTest

STREAM = "STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE)\n"
FILES = {
    "high.cep": STREAM
    + "PARAM least = 2\n"
    + "EVENT High { MATCH ticks AS t { FILTER (t.price >= $least) } SELECT t.symbol AS symbol }",
    "last.cep": STREAM + "EVENT Last { MATCH ticks AS a SEQ NOT ticks AS b WITHIN 1m }",
    "warns.cep": STREAM + "EVENT Many { MATCH ticks AS t + WITHIN 1m }",
    "wrong.cep": STREAM + "EVENT High { MATCH ticks AS t { FILTER (t.prize > 2) } }",
    "named.cep": STREAM + "EVENT Listed { MATCH ticks AS t { SERVICE watch { ?c ?p t.symbol } } }",
    "ticks.csv": "time,symbol,price\n2024-01-02T09:30:00Z,A,1\n2024-01-02T09:30:01Z,B,2\n",
}
BAD_ROW = "2024-01-02T09:30:02Z,C,three\n"


class Calls(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        for name, text in FILES.items():
            (self.folder / name).write_text(text)

    def stats(self, *keys: str) -> list[object]:
        figures = json.loads((self.folder / "stats.json").read_text())
        return [figures[key] for key in keys]

    def test_version_and_help_go_to_standard_output(self) -> None:
        self.assertRegex(self.semcep("--version").stdout, r"^semcep \d+\.\d+\.\d+\n$")
        for command in ("", "run", "check", "generate"):
            self.assertIn(f"Examples:\n  semcep {command}", self.semcep(f"{command} --help").stdout)

    def test_a_wrong_call_is_explained(self) -> None:
        for arguments, message in {
            "": "'semcep' needs a command",
            "kb": "'semcep kb' needs a command",
            "chek high.cep": "did you mean 'check'?",
            "run": "PROGRAM is required",
            "run high.cep ticks.csv": "does not expect 'ticks.csv'",
            "run high.cep --inputs=ticks.csv": "did you mean '--input'?",
            "run high.cep --input": "--input needs a value",
            "run high.cep --format csv --format table": "--format may be given only once",
            "run high.cep --format xml": "one of jsonl, csv, table",
            "run high.cep --threads 0": "--threads cannot be '0'",
            "run high.cep --threads 1.5": "--threads cannot be '1.5'",
            "run high.cep --speed nan": "--speed cannot be 'nan'",
            "run high.cep --max-delay 5": "such as 0s",
            "run high.cep --max-memory 1e30": "such as 512MB",
            "run high.cep --param least": "a name and a value",
            "check high.cep --param most=1": "most",
            "check absent.cep": "absent.cep",
        }.items():
            with self.subTest(arguments):
                done = self.semcep(arguments, status=2)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_matches_go_to_standard_output_and_the_summary_does_not(self) -> None:
        done = self.semcep("run --input ticks.csv high.cep --stats stats.json --max-memory 1.5GiB")
        self.assertEqual([json.loads(line)["symbol"] for line in done.stdout.splitlines()], ["B"])
        self.assertIn("1 match from 2 events", done.stderr)
        self.assertEqual(self.stats("events", "matches", "matches_by_event"), [2, 1, {"High": 1}])

    def test_a_param_is_set(self) -> None:
        self.assertIn("2 matches", self.semcep("run --param least=1 high.cep --input ticks.csv").stderr)

    def test_pending_matches_are_mentioned(self) -> None:
        self.assertIn("1 match pending", self.semcep("run last.cep --input ticks.csv").stderr)
        self.assertIn("1 match from", self.semcep("run last.cep --input ticks.csv --close-windows").stderr)

    def test_a_bad_row_stops_the_run_or_is_skipped(self) -> None:
        (self.folder / "ticks.csv").write_text(FILES["ticks.csv"] + BAD_ROW)
        call = "run high.cep --input ticks.csv --max-delay 0s --stats stats.json"
        self.assertIn("ticks.csv:4", self.semcep(call, status=1).stderr)
        self.assertEqual(self.stats("events", "matches"), [2, 1])
        self.assertIn("1 record rejected", self.semcep(f"{call} --on-error skip --rejects bad.jsonl").stderr)
        self.assertEqual(self.stats("rejected"), [1])
        self.assertIn("three", (self.folder / "bad.jsonl").read_text())

    def test_no_output_overwrites_another_file_of_the_call(self) -> None:
        for outputs in ("--output ./ticks.csv", "--stats high.cep", "--output new --rejects ./new"):
            done = self.semcep(f"run high.cep --input ticks=ticks.csv {outputs}", status=2)
            self.assertIn("would overwrite", done.stderr)
        self.assertEqual({file.name: file.read_text() for file in self.folder.iterdir()}, FILES)

    def test_no_output_overwrites_what_the_program_or_a_pattern_names(self) -> None:
        (self.folder / "main.cep").write_text('KNOWLEDGE "kb.ttl" INCLUDE "high.cep"')
        (self.folder / "kb.ttl").write_text("<urn:a> <urn:b> <urn:c> .")
        for victim in ("kb.ttl", "high.cep", "ticks.csv"):
            done = self.semcep(f"run main.cep --input tick*.csv --output {victim}", status=2)
            self.assertIn("would overwrite", done.stderr)

    def test_a_closed_pipe_is_no_failure(self) -> None:
        self.semcep("generate . --ticks 50k")
        self.assert_quiet_when_the_reader_leaves("run high.cep --input ticks.csv")

    def test_an_interrupt_ends_a_run_that_waits_for_input(self) -> None:
        with self.start("run high.cep --input - --stats stats.json") as process:
            assert process.stdin and process.stdout and process.stderr
            process.stdin.write(FILES["ticks.csv"])
            process.stdin.flush()
            self.assertIn('"B"', process.stdout.readline())
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(timeout=60), -signal.SIGINT)
            self.assertIn("interrupted: 1 match", process.stderr.read())
        self.assertEqual(self.stats("matches"), [1])

    def test_an_interrupt_that_the_caller_ignores_stays_ignored(self) -> None:
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)
        self.addCleanup(signal.signal, signal.SIGINT, before)
        with self.start("run high.cep --input -") as process:
            assert process.stdin and process.stdout
            process.stdin.write(FILES["ticks.csv"])
            process.stdin.flush()
            self.assertIn('"B"', process.stdout.readline())
            process.send_signal(signal.SIGINT)
            self.assertIn('"C"', process.communicate("2024-01-02T09:30:02Z,C,3\n")[0])
        self.assertEqual(process.returncode, 0)

    def test_a_missing_input_leaves_the_outputs_as_they_were(self) -> None:
        for source in ["nope.csv", "nope*.csv", "."]:
            for flag in ["--output", "--rejects"]:
                (self.folder / "keep").write_text("kept")
                self.semcep(f"run high.cep --input ticks.csv --input {source} {flag} keep", status=1)
                self.assertEqual((self.folder / "keep").read_text(), "kept")

    def test_a_pattern_does_not_find_the_output_of_its_run(self) -> None:
        errors = self.semcep("run high.cep --input *.csv --output out.csv").stderr
        self.assertRegex(errors, r"^1 match from 2 events")

    def test_an_inherited_output_is_not_emptied(self) -> None:
        log = self.folder / "log"
        for name in ["/dev/stdout", "/dev/fd/1", "/dev/stderr"]:
            log.write_text("earlier\n")
            command = [str(SEMCEP), "run", "high.cep", "--input", "ticks.csv", "--output", name]
            with log.open("a") as file:
                subprocess.run(command, cwd=self.folder, stdout=file, stderr=file, check=True)
            self.assertRegex(log.read_text(), r'^earlier\n\{"event":"High"')

    def test_a_row_of_data_is_not_taken_for_a_comment(self) -> None:
        for row, status in {
            "########,C,3": 1,
            "#C,2024-13-45,3": 1,
            "# one, two, 3": 0,
            "#time,symbol,price": 0,
            "#2024-01-02T09:30:02Z,C,3": 0,
            "########": 0,
        }.items():
            (self.folder / "ticks.csv").write_text(f"{FILES['ticks.csv']}{row}\n")
            errors = self.semcep("run high.cep --input ticks.csv", status).stderr
            self.assertEqual("ticks.csv:4" in errors, status == 1, row)

    def test_a_surplus_file_gets_a_hint_that_fits_the_command(self) -> None:
        self.assertIn("follows --input", self.semcep("run high.cep ticks.csv", status=2).stderr)
        self.assertIn("one pattern in quotes", self.semcep("infer ticks.csv ticks.csv", status=2).stderr)

    def test_check_fails_on_errors_and_if_asked_on_warnings(self) -> None:
        self.assertEqual(self.semcep("check high.cep").stderr, "high.cep: 0 errors, 0 warnings\n")
        self.assertIn("wrong.cep:2:", self.semcep("check wrong.cep", status=2).stderr)
        self.assertIn("0 errors, 1 warning", self.semcep("check warns.cep").stderr)
        self.semcep("check warns.cep --deny-warnings", status=2)

    def test_check_knows_the_sources_that_the_call_names(self) -> None:
        self.semcep("check named.cep", status=2)
        self.semcep("check named.cep --kb watch=list.ttl")


if __name__ == "__main__":
    unittest.main()
