"""A day of real trades, repeated, and the number of matches of workloads/trades.cep."""

import gzip
import os
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from commands import ROOT

DAY = Path(os.environ.get("SEMCEP_DATA", ROOT.parent / "shared" / "data")) / "trades" / "trades.csv.gz"
TRADES_A_DAY = 224_473
MILLISECONDS_A_DAY = 86_400_000


def write_days(path: Path, days: int) -> None:
    header, *rows = gzip.decompress(DAY.read_bytes()).decode().splitlines()
    timed = [(rest, int(time)) for rest, _, time in (row.rpartition(",") for row in rows)]
    with path.open("w") as file:
        file.write(f"{header}\n")
        for day in range(days):
            file.writelines(f"{rest},{time + day * MILLISECONDS_A_DAY}\n" for rest, time in timed)


def count_triples(path: Path, window: int) -> int:
    """For each first step and each second in its window, the third steps in the rest of that window."""
    times, kinds = [], []
    with path.open() as rows:
        next(rows)
        for row in rows:
            side, _, name, _, _, time = row.split(",")
            times.append(int(time))
            kinds.append({("SELL", "INTC"): "a", ("BUY", "RIMM"): "b", ("BUY", "QQQ"): "c"}.get((side, name)))
    seconds = [trade for trade, kind in enumerate(kinds) if kind == "b"]
    thirds_up_to = list(accumulate(int(kind == "c") for kind in kinds))
    count = 0
    for a in (trade for trade, kind in enumerate(kinds) if kind == "a"):
        last = bisect_right(times, times[a] + window) - 1
        for b in seconds[bisect_right(seconds, a) : bisect_right(seconds, last)]:
            count += thirds_up_to[last] - thirds_up_to[b]
    return count
