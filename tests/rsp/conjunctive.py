"""Evaluates each window from scratch, for the little SPARQL that CityBench uses: triple patterns, one filter,
arithmetic, and a count. A term is a float, or a string as the program prints it."""

import re
import sys
from collections import Counter, defaultdict
from datetime import datetime
from itertools import product
from typing import NamedTuple

# Debian's package is pure Python, and serves an interpreter from elsewhere too.
sys.path.append("/usr/lib/python3/dist-packages")
import rdflib

IRI = r"<[^<>\s]*>"
TRIPLE = rf"(\?\w+)\s+(a|{IRI})\s+(\?\w+|{IRI})"
WINDOW = r"stream\s*<(\S+)>\s*\[range (\w+)\s*(?:(?:step|slide) (\w+))?\s*\]"


def term(node):
    if isinstance(node, rdflib.BNode):
        return f"_:{node}"
    numeric = getattr(node, "datatype", None) in (rdflib.XSD.double, rdflib.XSD.decimal, rdflib.XSD.integer)
    return float(node) if numeric else str(node)


class Graph:
    def __init__(self, triples):
        self.index = defaultdict(list)
        for subject, predicate, value in triples:
            for key in product((subject, None), [predicate], (value, None)):
                self.index[key].append((subject, value))


def read_graph(path):
    return Graph(map(term, triple) for triple in rdflib.Graph().parse(path, format="turtle"))


def read_stream(path):
    """Each event's millisecond and graph."""
    dataset = rdflib.ConjunctiveGraph()
    dataset.parse(path, format="trig")
    return [
        (milliseconds_of(str(time)), Graph(map(term, triple) for triple in dataset.get_context(name)))
        for name, time in dataset.subject_objects(rdflib.PROV.generatedAtTime)
    ]


def milliseconds_of(time):
    return round(datetime.fromisoformat(time).timestamp() * 1000)


def duration(text):
    return int(text[:-2]) if text.endswith("ms") else int(text[:-1]) * 1000


def python_of(expression):
    return compile(expression.replace("?", "").replace("||", " or ").replace("!", "not "), "query", "eval")


class Window(NamedTuple):
    stream: str
    range: int
    step: int | None


def solutions(patterns, graphs):
    """The patterns are (scope, subject, predicate, object), and `graphs` has a list for each scope."""

    def found(pattern, row):
        scope, subject, predicate, value = pattern
        key = (row.get(subject[1:]), predicate, row.get(value[1:]) if value[0] == "?" else value)
        return [pair for graph in graphs[scope] for pair in graph.index.get(key, ())]

    rows, waiting = [{}], list(patterns)
    while waiting and rows:
        pattern = min(waiting, key=lambda pattern: len(found(pattern, rows[0])))
        waiting.remove(pattern)
        _, subject, _, value = pattern
        names = [subject[1:], value[1:]] if value[0] == "?" else [subject[1:]]
        rows = [row | dict(zip(names, pair, strict=False)) for row in rows for pair in found(pattern, row)]
    return rows


class Query:
    def __init__(self, text):
        text = re.sub(rf"({IRI})|#.*", lambda found: found[1] or "", text)
        head, body = re.split(r"\bwhere\b", text)
        self.windows = [
            Window(stream, duration(size), duration(step) if step else None)
            for stream, size, step in re.findall(WINDOW, text, re.I)
        ]
        self.merged = not re.search(WINDOW, body, re.I)
        self.sources = re.findall(r"from\s+(?:named\s+)?<(\S+)>", head, re.I)
        self.patterns = []
        group = rf"(?:stream|graph)\s*<(\S+)>[^{{]*\{{([^}}]*)\}}|{TRIPLE}"
        for scope, inside, *triple in re.findall(group, body):
            for subject, predicate, value in re.findall(TRIPLE, inside) if scope else [triple]:
                predicate = str(rdflib.RDF.type) if predicate == "a" else predicate[1:-1]
                self.patterns.append((scope, subject, predicate, value.strip("<>")))
        test = re.search(r"filter\s*(\(.*\))", body, re.I)
        self.filter = python_of(test[1] if test else "True")
        self.ask = bool(re.search(r"\bask\b", head, re.I))
        counted = re.search(r"\(count\(\?\w+\) as \?(\w+)\)", head)
        self.count = counted and counted[1]
        having = re.search(r"having \(count\(\?\w+\) *> *(\d+)\)", body)
        self.count_exceeds = int(having[1]) if having else -1
        computed = r"\((\(.*\)) as \?(\w+)\)"
        self.computed = {name: python_of(value) for value, name in re.findall(computed, head)}
        self.columns = re.findall(r"\?(\w+)", re.sub(computed, r"?\2", head))
        if self.ask or self.count:
            self.columns = [self.count or "answer"]

    def evaluate(self, static, contents):
        graphs = static | contents
        if self.merged:
            graphs = {"": [graph for scope in [*self.sources, *contents] for graph in graphs[scope]]}
        functions = {"bound": lambda value: value is not None}
        rows = [row for row in solutions(self.patterns, graphs) if eval(self.filter, functions, row)]
        if self.ask:
            return Counter([(bool(rows),)])
        if self.count:
            # The one query that groups has one group.
            return Counter([(len(rows),)] if len(rows) > self.count_exceeds else [])
        for row in rows:
            row |= {name: eval(value, functions, row) for name, value in self.computed.items()}
        return Counter(tuple(map(row.get, self.columns)) for row in rows)

    def answers(self, static, streams):
        """A bag of (millisecond, value...)."""
        events = [(time, name, graph) for name, _, _ in self.windows for time, graph in streams[name]]
        events.sort(key=lambda event: event[0])
        steps = [window.step for window in self.windows if window.step]
        if steps:
            times = range(events[0][0], events[-1][0] + 1)
            closes = [time for time in times if any(time % step == 0 for step in steps)]
            evaluations = [(time, [event for event in events if event[0] < time]) for time in closes]
        else:
            evaluations = [(event[0], events[: index + 1]) for index, event in enumerate(events)]
        answers, before = Counter(), Counter()
        for now, seen in evaluations:
            contents = {
                stream: [graph for time, name, graph in seen if name == stream and time >= now - size]
                for stream, size, _ in self.windows
            }
            rows = self.evaluate(static, contents) if any(contents.values()) else Counter()
            answers.update({(now, *row): count for row, count in (rows if steps else rows - before).items()})
            before = rows
        return answers
