"""Reads the .case files of tests/cases, for tests that run them in ways that `semcep test` does not."""

import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

CASES = Path(__file__).resolve().parents[1] / "cases"


@dataclass
class Case:
    name: str
    commands: list[list[str]]
    files: dict[str, str]
    expected: str | None
    error: str | None


def read_cases(pattern: str = "*/*.case") -> list[Case]:
    cases = []
    for path in sorted(CASES.glob(pattern)):
        _, *parts = re.split(r"(?m)^-- (\S+) --\n", path.read_bytes().decode())
        files = dict(zip(parts[::2], parts[1::2], strict=True))
        commands = [shlex.split(line) for line in files.pop("command").splitlines() if line]
        name = str(path.relative_to(CASES))
        cases.append(Case(name, commands, files, files.pop("expected", None), files.pop("error", None)))
    return cases


def rows_of(json_lines: str) -> list[str]:
    """The rows in an order of their own, with fractions cut to 12 digits."""

    def number(text: str) -> float:
        value = float(f"{float(text):.12g}")
        return int(value) if value.is_integer() else value

    rows = [json.loads(line, parse_float=number) for line in json_lines.splitlines() if line]
    return sorted(json.dumps(row, sort_keys=True) for row in rows)
