"""The kb commands, as a user calls them."""

import gzip
import json
import os
import pty
import resource
import subprocess
import unittest
from pathlib import Path
from typing import Any

from harness import SEMCEP, CommandTest, unsanitized

COMPANIES = """PREFIX : <http://example.org/>
:opel :ticker "OPEL" ; :employees 35000.
:news { :sap :ticker "SAP" }
"""
TICKERS = "PREFIX : <http://example.org/> SELECT ?ticker { ?company :ticker ?ticker } ORDER BY ?ticker"


def numbered_triples(count: int) -> str:
    return "".join(f'<x:s{number}> <x:p> "{number}" .\n' for number in range(count))


class KbTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "companies.trig.gz").write_bytes(gzip.compress(COMPANIES.encode()))
        (self.folder / "tickers.rq").write_text(TICKERS)
        self.loaded = self.semcep("kb load store companies.trig.gz")

    def call(self, *arguments: str, **options: Any) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [SEMCEP, "kb", *arguments],
            cwd=self.folder,
            text=True,
            capture_output=True,
            check=False,
            **options,
        )

    def info(self) -> Any:
        return json.loads(self.semcep("kb info store --format json").stdout)

    def test_a_load_reports_on_standard_error(self) -> None:
        self.assertEqual(self.loaded.stdout, "")
        self.assertRegex(
            self.loaded.stderr, r"^read 3 statements in .* store holds 3 triples, 3 of them new\n$"
        )

    def test_a_store_and_a_dump_answer_alike(self) -> None:
        for source in "store", "companies.trig.gz":
            table = self.semcep(f"kb query {source} @tickers.rq --format csv").stdout
            self.assertEqual(table.split(), ["ticker", "OPEL", "SAP"])
            graphs = json.loads(self.call("query", source, "SELECT ?g { GRAPH ?g { ?s ?p ?o } }").stdout)
            self.assertEqual(
                graphs["results"]["bindings"], [{"g": {"type": "uri", "value": "http://example.org/news"}}]
            )

    def test_a_dump_leaves_nothing_behind(self) -> None:
        temporary = self.folder / "temporary"
        temporary.mkdir()
        environment = {"TMPDIR": str(temporary)}
        self.assertEqual(self.call("query", "companies.trig.gz", TICKERS, env=environment).returncode, 0)
        self.assertEqual(self.call("query", "-", TICKERS, env=environment, input="<x:half").returncode, 1)
        self.assertEqual(list(temporary.iterdir()), [])

    def test_info(self) -> None:
        info = self.info()
        self.assertEqual((info["format"], info["triples"], info["unnamed_triples"]), (1, 3, 2))
        ticker = {"name": "http://example.org/ticker", "triples": 2, "subjects": 2, "objects": 2}
        self.assertEqual(info["predicates"][0], ticker)
        self.assertEqual(info["graphs"], [{"name": "http://example.org/news", "triples": 1}])
        self.assertRegex(self.semcep("kb info store").stdout, r"2 +2 +2  http://example.org/ticker")

    def test_mistakes_have_their_status(self) -> None:
        self.assertIn("@tickers.rq", self.semcep("kb query store tickers.rq", 2).stderr)
        self.assertIn("query:1:", self.semcep("kb query store SELECT{", 2).stderr)
        self.assertIn("tickers.rq:1:", self.semcep("kb load store tickers.rq", 1).stderr)
        self.assertIn("is not a store", self.semcep("kb info nothing", 1).stderr)

    def test_readers_go_on_during_a_load(self) -> None:
        with self.start("kb load store - --syntax nquads") as load:
            assert load.stdin
            load.stdin.write(numbered_triples(20000))  # more than a pipe holds, so the load has begun
            load.stdin.flush()
            self.assertEqual(self.info()["triples"], 3)
            load.communicate("<x:s> <x:p> <x:o> <x:g> .\n")
        self.assertEqual(self.info()["triples"], 20004)

    def test_loads_take_turns(self) -> None:
        for name in "abcd":
            (self.folder / f"{name}.nt").write_text(f"<x:{name}> <x:p> <x:o> .")
        for load in [self.start(f"kb load new {name}.nt") for name in "abcd"]:
            load.communicate()
            self.assertEqual(load.returncode, 0)
        self.assertRegex(self.semcep("kb info new").stdout, r"triples +4\n")

    @unsanitized
    def test_a_store_opens_in_little_address_space(self) -> None:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

        self.assertIn("OPEL", self.call("query", "store", TICKERS, preexec_fn=limit).stdout)

    def test_a_terminal_shows_progress(self) -> None:
        (self.folder / "large.nt").write_text(numbered_triples(70000))
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        subprocess.run(
            [SEMCEP, "kb", "load", "store", "large.nt"], cwd=self.folder, stderr=terminal, check=True
        )
        self.assertRegex(os.read(screen, 4096).decode(), r"statements, reading large.nt \d+%")


class Formats(CommandTest):
    """Each file was written when its format was defined, and must never be written again."""

    def test_a_store_of_each_format_opens_whole(self) -> None:
        for version in (1, 2):
            saved = Path(__file__).parent / "formats" / str(version)
            store = self.folder / f"store-{version}"
            store.mkdir()
            (store / "data.mdb").write_bytes(gzip.decompress(saved.with_suffix(".mdb.gz").read_bytes()))
            info = json.loads(self.semcep(f"kb info {store} --format json").stdout)
            self.assertEqual(info["format"], version)
            self.assertCountEqual(
                self.semcep(f"kb dump {store}").stdout.splitlines(),
                saved.with_suffix(".nq").read_text().splitlines(),
            )


if __name__ == "__main__":
    unittest.main()
