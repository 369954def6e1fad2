"""The CLEAR MOT counts of Bernardin and Stiefelhagen (2008), with a match at an overlap of one half."""

import math
from typing import NamedTuple

Box = tuple[float, ...]  # left, top, width and height
Frame = dict[str, Box]  # by the name of the object or track
LEAST_OVERLAP = 0.5


class Score(NamedTuple):
    labels: int
    false_positives: int
    misses: int
    switches: int

    def mota(self) -> float:
        return 100 * (1 - (self.false_positives + self.misses + self.switches) / self.labels)


def iou(one: Box, other: Box) -> float:
    shared = math.prod(
        max(0, min(one[axis] + one[axis + 2], other[axis] + other[axis + 2]) - max(one[axis], other[axis]))
        for axis in (0, 1)
    )
    return shared / (one[2] * one[3] + other[2] * other[3] - shared) if shared else 0


def best_pairs(labels: Frame, tracks: Frame) -> dict[str, str]:
    """As many pairs as there can be and, among such, the greatest overlap. It is exact, and quick while few
    tracks overlap the same label."""
    near = {
        name: {track: overlap for track in tracks if (overlap := iou(box, tracks[track])) >= LEAST_OVERLAP}
        for name, box in labels.items()
    }
    # For each set of used tracks: the number of pairs, their overlap, and the pairs.
    best: dict[frozenset[str], tuple[int, float, dict[str, str]]] = {frozenset(): (0, 0, {})}
    while near:
        name, overlaps = near.popitem()
        wanted = {track for later in near.values() for track in later}
        options = list(best.items())
        for used, (count, total, pairs) in best.items():
            for track, overlap in overlaps.items():
                if track not in used:
                    options.append((used | {track}, (count + 1, total + overlap, pairs | {name: track})))
        best = {used & wanted: option for used, option in sorted(options, key=lambda each: each[1][:2])}
    return best[frozenset()][2]


def score(truth: list[Frame], found: list[Frame]) -> Score:
    """A label keeps its last track for as long as they overlap enough."""
    last: dict[str, str] = {}
    paired = switches = 0
    for labels, tracks in zip(truth, found, strict=True):
        free_labels, free_tracks = dict(labels), dict(tracks)
        for name, box in labels.items():
            if name in last and last[name] in free_tracks and iou(box, tracks[last[name]]) >= LEAST_OVERLAP:
                del free_labels[name], free_tracks[last[name]]
                paired += 1
        for name, track in best_pairs(free_labels, free_tracks).items():
            switches += last.get(name, track) != track
            last[name] = track
            paired += 1
    label_count = sum(map(len, truth))
    return Score(label_count, sum(map(len, found)) - paired, label_count - paired, switches)
