"""The wall time and the peak memory of whole processes."""

import statistics
import time
from dataclasses import dataclass, field
from pathlib import Path

from commands import run


@dataclass
class Samples:
    """What the rounds of one command measured."""

    seconds: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    matches: int = 0

    def measure(self, command: list[str | Path], folder: Path, source: int | None = None) -> None:
        """Run the command once, with its output going to the file `output`."""
        # A child of this process would inherit its peak memory, so GNU time starts it instead.
        peak = folder / "peak"
        with (folder / "output").open("w") as output:
            start = time.perf_counter()
            run(["time", "--format=%M", f"--output={peak}", *command], output.fileno(), source)
            self.seconds.append(time.perf_counter() - start)
        self.megabytes.append(int(peak.read_text()) * 1024 / 1e6)

    def peak(self) -> float:
        return statistics.median(self.megabytes)

    def ratio_to(self, floor: "Samples") -> float:
        return statistics.median(base / own for base, own in zip(floor.seconds, self.seconds, strict=True))
