"""Random ontologies within OWL 2 RL, and their spellings.

An expression or axiom is a name, or a tuple of a constructor of the functional syntax and its arguments.
"""

import random
from typing import Any

Tree = Any

CLASSES = [f":C{number}" for number in range(6)]
PROPERTIES = [f":p{number}" for number in range(5)]
INDIVIDUALS = [f":i{number}" for number in range(6)]
VALUE = ":value"

TURTLE = {
    "ObjectInverseOf": "[ owl:inverseOf {} ]",
    "ObjectIntersectionOf": "[ owl:intersectionOf ({} {}) ]",
    "ObjectUnionOf": "[ owl:unionOf ({} {}) ]",
    "ObjectOneOf": "[ owl:oneOf ({} {}) ]",
    "ObjectSomeValuesFrom": "[ owl:onProperty {} ; owl:someValuesFrom {} ]",
    "ObjectAllValuesFrom": "[ owl:onProperty {} ; owl:allValuesFrom {} ]",
    "ObjectHasValue": "[ owl:onProperty {} ; owl:hasValue {} ]",
    "DataSomeValuesFrom": "[ owl:onProperty {} ; owl:someValuesFrom {} ]",
    "DatatypeRestriction": "[ owl:onDatatype {} ; owl:withRestrictions ([ {} {} ]) ]",
    "ObjectPropertyChain": "({} {})",
    "SubClassOf": "{} rdfs:subClassOf {} .",
    "EquivalentClasses": "{} owl:equivalentClass {} .",
    "SubObjectPropertyOf": "{} rdfs:subPropertyOf {} .",
    "EquivalentObjectProperties": "{} owl:equivalentProperty {} .",
    "InverseObjectProperties": "{} owl:inverseOf {} .",
    "SymmetricObjectProperty": "{} a owl:SymmetricProperty .",
    "TransitiveObjectProperty": "{} a owl:TransitiveProperty .",
    "ObjectPropertyDomain": "{} rdfs:domain {} .",
    "ObjectPropertyRange": "{} rdfs:range {} .",
    "ClassAssertion": "{1} a {0} .",
    "ObjectPropertyAssertion": "{1} {0} {2} .",
    "DataPropertyAssertion": "{1} {0} {2} .",
}
MANCHESTER = {
    "ObjectInverseOf": "inverse {}",
    "ObjectIntersectionOf": "({} and {})",
    "ObjectUnionOf": "({} or {})",
    "ObjectOneOf": "{{{}, {}}}",
    "ObjectSomeValuesFrom": "({} some {})",
    "ObjectHasValue": "({} value {})",
    "DataSomeValuesFrom": "({} some {})",
    "DatatypeRestriction": "{0}[>= {2}]",
}


def spelled(tree: Tree, forms: dict[str, str]) -> str:
    if not isinstance(tree, tuple):
        return str(tree)
    parts = [spelled(part, forms) for part in tree[1:]]
    if tree[0] == "SubObjectPropertyOf" and tree[1][0] == "ObjectPropertyChain":
        return f"{parts[1]} owl:propertyChainAxiom {parts[0]} ."
    return forms[tree[0]].format(*parts)


def turtle(axioms: list[Tree]) -> str:
    return "".join(spelled(axiom, TURTLE) + "\n" for axiom in axioms)


def functional(tree: Tree) -> str:
    if isinstance(tree, tuple):
        return f"{tree[0]}({' '.join(map(functional, tree[1:]))})"
    return f'"{tree}"^^xsd:integer' if isinstance(tree, int) else str(tree)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def role(self) -> Tree:
        name = self.pick(PROPERTIES)
        return ("ObjectInverseOf", name) if self.random.random() < 0.2 else name

    def subclass(self, depth: int = 2) -> Tree:
        if depth == 0 or self.random.random() < 0.3:
            return self.pick(CLASSES)
        one, other = self.subclass(depth - 1), self.subclass(depth - 1)
        at_least = ("DatatypeRestriction", "xsd:integer", "xsd:minInclusive", self.random.randrange(1, 4))
        return self.pick(
            [
                ("ObjectIntersectionOf", one, other),
                ("ObjectUnionOf", one, other),
                ("ObjectSomeValuesFrom", self.role(), one),
                ("ObjectSomeValuesFrom", self.role(), other),
                ("ObjectHasValue", self.role(), self.pick(INDIVIDUALS)),
                ("ObjectSomeValuesFrom", self.role(), ("ObjectOneOf", *self.random.sample(INDIVIDUALS, 2))),
                ("DataSomeValuesFrom", VALUE, at_least),
            ]
        )

    def superclass(self, depth: int = 2) -> Tree:
        if depth == 0 or self.random.random() < 0.5:
            return self.pick(CLASSES)
        return self.pick(
            [
                ("ObjectIntersectionOf", self.superclass(depth - 1), self.superclass(depth - 1)),
                ("ObjectAllValuesFrom", self.role(), self.superclass(depth - 1)),
                ("ObjectHasValue", self.role(), self.pick(INDIVIDUALS)),
            ]
        )

    # OWL 2 DL wants chains regular: only they lead to the last property, and nothing leads from it.
    def axiom(self) -> Tree:
        one, other = self.random.sample(PROPERTIES[:-1], 2)
        both = ("ObjectIntersectionOf", *self.random.sample(CLASSES, 2))
        return self.pick(
            [
                *[("SubClassOf", self.subclass(), self.superclass()) for _ in range(7)],
                ("EquivalentClasses", self.pick(CLASSES), both),
                ("SubObjectPropertyOf", one, other),
                ("SubObjectPropertyOf", ("ObjectPropertyChain", one, other), PROPERTIES[-1]),
                (self.pick(["InverseObjectProperties", "EquivalentObjectProperties"]), one, other),
                ("SymmetricObjectProperty", one),
                ("TransitiveObjectProperty", self.pick(PROPERTIES)),
                ("ObjectPropertyDomain", self.pick(PROPERTIES), self.superclass()),
                ("ObjectPropertyRange", self.pick(PROPERTIES), self.superclass()),
            ]
        )

    def fact(self, subject: str) -> Tree:
        link = ("ObjectPropertyAssertion", self.pick(PROPERTIES), subject, self.pick(INDIVIDUALS))
        value = ("DataPropertyAssertion", VALUE, subject, self.random.randrange(4))
        return self.pick([link, link, link, value, ("ClassAssertion", self.pick(CLASSES), subject)])
