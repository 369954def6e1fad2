"""Two ways to run a workload, which must give the same output."""

import sys

from speed.data import Workload
from speed.report import Report, millions
from speed.sitting import Sitting, Timed


def compare(
    sitting: Sitting, report: Report, name: str, workload: Workload, pair: tuple[Timed, Timed], ways: str
) -> None:
    """Time both in turns and add their row to the report. `ways` ends the message if the outputs differ."""
    base, other = pair
    sitting.take_turns([base, other])
    if len(base.outputs | other.outputs) != 1:
        sys.exit(f"bench: {name}: the output is not the same {ways}")
    speeds = (millions(workload.events, timed.median()) for timed in pair)
    report.add(name, workload.matches, *speeds, other.ratio_to(base), other.peak())
