"""The market is what docs/cli.md says it is."""

import csv
import hashlib
import json
import re
import unittest
from collections import Counter

from harness import CommandTest


class Generate(CommandTest):
    def ticks(self, options: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.semcep(f"generate - {options}").stdout.splitlines()))

    def assert_shares(self, ticks: list[dict[str, str]], weights: list[float]) -> None:
        counts = sorted(Counter(tick["symbol"] for tick in ticks).items())
        for (_, count), weight in zip(counts, weights, strict=True):
            self.assertAlmostEqual(count / len(ticks), weight / sum(weights), delta=0.015)

    def test_the_files_never_change(self) -> None:
        """Published figures depend on these bytes, on every platform."""
        self.semcep("generate market --ticks 2k --keys zipf")
        files = sorted((self.folder / "market").iterdir())
        self.assertEqual([file.name for file in files], ["companies.ttl", "ticks.csv"])
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
        self.assertEqual(digest[:16], "e929accd2bf62a45")

    def test_the_seed_matters_and_fewer_ticks_are_a_prefix(self) -> None:
        self.assertEqual(self.ticks("--ticks 10"), self.ticks("--ticks 4.1k")[:10])
        self.assertNotEqual(self.ticks("--ticks 10"), self.ticks("--ticks 10 --seed 2"))

    def test_both_formats_hold_the_same_ticks(self) -> None:
        lines = self.semcep("generate - --ticks 100 --format jsonl").stdout.splitlines()
        ticks = [json.loads(line, parse_int=str, parse_float=str) for line in lines]
        self.assertEqual(ticks, self.ticks("--ticks 100"))

    def test_keys_follow_their_distribution(self) -> None:
        zipf = [1 / rank for rank in range(1, 12)]
        self.assert_shares(self.ticks("--companies 11 --ticks 20k --keys zipf"), zipf)
        shifted = self.ticks("--companies 11 --ticks 40k --shift 20k")
        self.assert_shares(shifted[:20_000], [1] * 11)
        self.assert_shares(shifted[20_000:], zipf[::-1])

    def test_predicates_have_their_selectivities(self) -> None:
        self.semcep("generate . --companies 10k --ticks 0")
        companies = (self.folder / "companies.ttl").read_text().split("\n\n:Company")[1:]
        self.assertEqual(len(companies), 10_000)
        for pattern, percent in {
            r"dbo:PublicCompany": 90,
            r":Subject0\b": 70,
            r"dbo:numberOfEmployees \d{5}": 50,
            r":City([12]?\d|3[0-4])\b": 35,
            r":Product0\b": 20,
            r"dbo:subsidiary": 12,
            r":Industry0\b": 5,
        }.items():
            having = [number for number, text in enumerate(companies) if re.search(pattern, text)]
            self.assertLessEqual(set(range(49, 10_000, 100)), set(having), pattern)
            self.assertAlmostEqual((len(having) - 100) / 99, percent, delta=1.5, msg=pattern)

    def test_one_company_is_enough(self) -> None:
        self.semcep("generate . --companies 1 --ticks 5 --keys zipf")
        self.assertNotIn(":supplies", (self.folder / "companies.ttl").read_text())

    def test_a_closed_pipe_is_no_failure(self) -> None:
        self.assert_quiet_when_the_reader_leaves("generate - --ticks 1T")

    def test_what_cannot_be_made_is_refused(self) -> None:
        self.assertIn("100,000,000", self.semcep("generate market --companies 1G", status=2).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])
        (self.folder / "file").touch()
        self.assertIn("cannot make the folder file", self.semcep("generate file", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
