"""The rules that `semcep explain` prints for a query, run by semcep, give that query's answers as sets."""

import json
import random
import re
import unittest
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from harness import SANITIZED, CommandTest

COUPONS = Path(__file__).resolve().parents[2] / "examples" / "coupons"
MALL = "http://example.org/mall/"
PREFIXES = f"PREFIX : <{MALL}>\n"
DECLARED = """
STREAM ticks (time TIMESTAMP, who IRI, price INTEGER) AS t { t.who :price t.price }
STREAM plain (time TIMESTAMP, price INTEGER)
EVENT Dear = ticks AS t { FILTER (t.price > 1) }
REGISTER RSTREAM Made AS CONSTRUCT { ?y :r ?x } { STREAM :a [RANGE 2s STEP 2s] { ?x :p ?y } }
REGISTER ISTREAM Rows AS SELECT ?x { STREAM :b [RANGE 2s] { ?x :p ?y } }
"""
TWO_STREAMS = f"--input <{MALL}a>=a.trig --input <{MALL}b>=b.trig --kb known.ttl"
INPUTS = (
    f"{TWO_STREAMS} --input ticks=ticks.csv --input plain=plain.csv "
    f"--kb <{MALL}more>=more.ttl --kb extra=more.ttl"
)
# @A and @B become groups of two streams, and @STEP a step or nothing.
QUERIES = [
    "SELECT * { @A { ?x :p ?y } }",
    "SELECT ?y { @A { ?x :p ?y . ?y :q ?z } }",
    "SELECT * { @A { ?x ?p ?x } }",
    "SELECT * { @A { ?x :w 1 } }",
    "SELECT ?x ?y { @A { ?x :w ?n } @B { ?y :w ?n } }",
    "SELECT * { @A { ?x :p ?y OPTIONAL { VALUES ?z {} } } VALUES ?k { :a::b } }",
    "SELECT ?x { @A { ?x :p [ :v ?n ] } }",
    "SELECT * { @A { ?x :p/^:q ?y } }",
    "SELECT * { @A { ?x :p ?y } @B { ?y :q ?z } ?z :p ?k }",
    "SELECT * { @A { ?x :v ?n } @B { ?y :v ?m } FILTER (?n = ?m && ?x != ?y) }",
    "SELECT * { @A { ?x :v ?n } FILTER (?n IN (0, 2) || STRENDS(STR(?x), '1')) }",
    "SELECT * { @A { ?x :p ?y FILTER (!BOUND(?z)) } @B { ?y :q ?z } }",
    "SELECT * { { @A { ?x :p ?y } } UNION { @B { ?x :v ?n } } UNION { ?x :q :n1 } }",
    "SELECT * { @A { ?x :p ?y } OPTIONAL { @B { ?y :v ?n } } }",
    "SELECT * { @A { ?x :v ?m } OPTIONAL { @B { ?x :v ?n } FILTER (?n > ?m) } }",
    "SELECT * { @A { ?x :p ?y OPTIONAL { ?y :q ?z } } FILTER (!BOUND(?z)) }",
    "SELECT * { @A { ?x :p ?y OPTIONAL { ?x :v ?n } OPTIONAL { ?y :v ?n } } }",
    "SELECT * { @A { ?x :p ?y OPTIONAL { ?y :q ?z } } @B { ?z :v ?n } }",
    "SELECT * { @A { ?x :p ?y OPTIONAL { ?y :q ?z } } @B { ?k :p ?x OPTIONAL { ?k :q ?z } } }",
    "SELECT * { OPTIONAL { @A { ?x :p :n1 } } @B { ?y :q :n2 } }",
    "SELECT * { @A { ?x :p ?y } MINUS { @B { ?x :q ?z } } }",
    "SELECT * { @A { ?x :p ?y OPTIONAL { ?y :q ?z } } MINUS { @B { ?z :v ?n } } }",
    "SELECT * { @A { ?x :p ?y } FILTER EXISTS { @B { ?y :q ?z } } }",
    "SELECT * { @A { ?x :v ?n } FILTER NOT EXISTS { @B { ?y :v ?m } FILTER (?m > ?n) } }",
    "SELECT * { @A { ?x :p ?y } NAF @B { ?y :q ?z FILTER NOT EXISTS { ?z :p ?x } } }",
    "SELECT * { @A { ?x :p ?y OPTIONAL { ?y :q ?z } } FILTER NOT EXISTS { @B { ?z :v ?n } } }",
    "SELECT * { @A { ?x :v ?n } BIND (?n = 0 || EXISTS { @B { ?x :p ?y } } AS ?either) }",
    "SELECT * { @A { ?x :v ?n } BIND (6 / ?n AS ?share) }",
    "SELECT * { @A { ?x :v ?n } BIND (?n + 1 AS ?m) @B { ?y :v ?m } }",
    "SELECT ?x (CONCAT('#', STR(?n)) AS ?label) ?absent { @A { ?x :v ?n } }",
    "SELECT * { @A { ?x :p ?y } VALUES (?x ?l) { (:n1 'one'@en) (UNDEF -2.5) (:n2 UNDEF) } }",
    "SELECT DISTINCT ?x { @A { ?x :v ?n } } ORDER BY ?x VALUES ?n { 1 2 }",
    "SELECT * { { SELECT ?x { @A { ?x :p ?y } } } @B { ?x :q ?y } }",
    "SELECT ?_ ?X ?x { @A { ?_ :p ?X . ?X :q ?x } }",
    "ASK { @A { ?x :p :n1 } }",
    "CONSTRUCT { ?y :from ?x . ?n :is ?x . ?x :has ?n } { @A { ?x :p ?y OPTIONAL { ?y :v ?n } } }",
    "CONSTRUCT { << ?x :p ?y >> :in :a . << :n1 :p :n2 >> :like ?x } { @A { ?x :p ?y } }",
    "SELECT * { @A { << ?x :p ?y >> :v ?n } @B { ?y :q ?z } }",
    "SELECT * { @A { << :n1 :p :n2 >> :v ?n } }",
    "SELECT * { @A { ?x :p ?y ; @ ?t } }",
    "SELECT * { @A { << ?x :q ?y >> @ ?t } }",
    "SELECT * { STREAM :a @ ?t [RANGE 4s @STEP] { ?x :p ?y . ?z :q ?k } }",
    "SELECT * FROM STREAM :a [RANGE 5s @STEP] FROM STREAM :b [RANGE 2s] { ?x :p ?y . ?y :q ?z }",
    "SELECT * FROM :more FROM STREAM :a [RANGE 5s @STEP] { ?x :p ?y . ?y ?r :n1 }",
    "SELECT * { @A { ?x :p ?y } GRAPH :more { ?y :q ?z } }",
    "SELECT * { @A { ?x :p ?y } SERVICE extra { ?y :q ?z } }",
    "SELECT * FROM NAMED WINDOW :u ON :a [RANGE 3s @STEP] FROM NAMED WINDOW :w ON :b [RANGE 6s] "
    "{ WINDOW ?w { ?x :p :n1 } }",
    "SELECT * { @A { ?x :p ?y } STREAM :b [RANGE 7s STEP 3s] { ?y :q ?z } }",
    "SELECT * { STREAM ticks [RANGE 3s @STEP] { ?x :price ?n } }",
    "SELECT * { STREAM Dear [RANGE 3s @STEP] { ?x :price ?n } }",
    "SELECT * { STREAM Made [RANGE 2s @STEP] { ?x :r ?y } }",
    "SELECT ?x { STREAM Rows [RANGE 2s @STEP] { ?row :x ?x } }",
    "SELECT ?n { STREAM plain [RANGE 3s @STEP] { [ a :plain ; :price ?n ] } }",
]
PUSHED = [
    "SELECT * { STREAM :a [NOW] { ?x :p ?y } }",
    "SELECT * { STREAM :a [EVENTS 3] { ?x :p ?y } }",
    "SELECT * { STREAM :a [ALL] { ?x :p ?y } }",
]
REFUSED = {
    "SELECT (COUNT(*) AS ?n) { @A { ?x :p ?y } }": "an aggregate",
    "SELECT * { @A { ?x :p+ ?y } }": "a property path",
    "SELECT * { @A { ?x :p ?y } } LIMIT 1": "LIMIT or OFFSET",
    "SELECT * { STREAM :a [TRIPLES 3] { ?x :p ?y } }": "a window of triples",
    "SELECT * { STREAM :a [EVENTS 3 STEP 2] { ?x :p ?y } }": "a count window and a step",
    "SELECT * { STREAM :a [EVENTS 3] { ?x :p ?y } @B { ?y :q ?z } }": "a count window and several streams",
    "SELECT (NOW() AS ?t) { @A { ?x :p ?y } }": "NOW()",
    "CONSTRUCT { [] :p ?y } { @A { ?x :p ?y } }": "a blank node in its template",
    "SELECT * { @A { ?x :p ?y } GRAPH ?g { ?y :q ?z } }": "GRAPH with a variable",
    "SELECT * { @A { ?x :p ?y FILTER EXISTS { ?y :q ?z OPTIONAL { ?z :p ?x } } } }": "an EXISTS that passes",
}


def spelled(query, step=""):
    query = query.replace("@A", "STREAM :a [RANGE 5s @STEP]").replace("@B", "STREAM :b [RANGE 3s @STEP]")
    return query.replace("@STEP", step)


def stamp(second):
    return f"{datetime.fromtimestamp(1_700_000_000 + second, UTC):%Y-%m-%dT%H:%M:%S}"


def times(rng, count):
    """With ties, times a nanosecond off a window's edge, and silences longer than any window."""
    seconds = [0]
    while len(seconds) < count:
        seconds.append(seconds[-1] + rng.choice([0, 1, 1, 1, 2, 2, 3, 9]))
    fractions = [".000000000"] * 4 + [".000000001", ".999999999"]
    return sorted(f"{stamp(second)}{rng.choice(fractions)}Z" for second in seconds)


def trig(rng, count, graph):
    when = "<http://www.w3.org/ns/prov#generatedAtTime>"
    return PREFIXES + "".join(
        f':e{number} {when} "{time}"^^<http://www.w3.org/2001/XMLSchema#dateTime> .\n'
        f":e{number} {{ {graph(rng)} }}\n"
        for number, time in enumerate(times(rng, count))
    )


def node(rng):
    return f":n{rng.randrange(3)}"


def triples(rng):
    def triple():
        if rng.random() < 0.55:
            return f"{node(rng)} {rng.choice([':p', ':q'])} {node(rng)} ."
        subject = f"<< {node(rng)} :p {node(rng)} >>" if rng.random() < 0.4 else node(rng)
        return f"{subject} :v {rng.choice(['0', '1', '2', '1.5'])} ; :w {rng.choice(['1', '1.0'])} ."

    return " ".join(triple() for _ in range(rng.randint(1, 4)))


def pattern(rng, depth):
    """Nested operators over so few variables that many joins meet one that may be unbound."""
    first, second = rng.sample(["?x", "?y", "?z", "?k"], 2)
    leaf = f"{rng.choice(['@A', '@B', '@A', ''])} {{ {first} {rng.choice([':p', ':q'])} {second} }}"
    if depth == 0:
        return leaf
    left, right = pattern(rng, depth - 1), pattern(rng, rng.randrange(depth))
    test = rng.choice([f"{first} != {second}", f"!BOUND({first})", f"{first} = :n1 || BOUND({second})"])
    return rng.choice(
        [
            f"{left} {{ {right} }}",
            f"{{ {left} }} UNION {{ {right} }}",
            f"{left} OPTIONAL {{ {right} }}",
            f"{left} OPTIONAL {{ {right} FILTER ({test}) }}",
            f"{left} {{ VALUES {first} {{ UNDEF }} }} MINUS {{ {leaf} {right} }}",
            f"{{ {left} FILTER ({test}) }}",
            f"{{ {left} FILTER NOT EXISTS {{ {leaf} FILTER ({test}) }} }}",
            f"{{ {left} FILTER ({test} || EXISTS {{ {leaf} }}) }}",
        ]
    )


def rows_in(line):
    if "triples" in line:
        return [json.dumps(list(triple.values())) for triple in line["triples"]]
    return [json.dumps([value for name, value in line.items() if name not in ("event", "time", "start")])]


def changes_of_query(inserted, deleted):
    """How the set of its rows differs, after the last evaluation of each time, from that before."""
    differences = defaultdict(Counter)
    for lines, sign in ((inserted, 1), (deleted, -1)):
        for line in lines:
            for row in rows_in(line):
                differences[line["time"]][row] += sign
    bag = Counter()
    changes = []
    for time in sorted(differences, key=lambda time: time.rstrip("Z")):
        before = set(+bag)
        bag.update(differences[time])
        changes += [(time, row, row not in before) for row in before ^ set(+bag)]
    return sorted(changes)


class QueriesAsRules(CommandTest):
    def write(self, name, text):
        (self.folder / name).write_text(text)

    def explain(self, program, arguments):
        self.write("queries.cep", program)
        knowledge = " ".join(re.findall(r"--kb \S+", arguments))
        return json.loads(self.semcep(f"explain queries.cep --format json {knowledge}").stdout)["reasoners"]

    def compare(self, header, queries, arguments):
        """Returns the number of changes of each query's answer."""

        def registered(operator):
            return "".join(f"REGISTER {operator} {operator[0]}{n} AS {q}\n" for n, q in enumerate(queries))

        program = header + registered("ISTREAM")
        rules = [query["rules"] for query in self.explain(program, arguments)[-len(queries) :]]
        self.assertNotIn(None, rules)
        self.write("both.cep", program + registered("DSTREAM") + "".join(rules))
        lines = defaultdict(list)
        for text in self.semcep(f"run both.cep {arguments}").stdout.splitlines():
            line = json.loads(text, parse_float=lambda number: ["decimal", number])
            lines[line["event"]].append(line)

        counts = []
        for n, query in enumerate(queries):
            shown = lines[f"answer_of_I{n}"]
            changes = sorted((line["time"], json.dumps(line["args"]), line["holds"]) for line in shown)
            with self.subTest(query=query):
                self.assertEqual(changes, changes_of_query(lines[f"I{n}"], lines[f"D{n}"]), rules[n])
            counts.append(len(changes))
        return counts

    def write_inputs(self, rng, count):
        for name in "ab":
            self.write(f"{name}.trig", trig(rng, count, triples))
        self.write("known.ttl", PREFIXES + ":n0 :p :n1 . :n1 :q :n1 . :n2 :p :n0 .")
        self.write("more.ttl", PREFIXES + ":n1 :q :n2 . :n2 :p :n1 .")
        prices = ["", "1", "2", "3"]
        ticks = [f"{time},{MALL}n{rng.randrange(3)},{rng.choice(prices)}\n" for time in times(rng, count)]
        self.write("ticks.csv", "time,who,price\n" + "".join(ticks))
        self.write(
            "plain.csv", "time,price\n" + "".join(f"{t},{rng.choice(prices)}\n" for t in times(rng, count))
        )

    def test_the_coupon_query_pushed_and_pulled(self):
        queries = []
        for dialect in ("cqels", "csparql", "rspql"):
            text = (COUPONS / f"{dialect}.rq").read_text()
            queries.append(text[text.index("SELECT") :])
        self.assertEqual(["STEP" in query for query in queries], [False, True, True])
        arguments = (
            f"--kb {COUPONS}/catalogue.ttl --input <{MALL}coupons>={{0}}/coupons.trig "
            f"--input <{MALL}positions>={{0}}/positions.trig"
        )
        # Each of the two offers comes and goes.
        self.assertEqual(self.compare(PREFIXES, queries, arguments.format(COUPONS)), [4, 4, 4])

        def coupon(rng):
            name, product = f":coupon{rng.randrange(40)}", rng.choice([":teapot", ":wok", ":tent"])
            return f"{node(rng)} :issues {name} . {name} :product {product} ; :discount {rng.randrange(50)}"

        rng = random.Random(1)
        self.write("coupons.trig", trig(rng, 200, coupon))
        self.write(
            "positions.trig", trig(rng, 200, lambda rng: f":shopper{rng.randint(1, 2)} :near {node(rng)}")
        )
        in_seconds = [re.sub(r"(\d)M\b", r"\1S", re.sub(r"(\d)m\b", r"\1s", query)) for query in queries]
        self.assertGreater(min(self.compare(PREFIXES, in_seconds, arguments.format("."))), 50)

    def test_each_kind_of_pattern(self):
        queries = [spelled(query, step) for query in QUERIES for step in ("", "STEP 2s")] + PUSHED
        for seed in range(1 if SANITIZED else 3):
            self.write_inputs(random.Random(seed), 80)
            counts = self.compare(PREFIXES + DECLARED, queries, INPUTS)
            self.assertEqual([query for query, count in zip(queries, counts, strict=True) if count == 0], [])

    def test_random_patterns(self):
        for seed in range(1 if SANITIZED else 3):
            rng = random.Random(seed)
            self.write_inputs(rng, 25)
            queries = [
                spelled(f"SELECT * {{ {{ {pattern(rng, 3)} }} UNION {{ @A {{ :no :no :no }} }} }}", step)
                for step in ("", "STEP 2s") * 15
            ]
            counts = self.compare(PREFIXES, queries, TWO_STREAMS)
            self.assertGreater(sum(count > 0 for count in counts), len(queries) * 2 // 3)

    def test_windows_hold_what_an_ontology_entails(self):
        self.write_inputs(random.Random(0), 40)
        self.write(
            "ontology.ttl", PREFIXES + ":p <http://www.w3.org/2000/01/rdf-schema#subPropertyOf> :link ."
        )
        texts = [
            "SELECT * { @A { ?x :link ?y } @B { ?y ?r :n1 } }",
            "SELECT * FROM STREAM :a [RANGE 5s @STEP] { ?x :link ?y }",
        ]
        queries = [spelled(query, step) for query in texts for step in ("", "STEP 2s")]
        self.assertNotIn(0, self.compare(PREFIXES + 'ONTOLOGY "ontology.ttl"\n', queries, TWO_STREAMS))

    def test_a_query_that_rules_cannot_capture_has_a_reason(self):
        self.write_inputs(random.Random(0), 1)
        program = "".join(f"REGISTER QUERY Q{n} AS {spelled(query)}\n" for n, query in enumerate(REFUSED))
        explained = self.explain(PREFIXES + program, "--kb known.ttl")
        text = self.semcep("explain queries.cep --kb known.ttl").stdout
        for query, reason in zip(explained, REFUSED.values(), strict=True):
            self.assertIsNone(query["rules"])
            self.assertIn(reason, query["rules_obstacle"])
            self.assertIn(query["rules_obstacle"], text)

    def test_the_text_has_the_same_rules(self):
        (query,) = self.explain(PREFIXES + spelled(QUERIES[0], "STEP 2s"), "")
        indented = "".join(f"    {line}\n" for line in query["rules"].splitlines())
        self.assertIn(indented, self.semcep("explain queries.cep").stdout)


if __name__ == "__main__":
    unittest.main()
