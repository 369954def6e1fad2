"""A grouped average over the mapped CSV of `semcep generate`, against the floor."""

import statistics
import sys
from collections import defaultdict
from pathlib import Path

import commands
from samples import Samples

from windowed.timing import Bench, Run, print_head, print_row

LEAST_SHARE = 0.25
# The range and the step, in seconds.
WINDOWS = {"tumbling": (10, 10), "sliding": (60, 10)}
PROGRAM = """
STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE, volume INTEGER)
  AS t {{ ?t :symbol t.symbol ; :price t.price }}
REGISTER RSTREAM Means AS
SELECT ?symbol (AVG(?price) AS ?mean)
FROM NAMED WINDOW :w ON ticks [RANGE PT{}S STEP PT{}S]
WHERE {{ WINDOW :w {{ ?t :symbol ?symbol ; :price ?price }} }}
GROUP BY ?symbol
"""


def symbols_by_second(ticks: Path) -> dict[int, set[str]]:
    symbols = defaultdict(set)
    with ticks.open() as lines:
        next(lines)
        for line in lines:
            time, symbol, _ = line.split(",", 2)
            symbols[time[:-3]].add(sys.intern(symbol))
    return {int(second): seen for second, seen in symbols.items()}


def count_rows(symbols: dict[int, set[str]], size: int, step: int) -> int:
    closes = (second for second in range(min(symbols) + 1, max(symbols) + 1) if second % step == 0)
    windows = ([symbols.get(second, ()) for second in range(close - size, close)] for close in closes)
    return sum(len(set().union(*window)) for window in windows)


def measure(bench: Bench, floor_program: Path, ticks: int) -> list[str]:
    """Returns the missed targets."""
    commands.run([bench.semcep, "generate", bench.folder, "--companies", "500", "--ticks", str(ticks)])
    file, floor = bench.folder / "ticks.csv", Samples()
    symbols = symbols_by_second(file)
    runs = [
        Run(f"average, {name}", PROGRAM.format(*window), [str(file)], ticks, count_rows(symbols, *window))
        for name, window in WINDOWS.items()
    ]
    for _ in range(bench.rounds):
        floor.measure([floor_program, file], bench.folder)
        for run in runs:
            bench.measure(run)
    missed = []
    print_head("query", "rows", "ticks/s", "of the floor", "MB")
    print_row("floor", "", f"{ticks / statistics.median(floor.seconds):,.0f}", "1.00", f"{floor.peak():.0f}")
    for run in runs:
        share = run.samples.ratio_to(floor)
        print_row(
            run.name, f"{run.rows:,}", f"{run.rate():,.0f}", f"{share:.2f}", f"{run.samples.peak():.0f}"
        )
        if share < LEAST_SHARE:
            missed.append(f"'{run.name}' reaches {share:.3f} of the floor, less than {LEAST_SHARE}")
    return missed
