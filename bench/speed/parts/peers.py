"""The engine beside Esper and Flink CEP, whose programs are in bench/peers."""

import statistics
from collections import defaultdict
from collections.abc import Iterator

from commands import ROOT, output_of

from speed.data import Workload, made, read_market
from speed.report import Figure, Report, millions
from speed.roles import write_roles
from speed.sitting import Sitting, require_count

WORKLOADS = ["star", "seq", "chain", "trades"]
# For each peer: the share of the ticks that both sides get, and the least ratios by the source of the events.
PEERS = {"Esper": (1 / 5, {"memory": 10, "file": 5}), "Flink": (1 / 10, {"memory": 50})}
TRADES_WINDOWS = [500, 10_000]  # milliseconds
JAVA = ["java", "-XX:+UseSerialGC", "-Xms2g", "-Xmx2g"]


def workloads(sitting: Sitting, names: list[str], events: int) -> Iterator[Workload]:
    for name in names:
        if name == "trades":
            yield sitting.data.trades(TRADES_WINDOWS[0], events)
            yield sitting.data.trades(TRADES_WINDOWS[1], events // 10)
        else:
            yield sitting.data.market(name, events)


def time_peer(sitting: Sitting, peer: str, workload: Workload) -> dict[str, float]:
    """The median seconds of a pass, by the source of the events."""
    class_path = output_of([ROOT / "bench" / "peers" / "build"]).strip()
    folder = workload.input.parent
    setting = workload.window or made(folder / "roles.tsv", lambda new: write_roles(read_market(folder), new))
    arguments = map(str, [workload.program.stem, sitting.slow_rounds(), workload.input, setting])
    passes = defaultdict(list)
    for row in output_of([*JAVA, "--class-path", class_path, f"peers.{peer}", *arguments]).splitlines():
        source, events, matches, seconds = row.split()
        require_count(peer, workload, int(events), int(matches))
        passes[source].append(float(seconds))
    return {source: statistics.median(seconds) for source, seconds in passes.items()}


def measure(sitting: Sitting, names: list[str]) -> Report:
    columns = ["workload", "peer", "from", "events", "matches", "peer, M events/s", "semcep", "times"]
    report = Report("Against the peers", columns)
    for peer, (share, least_ratios) in PEERS.items():
        for workload in workloads(sitting, names, round(sitting.ticks * share)):
            theirs = time_peer(sitting, peer, workload)
            for source, least in least_ratios.items():
                ours = (
                    sitting.output_aside(workload, source)
                    if source == "memory"
                    else sitting.to_file(workload)
                )
                sitting.take_turns([ours])
                speeds = (millions(workload.events, seconds) for seconds in (theirs[source], ours.median()))
                ratio = theirs[source] / ours.median()
                report.add(workload.name, peer, source, workload.events, workload.matches, *speeds, ratio)
                report.figures.append(Figure(f"Times {peer}, from {source}", workload.name, ratio, least))
    return report
