"""The workload `many`: alerts of one shape with different constants, and the number of their matches.

An alert is a large trade in a company of some industry and product, and soon after one in another.
"""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from counts import Market

WINDOW = 100  # milliseconds
VOLUMES = range(9000, 10_000, 100)


@dataclass(frozen=True)
class Step:
    industry: int
    product: int
    volume: int  # the least

    def text(self, alias: str) -> str:
        kind = f"dbo:industry :Industry{self.industry} ; dbo:product :Product{self.product}"
        block = (
            f"?{alias}_company dbp:symbol {alias}.symbol ; {kind} FILTER ({alias}.volume >= {self.volume})"
        )
        return f"ticks AS {alias} {{ {block} }}"


def alerts(number: int, unbounded: int) -> list[tuple[Step, Step]]:
    """Fewer are a prefix of more, and the first has matches in any market. The last few take any volume."""
    steps = [Step(i, p, volume) for i in range(20) for p in range(30) for volume in VOLUMES]
    Random(1).shuffle(rest := steps[2:])
    steps[2:] = rest
    for step in range(2 * (number - unbounded), 2 * number):
        steps[step] = replace(steps[step], volume=0)
    return [(steps[2 * alert], steps[2 * alert + 1]) for alert in range(number)]


def program(chosen: list[tuple[Step, Step]], vocabulary: Path) -> str:
    statements = (
        f"EVENT Alert{alert} {{\n  MATCH NEXT {a.text('a')}\n    SEQ {b.text('b')}\n"
        f"  WITHIN {WINDOW}ms\n  SELECT a.symbol AS first, b.symbol AS second\n}}\n"
        for alert, (a, b) in enumerate(chosen)
    )
    return f'INCLUDE "{vocabulary}"\n' + "".join(statements)


def count_alerts(market: Market, chosen: list[tuple[Step, Step]]) -> int:
    trades, large_trades = defaultdict(list), defaultdict(list)
    for tick, volume in enumerate(market.volumes):
        trades[market.companies[tick]].append(tick)
        if volume >= VOLUMES.start:
            large_trades[market.companies[tick]].append(tick)

    def ticks_of(step: Step) -> list[int]:
        industry = market.having("dbo:industry", f":Industry{step.industry}")
        companies = industry & market.having("dbo:product", f":Product{step.product}")
        ticks = (tick for company in companies for tick in (large_trades if step.volume else trades)[company])
        return sorted(tick for tick in ticks if market.volumes[tick] >= step.volume)

    count = 0
    for first, second in chosen:
        seconds = ticks_of(second)
        for a in ticks_of(first):
            b = bisect_right(seconds, a)
            count += b < len(seconds) and market.times[seconds[b]] - market.times[a] <= WINDOW
    return count
