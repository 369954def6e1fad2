"""The share of the floor with a company for every ten ticks, Zipf keys, and the knowledge in a store."""

from speed.report import Figure, Report, millions
from speed.sitting import Sitting

WORKLOADS = ["star", "chain"]
LEAST_SHARE = 0.15


def measure(sitting: Sitting, names: list[str]) -> Report:
    data, ticks, companies = sitting.data, sitting.ticks, sitting.ticks // 10
    workloads = [data.in_store(data.market(name, ticks, companies, "zipf")) for name in names]
    floor, commands = sitting.floor(workloads[0]), [sitting.to_file(workload) for workload in workloads]
    sitting.take_turns([floor, *commands], sitting.slow_rounds())

    columns = ["workload", "matches", "M ticks/s", "of the floor", "MB"]
    report = Report(f"Wide: {companies:,} companies in a store", columns)
    report.add("floor", "", millions(ticks, floor.median()), 1.0, floor.peak())
    for workload, timed in zip(workloads, commands, strict=True):
        share = timed.ratio_to(floor)
        report.add(workload.name, workload.matches, millions(ticks, timed.median()), share, timed.peak())
        report.figures.append(Figure("Share of the floor, wide", workload.name, share, LEAST_SHARE))
    return report
