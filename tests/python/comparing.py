"""Compares what Python gets with what `semcep run` prints."""

import json
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from harness import SEMCEP, CommandTest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"


def as_json(value: object) -> object:
    """The value as the JSON output has it."""
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if isinstance(value, datetime):
        assert value.tzinfo is not None
        nanoseconds = value.microsecond * 1000 + getattr(value, "nanosecond", 0)
        return (
            f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%S}" + f".{nanoseconds:09}".rstrip("0").rstrip(".") + "Z"
        )
    if value in (float("inf"), float("-inf")):
        return "INF" if value > 0 else "-INF"
    return value


def rows_of(frame: pd.DataFrame) -> list[object]:
    return as_json(frame.astype(object).where(frame.notna(), None).to_dict("records"))


class BindingTest(CommandTest):
    maxDiff = 3000

    def printed(self, *arguments: object) -> str:
        done = subprocess.run(
            [SEMCEP, "run", *map(str, arguments)], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def expected(self, *arguments: object) -> list[dict[str, object]]:
        matches = [json.loads(line) for line in self.printed(*arguments).split("\n")[:-1]]
        self.assertTrue(matches, "a comparison needs matches")
        return matches

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name
