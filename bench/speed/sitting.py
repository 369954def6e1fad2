"""Runs the engine and the floor, and checks what they report."""

import hashlib
import json
import os
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from samples import Samples

from speed.data import Data, Workload

SLOW_ROUNDS = 3


@dataclass
class Timed(Samples):
    """A command that can be run again and again."""

    again: Callable[["Timed"], None] = field(kw_only=True)
    outputs: set[bytes] = field(default_factory=set)  # digests

    def median(self) -> float:
        return statistics.median(self.seconds)


def require_count(who: str, workload: Workload, events: int, matches: int) -> None:
    if (events, matches) != (workload.events, workload.matches):
        sys.exit(
            f"bench: {workload.name}: {who} has {matches:,} matches in {events:,} events, "
            f"but should have {workload.matches:,} in {workload.events:,}"
        )


def require_matches(workload: Workload) -> None:
    if workload.matches == 0:
        sys.exit(f"bench: {workload.name} has no match; use more ticks")


@dataclass(frozen=True)
class Sitting:
    build: Path
    data: Data
    scratch: Path
    ticks: int
    rounds: int

    def slow_rounds(self) -> int:
        return min(self.rounds, SLOW_ROUNDS)

    def take_turns(self, commands: Sequence[Timed], rounds: int | None = None) -> None:
        """Each round runs every command once, so that all share the machine's ups and downs."""
        for _ in range(rounds or self.rounds):
            for command in commands:
                command.again(command)

    def floor(self, workload: Workload) -> Timed:
        def again(timed: Timed) -> None:
            timed.measure([self.build / "bench" / "floor", workload.input], self.scratch)
            if not (self.scratch / "output").read_text().startswith(f"{workload.events} rows"):
                sys.exit("bench: the floor did not read every tick")

        return Timed(again=again)

    def command(self, workload: Workload, threads: int = 1) -> list[str | Path]:
        options = ["--max-delay", "0s", "--threads", str(threads), "--format", "jsonl"]
        return [self.build / "semcep", "run", *workload.arguments(), *options]

    def run_once(
        self, workload: Workload, timed: Timed, command: list[str | Path], source: int | None = None
    ) -> None:
        timed.measure([*command, "--stats", self.scratch / "stats"], self.scratch, source)
        stats = json.loads((self.scratch / "stats").read_text())
        require_count("semcep", workload, stats["events"], stats["matches"])

    def to_file(self, workload: Workload, threads: int = 1) -> Timed:
        """The whole process, from CSV to a file of JSON Lines."""
        require_matches(workload)

        def again(timed: Timed) -> None:
            self.run_once(workload, timed, self.command(workload, threads))
            output = (self.scratch / "output").read_bytes()
            require_count("the output", workload, workload.events, output.count(b"\n"))
            timed.outputs.add(hashlib.sha256(output).digest())

        return Timed(again=again)

    def to_nowhere(self, workload: Workload) -> Timed:
        """The same, for output that is too large to keep: it is formatted, and written to the null device."""
        command = [*self.command(workload), "--output", os.devnull]
        return Timed(again=lambda timed: self.run_once(workload, timed, command))

    def output_aside(self, workload: Workload, mode: str) -> Timed:
        """What bench/count_matches.cpp times in the mode `memory` or `file`."""
        require_matches(workload)

        def again(timed: Timed) -> None:
            timed.measure([self.build / "bench" / "count_matches", mode, *workload.arguments()], self.scratch)
            events, matches, seconds = (self.scratch / "output").read_text().split()
            require_count("semcep", workload, int(events), int(matches))
            timed.seconds[-1] = float(seconds)

        return Timed(again=again)
