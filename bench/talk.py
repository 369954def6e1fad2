"""The queries of "Plan-Based Semantic Enrichment of Event Streams" (Teymourian and Paschke, ESWC 2014).

They are written for the market of `semcep generate`. Predicates have the numbers that the talk gives them.
"""

from dataclasses import dataclass
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parent / "workloads"

# Each is a property and the rest of its condition, in which @ is the step's alias.
PREDICATES = {
    1: ("dbo:location", "/dbo:country dbr:United_States"),
    2: ("dbo:industry", " :Industry0"),
    3: ("dbo:numberOfEmployees", " ?staff_@ FILTER (?staff_@ >= 10000)"),
    4: ("dbo:product", " :Product0"),
    5: ("dbo:subsidiary", " ?subsidiary_@"),
    6: ("a", " dbo:PublicCompany"),
    7: ("dct:subject", " :Subject0"),
}

# The talk's plans for the AND query: the predicates of each step.
FIXED_PLANS = {
    "plan-1": [[5, 4], [3, 2], [1, 6], [7]],
    "plan-2": [[5, 3], [4, 2], [1, 6], [7]],
    "plan-3": [[7, 6], [1, 2], [4, 3], [5]],
    "plan-4": [[1, 2], [3, 4], [5, 6], [7]],
}


@dataclass(frozen=True)
class Query:
    pattern: str  # with {} for each step
    steps: list[list[int]]  # their predicates

    def program(self, predicates: int) -> str:
        """The query with the predicates up to this number. A step that has none of them takes the first."""
        steps = [
            step_text(alias, [number for number in numbers if number <= predicates] or [1])
            for alias, numbers in zip("abc", self.steps, strict=False)
        ]
        statement = f"EVENT Found {{ MATCH {self.pattern.format(*steps)} SELECT a.symbol AS symbol }}"
        return f'INCLUDE "{WORKLOADS / "market.cep"}"\n{statement}\n'


def step_text(alias: str, numbers: list[int]) -> str:
    triples = ["?company_@ dbp:symbol @.symbol", *("?company_@ " + "".join(PREDICATES[n]) for n in numbers)]
    return f"ticks AS @ {{ {' . '.join(triples)} }}".replace("@", alias)


QUERIES = {
    "star": Query("{}", [[1, 2, 3, 4, 5, 6, 7]]),
    "SEQ": Query("{} SEQ {} SEQ {} WITHIN 500ms", [[1, 4, 7], [2, 5], [3, 6]]),
    "AND": Query("{} AND {} WITHIN 500ms", [[5, 4, 1, 6], [3, 2, 6, 7]]),
    "OR": Query("{} OR {}", [[1, 3, 5, 7], [2, 4, 6]]),
    "AND+NOT": Query("{} AND NOT {} WITHIN 2ms", [[1, 3, 4, 6], [2, 5, 7]]),
}
