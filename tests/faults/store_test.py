"""A store that is killed, full, damaged or shared loses nothing that was committed."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from faults import HANG_SECONDS, HEADER, NEW, OLD, FaultTest, file_limit, lines_of, ticks, triples
from harness import SEMCEP

PAGE = os.sysconf("SC_PAGE_SIZE")
READERS = [
    "kb info store",
    "kb dump store",
    "kb query store 'SELECT * { ?s ?p ?o } ORDER BY ?s'",
    "run known.cep --input ticks.csv --kb store",
]
WRITERS = ["kb load store new.nt", "kb update store 'LOAD <new.nt>'"]


class Kills(FaultTest):
    def kill_at_random(self, command, prepare, check, kills=50):
        """Only a kill that finds the process alive counts."""
        generator = random.Random(1)
        prepare()
        started = time.monotonic()
        self.assert_ends(self.call(command), 0)
        seconds = time.monotonic() - started
        while kills > 0:
            prepare()
            with self.running(command) as writer:
                try:
                    writer.wait(generator.uniform(0, 1.1 * seconds))
                    seconds *= 0.95
                except subprocess.TimeoutExpired:
                    writer.kill()
                self.assertIn(writer.wait(), [0, -signal.SIGKILL])
            kills -= writer.returncode != 0
            check(is_acknowledged=writer.returncode == 0)

    def restore(self):
        if not hasattr(self, "saved"):
            self.saved = self.data.read_bytes()
        self.data.write_bytes(self.saved)

    def assert_old_or_new(self, is_acknowledged):
        found = self.contents()
        self.assertTrue(found == lines_of(OLD, NEW) or (found == lines_of(OLD) and not is_acknowledged))
        self.assert_ends(self.call("kb update store 'INSERT DATA { <x:a> <x:p> <x:b> }'"), 0)
        self.assertEqual(
            json.loads(self.semcep("kb info store --format json").stdout)["triples"], len(found) + 1
        )

    def test_a_load_into_a_store(self):
        self.kill_at_random(WRITERS[0], self.restore, self.assert_old_or_new)

    def test_an_update(self):
        self.kill_at_random(WRITERS[1], self.restore, self.assert_old_or_new, kills=20)

    def test_a_first_load(self):
        def check(is_acknowledged):
            done = self.call("kb dump store")
            if done.returncode != 0 and not is_acknowledged:
                self.assert_ends(done, 1, "store is not a store")
                self.semcep("kb load store new.nt")
            self.assert_holds(NEW)

        self.kill_at_random(WRITERS[0], lambda: shutil.rmtree(self.data.parent), check)

    def test_a_killed_first_load_is_named(self):
        with self.running("kb load fresh -") as load:
            self.send(load, NEW)
        self.assert_ends(self.call("kb info fresh"), 1, "its first load is under way, or was killed")
        (self.folder / "fresh/semcep-a1B2c3").touch()
        self.semcep("kb load fresh old.nt")
        self.assert_holds(OLD, store="fresh")

    def test_a_reader_outlives_a_killed_writer(self):
        with self.running("run known.cep --input - --kb store") as run:
            self.send(run, HEADER + ticks(1))
            self.assertIn("old0", run.stdout.readline())
            with self.running("kb load store -") as load:
                self.send(load, triples("lost", 20000))
            self.assert_ends(self.call(WRITERS[0]), 0)
            time.sleep(1)  # within which a run sees a commit
            self.send(run, ticks(1, "lost0") + ticks(1, "new0"))
            done = self.end_of(run)
        self.assert_ends(done, 0, "2 matches from 3 events")
        self.assertIn("new0", done.stdout)


class FullDisks(FaultTest):
    def test_a_writer_that_runs_out_at_any_size(self):
        before = self.data.stat().st_size
        shutil.copytree(self.data.parent, self.folder / "copy")
        self.semcep("kb load copy new.nt")
        after = (self.folder / "copy/data.mdb").stat().st_size
        generator = random.Random(1)
        for size in [before, before + 1, *generator.sample(range(before, after), 6), after - 1]:
            for command in WRITERS:
                with self.subTest(command, size=size):
                    done = self.call(command, preexec_fn=file_limit(size))
                    self.assert_ends(done, 1, "cannot write the store store: File too large")
                    self.assertEqual(self.data.stat().st_size, before)
                    self.assert_holds(OLD)
        self.semcep(WRITERS[0])
        self.assert_holds(OLD, NEW)

    def test_a_first_load_leaves_nothing(self):
        for size in [0, 100, PAGE, 3 * PAGE, 200_000]:
            with self.subTest(size):
                self.assert_ends(
                    self.call("kb load fresh new.nt", preexec_fn=file_limit(size)), 1, "cannot write"
                )
                self.assertFalse((self.folder / "fresh").exists())

    def test_a_small_file_system(self):
        (self.folder / "disk").mkdir()

        def on_small_disk(script):
            command = [
                "unshare",
                "-Urm",
                "sh",
                "-c",
                f"mount -t tmpfs -o size=1m none disk && {script}",
                SEMCEP,
            ]
            return subprocess.run(
                command, cwd=self.folder, capture_output=True, text=True, timeout=HANG_SECONDS, check=False
            )

        if not shutil.which("unshare") or on_small_disk("true").returncode != 0:
            self.skipTest("this user cannot mount a file system of its own")
        done = on_small_disk("""
            "$0" kb load disk/store old.nt && ! "$0" kb load disk/store new.nt &&
            head -c 100000 new.nt > disk/room && ! cat /dev/zero > disk/rest &&
            "$0" kb dump disk/store""")
        self.assert_ends(done, 0, "cannot write the store disk/store: No space left on device")
        self.assertTrue(lines_of(done.stdout) == lines_of(OLD))
        done = on_small_disk("""
            mkdir disk/store && cp store/data.mdb disk/store && ! cat /dev/zero > disk/rest &&
            "$0" kb info disk/store""")
        self.assert_ends(done, 1, "cannot open the store disk/store: No space left on device")


class Damage(FaultTest):
    def assert_refused(self, content, message):
        self.data.write_bytes(content)
        for command in READERS + WRITERS:
            with self.subTest(command, size=len(content)):
                self.assert_ends(self.call(command), 1, message)
                self.assertTrue(self.data.read_bytes() == content)

    def test_a_file_that_is_cut_short(self):
        whole = self.data.read_bytes()
        for size in [0, 100, PAGE, 2 * PAGE, len(whole) // 2, len(whole) - PAGE, len(whole) - 1]:
            self.assert_refused(whole[:size], "store: the store is damaged")

    def test_another_file_in_its_place(self):
        self.assert_refused(OLD.encode(), "store: the store is damaged")

    def test_a_spoilt_commit_number_undoes_no_commit(self):
        self.assert_ends(self.call("kb update store 'INSERT DATA { <x:a> <x:p> <x:b> }'"), 0)
        whole = self.data.read_bytes()
        for place in [144, 150, PAGE + 144, PAGE + 150]:
            self.assert_refused(whole[:place] + b"\x55" + whole[place + 1 :], "commit numbers")

    def test_a_newer_format(self):
        self.assert_refused(self.data.read_bytes().replace(b"format1", b"format3"), "use a newer semcep")

    def test_a_spoilt_lock_file_does_no_harm(self):
        for content in [b"", b"x" * 100, b"x" * 100_000]:
            (self.folder / "store/lock.mdb").write_bytes(content)
            self.assert_holds(OLD)

    def test_spoilt_bytes_give_the_right_answer_or_an_error(self):
        whole = self.data.read_bytes()
        answers = {command: self.call(command).stdout for command in READERS}
        generator = random.Random(1)
        refusals = 0
        for _ in range(40):
            spoilt = bytearray(whole)
            start = generator.randrange(2 * PAGE, len(whole) - PAGE)
            length = generator.choice([1, 64, PAGE])
            spoilt[start : start + length] = generator.randbytes(length)
            for command in [*READERS, generator.choice(WRITERS)]:
                self.data.write_bytes(spoilt)
                with self.subTest(command, start=start, length=length):
                    done = self.call(command)
                    if done.returncode == 0:
                        self.assertTrue(done.stdout == answers.get(command, ""))
                    else:
                        self.assert_ends(done, 1, "damaged")
                        refusals += 1
        self.assertGreater(refusals, 20)

    def test_free_pages_that_were_never_written_are_no_damage(self):
        short = 0
        for _ in range(6):
            self.assert_ends(self.call("kb update store 'COPY DEFAULT TO <x:g> ; CLEAR GRAPH <x:g>'"), 0)
            short += (
                self.data.stat().st_size
                < json.loads(self.semcep("kb info store --format json").stdout)["bytes"]
            )
            self.assert_holds(OLD)
        self.assertGreater(short, 0)


class Sharing(FaultTest):
    def test_two_readers_see_whole_commits_of_a_writer(self):
        parts = [OLD, *(triples(f"part{number}_", 2000) for number in range(12))]

        def write():
            for part in parts[1:]:
                (self.folder / "part.nt").write_text(part)
                self.semcep("kb load store part.nt")

        def read(writer):
            seen = []
            while len(seen) < 2 or seen[-1] < len(parts):
                is_last = writer.done()
                found = self.contents()
                seen.append(len(found) // 2000)
                self.assertTrue(found == lines_of(*parts[: seen[-1]]))
                self.assertTrue(seen[-1] == len(parts) or not is_last)
            self.assertEqual(seen, sorted(seen))

        with ThreadPoolExecutor(3) as pool:
            writer = pool.submit(write)
            for task in [writer, pool.submit(read, writer), pool.submit(read, writer)]:
                task.result()

    def test_two_readers_keep_their_commit_while_a_writer_replaces_it(self):
        self.semcep(WRITERS[0])
        with self.running("kb dump store") as first, self.running("kb dump store") as second:
            starts = {reader: reader.stdout.readline() for reader in [first, second]}
            for _ in range(3):
                self.assert_ends(self.call("kb update store 'CLEAR ALL ; LOAD <old.nt>'"), 0)
            for reader, start in starts.items():
                self.assertTrue(lines_of(start, reader.stdout.read()) == lines_of(OLD, NEW))
                self.assertEqual(reader.wait(HANG_SECONDS), 0)
        self.assert_holds(OLD)

    def test_a_load_that_has_waited_for_a_first_load_that_fails(self):
        with self.running("kb load fresh -") as first:
            self.send(first, NEW)
            with self.running("kb load fresh old.nt") as second:
                self.assertIn("waiting", second.stderr.readline())
                self.send(first, "<x:half")
                self.assert_ends(self.end_of(first), 1)
                self.assert_ends(self.end_of(second), 0)
        self.assert_holds(OLD, store="fresh")


if __name__ == "__main__":
    unittest.main()
