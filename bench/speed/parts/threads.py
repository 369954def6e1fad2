"""Two threads against one. Their output must be the same, byte for byte."""

import sys

from speed.report import Figure, Report, millions
from speed.sitting import Sitting

WORKLOADS = ["star", "partitioned"]
LEAST_SPEEDUP = 1.6


def measure(sitting: Sitting, names: list[str]) -> Report:
    report = Report("Threads", ["workload", "matches", "M ticks/s on one", "on two", "times", "MB on two"])
    for name in names:
        workload = sitting.data.market(name, sitting.ticks)
        one, two = sitting.to_file(workload, threads=1), sitting.to_file(workload, threads=2)
        sitting.take_turns([one, two])
        if len(one.outputs | two.outputs) != 1:
            sys.exit(f"bench: {name}: the output is not the same in all runs on one thread and on two")
        speeds = (millions(workload.events, timed.median()) for timed in (one, two))
        report.add(name, workload.matches, *speeds, two.ratio_to(one), two.peak())
        report.figures.append(Figure("Two threads, times one", name, two.ratio_to(one), LEAST_SPEEDUP))
    return report
