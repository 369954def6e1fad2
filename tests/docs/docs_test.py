"""What the manual shows is what happens.

A fenced block with a name after its language is a file. A `console` block is a command and its output.
"""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

from harness import CommandTest

ROOT = Path(__file__).resolve().parents[2]

# The README shows no data of its own.
README_DATA = {
    "companies.ttl": """@prefix : <http://example.org/> .
:mine :ticker "LITH" ; :supplies [ :supplies :cells ] .
:cells :ticker "VOLT" .
:brewery :ticker "HOPS" .
""",
    "ticks.csv": """time,symbol,change
2024-03-04T09:31:00Z,LITH,-10
2024-03-04T09:32:00Z,HOPS,-10
2024-03-04T09:33:00Z,VOLT,-7
2024-03-04T09:34:00Z,VOLT,-1
""",
}
README_MATCH = (
    '{"event":"Shock","time":"2024-03-04T09:33:00Z","start":"2024-03-04T09:31:00Z",'
    '"supplier":"LITH","customer":"VOLT"}\n'
)


def blocks_of(page: str) -> list[tuple[str, str, str]]:
    """The language, name and text of each."""
    return re.findall(r"(?ms)^```(\w*) ?(\S*)\n(.*?)^```$", (ROOT / page).read_text())


def files_of(page: str) -> dict[str, str]:
    return {name: text for _, name, text in blocks_of(page) if name}


def cases_of(page: str) -> Iterator[dict[str, str]]:
    for language, _, text in blocks_of(page):
        if language == "console":
            prompt, output = text.split("\n", 1)
            command = prompt.removeprefix("$ semcep ")
            check = f"check {command.split()[1]} --deny-warnings"
            yield files_of(page) | {"command": f"{check}\n{command}\n", "expected": output}


class Manual(CommandTest):
    def assert_pass(self, cases: list[dict[str, str]]) -> None:
        for number, sections in enumerate(cases, 1):
            text = "".join(f"-- {name} --\n{content}" for name, content in sections.items())
            (self.folder / f"{number}.case").write_text(text)
        with self.start("test .") as process:
            report, errors = process.communicate()
        self.assertEqual(report, f"{len(cases)} passed, 0 failed\n", errors)

    def check_page(self, page: str) -> None:
        cases = list(cases_of(page))
        self.assert_pass(cases)
        programs = [name for language, name, _ in blocks_of(page) if language == "cep"]
        uses = "".join(text for case in cases for text in case.values())
        self.assertEqual([name for name in programs if not name or name not in uses], [], "never run")

    def test_tutorial(self) -> None:
        self.check_page("docs/tutorial.md")

    def test_migrating(self) -> None:
        self.check_page("docs/migrating.md")

    def test_readme(self) -> None:
        commands = re.findall(r"(?m)^build/semcep (\w+ shock\.cep.*\n)", (ROOT / "README.md").read_text())
        self.assertIn("run", [command.split()[0] for command in commands])
        files = README_DATA | files_of("README.md")
        matches, succeeds = {"expected": README_MATCH}, {"error": "0\n"}
        self.assert_pass(
            [
                files | {"command": line} | (matches if line.startswith("run ") else succeeds)
                for line in commands
            ]
        )

    def test_the_sample_case_and_its_report(self) -> None:
        page = "docs/testing.md"
        case = files_of(page)["jump.case"]
        (self.folder / "jump.case").write_text(case)
        self.semcep("test jump.case")
        (self.folder / "jump.case").write_text(case.replace('"price":111', '"price":112'))
        self.assertIn(self.semcep("test jump.case", 1).stdout, [text for _, _, text in blocks_of(page)])


if __name__ == "__main__":
    unittest.main()
