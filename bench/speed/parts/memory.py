"""Peak memory over a stream whose partition keys never return. It is piped in, and never stored."""

import math
import subprocess
from pathlib import Path

from speed.data import PROGRAMS, Workload
from speed.report import Figure, Report, millions
from speed.sitting import Sitting, Timed

WORKLOADS = ["orders"]
MOST_GROWTH = 1.1


def orders(number: int) -> Workload:
    """bench/orders.cpp gives each two events, and cancels the first of every fifty within the window."""
    return Workload("orders", PROGRAMS / "orders.cep", Path("-"), 2 * number, math.ceil(number / 50))


def piped(sitting: Sitting, workload: Workload) -> Timed:
    def again(timed: Timed) -> None:
        command: list[str | Path] = [sitting.build / "bench" / "orders", str(workload.events // 2)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as source:
            assert source.stdout
            sitting.run_once(workload, timed, sitting.command(workload), source.stdout.fileno())

    return Timed(again=again)


def measure(sitting: Sitting, _names: list[str]) -> Report:
    workloads = [orders(sitting.ticks // 2), orders(sitting.ticks * 5)]
    commands = [piped(sitting, workload) for workload in workloads]
    sitting.take_turns(commands, rounds=1)  # other work on the machine does not move a peak

    report = Report("Keys that never return", ["events", "keys", "matches", "M events/s", "MB"])
    for workload, timed in zip(workloads, commands, strict=True):
        speed = millions(workload.events, timed.median())
        report.add(workload.events, workload.events // 2, workload.matches, speed, timed.peak())
    growth = commands[1].peak() / commands[0].peak()
    report.figures.append(
        Figure("Memory for ten times the events", "orders", growth, MOST_GROWTH, is_cost=True)
    )
    return report
