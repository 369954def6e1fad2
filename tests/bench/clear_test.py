"""The scorer of bench/tracking, on scenes whose counts are plain."""

import itertools
import random
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

from mot.clear import Frame, Score, best_pairs, iou, score


def frame(**lefts: float) -> Frame:
    """Boxes that are 12 wide, so that they match up to a shift of 4."""
    return {name: (left, 0, 12, 1) for name, left in lefts.items()}


class Clear(unittest.TestCase):
    def test_a_match_needs_half_an_overlap(self) -> None:
        self.assertEqual(score([frame(a=0)], [frame(x=4)]), Score(1, 0, 0, 0))
        self.assertEqual(score([frame(a=0)], [frame(x=4.1)]), Score(1, 1, 1, 0))
        self.assertEqual(iou((0, 0, 2, 2), (3, 3, 2, 2)), 0)

    def test_a_second_track_on_one_label_is_false(self) -> None:
        self.assertEqual(score([frame(a=0)], [frame(x=0, y=1)]), Score(1, 1, 0, 0))

    def test_a_pair_lasts_though_another_track_is_nearer(self) -> None:
        self.assertEqual(score([frame(a=0)] * 2, [frame(x=0), frame(x=3, y=0)]), Score(2, 1, 0, 0))

    def test_a_switch_counts_once_and_across_a_gap(self) -> None:
        counts = score([frame(a=0)] * 4, [frame(x=0), frame(), frame(y=0), frame(y=0)])
        self.assertEqual(counts, Score(4, 0, 1, 1))
        self.assertEqual(counts.mota(), 50)

    def test_the_pairs_are_the_best_of_all_permutations(self) -> None:
        chance = random.Random(1)
        for _ in range(200):
            labels, tracks = (
                frame(**{n: chance.uniform(0, 16) for n in names}) for names in ("abcd", "wxyz")
            )
            options = (
                [
                    each
                    for a, x in zip(labels, order, strict=True)
                    if (each := iou(labels[a], tracks[x])) >= 0.5
                ]
                for order in itertools.permutations(tracks)
            )
            count, total = max((len(overlaps), sum(overlaps)) for overlaps in options)
            pairs = best_pairs(labels, tracks)
            self.assertEqual((len(pairs), len(set(pairs.values()))), (count, count))
            self.assertAlmostEqual(sum(iou(labels[a], tracks[x]) for a, x in pairs.items()), total)


if __name__ == "__main__":
    unittest.main()
