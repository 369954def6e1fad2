"""A thousand patterns against one, with the output aside."""

from speed.report import Figure, Report, millions
from speed.sitting import Sitting

WORKLOADS = ["many"]
PATTERNS = {"1": (1, 0), "1,000": (1000, 0), "1,000, of which 50 take any volume": (1000, 50)}
MOST_COST = 5


def measure(sitting: Sitting, _names: list[str]) -> Report:
    workloads = [sitting.data.many(count, sitting.ticks, unbounded) for count, unbounded in PATTERNS.values()]
    commands = [sitting.output_aside(workload, "file") for workload in workloads]
    sitting.take_turns(commands, sitting.slow_rounds())
    one, many, _ = commands

    report = Report("Many patterns", ["patterns", "matches", "M ticks/s", "time, of one pattern's", "MB"])
    for patterns, workload, timed in zip(PATTERNS, workloads, commands, strict=True):
        speed = millions(workload.events, timed.median())
        report.add(patterns, workload.matches, speed, one.ratio_to(timed), timed.peak())
    name = "1,000 patterns"
    report.figures.append(Figure("Time, of one pattern's", name, one.ratio_to(many), MOST_COST, is_cost=True))
    return report
