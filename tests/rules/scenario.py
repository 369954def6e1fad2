"""Rules with their input, and their spelling for semcep.

Terms and comparisons are kept as text, which clingo reads too, once `:n1` has lost its colon.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

NAMESPACE = "http://example.org/"
# The sorts of each stream's attributes. No rule reads `aside`, which only moves the clock.
STREAMS = {
    "tick": (),
    "one": ("number",),
    "two": ("number", "number"),
    "visit": ("node",),
    "aside": (),
}
TYPES = {"number": "INTEGER", "node": "IRI"}


class Atom(NamedTuple):
    predicate: str
    terms: tuple[str, ...] = ()

    def __str__(self):
        return f"{self.predicate}({','.join(self.terms)})" if self.terms else self.predicate


@dataclass(frozen=True)
class Literal:
    atom: Atom
    negated: bool = False
    window: str = ""  # "in", "always" or "at"
    size: int = 0
    counts_events: bool = False
    point: str = ""  # of "at"
    # A share of the clock that is added to the window's duration, and must be cut off again.
    excess: float = 0

    def spelt(self, clock):
        text = f"not {self.atom}" if self.negated else str(self.atom)
        if not self.window:
            return text
        size = f"{self.size} #" if self.counts_events else f"{int((self.size + self.excess) * clock)}ms"
        word = {"in": " in" if self.size % 2 else "", "always": " always", "at": f" at {self.point}"}
        return f"{text}{word[self.window]} [{size}]"


@dataclass(frozen=True)
class Rule:
    head: Atom | None
    body: tuple[Literal, ...] = ()
    comparisons: tuple[str, ...] = ()
    point: str = ""  # of a head with "at"
    choice: bool = False
    change: str = ""  # "add", "remove" or "update"
    weight: str = ""

    def spelt(self, clock):
        head = str(self.head or "")
        head = f"{self.change}({head})" if self.change else head
        head = f"{head} at {self.point}" if self.point else head
        head = f"{{ {head} }}" if self.choice else head
        head = f"{self.weight} ~ {head}" if self.weight else head
        body = ", ".join([*(literal.spelt(clock) for literal in self.body), *self.comparisons])
        return f"{head} :- {body}." if body else f"{head}."


class Event(NamedTuple):
    millisecond: int
    atom: Atom


@dataclass(frozen=True)
class Scenario:
    clock: int  # in milliseconds
    rules: tuple[Rule, ...]
    hidden: frozenset[str]
    # The predicates that stand in a context of their own, which changes no answer.
    lower: frozenset[str]
    triples: tuple[Atom, ...]
    # In the engine's order: by time, then by stream.
    events: tuple[Event, ...]
    # The run stops before each of these times, and resumes from its checkpoint.
    stops: tuple[int, ...]

    def derived(self):
        """The arity of each predicate that has a rule."""
        return {rule.head.predicate: len(rule.head.terms) for rule in self.rules if rule.head}

    def shown(self):
        in_order = sorted(self.derived().items(), key=lambda each: each[0] not in self.lower)
        return {name: arity for name, arity in in_order if name not in self.hidden}

    def stored(self):
        return {rule.head.predicate for rule in self.rules if rule.change}

    def point_of(self, event):
        return -(-event.millisecond // self.clock)

    def points(self):
        return range(self.point_of(self.events[0]), self.events[-1].millisecond // self.clock + 1)

    def program(self):
        lines = [f"PREFIX : <{NAMESPACE}>", 'KNOWLEDGE "knowledge.ttl"']
        for name, sorts in STREAMS.items():
            attributes = "".join(f", a{index} {TYPES[sort]}" for index, sort in enumerate(sorts))
            lines.append(f'STREAM {name} (time TIMESTAMP FORMAT "ms"{attributes})')
        lower = [rule for rule in self.rules if rule.head and rule.head.predicate in self.lower]
        upper = [self.bridged(rule) for rule in self.rules if rule not in lower]
        for name, rules in (("lower", lower), ("upper", upper)):
            heads = {rule.head.predicate for rule in rules if rule.head}
            shows = " ".join(
                f"#show {head}/{arity}." for head, arity in self.shown().items() if head in heads
            )
            if rules:
                lines.append(f"RULES {name} CLOCK {self.clock}ms {{")
                lines += [*(f"  {rule.spelt(self.clock)}" for rule in rules), f"  {shows}", "}"]
        return "\n".join(lines) + "\n"

    def bridged(self, rule):
        body = [
            replace(each, atom=Atom(f"lower::{each.atom.predicate}", each.atom.terms))
            if each.atom.predicate in self.lower
            else each
            for each in rule.body
        ]
        return replace(rule, body=tuple(body))

    def knowledge(self):
        return f"PREFIX : <{NAMESPACE}>\n" + "".join(f"{' '.join(each.terms)} .\n" for each in self.triples)

    def csv(self, stream, before):
        rows = [["time", *(f"a{index}" for index in range(len(STREAMS[stream])))]]
        for time, atom in self.events:
            if atom.predicate == stream and time < before:
                rows.append([str(time), *(term.replace(":", NAMESPACE) for term in atom.terms)])
        return "".join(",".join(row) + "\n" for row in rows)

    def __str__(self):
        events = " ".join(f"{atom}@{time}" for time, atom in self.events)
        return f"{self.program()}{self.knowledge()}events: {events}\nstops: {self.stops}"
