"""Between MOT15's files and the streams of examples/tracking."""

import configparser
import csv
import json
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from mot.clear import Box, Frame

# The tracker's clock. It counts in frames, so a sequence's true rate does not matter.
FRAME = timedelta(milliseconds=40)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
GAP = 30  # frames between sequences that are run as one, in which every track dies


class Sequence(NamedTuple):
    name: str
    detections: list[list[Box]]  # for each frame, with the detector's score after the box
    truth: list[Frame]


def read(folder: Path) -> Sequence:
    about = configparser.ConfigParser()
    about.read_string((folder / "seqinfo.ini").read_text())
    frames = range(about.getint("Sequence", "seqLength"))
    sequence = Sequence(folder.name, [[] for _ in frames], [{} for _ in frames])
    for row in csv.reader((folder / "det" / "det.txt").read_text().splitlines()):
        sequence.detections[int(row[0]) - 1].append(tuple(map(float, row[2:7])))
    for row in csv.reader((folder / "gt" / "gt.txt").read_text().splitlines()):
        if float(row[6]) != 0:  # else it is marked as not to be scored
            sequence.truth[int(row[0]) - 1][row[1]] = tuple(map(float, row[2:6]))
    return sequence


def write_streams(sequences: list[Sequence], detections: Path, labels: Path | None = None) -> None:
    """One sequence after another, from the frame 0."""
    detection_lines, label_lines = ["time,left,top,width,height,score"], ["time,name,left,top,width,height"]
    first = 0
    for sequence in sequences:
        for frame, (boxes, truth) in enumerate(zip(sequence.detections, sequence.truth, strict=True), first):
            time = frame * FRAME // timedelta(milliseconds=1)
            detection_lines += (",".join(map(str, (time, *box))) for box in boxes)
            for name, box in truth.items():
                label_lines.append(",".join(map(str, (time, f"{sequence.name}/{name}", *box))))
        first += len(sequence.truth) + GAP
    detections.write_text("\n".join(detection_lines) + "\n")
    if labels:
        labels.write_text("\n".join(label_lines) + "\n")


def tracks_in(output: str, frames: int) -> list[Frame]:
    """What holds in each frame, from the changes of `object`."""
    changes = defaultdict(list)
    for row in map(json.loads, output.splitlines()):
        changes[(datetime.fromisoformat(row["time"]) - EPOCH) // FRAME].append(row)
    holding: set[tuple[str, str]] = set()
    found = []
    for frame in range(frames):
        for row in changes[frame]:
            (holding.add if row["holds"] else holding.remove)(tuple(row["args"]))
        found.append({track: tuple(map(float, box.split(","))) for track, box in sorted(holding)})
        if len(found[-1]) != len(holding):
            raise ValueError(f"a track has two boxes in frame {frame}")
    return found
