"""Seeded random graphs, and blocks that ask about them."""

import itertools
from random import Random

NODES = [f":n{number}" for number in range(8)]
LINKS = [":p", ":q"]
VALUES = {
    ":name": ['"ash"', '"Ash"', '"birch"', '"ash"@en', '"birch"^^xsd:string', '"çam"', '""', '"10"'],
    ":size": ["0", "1", "2", "7", "10", "-3", "2.5"],
    ":open": ["true", "false"],
}
TESTS = {
    ":name": [
        '@@ = "ash"',
        '@@ = "birch"',
        'STR(@@) != "ash"',
        'STR(@@) < "b"',
        'STRSTARTS(@@, "a")',
        'CONTAINS(@@, "h")',
        'REGEX(@@, "^a", "i")',
        "STRLEN(@@) = 3",
        'LANG(@@) = "en"',
        '@@ IN ("birch", "çam")',
        "@@ > 1",
        "@@",
    ],
    ":size": [
        "@@ > 1",
        "@@ <= 2.5",
        "@@ = 2.0",
        "@@ != 7",
        "@@ / 2 > 3",
        "@@ * 2 + 1 < 5",
        "10 / @@ > 2",
        "@@ IN (1, 10)",
        "@@ NOT IN (0, 7)",
        "@@ = true",
        "@@",
    ],
    ":open": ["@@", "!@@", "@@ = true", "@@ != false", "@@ = 1", 'STR(@@) = "true"'],
}
BINDINGS = {
    ":name": ["STRLEN(@@)", "UCASE(@@)"],
    ":size": ["@@ / 2", "@@ > 1"],
    ":open": ["!@@", "IF(@@, 1, 2)"],
}


def random_graph(dice: Random) -> str:
    """Its links have cycles, a loop and a diamond. Node i has the key "ki"; the last shares "k0"."""
    triples = [f'{node} :key "k{number % 7}"' for number, node in enumerate(NODES)]
    triples += [":n0 :p :n1, :n2", ":n1 :p :n3", ":n2 :p :n3", ":n3 :p :n0", ":n4 :q :n4"]
    triples += [f"{dice.choice(NODES)} {dice.choice(LINKS)} {dice.choice(NODES)}" for _ in range(10)]
    for node, (predicate, values) in itertools.product(NODES, VALUES.items()):
        triples += [f"{node} {predicate} {value}" for value in dice.sample(values, dice.choice([0, 1, 1, 2]))]
    return "".join(f"{triple} .\n" for triple in triples)


class RandomBlock:
    """`text` starts from the attribute t.key; `variables` are those that it may bind."""

    def __init__(self, dice: Random) -> None:
        self._dice = dice
        self._names = (f"?v{number}" for number in itertools.count())
        self.variables = ["?x"]
        self.text = f"?x :key t.key . {self._group('?x', depth=2)}"

    def _fresh(self) -> str:
        self.variables.append(next(self._names))
        return self.variables[-1]

    def _group(self, node: str, depth: int) -> str:
        simple = [self._link, self._link, self._value, self._filter, self._filter, self._bind, self._values]
        nested = [self._optional, self._union, self._minus, self._exists] if depth > 0 else []
        parts = self._dice.choices(simple + nested, k=self._dice.randint(1, max(depth, 1)))
        return " ".join(part(node, depth - 1) for part in parts)

    def _hidden_group(self, node: str, depth: int) -> str:
        visible = len(self.variables)
        text = self._group(node, depth)
        del self.variables[visible:]
        return text

    def _path(self) -> str:
        forms = [
            "{0}",
            "{0}",
            "^{0}",
            "{0}+",
            "{0}*",
            "{0}?",
            "{0}/{1}",
            "({0}|^{1})",
            "{0}/{1}*",
            "(:p|:q)+",
        ]
        return self._dice.choice(forms).format(*self._dice.choices(LINKS, k=2))

    def _link(self, node: str, depth: int) -> str:
        if self._dice.random() < 0.4:
            return f"{node} {self._path()} {self._dice.choice([node, *NODES[:5]])} ."
        end = self._fresh()
        rest = self._group(end, depth) if depth >= 0 and self._dice.random() < 0.6 else ""
        return f"{node} {self._path()} {end} . {rest}"

    def _value(self, node: str, _: int) -> str:
        predicate = self._dice.choice(list(VALUES))
        # A pattern with 1 also finds `true` in Virtuoso, so constants are drawn from all kinds.
        constants = [*VALUES[predicate], "1", "true"]
        return f"{node} {predicate} {self._dice.choice(constants) if self._coin() else self._fresh()} ."

    def _filter(self, node: str, _: int) -> str:
        predicate, value = self._dice.choice(list(TESTS)), self._fresh()
        form = self._dice.choice(["{0}", "{0}", "!({0})", "({0}) || ({1})", "({0}) && ({1})"])
        test = form.format(*self._dice.choices(TESTS[predicate], k=2)).replace("@@", value)
        return f"{node} {predicate} {value} . FILTER ({test})"

    def _bind(self, node: str, _: int) -> str:
        predicate, value = self._dice.choice(list(BINDINGS)), self._fresh()
        expression = self._dice.choice(BINDINGS[predicate]).replace("@@", value)
        return f"{node} {predicate} {value} . BIND ({expression} AS {self._fresh()})"

    def _values(self, node: str, _: int) -> str:
        predicate, terms = self._dice.choice([(self._path(), NODES), *VALUES.items()])
        value = self._fresh()
        return f"VALUES {value} {{ {' '.join(self._dice.sample(terms, 2))} }} {node} {predicate} {value} ."

    def _optional(self, node: str, depth: int) -> str:
        before = len(self.variables)
        text = f"OPTIONAL {{ {self._group(node, depth)} }}"
        if len(self.variables) > before and self._dice.random() < 0.3:
            text += f" FILTER (!BOUND({self.variables[before]}))"
        return text

    def _union(self, node: str, depth: int) -> str:
        return f"{{ {self._group(node, depth)} }} UNION {{ {self._group(node, depth)} }}"

    def _minus(self, node: str, depth: int) -> str:
        return f"{node} :key [] . MINUS {{ {node} :key [] . {self._hidden_group(node, depth)} }}"

    def _exists(self, node: str, depth: int) -> str:
        negation = "NOT " if self._coin() else ""
        return f"{node} :key [] . FILTER {negation}EXISTS {{ {self._hidden_group(node, depth)} }}"

    def _coin(self) -> bool:
        return self._dice.random() < 0.5
