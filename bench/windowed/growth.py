"""An event's cost as the window grows, with an event each millisecond and output of a constant size."""

import random

from windowed.timing import Bench, Run, print_head, print_row

WINDOWS = [100, 10_000, 1_000_000]
STEP = 100
GROUPS = 10
PAID_ONE_IN = 10
# A window of a million events no longer fits the processor's caches.
LEAST_RATIO = 0.5

AGGREGATE = """
STREAM readings (time TIMESTAMP FORMAT "ms", sensor INTEGER, value INTEGER)
  AS r {{ ?r :sensor r.sensor ; :value r.value }}
REGISTER QUERY Levels AS
SELECT ?sensor (AVG(?value) AS ?mean) (MAX(?value) AS ?peak)
FROM NAMED WINDOW :w ON readings {window}
WHERE {{ WINDOW :w {{ ?r :sensor ?sensor ; :value ?value }} }}
GROUP BY ?sensor
"""
JOIN = """
STREAM orders (time TIMESTAMP FORMAT "ms", id INTEGER, amount INTEGER) AS o {{ ?o :id o.id ; :due o.amount }}
STREAM payments (time TIMESTAMP FORMAT "ms", id INTEGER, amount INTEGER)
  AS p {{ ?p :settles p.id ; :paid p.amount }}
REGISTER ISTREAM Paid AS
SELECT ?id ?due ?paid
FROM NAMED WINDOW :o ON orders {window}
FROM NAMED WINDOW :p ON payments {window}
WHERE {{ WINDOW :o {{ ?o :id ?id ; :due ?due }} WINDOW :p {{ ?p :settles ?id ; :paid ?paid }} }}
"""


def changes(values: list[int], size: int) -> int:
    """How many events change the mean of their group. The one that leaves is of the same group."""
    sums, count = [0] * GROUPS, 0
    for time, value in enumerate(values[:size]):
        count += time < GROUPS or value * (time // GROUPS) != sums[time % GROUPS]
        sums[time % GROUPS] += value
    return count + sum(old != new for old, new in zip(values, values[size:], strict=False))


def write_streams(bench: Bench, values: list[int]) -> None:
    def write(name: str, key: str, value: str, times: range, keys: list[int]) -> None:
        with (bench.folder / f"{name}.csv").open("w") as output:
            output.write(f"time,{key},{value}\n")
            output.writelines(f"{t},{k},{values[t]}\n" for t, k in zip(times, keys, strict=True))

    every, even, odd = range(len(values)), range(0, len(values), 2), range(1, len(values), 2)
    write("readings", "sensor", "value", every, [time % GROUPS for time in every])
    write("orders", "id", "amount", even, list(even))
    write("payments", "id", "amount", odd, [time - (time % (2 * PAID_ONE_IN) == 1) for time in odd])


def workloads(bench: Bench, events: int, sizes: list[int]) -> dict[str, list[Run]]:
    chance = random.Random(1)
    values = [chance.getrandbits(20) for _ in range(events)]
    write_streams(bench, values)
    readings = [str(bench.folder / "readings.csv")]
    both = [f"{name}={bench.folder / name}.csv" for name in ("orders", "payments")]
    steps = (events - 1) // STEP
    runs: dict[str, list[Run]] = {}
    for size in sizes:
        # A pushed window holds both of its ends.
        pull, push = f"[RANGE {size}ms STEP {STEP}ms]", f"[RANGE {size - 1}ms]"
        for name, program, inputs, rows in (
            ("aggregate, pull", AGGREGATE.format(window=pull), readings, steps * GROUPS),
            ("aggregate, push", AGGREGATE.format(window=push), readings, changes(values, size)),
            ("join, pull", JOIN.format(window=pull), both, len(range(1, steps * STEP, 2 * PAID_ONE_IN))),
            ("join, push", JOIN.format(window=push), both, len(range(1, events, 2 * PAID_ONE_IN))),
        ):
            runs.setdefault(name, []).append(Run(f"{name}, {size:,}", program, inputs, events, rows))
    return runs


def measure(bench: Bench, events: int) -> list[str]:
    """Returns the missed targets. A window that the events would not fill twice is left out."""
    missed = []
    sizes = [size for size in WINDOWS if size == WINDOWS[0] or 2 * size <= events]
    print_head("query, events in the window", "rows", "events/s", "of the smallest window", "MB")
    for runs in workloads(bench, events, sizes).values():
        for run in runs * bench.rounds:
            bench.measure(run)
        for run in runs:
            ratio, peak = run.samples.ratio_to(runs[0].samples), run.samples.peak()
            print_row(run.name, f"{run.rows:,}", f"{run.rate():,.0f}", f"{ratio:.2f}", f"{peak:.0f}")
            if ratio < LEAST_RATIO:
                missed.append(
                    f"'{run.name}' reaches {ratio:.3f} of its smallest window, less than {LEAST_RATIO}"
                )
    return missed
