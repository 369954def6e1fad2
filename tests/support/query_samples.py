"""A small program with queries, for the commands that look into one."""

import json

from harness import CommandTest

HEAD = """PREFIX : <urn:>
STREAM ticks (time TIMESTAMP, symbol STRING, price INTEGER) AS t { ?t :symbol t.symbol ; :price t.price }
"""
KNOWLEDGE = 'PREFIX : <urn:> :a :ticker "A" ; :sector :Metal . :b :ticker "B" ; :sector :Metal .'
TICKS = """time,symbol,price
2024-01-01T00:00:00Z,A,10
2024-01-01T00:00:59Z,B,20
2024-01-01T00:01:00Z,A,40
2024-01-01T00:01:30Z,X,99
2024-01-01T00:02:00Z,B,50
"""
SUMS = """REGISTER RSTREAM Sums AS SELECT ?sector (SUM(?price) AS ?sum)
FROM NAMED WINDOW :w ON ticks [RANGE PT1M STEP PT1M]
WHERE { WINDOW :w { ?t :symbol ?s ; :price ?price } ?c :ticker ?s ; :sector ?sector }
GROUP BY ?sector
"""
UP = "EVENT Up { MATCH Sums AS a SEQ Sums AS b { FILTER (b.sum > a.sum) } WITHIN 1m SELECT b.sum AS sum }\n"
SOURCES = "p.cep --input ticks.csv --kb kb.ttl"


class QueryTest(CommandTest):
    def write(self, statements: str, ticks: str = TICKS) -> None:
        for name, text in ("p.cep", HEAD + statements), ("kb.ttl", KNOWLEDGE), ("ticks.csv", ticks):
            (self.folder / name).write_text(text)

    def rows(self, options: str = "") -> list[dict[str, object]]:
        return [json.loads(line) for line in self.semcep(f"run {SOURCES} {options}").stdout.splitlines()]
