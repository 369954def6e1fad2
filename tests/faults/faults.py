"""What the tests of faults share: a program, its input, a store, and ways to make things go wrong."""

import contextlib
import os
import resource
import shlex
import subprocess
import time

from harness import SEMCEP, CommandTest

HANG_SECONDS = 120
HEADER = "time,symbol,price\n"
PROGRAM = """STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE)
EVENT Seen { MATCH ticks AS t SELECT t.price AS price }
"""
KNOWING_PROGRAM = """STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE)
EVENT Known { MATCH ticks AS t { ?s <x:p> t.symbol } SELECT t.symbol AS symbol }
"""


def ticks(count, symbol="old0"):
    return "".join(f"2024-01-01T00:00:00Z,{symbol},{number}\n" for number in range(count))


def triples(name, count):
    return "".join(f'<x:{name}{number}> <x:p> "{name}{number}" .\n' for number in range(count))


def lines_of(*texts):
    return sorted("".join(texts).splitlines())


def file_limit(size):
    """For `preexec_fn`: no file can grow beyond `size`, as on a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


OLD = triples("old", 2000)
NEW = triples("new", 20000)


class FaultTest(CommandTest):
    def setUp(self):
        super().setUp()
        for name, text in {
            "p.cep": PROGRAM,
            "known.cep": KNOWING_PROGRAM,
            "ticks.csv": HEADER + ticks(5000),
            "old.nt": OLD,
            "new.nt": NEW,
        }.items():
            (self.folder / name).write_text(text)
        self.semcep("kb load store old.nt")
        self.data = self.folder / "store/data.mdb"

    @contextlib.contextmanager
    def running(self, arguments, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [SEMCEP, *shlex.split(arguments)]
        with subprocess.Popen(command, cwd=self.folder, text=True, **pipes | options) as process:
            try:
                yield process
            finally:
                process.kill()

    def call(self, arguments, **options):
        with self.running(arguments, **options) as process:
            return self.end_of(process)

    def end_of(self, process):
        output, errors = process.communicate(timeout=HANG_SECONDS)
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def assert_ends(self, done, status, message=""):
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(message, done.stderr or "")

    def contents(self, store="store"):
        return lines_of(self.semcep(f"kb dump {store}").stdout)

    def assert_holds(self, *texts, store="store"):
        # assertEqual would take minutes to describe a difference.
        self.assertTrue(self.contents(store) == lines_of(*texts), "the store has other contents")

    def send(self, process, text):
        """Where `text` is more than a pipe holds, the process is reading by the time this returns."""
        process.stdin.write(text)
        process.stdin.flush()

    def until(self, condition):
        deadline = time.monotonic() + HANG_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.01)

    def closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer
