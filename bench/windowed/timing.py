"""Runs windowed queries, and checks how many rows they give."""

import statistics
import sys
from dataclasses import dataclass, field
from pathlib import Path

from samples import Samples

PREFIX = "PREFIX : <http://example.org/>\n"


@dataclass
class Run:
    name: str
    program: str
    inputs: list[str]
    events: int
    rows: int
    samples: Samples = field(default_factory=Samples)

    def rate(self) -> float:
        return self.events / statistics.median(self.samples.seconds)


@dataclass
class Bench:
    semcep: Path
    folder: Path
    rounds: int

    def measure(self, run: Run) -> Path:
        """Runs it once, and returns the file of its rows."""
        program, output = self.folder / "query.cep", self.folder / "output"
        program.write_text(PREFIX + run.program)
        command: list[str | Path] = [self.semcep, "run", program]
        command += [f"--input={source}" for source in run.inputs]
        command += ["--max-delay", "0s", "--threads", "1", "--format", "jsonl"]
        run.samples.measure(command, self.folder)
        with output.open("rb") as lines:
            rows = sum(1 for _ in lines)
        if run.rows == 0:
            sys.exit(f"bench: '{run.name}' should have rows; use more events")
        if rows != run.rows:
            sys.exit(f"bench: '{run.name}' gave {rows:,} rows, not {run.rows:,}")
        return output


def print_head(*columns: str) -> None:
    print()
    print_row(*columns)
    print("|---|" + "--:|" * (len(columns) - 1))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
