"""Runs all tests of this folder in one process, so that they share one server of each kind.

Arguments are unittest's: `-k Faults` picks a class.
"""

import sys
import unittest
from pathlib import Path

if __name__ == "__main__":
    folder = str(Path(__file__).parent)
    unittest.main(module=None, argv=[sys.argv[0], "discover", "-s", folder, "-p", "*_test.py", *sys.argv[1:]])
