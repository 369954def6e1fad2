"""A thousand patterns against one, with the output aside."""

from speed.report import Figure, Report, millions
from speed.sitting import Sitting

WORKLOADS = ["many"]
PATTERNS = [1, 1000]
MOST_COST = 5


def measure(sitting: Sitting, _names: list[str]) -> Report:
    workloads = [sitting.data.many(patterns, sitting.ticks) for patterns in PATTERNS]
    commands = [sitting.output_aside(workload, "file") for workload in workloads]
    sitting.take_turns(commands, sitting.slow_rounds())
    one, many = commands

    report = Report("Many patterns", ["patterns", "matches", "M ticks/s", "time, of one pattern's", "MB"])
    for patterns, workload, timed in zip(PATTERNS, workloads, commands, strict=True):
        speed = millions(workload.events, timed.median())
        report.add(patterns, workload.matches, speed, one.ratio_to(timed), timed.peak())
    name = f"{PATTERNS[-1]:,} patterns"
    report.figures.append(Figure("Time, of one pattern's", name, one.ratio_to(many), MOST_COST, is_cost=True))
    return report
