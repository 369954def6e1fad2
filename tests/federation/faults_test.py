"""No match is lost or repeated when a link breaks, a node is killed or the other node changes its mind."""

import random
import shutil
import signal
import time
import unittest

from harness import SANITIZED
from nodes import BIG, CARS, CHECKPOINTS, END, PREFIX, SECTORS, SUMS, TESTS, TICKS, NodeTest, ticks
from programs import NEWS, news
from serving import TOKEN, wait_until

KILLS = 3 if SANITIZED else 8
RESUMING = f"--kb kb.ttl {CHECKPOINTS}"
SILENT = """EVENT Silent { MATCH ticks AS a { FILTER (a.volume > 90) } SEQ NOT ticks AS b
  WITHIN 2s PARTITION BY symbol SELECT a.symbol AS symbol }
RULES CLOCK 1s { hot(S) :- ticks(S, _, V) [3 sec], V > 90. #show hot/1. }
"""
MIXED = BIG + CARS + SUMS + SECTORS + SILENT


class Faults(NodeTest):
    def setUp(self):
        super().setUp()
        self.dice = random.Random(1)
        self.lines = [*ticks(8000), END]
        self.write_program(MIXED)
        self.wanted = self.answer(self.lines, "--kb kb.ttl")
        size = len(self.lines) // (KILLS + 1) + 1
        self.parts = [self.lines[begin : begin + size] for begin in range(0, len(self.lines), size)]

    def feed(self, run, part):
        """Returns a random while after the reader has begun to report on it."""
        before = len(run.matches())
        self.post(part)
        run.wait_until(lambda: len(run.matches()) > before)
        time.sleep(self.dice.uniform(0, 0.05))

    def test_a_link_that_is_cut_in_mid_frame(self):
        self.publish("--kb ../kb.ttl")
        self.post(self.lines)
        self.relay.allowance = lambda: self.dice.randrange(10_000, 40_000) << len(self.relay.requests) // 8
        for query in ["", "?push=none"]:
            self.relay.requests.clear()
            self.assert_same(self.output_of(self.read("--kb kb.ttl", query)), self.wanted)
            self.assertGreater(len(self.relay.requests), 2)

    def test_killing_the_reader(self):
        self.publish("--kb ../kb.ttl --retain 1MB")
        for part in self.parts[:-1]:
            run = self.read(RESUMING)
            self.feed(run, part)
            # One checkpoint is certain, for the last assertions.
            if part is self.parts[-2]:
                run.stop()
            run.kill()
        self.post(self.parts[-1])
        run = self.read(RESUMING)
        self.assert_same(self.output_of(run), self.wanted)
        self.assertRegex(run.notes(), r"^state: note: resuming at [^;\n]*\n[^\n]*\n$")
        self.assertIn(b"statement Sums", self.relay.requests[-1], "it has brought the state back")

    def test_killing_the_publisher(self):
        self.publish("--kb ../kb.ttl")
        run = self.read("--kb kb.ttl")
        for number, part in enumerate(self.parts[:-1]):
            if number % 2 == 0:
                self.feed(run, part)
            else:
                self.post(part)
            self.peer.stop(signal.SIGKILL)
            self.peer.start()
        self.post(self.parts[-1])
        self.assert_same(self.output_of(run), self.wanted)
        self.assertNotIn("declines", run.notes())

    def test_rows_that_wait_for_another_stream_outlast_a_kill(self):
        self.publish("--kb ../kb.ttl")
        self.post(self.lines)
        self.write("news.cep", NEWS)
        other = self.serve("other", "../news.cep --publish news --max-delay 0s")
        told = [*news(1000).splitlines(keepends=True), END]
        self.write("news.jsonl", "".join(told))
        self.write_program(
            BIG + SUMS + "EVENT Told { MATCH news }\n" + SILENT.split("RULES")[0], NEWS + TICKS
        )
        self.assertEqual(self.pushed("--input news=news.jsonl")["statements"], ["Silent", "Sums"])
        options = f"{CHECKPOINTS} --idle 1h --input news=semcep://127.0.0.1:{other.port}/news"
        for begin in range(0, 900, 300):
            other.post("".join(told[begin : begin + 300]), "news")
            run = self.read(options)
            run.wait_until(
                lambda run=run, begin=begin: run.output.exists()
                and run.output.read_text().count("Told") > begin + 290
            )
            time.sleep(self.dice.uniform(0, 0.1))
            run.kill()
        other.post("".join(told[900:]), "news")
        self.assert_same(
            self.output_of(self.read(options)), self.answer(self.lines, "--input news=news.jsonl")
        )

    def test_rows_do_not_pile_up_while_another_stream_is_behind(self):
        self.publish()
        for end in range(500, len(self.lines), 500):  # each is a record of the log, whose rows come at once
            self.post(self.lines[end - 500 : end], 500)
            self.peer.wait_for("streams", events=end)
        self.post([END])
        self.write("news.cep", NEWS)
        other = self.serve("other", "../news.cep --publish news --max-delay 0s")
        self.write("news.jsonl", news(0) + END)
        other.post(news(0), "news")
        high = "EVENT High { MATCH Sums AS a { FILTER (a.sum > 1700) } SUPPRESS 1s }\n"
        self.write_program(
            SUMS.replace("STEP 10s", "STEP 50ms") + high + "EVENT Told { MATCH news }\n", NEWS + TICKS
        )
        emit = "--emit High --emit Told --emit Done"
        options = f"{CHECKPOINTS} {emit} --idle 1h --input news=semcep://127.0.0.1:{other.port}/news"
        run = self.read(options)
        run.wait_until(lambda: self.relay.bytes > 2_500_000 and len(run.matches()) >= 2)
        run.stop()
        # The rows that it has taken are in its checkpoint.
        sizes = [path.stat().st_size for path in (self.folder / "state").glob("checkpoint-*")]
        self.assertLess(max(sizes), 700_000)
        run = self.read(options)
        other.post(END, "news")
        answer = self.answer(self.lines, f"{emit} --input news=news.jsonl")
        self.assertIn("High", answer)
        self.assert_same(self.output_of(run), answer)

    def test_statements_come_home_with_their_state_when_the_node_declines(self):
        self.publish("--kb ../kb.ttl --retain 1MB")
        run = self.read(RESUMING)
        self.feed(run, self.lines[:3000])
        self.restart_peer("--accept-push filters")
        self.feed(run, self.lines[3000:5000])
        run.wait_for_note("declines what is pushed")
        run.kill()
        self.restart_peer("--kb ../kb.ttl")
        self.post(self.lines[5000:])
        self.assert_same(self.output_of(self.read(RESUMING)), self.wanted)

    def test_pushing_may_be_turned_off_and_on_between_runs(self):
        self.publish("--kb ../kb.ttl")
        for queries in [("", "?push=none"), ("?push=none", "")]:
            shutil.rmtree(self.folder / "state", ignore_errors=True)
            self.peer.stop()
            shutil.rmtree(self.folder / "peer/semcep-state")
            self.peer.start()
            (self.folder / "out.jsonl").unlink(missing_ok=True)
            run = self.read(RESUMING, queries[0])
            self.feed(run, self.lines[:4000])
            run.stop()
            self.post(self.lines[4000:])
            run = self.read(RESUMING, queries[1])
            self.assert_same(self.output_of(run), self.wanted)
            self.assertNotIn("afresh", run.notes())


class Gaps(NodeTest):
    def leave_a_reader_behind(self):
        self.write_program(BIG + SUMS)
        self.lines = ticks(3000)
        self.publish("--retain 32KB")
        self.post_slowly(0, 200)
        run = self.read(CHECKPOINTS)
        run.wait_until(run.matches)
        run.stop()

    def post_slowly(self, begin, end):
        """So that each post is a record of its own."""
        for at in range(begin, end, 100):
            self.post(self.lines[at : at + 100])
            self.peer.wait_for("streams", events=at + 100)

    def segments(self):
        return sorted((self.folder / "peer/semcep-state/programs/streams/published/ticks").iterdir())

    def test_the_log_is_bounded_and_a_gap_is_never_passed_unseen(self):
        def is_bounded():
            try:
                return sum(each.stat().st_size for each in self.segments()) < 33 << 10
            except FileNotFoundError:
                return False

        self.leave_a_reader_behind()
        self.post_slowly(200, 3000)
        self.post([END])
        wait_until(is_bounded, "old segments to go")
        self.assertRegex(self.read(CHECKPOINTS).end(1), "no longer has the events(.|\n)*skip-gaps")
        run = self.read(CHECKPOINTS, "?skip-gaps")
        rows = self.output_of(run).splitlines()
        self.assertIn("warning: the node no longer has", run.notes())
        self.assertEqual(rows[-12:], self.answer([*self.lines, END]).splitlines()[-12:])

    def test_another_log_is_not_taken_for_the_same(self):
        self.leave_a_reader_behind()
        self.peer.stop()
        shutil.rmtree(self.folder / "peer/semcep-state")
        self.peer.start()
        self.post(self.lines[:200])
        self.assertIn("no longer has the events", self.read(CHECKPOINTS).end(1))

    def test_events_that_came_while_it_did_not_publish_are_a_gap(self):
        self.leave_a_reader_behind()
        self.peer.stop()
        self.peer.arguments = "../streams.cep --max-delay 0s"
        self.write("streams.cep", TICKS + BIG)
        self.peer.start()
        self.post(self.lines[200:300])
        self.peer.wait_for("streams", events=100)
        self.restart_peer("")
        self.assertIn("no longer has the events", self.read(CHECKPOINTS).end(1))

    def test_a_new_type_is_given_to_the_events_that_were_logged(self):
        lines, wider = [*ticks(600), END], TICKS.replace("volume INTEGER", "volume DOUBLE")
        self.publish()
        self.post(lines[:300])
        self.peer.wait_for("streams", events=300)
        self.write("streams.cep", wider)
        self.restart_peer("")
        self.post(lines[300:])
        self.write_program(BIG + SUMS, wider)
        self.assert_same(self.output_of(self.read()), self.answer(lines))

    def test_a_reader_is_told_that_the_publishing_program_has_failed(self):
        lines, greedy = [*ticks(3000), END], SUMS.replace("RANGE 20s", "RANGE 2000s")
        self.publish("--max-memory 64KB", PREFIX + TICKS + greedy)
        self.write_program(BIG)
        self.post(lines[:50])
        run = self.read(query="?push=none")
        run.wait_until(run.matches)
        self.post(lines[50:], size=len(lines))
        run.wait_for_note("the node ended the stream")
        self.restart_peer("")
        self.assert_same(self.output_of(run), self.answer(lines))

    def test_damage_is_a_gap(self):
        self.leave_a_reader_behind()
        first = self.segments()[0]
        damaged = bytearray(first.read_bytes())
        damaged[100] ^= 1
        first.write_bytes(damaged)
        self.assertIn("no longer has the events", self.read().end(1))
        run = self.read(query="?skip-gaps")
        run.wait_for_note("going on with new events")

    def test_damage_in_mid_log_is_skipped_in_the_end(self):
        self.leave_a_reader_behind()
        last = self.segments()[-1]
        last.write_bytes(last.read_bytes()[:-1] + b"\xff")
        self.read(query="?skip-gaps").wait_for_note("going on with new events")


class Formats(NodeTest):
    """format-1/ has a publisher after 500 ticks, and a reader after 400. Later versions must go on."""

    FIXTURE = TESTS / "federation/format-1"

    def read_through_proxy(self):
        """A checkpoint knows its source by the URL, so that cannot have the port of the day."""
        self.url = "semcep://peer.invalid/ticks"
        proxy = ["env", f"http_proxy=http://127.0.0.1:{self.relay.port}"]
        return self.read(RESUMING, f"?token={TOKEN}", proxy)

    def setUp(self):
        super().setUp()
        self.lines = ticks(1000)
        self.write_program(BIG + SUMS + SILENT)

    def test_both_nodes_go_on(self):
        shutil.copytree(self.FIXTURE, self.folder, dirs_exist_ok=True)
        self.publish(token=TOKEN)
        self.post([*self.lines[500:], END])
        run = self.read_through_proxy()
        self.assert_same(self.output_of(run), self.answer([*self.lines, END]))
        self.assertIn(b"statement Sums", self.relay.requests[-1])
        self.assertNotRegex(run.notes(), "afresh|declines|warning")


if __name__ == "__main__":
    unittest.main()
