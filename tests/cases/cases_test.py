"""Every case gives its answer."""

import unittest

from case_files import CaseTest, read_cases


class Cases(CaseTest):
    def test_all(self):
        cases = read_cases()
        self.assertGreater(len(cases), 100)
        for case in cases:
            for options in ("", "--threads 2"):
                with self.subTest(case.name, options=options):
                    self.setUp()
                    self.check(case, options)


if __name__ == "__main__":
    unittest.main()
