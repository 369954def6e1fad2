"""Runs of `semcep` that go on while a test plays their peers."""

import json
import os
import random
import signal
import subprocess
import time

from harness import SANITIZED, SEMCEP, CommandTest
from peers import PATIENCE, peak_memory, wait_until

# Each message is a match. Its time is that of its arrival, so none is late.
ECHO = """
STREAM readings (n INTEGER, pad STRING, topic STRING FROM "@topic")
EVENT Seen { MATCH readings AS r SELECT r.n AS n, r.pad AS pad, r.topic AS topic }
"""
REPLAY = """
STREAM readings (time TIMESTAMP FORMAT "s", n INTEGER)
EVENT Seen { MATCH readings AS r SELECT r.n AS n }
"""
CHECKPOINTS = "--output out.jsonl --checkpoint state --checkpoint-every 50ms"
KILLS = 3 if SANITIZED else 8
SECRET = "s3cr3t"
LAST = -1
PAD = "x" * 20_000


def reading(n, pad=None):
    return json.dumps({"n": n} if pad is None else {"n": n, "pad": pad})


def readings(numbers):
    return [reading(n) for n in numbers]


def lines(numbers):
    return "".join(f"{reading(n)}\n" for n in numbers).encode()


def numbers_in(texts):
    return [json.loads(text)["n"] for text in texts]


def without_repeats(numbers):
    return list(dict.fromkeys(numbers))


class Flood:
    """Large messages, until it is told to be calm."""

    def __init__(self):
        self.count = 0
        self.is_calm = self.is_over = False

    def __iter__(self):
        while not self.is_calm and self.count < 15_000:
            self.count += 1
            yield reading(self.count - 1, PAD)
        self.is_over = True
        yield reading(LAST)

    def numbers(self):
        return [*range(self.count), LAST]

    def wait_for_stall(self):
        wait_until(lambda: self.count)
        before = 0
        while before != self.count:
            before = self.count
            time.sleep(0.5)


class Run:
    def __init__(self, folder, arguments, prefix, stdout):
        self.output, self.log = folder / "out.jsonl", folder / "errors.txt"
        environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [*prefix, SEMCEP, "run", *arguments.split()],
                cwd=folder,
                env={**environment, "SECRET": SECRET},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=log,
            )

    def notes(self):
        return self.log.read_text()

    def matches(self):
        text = self.output.read_text() if self.output.exists() else ""
        return [json.loads(line) for line in text.split("\n")[:-1]]

    def numbers(self):
        return [match["n"] for match in self.matches()]

    def wait_until(self, condition):
        def holds():
            has_ended = self.process.poll() is not None
            result = condition()
            assert result or not has_ended, f"the run has ended\n{self.notes()}"
            return result

        return wait_until(holds, self.notes)

    def wait_for(self, number):
        self.wait_until(lambda: number in self.numbers())

    def wait_for_note(self, text, count=1):
        self.wait_until(lambda: self.notes().count(text) >= count)

    def end(self, status=0):
        """Returns the notes."""
        assert self.process.wait(PATIENCE) == status, f"status {self.process.returncode}\n{self.notes()}"
        assert SECRET not in self.notes(), self.notes()
        return self.notes()

    def stop(self):
        self.process.terminate()
        return self.end(-signal.SIGTERM)

    def kill(self):
        self.process.kill()
        self.process.wait()
        if self.process.stdout:
            self.process.stdout.close()


class LiveTest(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / "echo.cep").write_text(ECHO)
        (self.folder / "replay.cep").write_text(REPLAY)
        (self.folder / "secret.txt").write_text(f"{SECRET}\n")

    def launch(self, arguments, prefix=(), stdout=subprocess.DEVNULL):
        run = Run(self.folder, arguments, prefix, stdout)
        self.addCleanup(run.kill)
        return run

    def read(self, url, options="--output out.jsonl", **others):
        if "--checkpoint" not in options:
            (self.folder / "out.jsonl").unlink(missing_ok=True)
        return self.launch(f"echo.cep --input {url} {options}", **others)

    def write(self, url, count, options=""):
        """Replays the numbers below `count` into `url`."""
        rows = "".join(f"{1_700_000_000 + n},{n}\n" for n in range(count))
        (self.folder / "in.csv").write_text(f"time,n\n{rows}")
        return self.launch(f"replay.cep --input in.csv --output {url} {options}")

    def kill_often(self, start, progress):
        """Kills each run a random while after `progress` has changed, and returns one more."""
        dice = random.Random(1)
        for _ in range(KILLS):
            before = progress()
            run = start()
            run.wait_until(lambda before=before: progress() != before)
            time.sleep(dice.uniform(0, 0.15))
            run.kill()
        return start()

    def assert_pushes_back(self, url, flood):
        """Nobody reads the matches for a while."""
        run = self.read(url, "", stdout=subprocess.PIPE)
        flood.wait_for_stall()
        self.assert_held(run, flood)
        numbers = []
        while LAST not in numbers[-1:]:
            numbers += numbers_in([run.process.stdout.readline()])
        self.assertEqual(numbers, flood.numbers())
        self.assertNotIn("lost", run.stop())

    def assert_held(self, run, flood):
        self.assertFalse(flood.is_over, "300 MB were taken in")
        if not SANITIZED:
            self.assertLess(peak_memory(run.process.pid), 150 << 20)
        flood.is_calm = True

    def assert_one_outage(self, notes):
        self.assertEqual((notes.count("; trying again"), notes.count(": connected again")), (1, 1), notes)
