"""Seeded random programs over the streams `ticks` and `news`."""

import json
import random

from nodes import START, SYMBOLS

NEWS = "STREAM news (time TIMESTAMP, symbol STRING, price DOUBLE, volume INTEGER)\n"


def news(count):
    """Each on a second, where ticks, deadlines and evaluations fall too."""
    dice = random.Random(2)
    return "".join(
        json.dumps({"time": START + 1000 * n, "symbol": dice.choice(SYMBOLS), "price": 50.0, "volume": 99})
        + "\n"
        for n in range(-3, count)
    )


def block(dice, alias):
    conditions = [
        f"FILTER ({alias}.volume > {dice.randrange(70, 98)})",
        f"FILTER (!BOUND({alias}.price) || {alias}.price < {dice.randrange(2, 15)})",
        f'FILTER ({alias}.symbol = "{dice.choice(SYMBOLS)}")',
        f"?{alias}c :symbol {alias}.symbol ; :size ?{alias}n FILTER (?{alias}n > {dice.randrange(9)})",
        f"?{alias}d :symbol {alias}.symbol ; :sector :Food FILTER ({alias}.volume < 30)",
    ]
    return "{ " + " ".join(dice.sample(conditions, dice.choice([0, 1, 1, 1, 1, 1, 1, 2]))) + " }"


def pattern(dice, name, sources):
    def step(alias):
        return f"{dice.choice(sources)} AS {alias} {block(dice, alias)}"

    a, b, x = step("a"), step("b"), step("x")
    seconds = f"WITHIN {dice.randrange(1, 4)}s"
    shape = dice.choice(
        [
            f"{dice.choice(['NEXT', 'ALL', 'STRICT'])} {a} SEQ {b} {seconds}",
            f"{a} SEQ {b} WITHIN {dice.randrange(2, 9)} EVENTS",
            f"{a} SEQ NOT {x} {seconds}",
            f"NOT {x} SEQ {a} {seconds}",
            f"{a} SEQ NOT {x} SEQ {b} {seconds}",
            f"{a} SIM {b} {seconds}",
            f"{a} AND {b} {seconds}",
        ]
    )
    partition = dice.choice(["", "PARTITION BY symbol"])
    more = dice.choice(["", "", "CONSUME", "SUPPRESS 2s"])
    columns = "a.symbol AS symbol, a.price AS price, a.volume AS volume"
    return f"EVENT {name} {{ MATCH {shape} {partition} SELECT {columns} {more} }}\n"


def query(dice, name, source):
    size = dice.choice(["RANGE 4s STEP 2s", "RANGE 3s TUMBLING", "RANGE 2s", "EVENTS 6 STEP 3"])
    join = dice.choice(["", "?c :symbol ?symbol ; :sector :Cars"])
    return f"""REGISTER {dice.choice(["ISTREAM", "DSTREAM"])} {name} AS
SELECT ?symbol (MAX(?p) AS ?price) (SUM(?v) AS ?volume) FROM NAMED WINDOW :w ON {source} [{size}]
WHERE {{ WINDOW :w {{ ?t :symbol ?symbol ; :price ?p ; :volume ?v }} {join} }} GROUP BY ?symbol
"""


def rules(dice, name, source):
    window = dice.choice(["[2 sec]", "[3 #]", "always [1 sec]"])
    return f"""RULES {name} CLOCK 1s {dice.choice(["", "TAKES 2s"])} {{
  seen(S) :- {source}(S, _, V), V > {dice.randrange(20, 90)}.
  busy(S) :- {f"{source}(S, _, _)" if "#" in window else "seen(S)"} {window}.
  calm :- not seen("A") [3 sec].
  #show busy/1 as {name}busy. #show calm/0 as {name}calm.
}}
"""


def program(seed):
    """Returns its streams, its statements, and whether it reads `news`."""
    dice = random.Random(seed)
    has_news = dice.random() < 0.5
    ticks = "STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE, volume INTEGER)\n"
    streams = [ticks, *[NEWS] * has_news]
    dice.shuffle(streams)
    text = f"EVENT Some = ticks AS e {block(dice, 'e')}\n"
    text += "EVENT Told { MATCH news AS n SELECT n.symbol AS symbol }\n" * has_news
    sources = ["ticks", "ticks", "Some"]
    for name in ["One", "Two", "Three"][: dice.randrange(1, 4)]:
        kind = dice.choice([pattern, pattern, pattern, query, rules])
        if kind is pattern:
            text += pattern(dice, name, sources + ["news"] * (has_news and dice.random() < 0.3))
        else:
            text += kind(dice, name, dice.choice(sources[:3]))
        sources += [name] * (kind is not rules)
    return "".join(streams), text, has_news
