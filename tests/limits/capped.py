"""Runs the program under a cap on memory and on CPU time, which a missing limit would break."""

import gzip
import resource
import subprocess
from collections.abc import Callable
from dataclasses import dataclass

from harness import SANITIZED, SEMCEP, CommandTest, memory_cap

MIB = 1 << 20
MEMORY = 1024 * MIB
# Several times what the slowest call needs, so that only a runaway meets it.
CPU_SECONDS = 200 if SANITIZED else 20


@dataclass
class Call:
    arguments: list[str]
    files: dict[str, str | bytes]


def endless(start: bytes, repeated: bytes) -> bytes:
    """A gzip file whose content is twice the memory, and yet within the limit on decompression."""
    member = gzip.compress(repeated * (MIB // len(repeated)), compresslevel=1)
    return gzip.compress(start) + member * (2 * MEMORY // MIB)


def numbered(separator: str, template: str, count: int) -> str:
    """Copies of the template, with their number in place of `#` and the next in place of `@`."""
    return separator.join(template.replace("#", str(n)).replace("@", str(n + 1)) for n in range(count))


class LimitTest(CommandTest):
    def call(self, call: Call) -> subprocess.CompletedProcess[str]:
        def cap_time() -> None:
            resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

        for name, content in call.files.items():
            (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        command = [*memory_cap(MEMORY), SEMCEP, *call.arguments]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, preexec_fn=cap_time, check=False
        )

    def assert_accepted(self, call: Call, output: str) -> str:
        """Returns the messages."""
        done = self.call(call)
        self.assertEqual(done.returncode, 0, done.stderr[:2000])
        self.assertIn(output, done.stdout)
        return done.stderr

    def assert_refused(self, call: Call, status: int, message: str) -> None:
        done = self.call(call)
        self.assertEqual(done.returncode, status, done.stderr[:2000])
        self.assertRegex(done.stderr[:2000], message)
        self.assertLess(len(done.stderr), 100_000, "the message quotes too much")

    def assert_limit(
        self,
        call_of: Callable[[int], Call],
        limit: int,
        output: str,
        status: int,
        message: str,
        far: int = 100,
    ) -> None:
        """The limit itself gives the output. One more is refused, and so is `far` times as much."""
        self.assert_accepted(call_of(limit), output)
        for size in {limit + 1, max(limit + 1, limit * far)}:
            self.assert_refused(call_of(size), status, message)
