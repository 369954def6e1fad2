"""What a wider window costs on real trades: nothing while no match completes, and else only its matches."""

import math

from speed.report import Figure, Report, millions, rounded
from speed.sitting import Sitting, require_matches

WORKLOADS = ["trades"]
WINDOWS = [500, 10_000, 40_000]  # milliseconds
LEAST_SPEED = 0.8
MOST_COST_OF_MATCH = 1.2


def measure(sitting: Sitting, _names: list[str]) -> Report:
    never = [sitting.data.trades(window, sitting.ticks, "never") for window in WINDOWS]
    unjoined = [sitting.data.trades(window, sitting.ticks, "unjoined") for window in WINDOWS[::2]]
    completing = [sitting.data.trades(window, sitting.ticks // 20) for window in WINDOWS]
    for workload in completing:
        require_matches(workload)
    groups = (never, unjoined, completing)
    waits, tries, finds = ([sitting.to_nowhere(workload) for workload in group] for group in groups)
    sitting.take_turns([*waits, *tries, *finds])

    columns = ["workload", "events", "matches", "M events/s", "of 500 ms", "ns a further match", "MB"]
    report = Report("Windows", columns)
    for label, workloads, timings in (("never comes", never, waits), ("never joins", unjoined, tries)):
        for workload, timed in zip(workloads, timings, strict=True):
            speed = millions(workload.events, timed.median())
            name = f"{workload.name}, the last step {label}"
            report.add(name, workload.events, 0, speed, timed.ratio_to(timings[0]), "", timed.peak())
    costs = []
    for workload, timed in zip(completing, finds, strict=True):
        if further := workload.matches - completing[0].matches:
            costs.append((timed.median() - finds[0].median()) / further * 1e9)
        speed, cost = millions(workload.events, timed.median()), rounded(costs[-1]) if further else ""
        report.add(workload.name, workload.events, workload.matches, speed, "", cost, timed.peak())
    kept = waits[-1].ratio_to(waits[0])
    growth = costs[1] / costs[0] if min(costs) > 0 else math.inf  # else it is all noise
    report.figures = [
        Figure("Speed at 40 s, of that at 500 ms", "never completing", kept, LEAST_SPEED),
        Figure(
            "Cost of a match at 40 s, of that at 10 s", "trades", growth, MOST_COST_OF_MATCH, is_cost=True
        ),
    ]
    return report
