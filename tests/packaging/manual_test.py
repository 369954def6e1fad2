"""The man page says what --help does, and the completions work in their shells."""

import os
import pty
import re
import select
import subprocess
import unittest
from collections.abc import Iterator

from harness import SEMCEP, CommandTest
from outside import output_of

WRITTEN = SEMCEP.parent / "cli"

# What is typed before Tab, and what it becomes in a folder with `shock.cep`, `ticks.csv` and `joke.csv`.
COMPLETED = {
    "exp": "explain",
    "--v": "--version",
    "kb l": "kb load",
    "kb load store --len": "kb load store --lenient",
    "run sh": "run shock.cep",
    "run shock.cep --clo": "run shock.cep --close-windows",
    "run --no-cache sh": "run --no-cache shock.cep",
    "run --format j": "run --format jsonl",
    "run --format=tr": "run --format=trig",
    "explain --format j": "explain --format json",
    "kb dump store --format tu": "kb dump store --format turtle",
    "run --plan tw": "run --plan two-step",
    "run --plan jo": "run --plan joke.csv",
    "run --input ti": "run --input ticks.csv",
    "run --input joke.csv --input ticks=ti": "run --input joke.csv --input ticks=ticks.csv",
    "run --threads ti": "run --threads ti",
    "run --len": "run --len",
    "run kb --len": "run kb --len",
    "ti": "ti",
}


def helps(*command: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """This command and those below it, each with its help."""
    text = output_of(SEMCEP, *command, "--help")
    yield command, text
    listed = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"(?m)^  (\w+)", listed):
        yield from helps(*command, name)


def flags_in(text: str) -> set[str]:
    return set(re.findall(r"(?m)^  (?:-h,)?(--[a-z-]+)", text))


def squeezed(text: str) -> str:
    return " ".join(text.split())


class ManPage(unittest.TestCase):
    def setUp(self) -> None:
        command = ["man", "--warnings=w", "--local-file", WRITTEN / "semcep.1"]
        environment = os.environ | {"MANWIDTH": "80", "LC_ALL": "C.UTF-8"}
        self.shown = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)

    def test_it_renders_without_warnings(self) -> None:
        self.assertEqual(self.shown.stderr, "")
        self.assertIn(output_of(SEMCEP, "--version").strip(), self.shown.stdout)

    def test_each_command_has_every_line_of_its_help(self) -> None:
        parts = re.split(r"(?m)^   semcep ([a-z ]+)$", self.shown.stdout)
        sections = dict(zip(["", *parts[1::2]], parts[::2], strict=True))
        commands = dict(helps())
        self.assertIn(("kb", "load"), commands)
        self.assertEqual([" ".join(command) for command in commands], list(sections))
        for command, text in commands.items():
            section = squeezed(sections[" ".join(command)])
            told = re.sub(r"(?m)^Commands:\n(  .*\n)+|^\w+:$|^Usage: |^  -h,.*", "", text)
            for line in told.splitlines()[: None if command else 1]:
                self.assertIn(squeezed(line), section)


class Completion(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        for name in ("shock.cep", "ticks.csv", "joke.csv"):
            (self.folder / name).touch()

    def typed_into(self, shell: list[str], setup: str) -> dict[str, str]:
        """Types each line of COMPLETED, Tab and Enter on a terminal, where semcep shows its arguments."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "TERM": "dumb"}
        process = self.enterContext(
            subprocess.Popen(
                ["setsid", "--ctty", *shell],
                cwd=self.folder,
                env=environment,
                stdin=theirs,
                stdout=theirs,
                stderr=theirs,
            )
        )
        self.addCleanup(process.kill)
        os.close(theirs)

        def answer_to(keys: str) -> str:
            os.write(ours, keys.encode())
            screen = ""
            while not (found := re.search(r"(?s)<<([^%]*)>>.*ready>", screen)):
                self.assertTrue(select.select([ours], [], [], 120)[0], f"stuck at {screen!r}")
                screen += os.read(ours, 4096).decode()
            self.assertNotRegex(screen, "not found|error|invalid|bad ")
            return found[1]

        answer_to(f"semcep() {{ printf '<<%s>>\\n' \"$*\"; }}; PS1=rea'dy>'; {setup}; semcep\n")
        return {typed: answer_to(f"semcep {typed}\t\n") for typed in COMPLETED}

    def offered_by_fish(self, typed: str) -> list[str]:
        script = "function semcep; end; source $argv[1]; complete --do-complete $argv[2]"
        arguments = [WRITTEN / "semcep.fish", f"semcep {typed}"]
        lines = output_of(
            "fish", "--no-config", "-c", script, *arguments, folder=self.folder, HOME=self.folder
        )
        return [line.split("\t")[0] for line in lines.splitlines()]

    def test_bash(self) -> None:
        self.assertEqual(self.typed_into(["bash", "--norc"], f". '{WRITTEN}/semcep.bash'"), COMPLETED)

    def test_zsh(self) -> None:
        setup = f"fpath+='{WRITTEN}'; autoload compinit; compinit -u -D"
        self.assertEqual(self.typed_into(["zsh", "--no-rcs"], setup), COMPLETED)

    def test_fish(self) -> None:
        for typed, completed in COMPLETED.items():
            # It also offers whatever has the letters anywhere.
            start = typed.split()[-1]
            offered = [word for word in self.offered_by_fish(typed) if word.startswith(start)]
            self.assertEqual(offered, [] if typed == completed else completed.split()[-1:], typed)

    def test_bash_offers_the_flags_of_each_command(self) -> None:
        script = (
            '. "$0"; COMP_WORDS=(semcep "$@" --); COMP_CWORD=$(($# + 1)); _semcep; echo "${COMPREPLY[@]}"'
        )
        for command, text in helps():
            offered = output_of("bash", "-c", script, WRITTEN / "semcep.bash", *command)
            self.assertEqual(set(offered.split()), flags_in(text), command)


if __name__ == "__main__":
    unittest.main()
