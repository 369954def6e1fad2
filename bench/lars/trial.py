"""One workload at one window: its files, a run of semcep, and clingo on some of its points."""

import random
import statistics
import sys
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from libclingo import solve
from samples import Samples

from lars.workloads import Workload

FIRST_SECOND = 1_000_000_000


class Trial:
    """`seconds` has the points at which facts come, counted from the first."""

    def __init__(
        self, workload: Workload, window: int, seconds: Iterable[int], facts: int, folder: Path
    ) -> None:
        chance = random.Random(1)
        self.workload, self.window, self.folder = workload, window, folder
        self.name = f"{workload.name}, {window:,}"
        self.stream = {FIRST_SECOND + each: workload.draw(chance, facts, window + 1) for each in seconds}
        self.facts = sum(map(len, self.stream.values()))
        self.samples = Samples()
        folder.mkdir()
        program = f"PARAM window = {window}s\n"
        for name, arity in workload.streams.items():
            columns = [f"a{index}" for index in range(arity)]
            program += f'STREAM {name} (time TIMESTAMP FORMAT "s", {" INTEGER, ".join(columns)} INTEGER)\n'
            with (folder / f"{name}.csv").open("w") as output:
                output.write(f"time,{','.join(columns)}\n")
                for second, drawn in self.stream.items():
                    rows = (fact.values for fact in drawn if fact.stream == name)
                    output.writelines(f"{second},{','.join(map(str, row))}\n" for row in rows)
        (folder / "rules.cep").write_text(f"{program}RULES CLOCK 1s {{ {workload.rules} }}\n")

    def run(self, semcep: Path) -> None:
        command: list[str | Path] = [semcep, "run", self.folder / "rules.cep"]
        command += [f"--input={name}={self.folder / name}.csv" for name in self.workload.streams]
        self.samples.measure(
            [*command, "--max-delay", "0s", "--threads", "1", "--format", "jsonl"], self.folder
        )

    def seconds_a_fact(self) -> float:
        return statistics.median(self.samples.seconds) / self.facts

    def changes(self) -> int:
        return (self.folder / "output").read_bytes().count(b"\n")

    def answers(self, seconds: list[int]) -> Iterator[set[str]]:
        """What holds at each of these points by the last run's changes. A JSON parser would be slow."""
        holding: set[str] = set()
        with (self.folder / "output").open() as lines:
            line = lines.readline()
            for second in seconds:
                until = datetime.fromtimestamp(second, UTC).strftime('{"event":"out","time":"%FT%TZ"')
                while line and line[: len(until)] <= until:
                    arguments, _, rest = line.partition("[")[2].partition("]")
                    (holding.add if "true" in rest else holding.remove)(arguments)
                    line = lines.readline()
                yield {f"out({arguments})" for arguments in holding}

    def clingo_seconds(self, seconds: list[int]) -> float:
        """The mean time that clingo takes for one of these points. It must give the last run's answers."""
        times, atoms = [], 0
        for now, answer in zip(seconds, self.answers(seconds), strict=True):
            facts = "".join(
                f"{stream}({','.join(map(str, values))},{second})."
                for second in range(now - self.window, now + 1)
                for stream, values in self.stream.get(second, ())
            )
            model, took = solve(
                f"#const now = {now}. #const window = {self.window}. {facts} {self.workload.encoding}"
            )
            if model is None or model.atoms != answer:
                sys.exit(f"bench: '{self.name}' differs from clingo at the point {now}")
            times.append(took)
            atoms += len(answer)
        if atoms == 0:
            sys.exit(f"bench: '{self.name}' should have answers; use more facts")
        return statistics.mean(times)
