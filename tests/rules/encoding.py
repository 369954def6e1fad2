"""One time point of a scenario as a plain answer set program, straight from docs/rules.md.

`p(X, T)` says that p(X) holds at T. The past comes as facts, and each window is a rule over them.
`before_p` is p as it would be without this point's changes to the stored facts.
"""

import re
from dataclasses import replace

from scenario import STREAMS, Atom


def plain(text):
    return re.sub(r":(?=[a-z])", "", str(text))


def atom(predicate, *terms):
    return plain(Atom(predicate, tuple(map(str, terms))))


def variables(count):
    return [f"V{index}" for index in range(count)]


class Encoding:
    def __init__(self, scenario):
        self.scenario = scenario
        self.stored = scenario.stored()
        self.changing = self.dependants_of_the_store()
        self.lines = ["point(first..now).", "now(now).", "#show."]
        self.lines += [f"{plain(triple)}." for triple in scenario.triples]
        for number, rule in enumerate(scenario.rules):
            self.add_rule(number, rule)
        for name, arity in scenario.derived().items():
            terms = variables(arity)
            belief, holds = atom(name, *terms), atom(name, *terms, "now")
            self.lines.append(f"belief({belief}) :- {holds}.")
            if name not in scenario.hidden:
                self.lines.append(f"shown({belief}) :- {holds}.")
            for copy in [name, f"before_{name}"] if name in self.changing else [name]:
                self.lines.append(f"{atom(copy, *terms, 'T')} :- held({belief}, T).")
            if name in self.stored:
                same_key = atom(name, *terms[:-1], "_") if terms else name
                self.lines += [
                    f"{atom(f'before_{name}', *terms, 'now')} :- stored({belief}).",
                    f"{holds} :- stored({belief}), not remove({belief}).",
                    f"{holds} :- add({belief}).",
                    f"add({belief}) :- update({belief}).",
                    f"remove({belief}) :- stored({belief}), update({same_key}).",
                ]
        self.lines.append("#show A : belief(A).")

    def dependants_of_the_store(self):
        found = set(self.stored)
        for _ in self.scenario.rules:
            for rule in self.scenario.rules:
                if rule.head and any(literal.atom.predicate in found for literal in rule.body):
                    found.add(rule.head.predicate)
        return found

    def first_store(self):
        facts = [rule.head for rule in self.scenario.rules if rule.head and not rule.change]
        return frozenset(plain(fact) for fact in facts if fact.predicate in self.stored)

    def add_rule(self, number, rule):
        if rule.change:
            self.lines.append(f"{rule.change}({plain(rule.head)}) :- {self.body(rule, 'before_')}.")
        elif rule.head and rule.head.predicate in self.stored:
            pass  # The store's first content.
        elif rule.weight:
            self.add_soft_rule(number, rule)
        elif not rule.head:
            self.lines.append(f":- {self.body(rule, '')}.")
        else:
            for prefix in ["", "before_"] if rule.head.predicate in self.changing else [""]:
                head = atom(prefix + rule.head.predicate, *rule.head.terms, rule.point or "now")
                head = f"{{ {head} }}" if rule.choice else head
                self.lines.append(f"{head} :- {self.body(rule, prefix)}, {rule.point or 'now'} >= first.")

    def add_soft_rule(self, number, rule):
        named = sorted(set(re.findall(r"\b[A-Z]\w*", replace(rule, weight="").spelt(1))))
        instance, body = atom(f"instance{number}", *named), self.body(rule, "")
        if rule.head:
            self.lines += [
                f"{{ {instance} }} :- {body}.",
                f"{atom(rule.head.predicate, *rule.head.terms, 'now')} :- {instance}.",
                f":~ {instance}. [-({rule.weight}), {instance}]",
            ]
        else:
            self.lines.append(f":~ {body}. [{rule.weight}, {instance}]")

    def body(self, rule, prefix):
        parts = [("not " if each.negated else "") + self.literal(each, prefix) for each in rule.body]
        return ", ".join([*parts, *map(plain, rule.comparisons)]) or "#true"

    def literal(self, literal, prefix):
        name, terms = literal.atom
        if name in ("triple", "now"):
            return plain(literal.atom)
        name = prefix + name if name in self.changing else name
        if not literal.window:
            return atom(name, *terms, "now")

        free = variables(len(terms))
        if literal.counts_events:
            # `recent(A, T, I)` is the I-th event from the end.
            held = f"recent({atom(name, *free)}, {{}}, 1..{literal.size})"
            spanned = f"point(T), #count {{ I : recent(_, U, I), U > T }} < {literal.size}"
        else:
            held = atom(name, *free, "{}")
            spanned = f"point(T), T >= now - {literal.size}"
        window = f"window{len(self.lines)}"
        self.lines += [
            f"{window}_spans(T) :- {spanned}.",
            f"{atom(f'{window}_at', *free, 'T')} :- {held.format('T')}, {window}_spans(T).",
        ]
        if literal.window == "at":
            return atom(f"{window}_at", *terms, literal.point)
        body = atom(f"{window}_at", *free, "T")
        if literal.window == "always":
            body = f"{atom(f'{window}_at', *free, 'now')}, {body} : {window}_spans(T)"
        self.lines.append(f"{atom(window, *free)} :- {body}.")
        return atom(window, *terms)

    def at(self, now, history, store):
        """The program of one point. `history` has the beliefs of each earlier one."""
        scenario = self.scenario
        literals = [literal for rule in scenario.rules for literal in rule.body]
        read = {literal.atom.predicate for literal in literals} & STREAMS.keys()
        events = [(each.atom, scenario.point_of(each)) for each in scenario.events]
        events = [(event, point) for event, point in events if point <= now and event.predicate in read]
        # Facts that no window reaches only cost time.
        reach = max((literal.size for literal in literals), default=0)
        facts = [f"#const now = {now}", f"#const first = {scenario.points().start}"]
        for age, (event, point) in enumerate(reversed(events), 1):
            if point >= now - reach:
                facts.append(atom(event.predicate, *event.terms, point))
            if age <= reach:
                facts.append(atom("recent", event, point, age))
        facts += [
            f"held({each},{point})" for point in range(now - reach, now) for each in history.get(point, ())
        ]
        facts += [f"stored({each})" for each in store]
        return "\n".join([*(f"{fact}." for fact in facts), *self.lines])


def showing(atoms):
    """Constraints that leave the answer sets whose shown atoms are just these."""
    facts = "".join(f"wanted({each})." for each in atoms)
    return f"{facts} :- wanted(A), not shown(A). :- shown(A), not wanted(A)."
