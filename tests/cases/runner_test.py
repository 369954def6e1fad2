"""`semcep test` passes what is right, and fails or refuses all else."""

import json
import os
import signal
import time
import unittest
from unittest import mock

from harness import CommandTest

FILES = """-- p.cep --
PARAM least = 1
STREAM ticks (time TIMESTAMP, price DOUBLE)
EVENT High {
  MATCH ticks AS t { VALUES ?tag { "a" "b" } FILTER (t.price >= $least) }
  SELECT t.price / 3 AS third, ?tag
}
-- data/t.csv --
time,price
2024-03-04T09:00:00Z,1
2024-03-04T10:00:00Z,6
"""
RUN = "run p.cep --input data/t.csv"


def row(hour: str, third: object, tags: str = "ab") -> str:
    at = f"2024-03-04T{hour}:00:00Z"
    return json.dumps({"third": third, "tag": list(tags), "event": "High", "time": at, "start": at}) + "\n"


FIRST, SECOND = row("09", 1 / 3), row("10", 2)


def case(answer: str = f"-- expected --\n{FIRST}{SECOND}", command: str = RUN) -> str:
    return f"A note.\n-- command --\n{command}\n{FILES}{answer}"


class Runner(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        self.enterContext(mock.patch.dict(os.environ, TMPDIR=str(self.scratch)))

    def tearDown(self) -> None:
        self.assertEqual(list(self.scratch.iterdir()), [])

    def report(self, text: str, status: int, options: str = "") -> str:
        (self.folder / "a.case").write_bytes(text.encode())
        done = self.semcep(f"test a.case {options}", status)
        if status == 2:
            self.assertEqual(done.stdout, "")
            return done.stderr
        self.assertTrue(done.stdout.endswith(f"{1 - status} passed, {status} failed\n"), done.stdout)
        return done.stdout

    def test_right_answers_pass_in_any_spelling(self) -> None:
        for text in (
            case(),
            case().replace("\n", "\r\n"),
            case(f"-- expected --\n{row('10', 2.0, 'ba')}\n{row('09', 0.333333333333)}"),
            case(command="""'run' "p".cep --input data/t\\.csv"""),
            case(command=f"check p.cep\n\n{RUN}"),
            case("-- expected --", f"{RUN} --param least=7"),
            case("-- error --\n1\nnone.csv\n", "run p.cep --input none.csv"),
            case("-- error --\n0\n2 matches\n"),
        ):
            with self.subTest(text):
                self.report(text, 0)

    def test_wrong_rows_are_listed(self) -> None:
        for rows, missing, unexpected in (
            (FIRST, 0, 1),
            (FIRST + SECOND + SECOND, 1, 0),
            (row("09", 0.33333333) + SECOND, 1, 1),
            (FIRST + row("10", "2"), 1, 1),
            (FIRST + row("10", 2, "abb"), 1, 1),
            ("", 0, 2),
        ):
            with self.subTest(rows):
                report = self.report(case(f"-- expected --\n{rows}"), 1)
                self.assertRegex(
                    report, rf"^a.case:\n(  missing .*\n){{{missing}}}(  unexpected .*\n){{{unexpected}}}0 "
                )
        self.assertIn("and 4 more", self.report(case(f"-- expected --\n{FIRST * 15}"), 1))

    def test_other_failures_are_explained(self) -> None:
        for text, words in {
            case(command="run p.cep --input none.csv"): "got exit status 1\n  > semcep: error:",
            case(command=f"check none.cep\n{RUN}"): "got exit status 2",
            case(command=f"{RUN} --format csv"): "line 1 of the output is not JSON",
            case("-- error --\n1\n"): "expected exit status 1, but got exit status 0",
            case("-- error --\n0\n3 matches\n"): "standard error lacks: 3 matches",
            case("-- error --\n0\n-- expected --\n"): "unexpected",
        }.items():
            with self.subTest(words):
                self.assertIn(words, self.report(text, 1))

    def test_a_slow_command_is_ended(self) -> None:
        report = self.report(case(command=f"{RUN} --speed 1"), 1, "--timeout 200ms")
        self.assertIn("no end within 0.2 s", report)

    def test_an_interruption_is_no_success(self) -> None:
        (self.folder / "a.case").write_text(case(command=f"{RUN} --speed 1"))
        with self.start("test a.case") as process:
            while process.poll() is None and not any(self.scratch.iterdir()):
                time.sleep(0.01)
            process.send_signal(signal.SIGTERM)
            self.assertIn("interrupted", process.communicate()[1])
        self.assertEqual(process.returncode, -signal.SIGTERM)

    def test_extra_flags_reach_the_last_run_only(self) -> None:
        self.report(case(f"-- expected --\n{SECOND}"), 0, "--with --param=least=2")
        self.report(case("-- expected --\n", f"{RUN}\ncheck p.cep"), 0, "--with --unknown")

    def test_folders_are_searched_and_a_case_reaches_its_own(self) -> None:
        inner = self.folder / "cases" / "two words"
        inner.mkdir(parents=True)
        (inner / "own.csv").write_text("time,price\n2024-03-04T10:00:00Z,6\n")
        (inner / "own.case").write_text(case(f"-- expected --\n{SECOND}", "run p.cep --input $HERE/own.csv"))
        (inner.parent / "bad.case").write_text(case("-- expected --\n"))
        self.assertRegex(
            self.semcep("test cases", 1).stdout, r"^cases/bad.case:\n(  .*\n)+1 passed, 1 failed\n$"
        )

    def test_malformed_cases_are_refused(self) -> None:
        for text, words in {
            "": "has no command",
            case(""): "expects nothing",
            case("-- error --\n"): "has no exit status",
            case("-- error --\nfailed\n"): "a.case:16: 'failed' is not an exit status",
            case("-- expected --\n{\n"): "a.case:16: this expected row is not JSON",
            case("-- expected --\n" + "[" * 100_000): "is not JSON",
            case(command="run 'p.cep"): "a.case:3: this command has a quote",
            case(command=f"semcep {RUN}"): "leave out 'semcep'",
            case(command="test $HERE"): "cannot run 'test'",
            case() + "-- expected --\n": "clashes with the earlier section 'expected'",
            case() + "-- Expected --\n": "did you mean 'expected'?",
            case() + "-- data --\n": "clashes with the earlier section 'data/t.csv'",
        }.items():
            with self.subTest(words):
                self.assertIn(words, self.report(text, 2))

    def test_files_stay_in_the_scratch_folder(self) -> None:
        for name in ("../out", "data/../../out", self.scratch / "out", "out/", "."):
            with self.subTest(name):
                self.assertIn("inside the scratch folder", self.report(f"{case()}-- {name} --\nx\n", 2))

    def test_finding_nothing_is_no_success(self) -> None:
        self.assertIn("no .case file", self.semcep("test scratch", 2).stderr)
        self.assertIn("there is no 'none.case'", self.semcep("test none.case", 2).stderr)


if __name__ == "__main__":
    unittest.main()
