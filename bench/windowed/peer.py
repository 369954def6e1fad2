"""The same RSP-QL queries on the same RDF events, here and in RSP-JS.

The peer's time leaves out its start, parsing and output, and its JIT is warm. Ours is the whole process.
It cannot align the windows of two streams, so the join is within one.
"""

import json
import random
import shutil
import statistics
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from commands import ROOT, output_of
from samples import Samples

from windowed.timing import PREFIX, Bench, Run, print_head, print_row

PEER = ROOT / "bench" / "rsp-js"
LEAST_RATIO = 20
SENSORS = 20
RANGE = 2000
# The peer wants this layout, and bare milliseconds.
QUERY = """REGISTER RStream <http://example.org/out> AS
SELECT {select}
FROM NAMED WINDOW :w ON STREAM :s [RANGE {range}{unit} STEP {step}{unit}]
WHERE {{
WINDOW :w {{ {where} }}
}} {rest}
"""
AGGREGATE = {
    "select": "?sensor (AVG(?value) AS ?mean) (MAX(?value) AS ?peak)",
    "where": "?reading :sensor ?sensor ; :value ?value",
    "rest": "GROUP BY ?sensor",
}
JOIN = {
    "select": "?reading ?value ?before",
    "where": "?reading :repeats ?earlier ; :value ?value . ?earlier :value ?before",
    "rest": "",
}
WORKLOADS = {
    "aggregate, tumbling": (AGGREGATE, RANGE),
    "aggregate, sliding": (AGGREGATE, RANGE // 4),
    "join, tumbling": (JOIN, RANGE),
    "join, sliding": (JOIN, RANGE // 4),
}


def write_events(path: Path, events: int) -> None:
    """One each millisecond. Every tenth repeats the one before it."""
    chance = random.Random(1)
    with path.open("w") as output:
        output.write(f"{PREFIX}PREFIX prov: <http://www.w3.org/ns/prov#>\n")
        for number in range(events):
            time = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=number)
            facts = f":sensor :s{number % SENSORS} ; :value {chance.randrange(1000)}"
            if number % 10 == 9:
                facts += f" ; :repeats :r{number - 1}"
            output.write(f':g{number} prov:generatedAtTime "{time.isoformat(timespec="milliseconds")}" .\n')
            output.write(f":g{number} {{ :r{number} {facts} }}\n")


def bag(lines: list[str]) -> Counter[frozenset[tuple[str, str]]]:
    """The rows without their times, which the peer does not report reliably."""

    def spelt(value: str | float) -> str:
        return str(value) if str(value).startswith("http") else f"{float(value):.6f}"

    rows = (json.loads(line).items() for line in lines)
    unshared = ("event", "time", "start")
    return Counter(
        frozenset((name, spelt(value)) for name, value in row if name not in unshared) for row in rows
    )


def measure(bench: Bench, events: int) -> list[str]:
    """Returns the missed targets."""
    if not (shutil.which("node") and shutil.which("npm")):
        sys.exit("bench: RSP-JS needs node and npm\nhint: install them, or give --part growth floor")
    modules = output_of([PEER / "build"]).strip()
    # The peer closes a window only at an event that is later than its end.
    events = max(events // RANGE, 1) * RANGE + 2
    stream, query = bench.folder / "events.trig", bench.folder / "peer.rq"
    write_events(stream, events)
    missed = []
    print_head("query", "rows", "events/s", "MB", "RSP-JS events/s", "its MB", "times as fast")
    for name, (parts, step) in WORKLOADS.items():
        query.write_text(PREFIX + QUERY.format(range=RANGE, step=step, unit="", **parts))
        peer = Samples()
        peer.measure(["env", f"NODE_PATH={modules}", "node", PEER / "run.js", query, stream], bench.folder)
        seconds, *rows = (bench.folder / "output").read_text().splitlines()
        program = QUERY.format(range=RANGE, step=step, unit="ms", **parts)
        run = Run(name, program, [f"<http://example.org/s>={stream}"], events, len(rows))
        for _ in range(bench.rounds):
            if bag(bench.measure(run).read_text().splitlines()) != bag(rows):
                sys.exit(f"bench: '{name}' does not give the rows of RSP-JS")
        ratio = float(seconds) / statistics.median(run.samples.seconds)
        ours = f"{run.rows:,}", f"{run.rate():,.0f}", f"{run.samples.peak():.0f}"
        print_row(name, *ours, f"{events / float(seconds):,.0f}", f"{peer.peak():.0f}", f"{ratio:.1f}")
        if ratio < LEAST_RATIO:
            missed.append(f"'{name}' is {ratio:.1f} times as fast as RSP-JS, less than {LEAST_RATIO}")
    return missed
