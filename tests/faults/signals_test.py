"""Ctrl-C and SIGTERM: a command keeps what it has, says so, and ends by the signal."""

import json
import os
import select
import time
import unittest
from pathlib import Path
from signal import SIGINT, SIGTERM

from faults import HANG_SECONDS, HEADER, NEW, OLD, PROGRAM, FaultTest, ticks


def seconds_of_work(process):
    return int(Path(f"/proc/{process.pid}/stat").read_text().split()[13]) / os.sysconf("SC_CLK_TCK")


class SignalTest(FaultTest):
    def assert_interrupted(self, process, message, signal=SIGINT):
        """Its input stays open, so nothing but the signal can end it."""
        process.send_signal(signal)
        process.wait(HANG_SECONDS)
        done = self.end_of(process)
        self.assert_ends(done, -signal, message)
        return done


class Runs(SignalTest):
    def test_the_matches_and_figures_so_far_are_kept(self):
        output = self.folder / "out.jsonl"
        for signal in [SIGINT, SIGTERM]:
            with (
                self.subTest(signal),
                self.running("run p.cep --input - --output out.jsonl --stats s") as run,
            ):
                self.send(run, HEADER + ticks(3))
                self.until(lambda: output.exists() and output.read_text().count("\n") == 3)
                self.assert_interrupted(run, "interrupted: 3 matches from 3 events", signal)
                self.assertEqual(
                    [json.loads(line)["price"] for line in output.read_text().split()], [0, 1, 2]
                )
                self.assertEqual(json.loads((self.folder / "s").read_text())["matches"], 3)
                output.unlink()

    def test_an_endless_evaluation_is_given_up(self):
        statements = [
            "SELECT ?s FROM STREAM ticks [RANGE 9d STEP 1ns] { [] :symbol ?s FILTER (YEAR(NOW()) < 0) }",
            "RULES CLOCK 1s { p :- ticks(_, _), X = 1..9000000000000000000, X < 0. #show p/0. }",
            """RULES CLOCK 1s {
              bird(1..30). hole(1..29). {sits(B, H)} :- bird(B), hole(H), ticks(_, _).
              :- sits(A, H), sits(B, H), A < B.
              :- bird(B), not sits(B, _).
              #show sits/2. }""",
        ]
        for statement in statements:
            (self.folder / "long.cep").write_text(f"PREFIX : <x:>\n{PROGRAM}{statement}")
            (self.folder / "two.csv").write_text(HEADER + ticks(1) + "2024-01-02T00:00:00Z,new,1\n")
            with (
                self.subTest(statement),
                self.running("run long.cep --input two.csv --close-windows --output out.jsonl") as run,
            ):
                self.until(lambda run=run: seconds_of_work(run) > 1)
                self.assert_interrupted(run, "an evaluation was given up", SIGTERM)

    def test_while_a_dump_is_loaded(self):
        for command in ["run", "explain", "why"]:
            with (
                self.subTest(command),
                self.running(f"{command} known.cep --input ticks.csv --kb -") as process,
            ):
                self.send(process, NEW)
                self.assert_interrupted(process, "interrupted")

    def test_an_analysis_has_the_figures_so_far(self):
        with self.running("explain p.cep --input - --analyze --format json") as process:
            self.send(process, HEADER + ticks(20000))
            self.assertTrue(
                json.loads(self.assert_interrupted(process, "").stdout)["measured"]["interrupted"]
            )

    def test_a_second_signal_ends_a_run_whose_reader_is_stuck(self):
        with self.running("run p.cep --input ticks.csv") as run:
            self.until(lambda: select.select([run.stdout], [], [], 0)[0])

            def ends_at_a_signal():
                run.send_signal(SIGINT)
                time.sleep(0.1)
                return run.poll() is not None

            self.until(ends_at_a_signal)
            self.assert_ends(self.end_of(run), -SIGINT)

    def test_the_two_signals_of_timeout_count_as_one(self):
        with self.running("run p.cep --input ticks.csv") as run:
            self.until(lambda: select.select([run.stdout], [], [], 0)[0])
            started = time.monotonic()
            for _ in range(2):
                os.kill(run.pid, SIGTERM)
                time.sleep(0.02)
            if time.monotonic() - started > 0.1:
                self.skipTest("the machine was too busy to send them close together")
            self.assert_ends(self.end_of(run), -SIGTERM, "interrupted: ")


class Loads(SignalTest):
    def test_a_store_stays_as_it_was(self):
        for options in ["", "--lenient --syntax ntriples"]:
            with self.subTest(options), self.running(f"kb load store - {options}") as load:
                self.send(load, NEW)
                self.assert_interrupted(load, "interrupted: nothing was loaded into store")
                self.assert_holds(OLD)

    def test_a_new_store_is_removed(self):
        with self.running("kb load fresh -") as load:
            self.send(load, NEW)
            self.assert_interrupted(load, "nothing was loaded", SIGTERM)
        self.assertFalse((self.folder / "fresh").exists())

    def test_a_pipe_that_ends_with_the_signal_is_not_taken_for_whole(self):
        with self.running("kb load store -") as load:
            self.send(load, NEW)
            load.send_signal(SIGINT)
            self.assert_ends(self.end_of(load), -SIGINT, "nothing was loaded")
        self.assert_holds(OLD)

    def test_while_it_waits_for_another_writer(self):
        with self.running("kb load store -") as first:
            self.send(first, NEW)
            for command in ["kb load store old.nt", "kb update store 'CLEAR ALL'"]:
                with self.subTest(command), self.running(command) as second:
                    self.assertIn("waiting for another load or update", second.stderr.readline())
                    self.assert_interrupted(second, "")
            self.assert_ends(self.end_of(first), 0)
        self.assert_holds(OLD, NEW)


if __name__ == "__main__":
    unittest.main()
