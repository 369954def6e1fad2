"""Four programs, each as rules and for clingo, with seeded streams.

The range of the keys grows with the window, so that a fact meets as many others in each.
"""

import random
from collections.abc import Callable
from typing import NamedTuple


class Fact(NamedTuple):
    stream: str
    values: tuple[int, ...]


class Workload(NamedTuple):
    name: str
    # The number of attributes, by stream.
    streams: dict[str, int]
    rules: str
    # It reads the facts of the window, each with its point as a last argument.
    encoding: str
    # The facts of one point, given how many are wanted and how many points a window has.
    draw: Callable[[random.Random, int, int], list[Fact]]


def sightings(chance: random.Random, count: int, span: int) -> list[Fact]:
    """Six in ten are of something that the window does not hold yet."""
    return [Fact("seen", (chance.randrange(2 * count * span),)) for _ in range(count)]


def signs_of_life(chance: random.Random, count: int, span: int) -> list[Fact]:
    """Each sensor misses a point once in two windows."""
    return [Fact("alive", (sensor,)) for sensor in range(count) if chance.randrange(2 * span)]


def offers_and_bids(chance: random.Random, count: int, span: int) -> list[Fact]:
    """Each finds half a partner in the window."""
    streams = chance.choices(["offer", "bid"], k=count)
    return [Fact(stream, (chance.randrange(count * span), chance.randrange(1000))) for stream in streams]


def links(chance: random.Random, count: int, span: int) -> list[Fact]:
    """The window has a link for every other node, and about two paths for each link."""
    nodes = 2 * count * span
    return [Fact("link", (chance.randrange(nodes), chance.randrange(nodes))) for _ in range(count)]


DIAMOND = Workload(
    "diamond",
    {"seen": 1},
    "out(X) :- seen(X) [$window]. #show out/1.",
    "out(X) :- seen(X, _). #show out/1.",
    sightings,
)
BOX = Workload(
    "box",
    {"alive": 1},
    "out(X) :- alive(X) always [$window]. #show out/1.",
    "out(X) :- alive(X, now), alive(X, T) : T = now - window..now. #show out/1.",
    signs_of_life,
)
JOIN = Workload(
    "join",
    {"offer": 2, "bid": 2},
    "out(S, B) :- offer(Item, S) [$window], bid(Item, B) [$window]. #show out/2.",
    "out(S, B) :- offer(Item, S, _), bid(Item, B, _). #show out/2.",
    offers_and_bids,
)
REACHABILITY = Workload(
    "reachability",
    {"link": 2},
    "out(X, Y) :- link(X, Y) [$window]. out(X, Z) :- out(X, Y), link(Y, Z) [$window]. #show out/2.",
    "out(X, Y) :- link(X, Y, _). out(X, Z) :- out(X, Y), link(Y, Z, _). #show out/2.",
    links,
)
WORKLOADS = [DIAMOND, BOX, JOIN, REACHABILITY]
