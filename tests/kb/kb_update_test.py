"""kb update, kb dump and lenient loads, as a user calls them."""

import gzip
import unittest

from harness import CommandTest

PREFIX = "PREFIX : <x:>\n"


class UpdateTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "kb.trig").write_text(PREFIX + ":a :p :b . :g { :c :p :d }")
        self.semcep("kb load store kb.trig")

    def update(self, text: str, status: int = 0) -> str:
        (self.folder / "update.ru").write_text(PREFIX + text)
        return self.semcep("kb update store @update.ru", status).stderr

    def quads(self, store: str = "store") -> list[str]:
        dump = self.semcep(f"kb dump {store}").stdout
        return sorted(line[:-2].replace("<x:", "").replace(">", "") for line in dump.splitlines())

    def test_deletions_come_first_and_share_the_solutions(self) -> None:
        report = self.update("DELETE { ?s :p ?o } INSERT { ?o :p ?s . ?s :p ?unbound } WHERE { ?s :p ?o }")
        self.assertEqual(report, "inserted 2 statements and deleted 2; store holds 2 triples\n")
        self.assertEqual(self.quads(), ["b p a", "d p c"])

    def test_with_and_using(self) -> None:
        self.update("WITH :g DELETE { ?s :p ?o } INSERT { ?s :q ?o } WHERE { ?s :p ?o }")
        self.update("WITH :h INSERT { ?s :r ?o } USING :g WHERE { ?s ?p ?o } ;")
        self.update("WITH :none INSERT { ?s :never ?o } WHERE { ?s ?p ?o }")
        self.assertEqual(self.quads(), ["a p b", "c q d g", "c r d h"])

    def test_blank_nodes_are_new_unless_they_were_found(self) -> None:
        for _ in range(2):
            self.update("INSERT DATA { _:x :q 1 . GRAPH :g { _:x :r 1 } }")
        self.update("INSERT { ?node :s [] } WHERE { ?node :q 1 ; :r 1 }")
        subjects = [quad.split()[0] for quad in self.quads() if quad.startswith("_:")]
        self.assertEqual((len(subjects), len(set(subjects))), (6, 2))
        self.update("DELETE { ?s ?p ?o } WHERE { ?s ?p ?o FILTER isBlank(?s) }")
        self.assertEqual(self.quads(), ["a p b", "c p d g"])

    def test_load(self) -> None:
        (self.folder / "a b.nt").write_text("<x:e> <x:p> <x:f> .")
        (self.folder / "half.nt").write_text("<x:half> <x:p> <x:f> .\n<x:")
        self.update("LOAD <a%20b.nt> INTO GRAPH :h ; LOAD SILENT <half.nt> ; LOAD SILENT <missing.nt>")
        self.assertEqual(self.quads(), ["a p b", "c p d g", "e p f h"])

    def test_a_failure_undoes_the_whole_request(self) -> None:
        for operation, status, message in (
            ("LOAD <missing.nt>", 1, "cannot read"),
            ("LOAD <urn:remote>", 1, "local files only"),
            ("CREATE GRAPH :new", 1, "exists already"),
            ("COPY :typo TO :new", 1, "does not exist"),
            ("INSERT { :s :p ?o } WHERE { BIND (IRI('x:a b') AS ?o) }", 1, "not an IRI"),
            ("INSERT DATA { ?s :p 1 }", 2, "cannot hold a variable"),
            ("DELETE WHERE { [] :p ?o }", 2, "blank node"),
            ("INSERT { :s :p 1 }", 2, "expected WHERE"),
            ("SELECT * {}", 2, "update.ru:3:1"),
        ):
            with self.subTest(operation):
                errors = self.update(
                    "CLEAR ALL ; INSERT DATA { GRAPH :new { :s :p 1 } } ;\n" + operation, status
                )
                self.assertIn(message, errors)
                self.assertEqual(self.quads(), ["a p b", "c p d g"])

    def test_a_dump_loads_back(self) -> None:
        self.update(
            r'INSERT DATA { :a :p 042, "é\n\"\\\u0001"@en-GB, "1"^^:t ; :q 1 . GRAPH :h { :a :p :b } }'
        )
        merged = sorted({quad.removesuffix(" g").removesuffix(" h") for quad in self.quads()})
        for syntax in "nquads", "trig", "ntriples", "turtle":
            (self.folder / "dump").write_text(self.semcep(f"kb dump store --format {syntax}").stdout)
            self.semcep(f"kb load {syntax} dump --syntax {syntax}")
            self.assertEqual(self.quads(syntax), self.quads() if syntax in ("nquads", "trig") else merged)

    def test_a_dump_ends_when_its_reader_leaves(self) -> None:
        self.update("INSERT DATA {" + "".join(f":s :p {number} ." for number in range(9000)) + "}")
        self.assert_quiet_when_the_reader_leaves("kb dump store")

    def test_a_lenient_load_counts_what_it_skips(self) -> None:
        dirty = gzip.compress(
            "".join(f"<x:s> <x:p> <x:{n}> .\n<x:s> <x:p> <x: > .\n" for n in range(7)).encode()
        )
        (self.folder / "cut.ttl.gz").write_bytes(dirty[:-5])
        self.assertIn("cut short", self.semcep("kb load store cut.ttl.gz --lenient", 1).stderr)
        (self.folder / "dirty.ttl.gz").write_bytes(dirty)
        self.semcep("kb load store dirty.ttl.gz", 1)
        report = self.semcep("kb load store dirty.ttl.gz --lenient").stderr
        self.assertRegex(report, r"^(warning: dirty.ttl.gz:\d*[02468]: .*\n){5}skipped 7 bad lines\n")
        self.assertEqual(len(self.quads()), 9)

    def test_count_distinct_sees_only_named_variables(self) -> None:
        self.update("INSERT DATA { :a :p :d . :b :q :e . :d :q :e }")
        for pattern, counts in ("?s :p []", "2,3"), ("?s :p/:q ?o", "2,3"), ("[] :p []", "1,3"):
            query = f"SELECT (COUNT(DISTINCT *) AS ?distinct) (COUNT(*) AS ?all) {{ {pattern} }}"
            (self.folder / "count.rq").write_text(PREFIX + query)
            self.assertEqual(self.semcep("kb query store @count.rq --format csv").stdout.split()[1], counts)


if __name__ == "__main__":
    unittest.main()
