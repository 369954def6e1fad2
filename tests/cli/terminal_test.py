"""What a terminal gets: progress, colours, and none of the data's control characters."""

import contextlib
import json
import os
import pty
import subprocess
import unittest

from harness import SEMCEP, CommandTest

PROGRAM = """STREAM ticks (time TIMESTAMP FORMAT "ms", symbol STRING)
EVENT Seen { MATCH ticks AS t { FILTER (t.symbol != "quiet") } SELECT t.symbol AS symbol }"""
# --speed makes these 150 ticks last one and a half seconds.
SLOW_RUN = "run seen.cep --input slow.csv --speed 1"
CONTROLS = "\x1b]0;title\x07\x9b2J\x7f\u202e"
PLAIN = {"NO_COLOR": "1"}


def lines_left_by(output):
    """What the screen shows, where a carriage return lets text be overwritten."""
    lines = []
    for written in output.split("\r\n"):
        line = ""
        for piece in written.split("\r"):
            line = piece + line[len(piece) :]
        lines.append(line.rstrip())
    return lines


class Terminal(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / "seen.cep").write_text(PROGRAM)
        rows = [f"{10 * n},{'quiet' if n % 40 else 'loud'}\n" for n in range(150)]
        (self.folder / "slow.csv").write_text("time,symbol\n" + "".join(rows))

    def on_terminal(self, arguments, variables=None, stdout=None):
        screen, terminal = pty.openpty()
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | (variables or {})
        command = [SEMCEP, *(arguments.split() if isinstance(arguments, str) else arguments)]
        output = b""
        with subprocess.Popen(
            command, cwd=self.folder, env=environment, stdout=stdout or terminal, stderr=terminal
        ):
            os.close(terminal)
            with contextlib.suppress(OSError):  # the other end has closed
                while piece := os.read(screen, 4096):
                    output += piece
        os.close(screen)
        return output.decode()

    def test_a_long_run_shows_its_rate_and_the_time_left_and_leaves_no_trace(self):
        output = self.on_terminal(SLOW_RUN)
        self.assertRegex(output, r"\d+ events, detecting \d+%, [\d.]+k?/s, \d+ s left")
        self.assertNotIn("\x1b", output)
        lines = lines_left_by(output)
        self.assertEqual([line.split()[::3] for line in lines[2:6]], [["Seen", "loud"]] * 4)
        self.assertRegex("\n".join(lines[6:]), r"\A4 matches from 150 events in [\d.]+ s\n\Z")

    def test_there_is_no_progress_off_a_terminal_or_beside_a_pipe(self):
        self.assertNotIn("detecting", self.semcep(SLOW_RUN).stderr)
        self.assertNotIn("detecting", self.on_terminal(SLOW_RUN, {"TERM": "dumb"}))
        self.assertNotIn("detecting", self.on_terminal(SLOW_RUN, stdout=subprocess.PIPE))
        self.assertIn("detecting", self.on_terminal(SLOW_RUN + " --output seen.csv", stdout=subprocess.PIPE))

    def test_loading_a_dump_for_a_run_shows_progress(self):
        (self.folder / "large.nt").write_text("".join(f"<urn:{n}> <urn:p> <urn:o> .\n" for n in range(70000)))
        output = self.on_terminal("run seen.cep --input slow.csv --kb large.nt")
        self.assertRegex(output, r"statements, reading large.nt \d+%")
        self.assertEqual(lines_left_by(output)[0].split(), ["event", "time", "start", "symbol"])

    def test_labels_are_coloured_on_a_terminal_unless_no_color_is_set(self):
        self.assertIn("semcep: \x1b[1;31merror:\x1b[0m ", self.on_terminal("check absent.cep"))
        self.assertIn("semcep: error: ", self.on_terminal("check absent.cep", PLAIN))
        self.assertIn("semcep: error: ", self.semcep("check absent.cep", 2).stderr)

    def test_control_characters_of_data_names_and_programs_are_shown_as_text(self):
        text = json.dumps(CONTROLS, ensure_ascii=False).replace("\\u001b", "\x1b")
        files = {
            "odd.jsonl": json.dumps({"time": 1, "symbol": CONTROLS}),
            f"{CONTROLS}.csv": f"time,symbol\n{CONTROLS},x\n",
            "header.csv": f"{CONTROLS},time\nx,2014-05-27\n",
            "odd.nt": f"<urn:s> <urn:p> {json.dumps(CONTROLS)} .\n",
            "bad.nt": f"<urn:s> <urn:p> {CONTROLS} .\n",
            "odd.cep": f"{PROGRAM} EVENT `{CONTROLS}` {{ MATCH ticks AS t {{ ?s ?p t.symbol, {text} }} }}",
            "wrong.cep": f"EVENT E {{ MATCH `{CONTROLS}` }}",
            f"{CONTROLS}.case": f"{CONTROLS}\n",
        }
        for name, content in files.items():
            (self.folder / name).write_text(content)
        sources = "odd.cep --input odd.jsonl --kb odd.nt"
        calls = [
            *(f"run {sources} --format {form}" for form in ("table", "csv", "jsonl", "trig")),
            *(f"{command} {sources}" for command in ("explain", "why", "why --line 1")),
            *(
                ["kb", "query", "odd.nt", "SELECT * { ?s ?p ?o }", "--format", form]
                for form in ("table", "csv", "tsv", "json")
            ),
            f"run seen.cep --input {CONTROLS}.csv",
            f"run seen.cep --input absent{CONTROLS}",
            "run seen.cep --input header.csv",
            "infer header.csv",
            "check wrong.cep",
            f"test {CONTROLS}.case",
            f"kb load {CONTROLS} odd.nt bad.nt",
            f"kb load {CONTROLS} odd.nt",
            f"kb dump {CONTROLS}",
            f"generate {CONTROLS}market --ticks 1",
        ]
        for call in calls:
            with self.subTest(call):
                output = self.on_terminal(call, PLAIN)
                self.assertNotRegex(output, "[\x1b\x07\x9b\x7f\u202e]")
                self.assertRegex(output, "0;title|bad.nt:1")


if __name__ == "__main__":
    unittest.main()
