"""Two threads against one. Their output must be the same, byte for byte."""

from speed.pairs import compare
from speed.report import Figure, Report
from speed.sitting import Sitting

WORKLOADS = ["star", "partitioned"]
LEAST_SPEEDUP = 1.6


def measure(sitting: Sitting, names: list[str]) -> Report:
    report = Report("Threads", ["workload", "matches", "M ticks/s on one", "on two", "times", "MB on two"])
    for name in names:
        workload = sitting.data.market(name, sitting.ticks)
        one, two = sitting.to_file(workload, threads=1), sitting.to_file(workload, threads=2)
        compare(sitting, report, name, workload, (one, two), "in all runs on one thread and on two")
        report.figures.append(Figure("Two threads, times one", name, two.ratio_to(one), LEAST_SPEEDUP))
    return report
