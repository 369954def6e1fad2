"""What docs/python.md shows is what happens.

A block with a name is a file, and the `pycon` blocks are one session.
"""

import contextlib
import doctest
import re
import unittest

from comparing import ROOT, BindingTest

PAGE = ROOT / "docs/python.md"


class Page(BindingTest):
    def test_the_session(self):
        blocks = re.findall(r"(?ms)^```(\w*) ?(\S*)\n(.*?)^```$", PAGE.read_text())
        for _, name, text in blocks:
            if name:
                self.write(name, text)
        self.assertNotIn("python", [language for language, _, _ in blocks], "it would not be run")
        session = "\n".join(text for language, _, text in blocks if language == "pycon")
        test = doctest.DocTestParser().get_doctest(session, {}, PAGE.name, str(PAGE), 0)
        with contextlib.chdir(self.folder):
            outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
        self.assertGreater(outcome.attempted, 0)
        self.assertEqual(outcome.failed, 0)


if __name__ == "__main__":
    unittest.main()
