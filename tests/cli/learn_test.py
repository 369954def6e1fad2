"""`semcep learn`, on an alarm whose threshold the labels settle."""

import os
import re
import signal
import socket
import unittest

from harness import CommandTest

ALARM = """STREAM reading (time TIMESTAMP FORMAT "s", heat INTEGER, burns BOOLEAN)
RULES CLOCK 1s {
  Heat - w_limit ~ alarm :- reading(Heat, _).
  missed(T) :- now(T), reading(_, true), not alarm.
  needless(T) :- now(T), reading(_, false), alarm.
  #show missed/1. #show needless/1.
}
"""
HEATS = [3, 30, 12, 19, 1, 25, 17, 8, 21]
CALL = "learn alarm.cep --input readings.csv"
BOTH = f"{CALL} --loss missed --loss needless"


class Learn(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("alarm.cep", ALARM)
        self.write_readings(HEATS)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def write_readings(self, heats: list[int], limit: int = 18) -> None:
        rows = (f"{time},{heat},{str(heat > limit).lower()}\n" for time, heat in enumerate(heats))
        self.write("readings.csv", "time,heat,burns\n" + "".join(rows))

    def limit(self, output: str) -> float:
        self.assertRegex(output, r"\APARAM w_limit = -?[\d.]+\n\Z")
        return float(output.split()[-1])

    def test_what_it_prints_completes_the_program(self) -> None:
        for shift in (0, -40):
            self.write("alarm.cep", ALARM)
            self.write_readings([heat + shift for heat in HEATS], 18 + shift)
            done = self.semcep(BOTH)
            self.assertAlmostEqual(self.limit(done.stdout), 18 + shift, delta=1)
            self.assertRegex(done.stderr, r"the loss went from [1-9] to 0 in \d+ runs\n\Z")
            self.write("alarm.cep", done.stdout + ALARM)
            self.assertEqual(self.semcep("run alarm.cep --input readings.csv").stdout, "")
            again = self.semcep(BOTH)
            self.assertEqual(again.stdout, done.stdout)
            self.assertIn("from 0 to 0 in 1 run\n", again.stderr)

    def test_it_is_deterministic(self) -> None:
        one, other = self.semcep(BOTH), self.semcep(f"{BOTH} --threads 2")
        self.assertEqual((one.stdout, one.stderr), (other.stdout, other.stderr))

    def test_the_loss_counts_what_is_named_when_it_begins_to_hold(self) -> None:
        for losses, count in (("needless", 3), ("missed", 0), ("needless --loss needless", 3)):
            done = self.semcep(f"{CALL} --loss {losses} --param w_limit=5.5 --max-runs 1")
            self.assertIn(f"run 1: loss {count} (best {count}) with w_limit=5.5\n", done.stderr)
            self.assertEqual(self.limit(done.stdout), 5.5)

    def test_a_pattern_can_be_the_loss(self) -> None:
        self.write(
            "alarm.cep", ALARM + "EVENT Cry { MATCH needless AS n { FILTER (n.holds) } SELECT false AS x }"
        )
        done = self.semcep(f"{CALL} --loss Cry --param w_limit=5.5")
        self.assertIn("from 3 to 0", done.stderr)
        self.assertGreaterEqual(self.limit(done.stdout), 17)

    def test_it_stops_after_the_given_runs(self) -> None:
        done = self.semcep(f"{BOTH} --max-runs 3")
        self.assertEqual(re.findall(r"(?m)^run (\d+)", done.stderr), ["1", "2", "3"])
        self.assertIn("a higher --max-runs", done.stderr)

    def test_ctrl_c_gives_the_best_so_far(self) -> None:
        # No threshold is right, and the search has far more runs to make than it gets.
        terms = " + ".join(f"0 * w_{number}" for number in range(50))
        self.write("alarm.cep", ALARM.replace("Heat - w_limit", f"Heat - w_limit + {terms}"))
        self.write(
            "readings.csv", "time,heat,burns\n" + "".join(f"{t},5,true\n{t},5,false\n" for t in range(20))
        )
        with self.start(f"{BOTH} --max-runs 1M") as process:
            assert process.stderr
            self.assertIn("run 1: loss 20", process.stderr.readline())
            process.send_signal(signal.SIGINT)
            output, errors = process.communicate()
        self.assertEqual(process.returncode, -signal.SIGINT, errors)
        self.assertIn("PARAM w_limit = 1\n", output)
        self.assertIn("interrupted: the loss went from 20 to 20", errors)

    def test_no_store_is_changed(self) -> None:
        self.write("first.nt", "<x:a> <x:b> <x:c> .\n")
        self.semcep("kb load kb.store first.nt")
        self.write("alarm.cep", ALARM.replace("}", "add(triple(<x:a>, <x:rang>, true)) :- alarm. }"))
        self.semcep(f"{BOTH} --kb kb.store")
        self.assertNotIn("x:rang", self.semcep("kb dump kb.store").stdout)
        self.semcep("run alarm.cep --input readings.csv --kb kb.store")
        self.assertIn("x:rang", self.semcep("kb dump kb.store").stdout)

    def test_a_warning_is_given_once(self) -> None:
        with (self.folder / "readings.csv").open("a") as file:
            file.write("20,hot,true\n")
        self.assertIn("readings.csv:11", self.semcep(BOTH, 1).stderr)
        self.assertEqual(self.semcep(f"{BOTH} --on-error skip").stderr.count("skips 1 bad or late"), 1)

    def test_wrong_calls(self) -> None:
        os.mkfifo(self.folder / "pipe")
        self.write("fixed.cep", ALARM.replace("w_limit", "18"))
        self.write("timeless.cep", ALARM.replace('time TIMESTAMP FORMAT "s", ', ""))
        for call, message in [
            (CALL, "--loss"),
            (f"{CALL} --loss mised", "did you mean 'missed'?"),
            (f"{BOTH} --max-runs 0", "--max-runs"),
            (f"{BOTH} --kb pipe", "pipe can be read only once"),
            ("learn pipe --input readings.csv --loss missed", "pipe can be read only once"),
            ("learn alarm.cep --input pipe --loss missed", "pipe can be read only once"),
            ("learn alarm.cep --input - --loss missed", "standard input can be read only once"),
            ("learn fixed.cep --input readings.csv --loss missed", "nothing to learn"),
            ("learn timeless.cep --input readings.csv --loss missed", "no two runs are alike"),
        ]:
            with self.subTest(call):
                done = self.semcep(call, 2)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_a_live_source_is_refused(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as server:
            done = self.semcep(
                f"learn alarm.cep --input ws://127.0.0.1:{server.getsockname()[1]}/ --loss missed", 2
            )
        self.assertIn("is a live source, but 'learn'", done.stderr)


if __name__ == "__main__":
    unittest.main(verbosity=2)
