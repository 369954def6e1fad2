"""The examples give the answers that follow from their data."""

import csv
import gzip
import json
import os
import re
import subprocess
import unittest
from bisect import bisect_right
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import combinations
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("SEMCEP_DATA", ROOT.parent / "shared" / "data"))
COMPANIES = DATA / "companies" / "dbpedia" / "companies.ttl"
SYMBOLS = DATA / "companies" / "links" / "sp500-2018-dbpedia.ttl"


def matches(program: str, *options: str | Path) -> list[dict[str, Any]]:
    path = ROOT / "examples" / program
    subprocess.run([os.environ["SEMCEP"], "check", path, "--deny-warnings"], check=True)
    done = subprocess.run([os.environ["SEMCEP"], "run", path, *options], capture_output=True, text=True)
    if done.returncode != 0 or "warning" in done.stderr:
        raise AssertionError(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


class Fire(unittest.TestCase):
    def test_two_offices_are_hot_and_one_burns(self) -> None:
        folder = ROOT / "examples" / "fire"
        inputs = [f"--input=climate={folder}/climate.csv", f"--input=detectors={folder}/detectors.trig"]
        found = matches("fire/fire.cep", *inputs)
        day, building = "2024-06-03T", "http://example.org/building/"
        self.assertEqual(
            [tuple(row.values()) for row in found],
            [
                ("Heat", f"{day}12:10:00Z", f"{day}12:10:00Z", f"{building}studio", 40),
                ("Heat", f"{day}12:12:00Z", f"{day}12:12:00Z", f"{building}attic", 47.5),
                ("Fire", f"{day}12:13:00Z", f"{day}12:12:00Z", f"{building}attic"),
            ],
        )


class Company(NamedTuple):
    name: str
    industries: set[str]
    large: bool


class Drop(NamedTuple):
    time: datetime
    symbol: str
    company: Company


def listed_companies() -> dict[str, Company]:
    """By symbol. Both files spell a company in one way, and give each predicate one line."""
    statements = re.findall(r"^(\S+) (a .*?) \.$", COMPANIES.read_text(), re.MULTILINE | re.DOTALL)
    texts = defaultdict(str, statements)
    companies: dict[str, Company] = {}
    for name, symbols in re.findall(r"^(\S+) dbp:symbol (.*) \.$", SYMBOLS.read_text(), re.MULTILINE):
        objects = defaultdict(str, re.findall(r"^  (\S+) (.*?)(?: ;)?$", texts[name], re.MULTILINE))
        industries = set(re.findall(r'"[^"]*"|<[^>]*>|dbr:[^\s,]+', objects["dbo:industry"]))
        large = any(int(staff) >= 50_000 for staff in re.findall(r"\d+", objects["dbo:numberOfEmployees"]))
        companies |= dict.fromkeys(re.findall(r'"([^"]+)"', symbols), Company(name, industries, large))
    return companies


def drops_in(bars: Path, factor: float) -> list[Drop]:
    companies = listed_companies()
    drops = []
    with gzip.open(bars, "rt") as text:
        for bar in csv.DictReader(text):
            symbol = bar.get("symbol") or bar["Name"]
            if symbol in companies and bar["open"] and float(bar["close"]) <= float(bar["open"]) * factor:
                drops.append(
                    Drop(datetime.fromisoformat(bar.get("time") or bar["date"]), symbol, companies[symbol])
                )
    return drops


def contagions(drops: list[Drop], window: timedelta) -> list[tuple[str, str, str]]:
    found = []
    for first, leader in enumerate(drops):
        if not leader.company.large:
            continue
        peers = [
            index
            for index in range(first + 1, bisect_right(drops, leader.time + window, key=attrgetter("time")))
            if drops[index].time > leader.time and drops[index].company.industries & leader.company.industries
        ]
        for second, third in combinations(peers, 2):
            x, y, z = (drops[index].company for index in (first, second, third))
            if len({x.name, y.name, z.name}) == 3 and x.industries & y.industries & z.industries:
                found.append((third, first, second))
    reported = []
    last: dict[str, datetime] = {}
    for third, first, second in sorted(found):
        symbol, time = drops[first].symbol, drops[third].time
        if symbol not in last or time - last[symbol] > window:
            last[symbol] = time
            reported.append((symbol, drops[second].symbol, drops[third].symbol))
    return reported


@unittest.skipUnless(
    (DATA / "market").exists() and COMPANIES.exists(), "the market and company data are absent"
)
class SectorContagion(unittest.TestCase):
    def check(self, program: str, file: str, factor: float, window: timedelta) -> None:
        bars = DATA / "market" / file
        found = matches(f"sector-contagion/{program}", "--input", bars, "--kb", COMPANIES, "--kb", SYMBOLS)
        expected = contagions(drops_in(bars, factor), window)
        self.assertGreater(len(expected), 20)
        self.assertEqual([(row["leader"], row["second"], row["third"]) for row in found], expected)

    def test_daily_bars(self) -> None:
        self.check("daily.cep", "sp500-daily-2016-02-08_2018-02-07.csv.gz", 0.97, timedelta(days=3))

    def test_minute_bars(self) -> None:
        self.check("minute.cep", "us-minute-bars-2018-02-26_2018-03-02.csv.gz", 0.997, timedelta(minutes=5))


if __name__ == "__main__":
    unittest.main(verbosity=2)
