"""Every row of the vendors' files, against a reading of each file's own in plain Python."""

import csv
import json
import os
import unittest
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from harness import CommandTest

ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(os.environ.get("SEMCEP_DATA", ROOT.parent / "shared" / "data")) / "market" / "as-published"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def table(name, skip=1, separator=","):
    lines = [line for line in (FOLDER / name).read_text("utf-8-sig").splitlines() if line[0] != "#"]
    return list(csv.reader(lines[skip:], delimiter=separator, skipinitialspace=True))


def records(name, key):
    return [json.loads(line)[key] for line in (FOLDER / name).read_text().splitlines()]


def utc(text, pattern):
    return datetime.strptime(text, pattern).replace(tzinfo=UTC)


def day(text):
    return utc(text, "%Y-%m-%d")


def after_epoch(seconds):
    return EPOCH + timedelta(microseconds=int(Decimal(seconds) * 10**6))


def debs(name):
    rows = [row for row in table(name) if row[2] and row[3]]
    return [(utc(row[2] + row[3], "%d-%m-%Y%H:%M:%S.%f"), row[21], row[24]) for row in rows]


def investing(name):
    return [
        (utc(row[0], "%m/%d/%Y"), row[1].replace(",", ""), row[5].replace("M", "e6")) for row in table(name)
    ]


def kalshi(name):
    ticks = [tick for tick in records(name, "msg") if "ts" in tick]
    return [
        (datetime.fromisoformat(tick["time"]), tick["price_dollars"], tick["dollar_volume"]) for tick in ticks
    ]


def laktory(name):
    bars = records(name, "data")
    return [(datetime.fromisoformat(bar["created_at"]), bar["close"], bar["volume"]) for bar in bars]


def rows(event, **layout):
    return lambda name: [event(row) for row in table(name, **layout)]


# For each file: the clauses of its time, price and volume; the attributes that `infer` gives the last two;
# and its rows.
FILES = {
    "debs2022-2021-11-08.csv": (
        ('"Date" "Time" FORMAT "%d-%m-%Y"', '"Last"', '"Total volume"'),
        ("last", "total_volume"),
        debs,
    ),
    "debs2022-2021-11-13.csv": (
        ('"Date" "Time"', '"Last"', '"Total volume"'),
        ("last", "total_volume"),
        debs,
    ),
    "investing-aapl.csv": (('"Date"', '"Price"', '"Vol."'), ("price", "vol"), investing),
    "investing-sp500.csv": (('"Date"', '"Price"', '"Vol."'), ("price", "vol"), investing),
    "kalshi-ticker-epoch.jsonl": (
        ('"msg.time"', '"msg.price_dollars"', '"msg.dollar_volume"'),
        ("price_dollars", "dollar_volume"),
        kalshi,
    ),
    "laktory-stock-prices.jsonl": (
        ('"data.created_at"', '"data.close"', '"data.volume"'),
        ("close", "volume"),
        laktory,
    ),
    "lean-ibm-trades.csv": (
        ('1 FORMAT "ms"', "2", "3"),
        ("column2", "column3"),
        rows(lambda row: (after_epoch(row[0] + "e-3"), row[1], row[2]), skip=0),
    ),
    "lobster-amzn-message.csv": (
        ('"Time" FORMAT "s"', '"Price"', '"Size"'),
        ("price", "size"),
        rows(lambda row: (after_epoch(row[0]), row[4], row[3])),
    ),
    "metastock-nasdaq.txt": (
        ("2", "6", "7"),
        ("column6", "column7"),
        rows(lambda row: (utc(row[1], "%Y%m%d%H%M"), row[5], row[6]), skip=0),
    ),
    "nasdaq-aapl.csv": (
        ('"Date"', '"Close/Last"', '"Volume"'),
        ("close_last", "volume"),
        rows(lambda row: (utc(row[0], "%m/%d/%Y"), row[1].removeprefix("$"), row[2])),
    ),
    "nasdaq-nordic-fskrs.csv": (
        ('"Date"', '"Closing price"', '"Total volume"'),
        ("closing_price", "total_volume"),
        rows(lambda row: (day(row[0]), row[6].replace(",", "."), row[8]), skip=2, separator=";"),
    ),
    "stooq-aapl.txt": (
        ('"date" "time"', '"close"', '"vol"'),
        ("close", "vol"),
        rows(lambda row: (utc(row[2] + row[3], "%Y%m%d%H%M%S"), row[7], row[8])),
    ),
    "stooq-hourly-aapl.txt": (
        ('"Date" "Time"', '"Close"', '"Volume"'),
        ("close", "volume"),
        rows(lambda row: (utc(row[0] + row[1], "%Y-%m-%d%H:%M:%S"), row[5], row[6])),
    ),
    "yahoo-aapl.csv": (
        ('"Date"', '"Adj Close"', '"Volume"'),
        ("adj_close", "volume"),
        rows(lambda row: (day(row[0]), row[5], row[6])),
    ),
    "yfinance-multirow-aapl.csv": (
        ('"Datetime"', '"Close"', '"Volume"'),
        ("close", "volume"),
        rows(lambda row: (datetime.fromisoformat(row[0]), row[1], row[5]), skip=3),
    ),
}


def expected(name):
    def number(text):
        return None if text == "" else float(text)

    events = [(time, number(price), number(volume)) for time, price, volume in FILES[name][2](name)]
    return sorted(events, key=lambda event: event[0])


@unittest.skipUnless(FOLDER.is_dir(), "the data set market/as-published is absent")
class Published(CommandTest):
    def events(self, stream, name, price="price", volume="volume"):
        query = f"EVENT Seen {{ MATCH s SELECT s.{price} AS price, s.{volume} AS volume }}"
        (self.folder / "read.cep").write_text(f"{stream}\n{query}")
        matches = map(json.loads, self.semcep(f"run read.cep --input {FOLDER / name}").stdout.splitlines())
        return [(datetime.fromisoformat(each["time"]), each["price"], each["volume"]) for each in matches]

    def test_no_file_is_left_out(self):
        self.assertEqual(sorted(FILES), sorted(path.name for path in FOLDER.iterdir()))

    def test_a_written_declaration_gives_every_time_price_and_volume(self):
        for name, ((time, price, volume), _, _) in FILES.items():
            numbers = f"price DOUBLE FROM {price}, volume INTEGER FROM {volume}"
            stream = f"STREAM s (time TIMESTAMP FROM {time}, {numbers})"
            with self.subTest(name):
                self.assertEqual(self.events(stream, name), expected(name))

    def test_an_inferred_declaration_gives_them_too(self):
        for name, (_, attributes, _) in FILES.items():
            with self.subTest(name):
                stream = self.semcep(f"infer {FOLDER / name} --name s").stdout
                self.assertEqual(self.events(stream, name, *attributes), expected(name))


if __name__ == "__main__":
    unittest.main()
