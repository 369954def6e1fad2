"""Makes the files of the workloads and counts their matches, each once, in a folder that may be kept."""

import functools
import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from commands import ROOT, run
from counts import COUNTERS, Market

from speed import alerts, trades

PROGRAMS = ROOT / "bench" / "workloads"
COUNTING_CODE = [ROOT / "bench" / "counts.py", Path(alerts.__file__), Path(trades.__file__)]


@dataclass(frozen=True)
class Workload:
    name: str
    program: Path
    input: Path
    events: int
    matches: int
    knowledge: str | Path | None = None
    window: int | None = None  # milliseconds, for a program that leaves it open

    def arguments(self) -> list[str | Path]:
        arguments: list[str | Path] = [self.program, "--input", self.input]
        if self.knowledge:
            arguments += ["--kb", self.knowledge]
        if self.window:
            arguments += ["--param", f"window={self.window}ms"]
        return arguments


def made(path: Path, make: Callable[[Path], object]) -> Path:
    """A file or folder gets its name only once it is whole, so that an interrupted run leaves no half."""
    if not path.exists():
        unfinished = path.with_name(f"unfinished-{path.name}")
        shutil.rmtree(unfinished, ignore_errors=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        make(unfinished)
        unfinished.rename(path)
    return path


def counted(folder: Path, name: str, count: Callable[[], int]) -> int:
    version = hashlib.sha256(b"".join(file.read_bytes() for file in COUNTING_CODE)).hexdigest()[:12]
    return int(
        made(folder / f"counts-{version}" / name, lambda file: file.write_text(str(count()))).read_text()
    )


@functools.lru_cache(maxsize=1)
def read_market(folder: Path) -> Market:
    return Market(folder)


class Data:
    def __init__(self, semcep: Path, folder: Path) -> None:
        self.semcep = semcep
        self.folder = folder

    def market_folder(self, ticks: int, companies: int = 500, keys: str = "uniform") -> Path:
        options = ["--companies", str(companies), "--ticks", str(ticks), "--keys", keys]
        folder = self.folder / f"market-{companies}-{keys}-{ticks}"
        return made(folder, lambda new: run([self.semcep, "generate", new, *options]))

    def market(self, name: str, ticks: int, companies: int = 500, keys: str = "uniform") -> Workload:
        folder = self.market_folder(ticks, companies, keys)
        matches = counted(folder, name, lambda: COUNTERS[name](read_market(folder)))
        program = PROGRAMS / f"{name}.cep"
        return Workload(name, program, folder / "ticks.csv", ticks, matches, folder / "companies.ttl")

    def in_store(self, workload: Workload) -> Workload:
        dump = Path(str(workload.knowledge))
        store = made(dump.with_name("store"), lambda new: run([self.semcep, "kb", "load", new, dump]))
        return replace(workload, knowledge=store)

    def many(self, patterns: int, ticks: int, unbounded: int = 0) -> Workload:
        folder, name = self.market_folder(ticks), f"many-{patterns}-{unbounded}"
        program, chosen = self.folder / f"{name}.cep", alerts.alerts(patterns, unbounded)
        program.write_text(alerts.program(chosen, PROGRAMS / "market.cep"))
        matches = counted(folder, name, lambda: alerts.count_alerts(read_market(folder), chosen))
        return Workload(name, program, folder / "ticks.csv", ticks, matches, folder / "companies.ttl")

    def trades(self, window: int, events: int, variant: str | None = None) -> Workload:
        """The number of events is rounded to whole days. The variants have no match."""
        days = max(1, round(events / trades.TRADES_A_DAY))
        folder = self.folder / f"trades-{days}"
        file = made(folder / "trades.csv", lambda new: trades.write_days(new, days))
        matches = 0 if variant else counted(folder, str(window), lambda: trades.count_triples(file, window))
        name = f"trades, {window} ms" if window < 1000 else f"trades, {window // 1000} s"
        program = PROGRAMS / (f"trades-{variant}.cep" if variant else "trades.cep")
        return Workload(name, program, file, days * trades.TRADES_A_DAY, matches, window=window)
