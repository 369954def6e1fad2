"""The time from a tick's arrival in a pipe to its match leaving another; see bench/pipe_latency.cpp."""

import statistics
import sys
from dataclasses import replace
from pathlib import Path

from commands import output_of

from speed.data import Workload
from speed.report import Figure, Report
from speed.sitting import Sitting, require_count

WORKLOADS = ["star", "seq", "chain"]
RATE = 100_000  # events a second
START_UP = 0.1  # the share of the ticks that is left out, since the first ones wait for the process to start
MOST_MICROSECONDS = 1000


def feed(sitting: Sitting, workload: Workload) -> tuple[float, float, float]:
    """The median, the p99 and the greatest latency of one run, in microseconds."""
    command = sitting.command(replace(workload, input=Path("-")))
    driver = sitting.build / "bench" / "pipe_latency"
    matches = [row.split() for row in output_of([driver, workload.input, str(RATE), *command]).splitlines()]
    require_count("the output", workload, workload.events, len(matches))
    latencies = sorted(float(latency) for tick, latency in matches if int(tick) >= START_UP * workload.events)
    if not latencies:
        sys.exit(f"bench: {workload.name} has no match to time; use more ticks")
    return latencies[len(latencies) // 2], latencies[len(latencies) * 99 // 100], latencies[-1]


def measure(sitting: Sitting, names: list[str]) -> Report:
    report = Report(f"Latency at {RATE:,} events/s", ["workload", "matches", "median, µs", "p99", "greatest"])
    for name in names:
        workload = sitting.data.market(name, sitting.ticks // 40)
        rounds = [feed(sitting, workload) for _ in range(sitting.slow_rounds())]
        median, p99, greatest = (statistics.median(figures) for figures in zip(*rounds, strict=True))
        report.add(name, workload.matches, median, p99, greatest)
        report.figures.append(Figure("p99 of the latency, µs", name, p99, MOST_MICROSECONDS, is_cost=True))
    return report
