"""A wide market in Virtuoso, a tenth the size of the store's. The server sets the pace: no target."""

import sys
from dataclasses import replace
from pathlib import Path

from commands import ROOT

from speed.report import Report, millions
from speed.sitting import Sitting

sys.path.append(str(ROOT / "tests" / "support"))
from servers import BulkVirtuoso, ServerError

WORKLOADS = ["star", "chain"]


def measure(sitting: Sitting, names: list[str]) -> Report:
    ticks, companies = sitting.ticks // 10, sitting.ticks // 100
    workloads = [sitting.data.market(name, ticks, companies, "zipf") for name in names]
    try:
        with BulkVirtuoso() as server:
            url = server.load(Path(str(workloads[0].knowledge)))
            commands = [sitting.to_file(replace(workload, knowledge=url)) for workload in workloads]
            sitting.take_turns(commands, sitting.slow_rounds())
    except ServerError as error:
        sys.exit(f"bench: {error}")

    report = Report(f"Wide: {companies:,} companies in Virtuoso", ["workload", "matches", "M ticks/s", "MB"])
    for workload, timed in zip(workloads, commands, strict=True):
        report.add(workload.name, workload.matches, millions(ticks, timed.median()), timed.peak())
    return report
