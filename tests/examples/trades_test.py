"""The three-step query of the literature, on a day of real trades."""

import unittest

from examples_test import DATA
from harness import CommandTest

TRADES = DATA / "trades" / "trades.csv.gz"
PROGRAM = """
STREAM trades (stock_time TIMESTAMP FORMAT "ms", event_type STRING, id INTEGER, name STRING)
PARAM window = 1s
EVENT Triple {
  MATCH ALL trades AS a { FILTER (a.event_type = "SELL" && a.name = "INTC") }
        SEQ trades AS b { FILTER (b.event_type = "BUY" && b.name = "RIMM") }
        SEQ trades AS c { FILTER (c.event_type = "BUY" && c.name = "QQQ") }
  WITHIN $window
  SELECT a.id AS a, b.id AS b, c.id AS c
}
"""


@unittest.skipUnless(TRADES.exists(), "the trades are absent")
class Trades(CommandTest):
    def test_published_counts(self):
        (self.folder / "triple.cep").write_text(PROGRAM)
        for window, count in (("500ms", 821), ("10s", 345_816)):
            rows = self.semcep(f"run triple.cep --input {TRADES} --param window={window}").stdout.splitlines()
            self.assertEqual(len(rows), count)


if __name__ == "__main__":
    unittest.main(verbosity=2)
