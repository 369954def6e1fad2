"""The share of the floor that each workload reaches, from CSV to JSON Lines."""

from speed.report import Figure, Report, millions
from speed.sitting import Sitting

LEAST_SHARES = {"star": 0.6, "seq": 0.4, "and": 0.4, "or": 0.4, "and-not": 0.4, "chain": 0.4}
WORKLOADS = list(LEAST_SHARES)
MOST_MEMORY_GROWTH = 0.10
MOST_MEGABYTES = 100


def measure(sitting: Sitting, names: list[str]) -> Report:
    ticks = sitting.ticks
    small = [sitting.to_file(sitting.data.market(name, ticks // 10)) for name in names]
    workloads = [sitting.data.market(name, ticks) for name in names]
    floor, large = sitting.floor(workloads[0]), [sitting.to_file(workload) for workload in workloads]
    sitting.take_turns([floor, *large, *small])

    memory = [f"MB at {ticks // 10:,} ticks", f"MB at {ticks:,}"]
    report = Report("Against the floor", ["workload", "matches", "M ticks/s", "of the floor", *memory])
    report.add("floor", "", millions(ticks, floor.median()), 1.0, "", floor.peak())
    for workload, few, timed in zip(workloads, small, large, strict=True):
        name, share = workload.name, timed.ratio_to(floor)
        report.add(name, workload.matches, millions(ticks, timed.median()), share, few.peak(), timed.peak())
        report.figures.append(Figure("Share of the floor", name, share, LEAST_SHARES[name]))
        if (growth := timed.peak() / few.peak() - 1) > MOST_MEMORY_GROWTH:
            report.faults.append(f"{name} needs {growth:.1%} more memory for ten times the ticks")
        if timed.peak() > MOST_MEGABYTES:
            report.faults.append(f"{name} needs more than {MOST_MEGABYTES} MB")
    return report
