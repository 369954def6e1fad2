"""Results that cannot be written: a full disk, a closed pipe, a closed descriptor."""

import functools
import json
import os
import unittest
from pathlib import Path

from faults import HEADER, NEW, OLD, FaultTest, file_limit, ticks

PRINTING_COMMANDS = [
    *(f"run p.cep --input ticks.csv --format {name}" for name in ["jsonl", "csv", "table", "trig"]),
    "explain p.cep",
    "compare p.cep --input ticks.csv --plan auto",
    "why p.cep --input ticks.csv",
    "kb query store 'SELECT * { ?s ?p ?o }'",
    "kb dump store",
    "kb info store",
    "generate - --ticks 10k",
    "--help",
    "--version",
]


class StandardOutput(FaultTest):
    def assert_each_ends(self, status, message, **options):
        for command in PRINTING_COMMANDS:
            with self.subTest(command):
                done = self.call(command, **options)
                self.assert_ends(done, status, message)
                self.assertEqual(done.stderr.count("error"), status)

    def test_a_full_disk(self):
        with Path("/dev/full").open("w") as full:
            self.assert_each_ends(1, "cannot write standard output: No space left on device", stdout=full)

    def test_a_closed_pipe(self):
        self.assert_each_ends(0, "", stdout=self.closed_pipe())

    def test_a_closed_descriptor_is_not_taken_by_the_store(self):
        before = self.data.read_bytes()
        self.assert_each_ends(1, "cannot write standard output", preexec_fn=functools.partial(os.close, 1))
        self.assertTrue(self.data.read_bytes() == before)


class StandardError(FaultTest):
    def test_a_lost_message_is_no_failure(self):
        with Path("/dev/full").open("w") as full:
            for options in [
                {"stderr": full},
                {"stderr": self.closed_pipe()},
                {"preexec_fn": functools.partial(os.close, 2)},
            ]:
                for command in [
                    "kb update store 'DELETE WHERE { ?s ?p ?o }'",
                    "kb load store old.nt new.nt --lenient",
                    "run known.cep --input ticks.csv --kb store",
                    "check p.cep",
                ]:
                    with self.subTest(command, options=options):
                        self.assert_ends(self.call(command, **options), 0)
                self.assert_holds(OLD, NEW)


class NamedFiles(FaultTest):
    def test_each_is_named_when_the_disk_is_full(self):
        (self.folder / "bad.csv").write_text(HEADER + ticks(100) + "2024-01-01T00:00:00Z,A,x\n")
        for command in [
            "run p.cep --input ticks.csv --output",
            "run p.cep --input ticks.csv --stats",
            "run p.cep --input bad.csv --on-error skip --rejects",
            "compare p.cep --input ticks.csv --plan auto --report",
        ]:
            with self.subTest(command):
                done = self.call(f"{command} /dev/full")
                self.assert_ends(done, 1, "cannot write /dev/full: No space left on device")

    def test_what_fitted_is_kept_in_whole_lines(self):
        for name in ["out.jsonl", "out.csv"]:
            command = f"run p.cep --input ticks.csv --output {name} --stats stats.json"
            self.semcep(command)
            whole = (self.folder / name).read_bytes()
            for size in [1001, 100_001]:
                with self.subTest(name, size=size):
                    done = self.call(command, preexec_fn=file_limit(size))
                    self.assert_ends(done, 1, f"cannot write {name}: File too large")
                    kept = whole[: whole.rindex(b"\n", 0, size) + 1]
                    self.assertTrue((self.folder / name).read_bytes() == kept)
                    self.assertEqual(json.loads((self.folder / "stats.json").read_text())["version"], 1)

    def test_generate(self):
        done = self.call("generate market --companies 5", preexec_fn=file_limit(100_001))
        self.assert_ends(done, 1, "cannot write market/ticks.csv: File too large")
        self.assertTrue((self.folder / "market/ticks.csv").read_text().endswith("\n"))

    def test_temporary_files(self):
        scratch = self.folder / "scratch"
        scratch.mkdir()
        options = {"preexec_fn": file_limit(50_000), "env": os.environ | {"TMPDIR": str(scratch)}}
        for command in ["run known.cep --input ticks.csv --kb new.nt", "compare p.cep --input ticks.csv"]:
            with self.subTest(command):
                done = self.call(command, **options)
                self.assert_ends(done, 1, "File too large")
                self.assertIn(str(scratch), done.stderr)
                self.assertEqual(list(scratch.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
