"""The servers that the tests share, and ways to run a program against them."""

import atexit
import functools
import itertools
import json
import os
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from harness import SEMCEP, CommandTest
from servers import Fuseki, Server, Virtuoso

PREFIXES = "PREFIX : <http://example.org/>\nPREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"
PLANS = [
    f"--plan {plan}{cache}"
    for plan in ("auto", "single", "two-step", "multi")
    for cache in ("", " --no-cache")
]
# One plan of each kind: free to prefetch, asking for batches of keys, and asking for each event.
SOME_PLANS = ["--plan auto", "--plan multi", "--plan single --no-cache"]
HANG_SECONDS = 120

Run = subprocess.CompletedProcess[str]

_running = ExitStack()
atexit.register(_running.close)
_graph_numbers = itertools.count()


@functools.cache
def shared(kind: type[Server]) -> Server:
    return _running.enter_context(kind())


def publish(turtle: str, kind: type[Server] = Virtuoso) -> str:
    """The URL of a new graph on a shared server."""
    return shared(kind).load(turtle, f"urn:graph:{next(_graph_numbers)}")


def publish_everywhere(turtle: str) -> dict[str, str]:
    return {kind.__name__: publish(turtle, kind) for kind in (Virtuoso, Fuseki)}


def program(block: str, columns: str = "t.key AS key", key_type: str = "STRING", knowledge: str = "") -> str:
    return (
        f'{PREFIXES}{knowledge}\nSTREAM ticks (time TIMESTAMP FORMAT "s", key {key_type})\n'
        f"EVENT Found {{ MATCH ticks AS t {{ {block} }} SELECT {columns} }}\n"
    )


def ticks(keys: Iterable[object]) -> str:
    """One event a second, as JSON Lines."""
    return "".join(json.dumps({"time": time, "key": key}) + "\n" for time, key in enumerate(keys))


def column(output: str, name: str = "key") -> list:
    return [json.loads(line)[name] for line in output.split("\n") if line]


class EndpointTest(CommandTest):
    maxDiff = 2000

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_bytes(text.encode())

    def attempt(self, arguments: str, folder: str = ".", env: dict[str, str] | None = None) -> Run:
        """Runs the program, and leaves the verdict to the caller."""
        return subprocess.run(
            [SEMCEP, *arguments.split()],
            cwd=self.folder / folder,
            env=os.environ | {"no_proxy": "127.0.0.1"} | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=HANG_SECONDS,
            check=False,
        )

    def detect(self, source: str, options: str = "", env: dict[str, str] | None = None) -> Run:
        return self.attempt(f"run program.cep --input ticks.jsonl --kb {source} {options}", env=env)

    def output_of(self, run: Run) -> str:
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout

    def each(self, check: Callable[..., None], trials: dict[str, tuple], at_once: int = 3) -> None:
        """Calls `check` with each trial's arguments, several at once, as a subtest of the trial's name."""
        self.assertTrue(trials)
        with ThreadPoolExecutor(at_once) as pool:
            verdicts = {name: pool.submit(check, *arguments) for name, arguments in trials.items()}
        for name, verdict in verdicts.items():
            with self.subTest(name):
                verdict.result()
