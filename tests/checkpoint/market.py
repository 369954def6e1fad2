"""What the tests of checkpoints share: a program with every kind of state, and ticks for it."""

import shutil
from pathlib import Path

from harness import CommandTest

FORMAT_1 = Path(__file__).parent / "format-1"
HEADER = "time,symbol,price,volume\n"
RUN = "run program.cep --input ticks.csv"
RESUMABLE = f"{RUN} --checkpoint state --output out.jsonl"


def ticks(begin, end):
    """One every 20 ms. They must stay as they are, since format-1/ has a checkpoint of the first 1,000."""
    rows = []
    for number in range(begin, end):
        noise = pow(number + 2, 65537, 2**61 - 1)
        time = 1_700_000_000_000 + 20 * number
        rows.append(f"{time},{'ABCDE'[noise % 5]},{noise // 7 % 1000 / 10},{noise // 11_003 % 1000}\n")
    return "".join(rows)


class MarketTest(CommandTest):
    def setUp(self):
        super().setUp()
        for name in ("program.cep", "companies.ttl"):
            shutil.copy(FORMAT_1 / name, self.folder)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def read(self, name):
        return (self.folder / name).read_text()

    def have_ticks(self, count):
        self.write("ticks.csv", HEADER + ticks(0, count))

    def checkpoints(self):
        return sorted((self.folder / "state").glob("checkpoint-*"))

    def assert_as_unbroken(self, name="out.jsonl", options=""):
        self.semcep(f"{RUN} --output whole-{name} {options}")
        self.assertGreater(len(self.read(name)), 1000)
        # assertEqual would take minutes to describe a difference.
        self.assertTrue(
            self.read(name) == self.read(f"whole-{name}"), f"{name} differs from an unbroken run's"
        )
