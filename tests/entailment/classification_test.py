"""`semcep run` classifies as Konclude, an OWL 2 DL reasoner, does."""

import json
import subprocess
import unittest
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from harness import CommandTest
from random_ontology import (
    CLASSES,
    INDIVIDUALS,
    MANCHESTER,
    PROPERTIES,
    VALUE,
    Generator,
    Tree,
    functional,
    spelled,
    turtle,
)
from servers import Virtuoso, require

BASE = "http://example.org/"
NAMESPACES = {
    "": BASE,
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
PREFIXES = "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in NAMESPACES.items())
DEFINITIONS = [f":D{number}" for number in range(4)]
EVENT = ":event"
SEEDS = range(24)

Memberships = set[tuple[str, str]]  # of a class and a member


def time_of(number: int) -> str:
    return f"2020-01-01T00:00:{number:02}Z"


def konclude(axioms: list[Tree], folder: Path) -> Memberships:
    kinds = {
        "Class": CLASSES + DEFINITIONS,
        "ObjectProperty": PROPERTIES,
        "DataProperty": [VALUE],
        "NamedIndividual": [*INDIVIDUALS, EVENT],
    }
    declarations = [("Declaration", (kind, name)) for kind, names in kinds.items() for name in names]
    prefixes = "".join(f"Prefix({name}:=<{iri}>)\n" for name, iri in NAMESPACES.items())
    body = "\n".join(map(functional, declarations + axioms))
    (folder / "in.ofn").write_text(f"{prefixes}Ontology(<{BASE}>\n{body}\n)\n")
    command = [require("Konclude"), "realization", "-w", "2", "-i", "in.ofn", "-o", "out.xml"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=60)
    assertions = ElementTree.parse(folder / "out.xml").iterfind("{*}ClassAssertion")
    pairs = [[part.get("IRI", "").replace(BASE, ":") for part in each] for each in assertions]
    return {(name, member) for name, member in pairs if name in kinds["Class"]}


class World:
    def __init__(self, seed: int) -> None:
        self.make = make = Generator(seed)
        self.axioms = [make.axiom() for _ in range(make.random.randrange(5, 14))]
        self.facts = [make.fact(make.pick(INDIVIDUALS)) for _ in range(10)]
        self.definitions = {name: make.subclass() for name in DEFINITIONS}

    def memberships(self, event: list[Tree], folder: Path) -> Memberships:
        defined = [("SubClassOf", expression, name) for name, expression in self.definitions.items()]
        return konclude(self.axioms + self.facts + defined + event, folder)


class ClassificationTest(CommandTest):
    def run_program(
        self, world: World, program: str, events: str, suffix: str, kb: str
    ) -> set[tuple[str, str]]:
        """Each match's name and time."""
        (self.folder / "o.ttl").write_text(PREFIXES + turtle(world.axioms))
        (self.folder / "p.cep").write_text(f'{PREFIXES}ONTOLOGY "o.ttl"\n{program}')
        (self.folder / f"events.{suffix}").write_text(events)
        output = self.semcep(f"run p.cep --input events.{suffix} --kb {kb}").stdout
        return {(match["event"], match["time"]) for match in map(json.loads, output.splitlines())}

    def check_blocks(self, world: World, kb: str) -> int:
        program = "STREAM s (time TIMESTAMP, thing IRI)\n" + "".join(
            f"EVENT {name[1:]} {{ MATCH s AS e {{ e.thing a {name} }} }}\n" for name in CLASSES
        )
        times = {name: time_of(number) for number, name in enumerate(INDIVIDUALS)}
        events = "time,thing\n" + "".join(f"{time},{BASE}{name[1:]}\n" for name, time in times.items())
        expected = {
            (name[1:], times[member])
            for name, member in world.memberships([], self.folder)
            if name in CLASSES and member in times
        }
        self.assertEqual(self.run_program(world, program, events, "csv", kb), expected)
        return len(expected)

    def check_definitions(
        self, world: World, stream: str, graphs: list[list[Tree]], events: tuple[str, str], kb: str
    ) -> int:
        program = stream + "".join(
            f"EVENT {name[1:]} subClassOf {spelled(expression, MANCHESTER)}\n"
            f"EVENT Seen{name[1:]} {{ MATCH {name[1:]} }}\n"
            for name, expression in world.definitions.items()
        )
        expected = {
            (f"Seen{name[1:]}", time_of(number))
            for number, graph in enumerate(graphs)
            for name, member in world.memberships(graph, self.folder)
            if name in DEFINITIONS and member in [fact[2] for fact in graph]
        }
        self.assertEqual(self.run_program(world, program, *events, kb), expected)
        return len(expected)

    def check_rdf_stream(self, world: World, kb: str) -> int:
        make = world.make
        graphs = [
            [make.fact(make.pick([EVENT, EVENT, *INDIVIDUALS[:2]])) for _ in range(3)] for _ in range(3)
        ]
        trig = PREFIXES + "".join(
            f':g{number} prov:generatedAtTime "{time_of(number)}"^^xsd:dateTime .\n'
            f":g{number} {{ {turtle(graph)} }}\n"
            for number, graph in enumerate(graphs)
        )
        return self.check_definitions(world, "STREAM s RDF\n", graphs, (trig, "trig"), kb)

    def check_mapped_stream(self, world: World, kb: str) -> int:
        make = world.make
        kind, first, second = make.pick(CLASSES), make.pick(PROPERTIES), make.pick(PROPERTIES)
        mapping = f"?e a {kind} ; {first} e.one ; {second} e.other ; {VALUE} e.number"
        stream = f"STREAM s (time TIMESTAMP, one IRI, other IRI, number INTEGER) AS e {{ {mapping} }}\n"
        csv = "time,one,other,number\n"
        graphs: list[list[Tree]] = []
        for number in range(3):
            one, other, value = make.pick(INDIVIDUALS), make.pick(INDIVIDUALS), make.random.randrange(4)
            csv += f"{time_of(number)},{BASE}{one[1:]},{BASE}{other[1:]},{value}\n"
            graphs.append(
                [
                    ("ClassAssertion", kind, EVENT),
                    ("ObjectPropertyAssertion", first, EVENT, one),
                    ("ObjectPropertyAssertion", second, EVENT, other),
                    ("DataPropertyAssertion", VALUE, EVENT, value),
                ]
            )
        return self.check_definitions(world, stream, graphs, (csv, "csv"), kb)

    def check_seeds(
        self, check: Callable[[World, str], int], seeds: range, server: Virtuoso | None = None
    ) -> None:
        memberships = 0
        for seed in seeds:
            with self.subTest(check=check.__name__, seed=seed):
                world = World(seed)
                path = self.folder / "kb.ttl"
                path.write_text(PREFIXES + turtle(world.facts))
                kb = server.load(path, f"urn:kb:{seed}") if server else path.name
                memberships += check(world, kb)
        self.assertGreater(memberships, len(seeds))

    def test_plain_blocks(self) -> None:
        self.check_seeds(self.check_blocks, SEEDS)

    def test_definitions_over_rdf(self) -> None:
        self.check_seeds(self.check_rdf_stream, SEEDS)

    def test_definitions_over_a_mapping(self) -> None:
        self.check_seeds(self.check_mapped_stream, SEEDS)

    def test_from_virtuoso(self) -> None:
        with Virtuoso() as server:
            for check in (self.check_blocks, self.check_rdf_stream, self.check_mapped_stream):
                self.check_seeds(check, range(100, 106), server)


if __name__ == "__main__":
    unittest.main()
