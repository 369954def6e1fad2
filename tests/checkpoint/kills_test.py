"""A run that is killed again and again ends with the files of one that is not."""

import random
import shutil
import signal
import subprocess
import time
import unittest

from harness import SANITIZED
from market import HEADER, RESUMABLE, MarketTest, ticks

KILLS = 6 if SANITIZED else 50
SKIPPING = "--on-error skip --close-windows"


class KillsTest(MarketTest):
    def kill_often(self, options, longest_life):
        """Where a run gets to its end first, that is checked, and it starts anew."""
        dice = random.Random(8)
        command = f"{RESUMABLE} {SKIPPING} --rejects rejects --checkpoint-every 5ms"
        kills = resumed = 0
        while kills < KILLS:
            before = self.checkpoints()
            with self.start(f"{command} --threads {dice.choice([1, 2])} {options}") as process:
                while dice.random() < 0.99 and process.poll() is None and self.checkpoints() == before:
                    time.sleep(0.002)
                try:
                    process.wait(dice.uniform(0, longest_life))
                except subprocess.TimeoutExpired:
                    process.kill()
                errors = process.communicate()[1]
            self.assertIn(process.returncode, (0, -signal.SIGKILL), errors)
            resumed += "resuming" in errors
            kills += process.returncode != 0
            if process.returncode == 0:
                self.assert_whole()
                shutil.rmtree(self.folder / "state")
        self.semcep(command)
        self.assert_whole()
        self.assertGreater(resumed, 0)

    def assert_whole(self):
        self.assert_as_unbroken(options=f"{SKIPPING} --rejects whole-rejects")
        self.assertEqual(self.read("rejects"), self.read("whole-rejects"))

    def have_ticks(self, count):
        self.write(
            "ticks.csv", HEADER + "1,A,bad,1\n".join(ticks(at, at + 500) for at in range(0, count, 500))
        )

    def test_at_full_speed(self):
        self.have_ticks(20_000 if SANITIZED else 200_000)
        self.kill_often("", 0.03)

    def test_paced(self):
        self.have_ticks(5000)
        self.kill_often("--speed 50", 0.05)


unittest.main()
