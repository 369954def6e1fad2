"""Runs that are long enough for threads to overlap. Under the tsan preset, a race fails them."""

import gzip
import unittest
from pathlib import Path

from harness import CommandTest
from servers import Virtuoso

WORKLOADS = Path(__file__).resolve().parents[2] / "bench" / "workloads"


class Threaded(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.semcep("generate . --companies 500 --ticks 30000")

    def check(self, workload: str, ticks: str = "ticks.csv", knowledge: str = "companies.ttl") -> None:
        run = f"run {WORKLOADS / workload}.cep --input {ticks}"
        alone = self.semcep(f"{run} --kb companies.ttl --threads 1").stdout
        self.assertGreater(alone.count("\n"), 10)
        self.assertEqual(self.semcep(f"{run} --kb {knowledge} --threads 4").stdout, alone)

    def test_chunks_and_partitions(self) -> None:
        for workload in ("chain", "held"):
            with self.subTest(workload):
                self.check(workload)

    def test_a_packed_file_that_must_be_sorted(self) -> None:
        header, *rows = (self.folder / "ticks.csv").read_bytes().splitlines(keepends=True)
        (self.folder / "reversed.csv.gz").write_bytes(gzip.compress(header + b"".join(reversed(rows)), 1))
        self.check("held", "reversed.csv.gz")

    def test_a_store(self) -> None:
        self.semcep("kb load store companies.ttl")
        self.check("seq", knowledge="store")

    def test_an_endpoint(self) -> None:
        with Virtuoso() as server:
            self.check("star", knowledge=server.load(self.folder / "companies.ttl"))


if __name__ == "__main__":
    unittest.main()
