"""The tracker's rules give the tracks of a plain program, and its judge counts as CLEAR MOT does."""

import json
import random
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import SANITIZED, CommandTest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "bench"))

from mot import clear, sequences  # noqa: E402

EXAMPLE = ROOT / "examples" / "tracking"
WEIGHTS = {"w_overlap": 0.25, "w_doubt": 0.3, "w_birth": 0.22, "w_show": 0.05, "w_coast": 0.13}
PARAMS = " ".join(f"--param {name}={value}" for name, value in WEIGHTS.items())


def scene(seed: int, frames: int = 40) -> sequences.Sequence:
    """Three objects that cross, and a detector that wavers, misses and invents."""
    chance = random.Random(seed)
    paths = {name: (chance.uniform(-40, 40), chance.uniform(0, 40), chance.uniform(-4, 4)) for name in "abc"}
    made = sequences.Sequence("scene", [], [])
    for frame in range(frames):
        truth = {name: (x + dx * (frame - frames / 2), y, 30.0, 60.0) for name, (x, y, dx) in paths.items()}
        boxes = [box for box in truth.values() if chance.random() < 0.8]
        boxes.append((chance.uniform(-200, 200), chance.uniform(-50, 100), 30, 60))
        made.truth.append(truth)
        made.detections.append(
            [(*(side + chance.gauss(0, 2) for side in box), chance.uniform(0.7, 1)) for box in boxes]
        )
    return made


class Track(NamedTuple):
    mean: tuple[float, ...]  # centre x and y, width, height, dx and dy
    variances: tuple[float, ...] = (1, 0, 4, 1)
    hits: int = 1
    misses: int = 0
    doubt: float = 0

    def box(self) -> clear.Box:
        x, y, width, height = self.mean[:4]
        return x - width / 2, y - height / 2, width, height

    def predicted(self) -> "Track":
        (x, y, w, h, dx, dy), (p, c, v, s) = self.mean, self.variances
        variances = p + 2 * c + v + 1, c + v, v + 1 / 64, s + 1 / 4
        return Track((x + dx, y + dy, w, h, dx, dy), variances, self.hits, self.misses + 1)

    def updated(self, seen: "Track") -> "Track":
        p, c, v, s = self.variances
        p, c, v, s = p / (p + 1), c / (p + 1), v - c * c / (p + 1), s / (s + 1)
        errors = [seen.mean[index] - self.mean[index] for index in (0, 1, 2, 3, 0, 1)]
        mean = tuple(x + gain * e for x, gain, e in zip(self.mean, (p, p, s, s, c, c), errors, strict=True))
        return Track(mean, (p, c, v, s), min(self.hits + 1, 25), 0, seen.doubt)

    def is_believed(self) -> bool:
        if self.misses:
            return WEIGHTS["w_coast"] * self.hits > self.misses
        return WEIGHTS["w_show"] * self.hits > self.doubt


def choices(tracks: dict[str, Track], seen: dict[str, Track]) -> Iterator[tuple[float, dict[str, Track]]]:
    """Every way to share out the boxes, with its weight and the tracks that follow from it."""
    if not seen:
        yield 0, {name: track for name, track in tracks.items() if track.misses < track.hits}
        return
    (new, box), *rest = seen.items()
    for weight, after in choices(tracks, dict(rest)):
        yield weight, after
        yield weight + (WEIGHTS["w_birth"] - box.doubt) / 100, after | {new: box}
    for name, track in tracks.items():
        if overlap := clear.iou(track.box(), box.box()):
            gain = overlap - WEIGHTS["w_overlap"] - WEIGHTS["w_doubt"] * box.doubt
            for weight, after in choices({n: t for n, t in tracks.items() if n != name}, dict(rest)):
                yield weight + gain, after | {name: track.updated(box)}


def plain_tracks(sequence: sequences.Sequence) -> Iterator[clear.Frame]:
    tracks: dict[str, Track] = {}
    for frame, boxes in enumerate(sequence.detections):
        seen = {
            f"{frame}/{x}": Track((x + w / 2, y + h / 2, w, h, 0, 0), doubt=1 - score)
            for x, y, w, h, score in boxes
        }
        predicted = {name: track.predicted() for name, track in tracks.items()}
        _, tracks = max(choices(predicted, seen), key=lambda choice: choice[0])
        yield {name: track.box() for name, track in tracks.items() if track.is_believed()}


class Tracking(CommandTest):
    def tracks(self, sequence: sequences.Sequence) -> list[clear.Frame]:
        sequences.write_streams([sequence], self.folder / "boxes.csv", self.folder / "labels.csv")
        done = self.semcep(f"run {EXAMPLE}/tracker.cep --input boxes.csv {PARAMS}")
        return sequences.tracks_in(done.stdout, len(sequence.truth))

    def test_the_rules_agree_with_a_plain_tracker(self) -> None:
        for seed in range(1 if SANITIZED else 3):
            sequence, names = scene(seed), {}
            for found, plain in zip(self.tracks(sequence), plain_tracks(sequence), strict=True):
                for name, other in zip(
                    sorted(found, key=found.get), sorted(plain, key=plain.get), strict=True
                ):
                    self.assertEqual(names.setdefault(name, other), other)
                    self.assertGreater(clear.iou(found[name], plain[other]), 0.9999)
            self.assertGreaterEqual(len(names), 3)
            self.assertEqual(len(set(names.values())), len(names))

    def test_later_frames_change_no_earlier_one(self) -> None:
        whole = scene(3)
        start = sequences.Sequence("start", whole.detections[:20], whole.truth[:20])
        self.assertEqual(self.tracks(start), self.tracks(whole)[:20])

    def test_the_judge_counts_as_the_scorer_does(self) -> None:
        sequence = scene(0)
        score = clear.score(sequence.truth, self.tracks(sequence))
        self.assertGreater(min(score), 0)
        call = f"{EXAMPLE}/mistakes.cep --input detection=boxes.csv --input label=labels.csv {PARAMS}"
        rows = map(json.loads, self.semcep(f"run {call} --emit mistake").stdout.splitlines())
        kinds = [row["args"][0] for row in rows if row["holds"]]
        self.assertEqual(tuple(map(kinds.count, ["invented", "missed", "switched"])), score[1:])
        self.assertIn(f"loss {len(kinds)} ", self.semcep(f"learn {call} --loss mistake --max-runs 1").stderr)


if __name__ == "__main__":
    unittest.main(verbosity=2)
