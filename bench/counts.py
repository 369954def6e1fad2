"""The number of matches of each workload, worked out from the generated files without the engine."""

import sys
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

Properties = dict[str, tuple[str, ...]]  # a million companies would not fit as sets


def read_turtle(path: Path) -> dict[str, Properties]:
    """Read the plain Turtle that `semcep generate` writes, leaving its terms as they are spelled."""
    subjects: dict[str, Properties] = {}
    for statement in path.read_text().split(" .\n")[:-1]:
        subject, rest = statement.split(maxsplit=1)
        properties = subjects[subject] = defaultdict(tuple)
        for part in rest.split(" ;\n"):
            predicate, objects = part.split(maxsplit=1)
            properties[sys.intern(predicate)] += tuple(map(sys.intern, objects.split(", ")))
    return subjects


class Market:
    """The knowledge, and the ticks as columns."""

    def __init__(self, folder: Path) -> None:
        self.about = read_turtle(folder / "companies.ttl")
        named = {symbol.strip('"'): name for name, its in self.about.items() for symbol in its["dbp:symbol"]}
        self.times, self.prices, self.volumes = array("q"), array("d"), array("q")
        self.companies: list[str] = []
        with (folder / "ticks.csv").open() as rows:
            next(rows)
            for row in rows:
                time, symbol, price, volume = row.split(",")
                self.times.append(int(time))
                self.companies.append(named[symbol])
                self.prices.append(float(price))
                self.volumes.append(int(volume))

    def having(self, predicate: str, *objects: str) -> set[str]:
        """The subjects with one of these objects or, if none is given, with any."""
        wanted = set(objects)
        found = ((name, its[predicate]) for name, its in self.about.items() if predicate in its)
        return {name for name, own in found if (not wanted.isdisjoint(own) if wanted else own)}

    def american(self) -> set[str]:
        return self.having("dbo:location", *self.having("dbo:country", "dbr:United_States"))

    def large(self) -> set[str]:
        staffs = ((name, its["dbo:numberOfEmployees"]) for name, its in self.about.items())
        return {name for name, staff in staffs if any(int(number) >= 10_000 for number in staff)}

    def ticks_of(self, companies: set[str]) -> list[int]:
        return [tick for tick, company in enumerate(self.companies) if company in companies]

    def window_after(self, tick: int, milliseconds: int) -> range:
        return range(tick + 1, bisect_right(self.times, self.times[tick] + milliseconds, tick))


def stars_of(market: Market) -> set[str]:
    return (
        market.having("a", "dbo:PublicCompany")
        & market.having("dct:subject", ":Subject0")
        & market.large()
        & market.american()
        & market.having("dbo:product", ":Product0")
        & market.having("dbo:subsidiary")
        & market.having("dbo:industry", ":Industry0")
    )


def count_star(market: Market) -> int:
    return len(market.ticks_of(stars_of(market)))


def steps_of_seq(market: Market) -> tuple[set[str], set[str], set[str]]:
    return (
        market.having("dbo:industry", ":Industry0") & market.american(),
        market.having("dbo:product", ":Product1") & market.having("dbo:subsidiary"),
        market.having("a", "dbo:Bank") & market.having("dct:subject", ":Subject1") & market.large(),
    )


def count_seq(market: Market) -> int:
    firsts, seconds, thirds = steps_of_seq(market)
    companies, volumes = market.companies, market.volumes
    count = 0
    for a in market.ticks_of(firsts):
        later = iter(market.window_after(a, 100))  # the second search goes on where the first has stopped
        if any(companies[b] in seconds for b in later):
            count += any(companies[c] in thirds and volumes[c] > volumes[a] for c in later)
    return count


def count_and(market: Market) -> int:
    firsts, seconds, _ = steps_of_seq(market)
    return sum(
        any(market.companies[later] in others for later in market.window_after(start, 20))
        for starters, others in ((firsts, seconds), (seconds, firsts))
        for start in market.ticks_of(starters)
    )


def count_or(market: Market) -> int:
    firsts, seconds, _ = steps_of_seq(market)
    return len(market.ticks_of(firsts)) + len(market.ticks_of(seconds))


def count_and_not(market: Market) -> int:
    firsts, _, thirds = steps_of_seq(market)
    times, companies, volumes = market.times, market.companies, market.volumes
    count = 0
    for a in market.ticks_of(firsts):
        if times[a] + 20 < times[-1]:  # else it is still pending at the end
            around = range(bisect_left(times, times[a] - 20), bisect_right(times, times[a] + 20))
            count += not any(companies[c] in thirds and volumes[c] > volumes[a] for c in around)
    return count


def count_partitioned(market: Market) -> int:
    times, prices = market.times, market.prices
    partitions = defaultdict(list)
    for tick in market.ticks_of(market.american()):
        partitions[market.companies[tick]].append(tick)
    count = 0
    for ticks in partitions.values():
        for place, a in enumerate(ticks):
            end = bisect_right(ticks, times[a] + 5000, place, key=times.__getitem__)
            later = iter(ticks[place + 1 : end])
            if any(prices[b] < prices[a] for b in later):
                count += any(prices[c] > prices[a] and market.volumes[c] > 9800 for c in later)
    return count


def count_chain(market: Market) -> int:
    companies, about = market.companies, market.about
    count = 0
    for a in market.ticks_of(market.having("dbo:industry", ":Industry0")):
        window = market.window_after(a, 50)
        customers = about[companies[a]][":supplies"]
        for b in (tick for tick in window if companies[tick] in customers):
            count += sum(companies[b] in about[companies[c]][":finances"] for c in range(b + 1, window.stop))
    return count


COUNTERS: dict[str, Callable[[Market], int]] = {
    "star": count_star,
    "seq": count_seq,
    "and": count_and,
    "or": count_or,
    "and-not": count_and_not,
    "chain": count_chain,
    "partitioned": count_partitioned,
}
