"""The limits of docs/limits.md on dumps, ontologies and the replies of endpoints."""

import unittest
import zlib

from capped import MIB, Call, LimitTest, endless, numbered
from fault_proxy import FaultProxy, Reply

ASK = "ASK { ?s <x:p> ?o }"
XML = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="x:">'
PREFIXES = """PREFIX : <x:> PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""


def dump(name: str, content: str | bytes) -> Call:
    return Call(["kb", "query", name, ASK], {name: content})


class Dumps(LimitTest):
    def test_nesting_of_turtle(self) -> None:
        for opening, closing in (("[ <x:p> ", "]"), ("( ", ")")):

            def nested(n: int, opening: str = opening, closing: str = closing) -> Call:
                return dump("k.ttl", f"<x:s> <x:p> {opening * n} 1 {closing * n} .")

            with self.subTest(opening):
                self.assert_limit(nested, 500, "true", 1, r"k.ttl:1:\d+: .*nested more than 500 deep", 1000)

    def test_nesting_of_xml(self) -> None:
        def nested(n: int) -> Call:
            inner = '<p r:parseType="Resource">' * (n - 2) + "</p>" * (n - 2)
            return dump("k.rdf", f"{XML}<Thing>{inner}</Thing></r:RDF>")

        self.assert_limit(nested, 1000, "true", 1, r"k.rdf:1:\d+: .*nested more than 1000 deep")

    def test_entities(self) -> None:
        entities = '<!ENTITY e0 "text">' + numbered("", '<!ENTITY e@ "&e#;&e#;">', 40)
        call = dump("k.rdf", f"<!DOCTYPE r:RDF [{entities}]>{XML}<Thing><p>&e40;</p></Thing></r:RDF>")
        self.assert_refused(call, 1, r"k.rdf:1:\d+: .*more than 100 times as large")

    def test_the_length_of_a_triple(self) -> None:
        self.assert_accepted(dump("k.ttl", f"<x:s> <x:p> '{'x' * 67_000_000}' ."), "true")
        for name, start, repeated in (
            ("k.ttl", "<x:s> <x:p> '''", "a line\n"),
            ("k.nt", "<x:s> <x:p> <x:", "x"),
            ("k.rdf", XML + "<Thing><p>", "x"),
        ):
            with self.subTest(start):
                call = dump(name, endless(start.encode(), repeated.encode()))
                self.assert_refused(call, 1, name + r":\d+:\d+: a triple is longer than 64 MiB")

    def test_the_length_of_markup(self) -> None:
        for start, repeated in (
            ('<Thing p="', "x"),
            ("<!-- ", "x"),
            ('<Thing><p r:parseType="Literal">', "<b>" + "x" * 10_000 + "</b>"),
        ):
            with self.subTest(start):
                call = dump("k.rdf", endless((XML + start).encode(), repeated.encode()))
                self.assert_refused(call, 1, r"k.rdf:1:\d+: a tag, .* is longer than 4 MiB")

    def test_a_long_statement_of_short_triples_is_no_long_triple(self) -> None:
        objects = f"'{'x' * 1_000_000}', " * 70
        self.assert_accepted(dump("k.ttl", f"<x:s> <x:p> {objects} 1 ."), "true")

    def test_a_line_under_lenient(self) -> None:
        call = Call(["kb", "load", "store", "k.nt", "--lenient"], {"k.nt": endless(b"# a line\n<x:", b"x")})
        self.assert_refused(call, 1, "k.nt:2: the line is longer than 64 MiB")


class Ontologies(LimitTest):
    def classify(self, axioms: str) -> Call:
        """The event matches if the axioms make :a an :A."""
        program = 'ONTOLOGY "o.ttl" STREAM s (time TIMESTAMP) EVENT E { MATCH s AS t { <x:a> a <x:A> } }'
        files = {"p.cep": program, "s.csv": "time\n1\n", "o.ttl": PREFIXES + axioms}
        return Call(["run", "p.cep", "--input", "s.csv"], files)

    def assert_left_out(self, axioms: str, reason: str) -> None:
        done = self.call(self.classify(axioms))
        self.assertEqual((done.returncode, done.stdout), (0, ""), done.stderr)
        self.assertRegex(done.stderr, "(?s)axioms of the ontology are not used.*" + reason)

    def test_pairs_of_a_hierarchy(self) -> None:
        def ladder(n: int) -> str:
            return f":a a :C0 . :C{n} rdfs:subClassOf :A . " + numbered("\n", ":C# rdfs:subClassOf :C@ .", n)

        self.assert_accepted(self.classify(ladder(500)), '"E"')
        self.assert_refused(self.classify(ladder(100_000)), 1, "more than 5 million pairs")

    def test_members_of_an_intersection(self) -> None:
        def intersection(n: int) -> str:
            members = f"[ owl:intersectionOf ({numbered(' ', ':C#', n)}) ]"
            return f":a a {numbered(', ', ':C#', n)} . {members} rdfs:subClassOf :A ."

        self.assert_accepted(self.classify(intersection(256)), '"E"')
        for members in (257, 10_000):
            self.assert_left_out(intersection(members), "more than 256")

    def test_nesting_of_a_data_range(self) -> None:
        def ranges(n: int, members: str) -> str:
            unions = numbered("\n", f"_:r@ a rdfs:Datatype ; owl:unionOf ({members}) .", n)
            some = f"[ owl:onProperty :p ; owl:someValuesFrom _:r{n} ] rdfs:subClassOf :A ."
            return f":a :p 1 . {some} {unions.replace('_:r0', 'xsd:integer')}"

        self.assert_accepted(self.classify(ranges(32, "_:r#")), '"E"')
        for axioms in (ranges(33, "_:r#"), ranges(10_000, "_:r#"), ranges(30, "_:r# _:r#")):
            self.assert_left_out(axioms, "data range")


class Replies(LimitTest):
    def assert_reply_refused(self, body: bytes, headers: dict[str, str], message: str) -> None:
        """The server passes nothing on. It gives this reply to every query."""
        with FaultProxy("http://unused.invalid/sparql", lambda _: Reply(200, headers, body)) as server:
            self.assert_refused(Call(["kb", "query", server.url, ASK], {}), 1, message)

    def test_size(self) -> None:
        packer = zlib.compressobj(1, wbits=31)
        # After a full flush the same text packs to the same bytes, which can then be repeated.
        start, piece = (packer.compress(b" " * MIB) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
        body = start + piece * 2048
        self.assert_reply_refused(body, {"Content-Encoding": "gzip"}, "a reply is larger than 256 MiB")

    def test_nesting(self) -> None:
        for body in (b'{"a":' * 100_000 + b"0" + b"}" * 100_000, b"<a>" * 10_000_000):
            self.assert_reply_refused(body, {}, "nested more than 1,024 deep")


if __name__ == "__main__":
    unittest.main()
