"""A node that publishes ticks, and runs that read them through a relay."""

import json
import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from harness import CommandTest
from relay import Relay

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / "live"), str(TESTS / "server")]
from runs import Run  # noqa: E402
from serving import Server  # noqa: E402

START = 1_699_999_260_000  # in milliseconds, a minute past an hour
END = json.dumps({"@time": START + 3_600_000}) + "\n"
SYMBOLS = "ABCDEFGH"
CHECKPOINTS = "--checkpoint state --checkpoint-every 20ms"

TICKS = "STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE, volume INTEGER)\n"
PREFIX = "PREFIX : <http://example.org/>\n"
# Its one row follows all others, and shows that a reader has had everything.
DONE = "STREAM hours EVERY 1h\nEVENT Done { MATCH hours }\n"
KNOWLEDGE = """@prefix : <http://example.org/> .
:A :symbol "A" ; :sector :Cars ; :size 9 ; :supplies :B .
:B :symbol "B" ; :sector :Cars ; :size 2 .
:C :symbol "C" ; :sector :Food ; :size 7 ; :supplies :A .
:D :symbol "D" ; :sector :Food ; :size 1 ; :site [ :in :Europe ] .
"""
BIG = "EVENT Big { MATCH ticks AS t { FILTER (t.volume > 95) } SELECT t.symbol AS s, t.price AS p }\n"
CARS = "EVENT Car { MATCH ticks AS t { ?c :symbol t.symbol ; :sector :Cars } SELECT t.price AS p }\n"
SUMS = """REGISTER RSTREAM Sums AS SELECT ?s (SUM(?v) AS ?sum)
FROM NAMED WINDOW :w ON ticks [RANGE 20s STEP 10s]
WHERE { WINDOW :w { ?t :symbol ?s ; :volume ?v } } GROUP BY ?s
"""
SECTORS = """REGISTER RSTREAM Sectors AS SELECT ?sector (MAX(?p) AS ?high)
FROM NAMED WINDOW :w ON ticks [RANGE 10s STEP 10s]
WHERE { WINDOW :w { ?t :symbol ?s ; :price ?p } ?c :symbol ?s ; :sector ?sector } GROUP BY ?sector
"""


def ticks(count, seed=1):
    """As lines of JSON. Many share a time, many fall on a second, and a few lack their price."""
    dice, time, lines = random.Random(seed), START, []
    for _ in range(count):
        time += dice.choice([0, 0, 0, 100, 100, 200, 500])
        price = dice.randrange(200) / 2 if dice.random() < 0.97 else None
        tick = {"time": time, "symbol": dice.choice(SYMBOLS), "price": price, "volume": dice.randrange(100)}
        lines.append(json.dumps(tick) + "\n")
    return lines


class NodeTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("kb.ttl", KNOWLEDGE)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def write_program(self, statements, streams=TICKS):
        self.write("p.cep", PREFIX + streams + statements + DONE)

    def serve(self, name, arguments, token=None):
        """In a folder of that name."""
        (self.folder / name).mkdir(exist_ok=True)
        owner = SimpleNamespace(
            folder=self.folder / name, addCleanup=self.addCleanup, assertEqual=self.assertEqual
        )
        return Server(owner, arguments, token)

    def publish(self, options="", streams=TICKS, token=None, delay="0s"):
        self.write("streams.cep", streams)
        self.peer = self.serve("peer", f"../streams.cep --publish ticks --max-delay {delay} {options}", token)
        self.relay = self.enterContext(Relay(lambda: self.peer.port))
        self.url = f"semcep://127.0.0.1:{self.relay.port}/ticks"

    def restart_peer(self, options):
        self.peer.stop()
        self.peer.arguments = f"../streams.cep --publish ticks --max-delay 0s {options}"
        self.peer.start()

    def post(self, lines, size=100):
        for begin in range(0, len(lines), size):
            self.peer.post("".join(lines[begin : begin + size]), "ticks")

    def answer(self, lines, options=""):
        """What the program gives on a file."""
        self.write("ticks.txt", "".join(lines))
        return self.semcep(f"run p.cep --input ticks=ticks.txt {options}").stdout

    def read(self, options="", query="", prefix=()):
        if "--checkpoint" not in options:
            (self.folder / "out.jsonl").unlink(missing_ok=True)
        arguments = f"p.cep --input ticks={self.url}{query} --output out.jsonl {options}"
        run = Run(self.folder, arguments, prefix, subprocess.DEVNULL)
        self.addCleanup(run.kill)
        return run

    def output_of(self, run):
        """Once it has had everything; it is then stopped."""
        run.wait_until(lambda: run.output.exists() and '"Done"' in run.output.read_text())
        run.stop()
        return run.output.read_text()

    def assert_same(self, output, answer, about=""):
        """Only the first difference is shown, since a whole one takes minutes."""
        rows, wanted = output.splitlines(), answer.splitlines()
        for number, (row, wanted_row) in enumerate(zip(rows, wanted, strict=False)):
            self.assertEqual(row, wanted_row, f"row {number}\n{about}")
        self.assertEqual(len(rows), len(wanted), about)

    def pushed(self, options="", query=""):
        """As `explain` has it."""
        explained = self.semcep(f"explain p.cep --format json --input ticks={self.url}{query} {options}")
        return json.loads(explained.stdout)["pushed"][0]
