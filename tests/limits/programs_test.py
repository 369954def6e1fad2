"""The limits of docs/limits.md on programs and on SPARQL."""

import unittest
from functools import partial

from capped import Call, LimitTest, endless, numbered

STREAM = "PREFIX : <x:> STREAM s (time TIMESTAMP, v INTEGER)"
MAPPED = STREAM + " AS e { ?e a :A ; :p ?e }"
KNOWLEDGE = "<x:a> <x:p> <x:a> ; <x:v> 1 ."
MATCH = '"event":"E"'
PLACE = r"p.cep:\d+:\d+: error: .*"


def program(text: str, events: int = 1, **more_files: str) -> Call:
    files = {"p.cep": text, "s.csv": "time,v\n" + numbered("\n", "@,@", events), "k.ttl": KNOWLEDGE}
    return Call(["run", "p.cep", "--input", "s.csv", "--kb", "k.ttl"], files | more_files)


def block(text: str) -> Call:
    return program(f"{STREAM} EVENT E {{ MATCH s AS t {{ {text} }} }}")


def query(text: str) -> Call:
    return Call(["kb", "query", "k.ttl", "@q.rq"], {"q.rq": "PREFIX : <x:> " + text, "k.ttl": KNOWLEDGE})


class Programs(LimitTest):
    def test_length(self) -> None:
        call = Call(["check", "p.cep"], {"p.cep": endless(b"", b"# a comment\n")})
        self.assert_refused(call, 2, "p.cep is too long to be a program: it has more than 64 MiB")

    def test_includes(self) -> None:
        def includes(n: int) -> Call:
            files = {f"{i}.cep": f'INCLUDE "{i + 1}.cep"' for i in range(1, n)} | {f"{n}.cep": STREAM}
            return program('INCLUDE "1.cep" EVENT E { MATCH s AS t }', **files)

        self.assert_limit(
            includes, 64, MATCH, 2, "64.cep:1:9: error: files are included more than 64 deep", 10
        )

    def test_parentheses_in_a_pattern(self) -> None:
        def nested(n: int) -> Call:
            return program(f"{STREAM} EVENT E {{ MATCH {'(' * n} s AS t {')' * n} }}")

        self.assert_limit(nested, 64, MATCH, 2, PLACE + "nested more than 64 deep", 10_000)

    def test_steps(self) -> None:
        def steps(n: int) -> Call:
            return program(f"{STREAM} EVENT E {{ MATCH {numbered(' SEQ ', 's AS a#', n)} WITHIN 1h }}", 256)

        self.assert_limit(steps, 256, MATCH, 2, PLACE + "more than 256 steps")

    def test_automaton_states(self) -> None:
        def any_order(n: int) -> Call:
            steps = numbered(" AND ", "s AS a# { FILTER (a#.v = @) }", n)
            return program(f"{STREAM} EVENT E {{ MATCH {steps} WITHIN 1h }}", n)

        message = PLACE + "more than 65,536 automaton states"
        self.assert_limit(any_order, 16, MATCH, 2, message, 16)
        for count in (65_536, 1 << 32, 1 << 62):
            call = program(f"{STREAM} EVENT E {{ MATCH s AS a TIMES {count} WITHIN 1h }}")
            self.assert_refused(call, 2, message)

    def test_logical_events_on_one_another(self) -> None:
        def chain(n: int) -> Call:
            links = numbered("\n", "EVENT A@ = A# AS t { FILTER (t.v > -@) }", n).replace("A0", "s")
            return program(f"{STREAM} {links} EVENT E {{ MATCH A{n} AS t }}")

        self.assert_limit(chain, 256, MATCH, 2, PLACE + "more than 256 deep")

    def test_nesting_of_a_class_expression(self) -> None:
        def nested(opening: str, name: str, closing: str, n: int) -> Call:
            definition = f"EVENT D subClassOf {opening * (n - 1)} {name} {closing * (n - 1)}"
            return program(f"{MAPPED} {definition} EVENT E {{ MATCH D AS t }}")

        for form in (("(", "A", ")"), ("p some ", "A", ""), ("not ", "B", "")):
            with self.subTest(form):
                self.assert_limit(
                    partial(nested, *form), 64, MATCH, 2, PLACE + "nested more than 64 deep", 10_000
                )

    def test_definitions_that_name_others(self) -> None:
        def definitions(link: str, n: int) -> Call:
            links = numbered("\n", f"EVENT A@ subClassOf {link}", n)
            return program(f"{MAPPED} EVENT A0 subClassOf A {links} EVENT E {{ MATCH A{n} AS t }}")

        message = PLACE + "more than 1000 parts or 128 levels"
        self.assert_limit(lambda n: definitions("A#", n), 127, MATCH, 2, message)
        self.assert_limit(lambda n: definitions("A# and A#", n), 7, MATCH, 2, message, 10)


class Sparql(LimitTest):
    def test_nesting(self) -> None:
        forms = {
            "groups": lambda n: "{ " * (n - 1) + "}" * (n - 1),
            "brackets": lambda n: "FILTER " + "(" * n + "true" + ")" * n,
            "calls": lambda n: "FILTER " + "ABS(" * n + "1" + ")" * n,
            "exists": lambda n: "FILTER EXISTS { " * (n - 1) + "}" * (n - 1),
            "subqueries": lambda n: "{ SELECT * " * (n - 2) + "{}" + "}" * (n - 2),
            "paths": lambda n: ":a " + "(" * (n - 1) + ":p" + ")" * (n - 1) + " :a",
            "blank nodes": lambda n: ":a :p " + "[ :p " * (n - 1) + ":a" + "]" * (n - 1),
        }
        message = r":1:\d+: error: this is nested more than 200 levels deep"
        for name, form in forms.items():
            with self.subTest(name):
                # The outer braces are the first level.
                self.assert_limit(
                    lambda n, f=form: query(f"ASK {{ {f(n - 1)} }}"), 200, "true", 2, message, 1000
                )
                self.assert_limit(lambda n, f=form: block(f(n - 1)), 200, MATCH, 2, message, 1000)

    def test_chains(self) -> None:
        forms = {
            "sum": lambda n: "FILTER (1" + " + 1" * n + ")",
            "optional": lambda n: "OPTIONAL { :a :p :a } " * n,
            "bind": lambda n: numbered(" ", "BIND (# AS ?v#)", n),
        }
        for name, form in forms.items():
            with self.subTest(name):
                self.assert_limit(
                    lambda n, f=form: block(f(n)), 500, MATCH, 2, PLACE + "more than 500 operations"
                )

    def test_triple_patterns(self) -> None:
        message = "error: there are more than 1,000 triple patterns"
        self.assert_limit(lambda n: block(numbered(" . ", "?a# :p ?a@", n)), 1000, MATCH, 2, message)
        self.assert_limit(
            lambda n: query(f"ASK {{ :a {numbered('/', ':p', n)} :a }}"), 1000, "true", 2, message
        )

    def test_strings_that_grow(self) -> None:
        def doubled(call: str, n: int) -> Call:
            binds = numbered(" ", f"BIND ({call} AS ?s@)", n)
            return query(f"SELECT (STRLEN(?s{n}) AS ?n) {{ BIND ('{'x' * 64}' AS ?s0) {binds} }}")

        message = " makes a string of more than 64 MiB"
        self.assert_limit(
            lambda n: doubled("CONCAT(?s#, ?s#)", n), 20, str(64 << 20), 1, "CONCAT" + message, 3
        )
        self.assert_refused(doubled("REPLACE(?s#, 'x', ?s#)", 5), 1, "REPLACE" + message)
        rows = f"VALUES ?s {{ '{'x' * 500_000}' }} VALUES ?n {{ {numbered(' ', '#', 10_000)} }}"
        self.assert_refused(
            query(f"SELECT (GROUP_CONCAT(?s) AS ?all) {{ {rows} }}"), 1, "GROUP_CONCAT" + message
        )

    def test_numbers_that_grow(self) -> None:
        def is_bound(expression: str) -> Call:
            return query(f"ASK {{ BIND (10 AS ?n0) {expression} FILTER BOUND(?n) }}")

        self.assert_accepted(is_bound(f"BIND (1{'0' * 998} * 10 AS ?n)"), "true")
        self.assert_accepted(is_bound(f"BIND (1{'0' * 998} * 100 AS ?n)"), "false")
        squares = numbered(" ", "BIND (?n# * ?n# AS ?n@)", 60)
        self.assert_accepted(is_bound(f"{squares} BIND (?n60 AS ?n)"), "false")


if __name__ == "__main__":
    unittest.main()
