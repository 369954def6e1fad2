"""The same counts by motmetrics, which is installed in an environment of its own on first use."""

import importlib
import json
import os
import sys
from pathlib import Path

from commands import output_of, run

from mot.clear import LEAST_OVERLAP, Frame, Score

# This motmetrics calls a function that NumPy 2 has dropped.
PACKAGES = ["motmetrics==1.4.0", "numpy==1.26.4", "pandas==2.2.3", "scipy==1.14.1"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "semcep"
COUNTS = ["num_objects", "num_false_positives", "num_misses", "num_switches"]


def environment() -> Path:
    venv = CACHE / "-".join(["venv", *PACKAGES]).replace("==", "-")
    python = venv / "bin" / "python"
    if not (python.exists() and (venv / "ready").exists()):
        run([sys.executable, "-m", "venv", "--clear", venv])
        output_of([python, "-m", "pip", "install", "--no-compile", *PACKAGES])
        (venv / "ready").touch()
    return python


def scores(results: list[tuple[list[Frame], list[Frame]]], scratch: Path) -> list[Score]:
    """For each truth and what was found."""
    file = scratch / "results.json"
    file.write_text(json.dumps(results))
    command: list[str | Path] = ["env", f"PYTHONPATH={Path(__file__).parents[1]}", environment()]
    return [Score(*json.loads(line)) for line in output_of([*command, "-m", __name__, file]).splitlines()]


def count_in_the_environment(truth: list[Frame], found: list[Frame]) -> list[int]:
    motmetrics = importlib.import_module("motmetrics")
    numbers: dict[str, int] = {}  # it takes no other names
    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    for frames in zip(truth, found, strict=True):
        names = ([numbers.setdefault(name, len(numbers)) for name in frame] for frame in frames)
        boxes = (list(frame.values()) for frame in frames)
        accumulator.update(*names, motmetrics.distances.iou_matrix(*boxes, max_iou=1 - LEAST_OVERLAP))
    counts = motmetrics.metrics.create().compute(accumulator, metrics=COUNTS, return_dataframe=False)
    return [int(counts[name]) for name in COUNTS]


if __name__ == "__main__":
    for result in json.loads(Path(sys.argv[1]).read_text()):
        print(count_in_the_environment(*result))
