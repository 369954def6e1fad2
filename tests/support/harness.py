"""Runs the program that $SEMCEP names, as a user would, in a fresh folder."""

import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

SEMCEP = Path(os.environ["SEMCEP"]).resolve()
SANITIZED = bool(os.environ.get("SEMCEP_SANITIZER"))
# A sanitizer maps terabytes at the start, and its own memory hides the program's.
unsanitized = unittest.skipIf(SANITIZED, "it needs the program without a sanitizer")

# If the tests run in the background, the program would inherit that Ctrl-C is ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


def memory_cap(size: int) -> list[str]:
    """What to put before a command so that it gets no more memory. A sanitizer gets three times as much."""
    if not SANITIZED:
        return ["prlimit", f"--as={size}"]
    return ["env", f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:hard_rss_limit_mb={3 * size >> 20}"]


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def semcep(self, arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        with self.start(arguments) as process:
            output, errors = process.communicate()
        self.assertEqual(process.returncode, status, errors)
        return subprocess.CompletedProcess(arguments, status, output, errors)

    def start(self, arguments: str) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        command: list[str | Path] = [SEMCEP, *arguments.split()]
        return subprocess.Popen(command, cwd=self.folder, stdin=pipe, stdout=pipe, stderr=pipe, text=True)

    def assert_quiet_when_the_reader_leaves(self, arguments: str) -> None:
        with self.start(arguments) as process:
            assert process.stdout and process.stderr
            process.stdout.readline()
            process.stdout.close()
            self.assertNotIn("error", process.stderr.read())
        self.assertEqual(process.returncode, 0)
