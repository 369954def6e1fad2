"""Seeded random scenarios: safe rules over a few small sorts, so that atoms often meet and all is finite."""

import random
from dataclasses import replace
from typing import NamedTuple

from scenario import STREAMS, Atom, Event, Literal, Rule, Scenario

CONSTANTS = {"number": ["0", "1", "2"], "node": [":n0", ":n1", ":n2"]}
PROPERTIES = {":next": "node", ":size": "number"}
NAMES = {"number": "XYZ", "node": "MN", "point": "TU"}
SIGNATURES = [
    (),
    (),
    ("number",),
    ("number",),
    ("number",),
    ("number", "number"),
    ("node",),
    ("node", "number"),
]
WINDOWS = [0, 1, 1, 2, 2, 3, 3, 5, 9]
# It holds wherever there is an answer set.
SOLVED = "solved"


class Predicate(NamedTuple):
    name: str
    sorts: tuple[str, ...]
    level: int = -1
    stored: bool = False


EVENTS = [Predicate(name, sorts) for name, sorts in STREAMS.items() if name != "aside"]


class Body:
    """Grows literal by literal, and knows which variables are bound so far."""

    def __init__(self, chance, anonymous=True):
        self.chance, self.anonymous = chance, anonymous
        self.literals, self.comparisons = [], []
        self.bound = {sort: [] for sort in NAMES}

    def often(self, share):
        return self.chance.random() < share

    def known(self, sort):
        if sort == "point" or (self.bound[sort] and self.often(0.85)):
            return self.chance.choice(self.bound[sort])
        return self.chance.choice(CONSTANTS[sort])

    def near_point(self):
        return self.known("point") + self.chance.choice(
            ["", "", "", "", " - 1", " - 1", " - 2", " + 1", " + 1", " + 3"]
        )

    def arithmetic(self):
        """Its value is from -2 to 2, so that recursion ends."""
        x, y = self.known("number"), self.known("number")
        forms = [
            f"{x} + {y}",
            f"{x} + 1",
            f"{x} - {y}",
            f"{x} * {y} + 1",
            f"|{x} - {y}|",
            f"{x} ** 2",
            f"-{x}",
        ]
        return self.chance.choice([f"{x} / {y}", f"{x} \\ {y}", *(f"({form}) \\ 3" for form in forms)])

    def term(self, sort, negated, fresh):
        if negated:
            return "_" if self.often(0.3) or (sort == "point" and not self.bound[sort]) else self.known(sort)
        if sort != "point" and self.often(0.12):
            return self.chance.choice(CONSTANTS[sort])
        if self.anonymous and self.often(0.08):
            return "_"
        if sort == "number" and self.bound[sort] and self.often(0.05):
            return f"{self.known(sort)} + 1"
        name = self.chance.choice(NAMES[sort])
        fresh.append((sort, name))
        return name

    def add(self, predicate, negated=False):
        fresh = []
        terms = tuple(self.term(sort, negated, fresh) for sort in predicate.sorts)
        literal = Literal(Atom(predicate.name, terms), negated)
        window = self.chance.choice(["", "", "", "in", "in", "in", "always", "always", "at", "at"])
        if window:
            literal = replace(literal, window=window, size=self.chance.choice(WINDOWS))
            if predicate in EVENTS and self.often(0.25):
                literal = replace(literal, counts_events=True, size=literal.size + 1)
            elif self.often(0.15):
                literal = replace(literal, excess=0.75)
        if window == "at":
            near = self.bound["point"] and self.often(0.4)
            literal = replace(
                literal, point=self.near_point() if near else self.term("point", negated, fresh)
            )
        self.bind(literal, fresh)

    def add_triple(self, negated):
        fresh = []
        name, sort = self.chance.choice(list(PROPERTIES.items()))
        terms = (self.term("node", negated, fresh), name, self.term(sort, negated, fresh))
        self.bind(Literal(Atom("triple", terms), negated), fresh)

    def need_point(self):
        if not self.bound["point"]:
            self.bind(Literal(Atom("now", ("T",))), [("point", "T")])

    def bind(self, literal, fresh):
        self.literals.append(literal)
        for sort, name in fresh:
            self.bound[sort].append(name)

    def add_comparison(self):
        sort = self.chance.choice(["number", *(sort for sort, names in self.bound.items() if names)])
        operator = self.chance.choice(["<", "<=", ">", ">=", "=", "!=", "!="])
        if sort == "number" and "W" not in self.bound[sort] and self.often(0.4):
            self.comparisons.append(f"W = {self.chance.choice([self.arithmetic(), '0..2', '1..2'])}")
            self.bound[sort].append("W")
        elif sort == "point" and len(set(self.bound[sort])) == 1:
            self.comparisons.append(f"{self.known(sort)} \\ 3 {operator} 1")
        elif self.bound[sort]:
            left = self.chance.choice(self.bound[sort])
            right = self.near_point() if sort == "point" else self.known(sort)
            if left == right and sort != "point":
                right = self.arithmetic() if sort == "number" else ":n1"
            self.comparisons.append(f"{left} {operator} {right}")

    def fill(self, positive, negative):
        for index in range(self.chance.choice([1, 1, 1, 2, 2, 3])):
            self.add(self.chance.choice(positive if positive and self.often(0.5 + index / 8) else EVENTS))
        if self.often(0.4 if self.bound["node"] else 0.05):
            self.add_triple(negated=self.often(0.3))
        if self.often(0.3):
            self.add_comparison()
        if self.often(0.05):
            self.literals, self.comparisons, self.bound = [], [], {sort: [] for sort in NAMES}
        while not self.literals or self.often(0.3):
            self.add(self.chance.choice(negative if negative and self.often(0.7) else EVENTS), negated=True)
        return self

    def head(self, predicate):
        if "point" in predicate.sorts:
            self.need_point()
        computed = [sort == "number" and self.often(0.15) for sort in predicate.sorts]
        terms = zip(predicate.sorts, computed, strict=True)
        return Atom(
            predicate.name, tuple(self.arithmetic() if is_sum else self.known(sort) for sort, is_sum in terms)
        )

    def weight(self):
        weights = ["1", "2", "3", "5", "-1", "-2"]
        return self.chance.choice(weights + [f"2 * {name} - 1" for name in self.bound["number"]])

    def rule(self, head, **more):
        self.chance.shuffle(self.literals)
        return Rule(head, tuple(self.literals), tuple(self.comparisons), **more)


class Generator:
    def __init__(self, seed, guesses):
        self.chance = chance = random.Random(seed)
        self.guesses = guesses
        self.soft = guesses and chance.random() < 0.4
        self.predicates = []
        stores = chance.random() < 0.35
        level = 0
        for index in range(chance.randint(2, 6)):
            sorts = ("point",) if chance.random() < 0.05 else chance.choice(SIGNATURES)
            # Guesses are made at level 0, and so never depend on the store: the page leaves open whether
            # such a guess is one before the changes and after them.
            stored = stores and (level > 0 or not guesses) and "point" not in sorts and chance.random() < 0.5
            self.predicates.append(Predicate(f"p{index}", sorts, level, stored))
            level += chance.random() < 0.45

    def body(self, level, **options):
        positive = [each for each in self.predicates if each.level <= level]
        negative = [each for each in positive if each.level < level or (self.guesses and level == 0)]
        return Body(self.chance, **options).fill(positive, negative)

    def fact(self, predicate):
        return Rule(Body(self.chance).head(predicate))

    def derivation(self, predicate):
        draw = self.chance.random()
        guess = self.guesses and predicate.level == 0
        if guess and self.soft and draw < 0.5:
            body = self.body(0, anonymous=False)
            return body.rule(body.head(predicate), weight=body.weight())
        body = self.body(predicate.level)
        head = body.head(predicate)
        if guess and draw > 0.65:
            return body.rule(head, choice=True)
        if self.chance.random() < (0.6 if body.bound["point"] else 0.05):
            body.need_point()
            return body.rule(head, point=body.near_point())
        return body.rule(head)

    def foundation(self, predicate):
        """A rule that often applies, without which most predicates would never hold."""
        body = Body(self.chance)
        earlier = self.predicates[: self.predicates.index(predicate)]
        body.add(self.chance.choice(earlier if earlier and self.chance.random() < 0.4 else EVENTS))
        head = body.head(predicate)
        return body.rule(head, choice=self.guesses and predicate.level == 0 and self.chance.random() < 0.3)

    def rivals(self):
        """Two rules that each hold unless the other does."""
        body = self.body(0)
        level = [each for each in self.predicates if each.level == 0]
        heads = [body.head(self.chance.choice(level)) for _ in range(2)]
        rules = [body.rule(head) for head in heads]
        return [
            replace(rule, body=(*rule.body, Literal(other, negated=True)))
            for rule, other in zip(rules, reversed(heads), strict=True)
        ]

    def change(self, predicate, kinds):
        body = self.body(len(self.predicates))
        return body.rule(body.head(predicate), change=self.chance.choice(kinds))

    def constraint(self):
        soft = self.soft and self.chance.random() < 0.6
        body = self.body(len(self.predicates), anonymous=not soft)
        body.add(self.chance.choice(self.predicates), negated=self.chance.random() < 0.3)
        return body.rule(None, weight=body.weight() if soft else "")

    def rules(self):
        chance, rules = self.chance, []
        for predicate in self.predicates:
            if predicate.stored:
                adding = ["add", "update"] if predicate.sorts else ["add"]
                rules += [self.fact(predicate) for _ in range(chance.randint(0, 2))]
                rules.append(self.change(predicate, adding))
                rules += [
                    self.change(predicate, [*adding, "remove", "remove"]) for _ in range(chance.randint(0, 2))
                ]
                continue
            rules += [self.derivation(predicate) for _ in range(chance.choice([1, 1, 2]))]
            if chance.random() < 0.75:
                rules.append(self.foundation(predicate))
            if "point" not in predicate.sorts and chance.random() < 0.08:
                rules.append(self.fact(predicate))
        if self.guesses:
            rules += self.rivals() if chance.random() < 0.5 else []
            rules += [self.constraint() for _ in range(chance.randint(0, 2))]
            rules.append(Rule(Atom(SOLVED)))
        chance.shuffle(rules)
        return tuple(rules)

    def events(self, clock):
        chance, events = self.chance, []
        point = chance.randrange(1_000_000, 1_000_100)
        repeated = []
        for _ in range(chance.randint(6, 22)):
            # Events that come again let `always` hold.
            repeated = [each for each in repeated if chance.random() < 0.7]
            for name in chance.choices(list(STREAMS), [2, 4, 4, 2, 1], k=chance.choice([1, 1, 1, 2, 3])):
                repeated.append(Atom(name, tuple(chance.choice(CONSTANTS[sort]) for sort in STREAMS[name])))
            events += [
                Event(point * clock - chance.choice([0, 0, 1, clock // 2, clock - 1]), each)
                for each in repeated
            ]
            point += chance.choice([1] * 12 + [2, 2, 3, 4, 7, 13])
        if chance.random() < 0.5:
            events.append(Event((point + chance.randrange(12)) * clock, Atom("aside")))
        order = list(STREAMS)
        return tuple(sorted(events, key=lambda event: (event.millisecond, order.index(event.atom.predicate))))

    def lower(self, rules):
        """Predicates that mean the same in a context of their own: plain ones that read only each other."""
        if any(literal.counts_events for rule in rules for literal in rule.body):
            return frozenset()
        top = self.chance.choice(self.predicates).level
        found = {each.name for each in self.predicates if each.level < top and not self.guesses}
        others = {each.name for each in self.predicates} - found
        for rule in rules * len(found):
            if rule.point or rule.change or any(literal.atom.predicate in others for literal in rule.body):
                others.add(rule.head.predicate)
        return frozenset(found - others)

    def scenario(self):
        chance = self.chance
        clock = chance.choice([1000, 1000, 20, 60_000])
        triples = [
            Atom("triple", (node, name, value))
            for node in CONSTANTS["node"]
            for name, sort in PROPERTIES.items()
            for value in CONSTANTS[sort]
            if chance.random() < 0.4
        ]
        rules, events = self.rules(), self.events(clock)
        # Where there are several answer sets, the history is known only if all is shown.
        hidden = [each.name for each in self.predicates[:-1] if not self.guesses and chance.random() < 0.25]
        times = sorted({event.millisecond for event in events})[1:]
        stops = sorted(chance.sample(times, chance.choice([0, 0, 0, 0, 1, 2])))
        return Scenario(
            clock, rules, frozenset(hidden), self.lower(rules), tuple(triples), events, tuple(stops)
        )


def random_scenario(seed, guesses):
    """With `guesses`, it may have cycles through `not`, choices, constraints and soft rules."""
    return Generator(seed, guesses).scenario()
