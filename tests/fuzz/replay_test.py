"""Each fuzz target must pass its seeds, and the inputs under findings/ that once broke it."""

import subprocess
import unittest

from harness import SEMCEP, CommandTest
from seeds import TARGETS, write_seeds


class Replay(CommandTest):
    def test_seeds_and_findings(self) -> None:
        for name in TARGETS:
            with self.subTest(name):
                write_seeds(name, self.folder / name)
                seeds = sorted((self.folder / name).iterdir())
                self.assertGreater(len(seeds), 20)
                program = SEMCEP.parent / "tests" / "fuzz" / f"fuzz_{name}"
                done = subprocess.run([program, *seeds], cwd=self.folder, capture_output=True, check=False)
                log = done.stderr.decode(errors="replace")
                self.assertEqual(done.returncode, 0, log[-8000:])
                self.assertEqual(log.count("Executed "), len(seeds))


if __name__ == "__main__":
    unittest.main()
