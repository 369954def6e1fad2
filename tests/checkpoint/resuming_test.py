"""Going on from a checkpoint when the input, the program, the output or the folder has changed."""

import json
import shutil
import signal
import time
import unittest

from harness import SANITIZED
from market import FORMAT_1, HEADER, RESUMABLE, RUN, MarketTest, ticks


class ResumingTest(MarketTest):
    def setUp(self):
        super().setUp()
        self.have_ticks(1000)

    def edit(self, old, new):
        self.assertIn(old, self.read("program.cep"))
        self.write("program.cep", self.read("program.cep").replace(old, new))

    def lines_of(self, event, name):
        return [line for line in self.read(name).splitlines() if json.loads(line)["event"] == event]

    def test_a_file_that_grows_is_read_on_in_each_format(self):
        for name in ("out.jsonl", "out.csv", "out.trig"):
            for count in (1000, 1000, 1357, 2000):
                self.have_ticks(count)
                self.semcep(f"{RUN} --checkpoint state-{name} --output {name} --close-windows")
            self.assert_as_unbroken(name, "--close-windows")

    def test_it_may_stop_after_any_event(self):
        for count in range(1000, 1300, 60 if SANITIZED else 7):
            self.have_ticks(count)
            self.semcep(f"{RESUMABLE} --threads {1 + count % 2}")
        self.assert_as_unbroken()

    def test_a_match_that_was_reported_still_outdoes_its_parts(self):
        rise = "".join(f"{1_700_000_000_000 + 100 * step},A,{step},500\n" for step in range(5))
        for last in (1_700_000_001_050, 1_700_000_005_000):
            rise += f"{last},B,1,500\n"
            self.write("ticks.csv", HEADER + rise)
            self.semcep(RESUMABLE)
            self.assertEqual([json.loads(line)["steps"] for line in self.lines_of("Rise", "out.jsonl")], [5])

    def test_a_solution_that_only_a_filter_needs_is_not_kept(self):
        self.edit(
            "{ FILTER (t.volume > 900) }", "{ ?x :symbol t.symbol . FILTER (?x = :a || t.volume > 900) }"
        )
        self.semcep(RESUMABLE)
        self.have_ticks(1100)
        self.semcep(RESUMABLE)
        self.assert_as_unbroken()

    def test_a_checkpoint_of_format_1_opens_whole(self):
        self.semcep(f"{RUN} --output out.jsonl")
        shutil.copytree(FORMAT_1 / "state", self.folder / "state")
        self.have_ticks(2000)
        errors = self.semcep(RESUMABLE).stderr
        self.assertIn("from 1,000 events", errors)
        self.assertNotIn("afresh", errors)
        self.assert_as_unbroken()

    def test_a_checkpoint_of_queries_and_rules_opens_whole(self):
        shutil.copy(FORMAT_1 / "reasoning" / "program.cep", self.folder)
        self.semcep(f"{RUN} --checkpoint own --output out.jsonl")
        shutil.copytree(FORMAT_1 / "reasoning" / "state", self.folder / "state")
        self.have_ticks(2000)
        self.assertNotIn("afresh", self.semcep(RESUMABLE).stderr)
        self.assert_as_unbroken()

    def test_queries_and_rules_may_stop_after_any_event(self):
        shutil.copy(FORMAT_1 / "reasoning" / "program.cep", self.folder)
        for count in range(1000, 1300, 60 if SANITIZED else 7):
            self.have_ticks(count)
            self.semcep(RESUMABLE)
        self.assert_as_unbroken()

    def test_a_new_input_goes_on_where_the_old_one_ended(self):
        self.semcep(RESUMABLE)
        with self.start("run program.cep --input - --checkpoint state --output out.jsonl") as process:
            process.communicate(HEADER + ticks(1000, 2000))
        self.have_ticks(2000)
        self.assert_as_unbroken()

    def test_a_new_input_comes_after_the_events_that_were_read_ahead(self):
        with self.start(f"{RESUMABLE} --speed 0.1") as process:
            while not self.checkpoints():
                time.sleep(0.01)
            process.terminate()
        self.write("ticks.csv", HEADER + ticks(10, 20))
        errors = self.semcep(f"{RESUMABLE} --on-error skip").stderr
        self.assertIn("10 records rejected", errors)
        self.assertEqual(errors.count("is late"), 1)

    def test_an_input_that_has_changed_is_refused_and_the_output_stays(self):
        self.semcep(RESUMABLE)
        before = self.read("out.jsonl")
        for text, message in {
            ticks(0, 900): "it has 900 events, and 1,000 had been read",
            ticks(0, 10) + ticks(20, 2000): "has changed since the checkpoint",
            ticks(500, 2000): "is late: the checkpoint is at",
        }.items():
            self.write("ticks.csv", HEADER + text)
            self.assertIn(message, self.semcep(RESUMABLE, 1).stderr)
            self.assertEqual(self.read("out.jsonl"), before)

    def test_a_damaged_checkpoint_gives_way_to_the_one_before(self):
        for count, damage in enumerate(
            [lambda old: old[:-9], lambda old: old[:99] + b"x" + old[100:], lambda _: b""]
        ):
            self.have_ticks(1000 + 300 * count)
            self.semcep(RESUMABLE)
            newest = self.checkpoints()[-1]
            newest.write_bytes(damage(newest.read_bytes()))
            self.assertIn(
                f"{newest.name}: warning: this checkpoint is damaged", self.semcep(RESUMABLE).stderr
            )
            self.assert_as_unbroken()

    def test_with_all_damaged_nothing_is_touched(self):
        self.semcep(RESUMABLE)
        self.have_ticks(1500)
        self.semcep(RESUMABLE)
        for checkpoint in self.checkpoints():
            checkpoint.write_text("spoilt")
        self.assertIn("no checkpoint in state can be resumed", self.semcep(RESUMABLE, 1).stderr)
        self.assert_as_unbroken()

    def test_layout_comments_and_prefixes_are_no_edit(self):
        self.semcep(RESUMABLE)
        self.edit("  WITHIN 1s", "# one second\n\tWITHIN   1s")
        self.edit(":sector", "<http://example.org/sector>")
        self.have_ticks(2000)
        self.assertNotIn("afresh", self.semcep(RESUMABLE).stderr)
        self.assert_as_unbroken()

    def test_an_edit_restarts_only_what_depends_on_it(self):
        self.semcep(RESUMABLE)
        self.edit("STREAM ticks", "STREAM unused EVERY 1h\nSTREAM ticks")
        self.edit(
            "EVENT Contagion", "EVENT New { MATCH ticks AS t { FILTER (t.volume = 7) } }\nEVENT Contagion"
        )
        self.have_ticks(2000)
        errors = self.semcep(f"{RESUMABLE} --param least=50").stderr
        self.assertIn("starting afresh: New, Quiet, Calm\n", errors)
        self.semcep(f"{RUN} --output whole.jsonl")
        for event in ("Contagion", "Rise"):
            self.assertEqual(self.lines_of(event, "out.jsonl"), self.lines_of(event, "whole.jsonl"))

        self.edit("> 900", "> 901")
        self.assertIn("afresh: Contagion, Quiet, Calm\n", self.semcep(f"{RESUMABLE} --param least=50").stderr)
        self.edit("OVER 3s", "OVER 4s")
        self.assertIn(
            "afresh: ticks, New, Contagion, Quiet, Rise, Calm, Mixed\n", self.semcep(RESUMABLE).stderr
        )

    def test_other_columns_are_not_added_to_a_csv_file(self):
        command = f"{RUN} --checkpoint state --output out.csv"
        self.semcep(command)
        before = self.read("out.csv")
        self.edit("AS steps", "AS rises")
        self.assertIn("other columns", self.semcep(command, 2).stderr)
        self.assertEqual(self.read("out.csv"), before)

    def test_an_output_that_was_moved_away_starts_anew(self):
        self.semcep(RESUMABLE)
        (self.folder / "out.jsonl").rename(self.folder / "old.jsonl")
        self.have_ticks(2000)
        self.assertIn("new matches are added at its end", self.semcep(RESUMABLE).stderr)
        self.assertEqual(self.read("old.jsonl") + self.read("out.jsonl"), self.semcep(RUN).stdout)

    def test_a_folder_serves_one_run_and_an_interrupt_leaves_a_checkpoint(self):
        with self.start(f"{RUN} --checkpoint state --speed 2 --checkpoint-every 1h") as process:
            first = process.stdout.readline()
            while not self.checkpoints():
                time.sleep(0.01)
            self.assertIn("another run", self.semcep(RESUMABLE, 1).stderr)
            process.send_signal(signal.SIGTERM)
            first += process.stdout.read()
        self.assertEqual(first + self.semcep(f"{RUN} --checkpoint state").stdout, self.semcep(RUN).stdout)

    def test_an_input_that_cannot_be_read_empties_no_output(self):
        self.write("ticks.csv", "time,symbol\n1,A\n")
        self.write("out.csv", "precious")
        self.assertIn("price", self.semcep(f"{RUN} --output out.csv", 1).stderr)
        self.assertEqual(self.read("out.csv"), "precious")


unittest.main()
