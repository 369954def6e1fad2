"""`ALL a+` doubles its runs with each event. The run must end with an error of its own, within its limit."""

import re
import resource
import subprocess
import unittest

from harness import SEMCEP, CommandTest, unsanitized

ADDRESS_SPACE = 2 << 30
SLACK_MB = 32  # for the executable and its buffers


def cap_address_space() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


@unsanitized
class Explosion(CommandTest):
    def check(self, clauses: str, *options: str) -> int:
        """Returns the limit that the message names, in MB."""
        (self.folder / "p.cep").write_text(
            "STREAM ticks (time TIMESTAMP, price DOUBLE)\n"
            "EVENT Harmless { MATCH ticks AS t }\n"
            f"EVENT Subsets {{ MATCH ALL ticks AS a+ WITHIN 1h {clauses} }}\n"
        )
        ticks = "".join(f"{1_709_544_600 + second},{second}\n" for second in range(200))
        (self.folder / "t.csv").write_text("time,price\n" + ticks)
        done = subprocess.run(
            ["time", "--format", "peak %M", SEMCEP, "run", "p.cep", "--input", "t.csv", *options],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=cap_address_space,
            check=False,
        )
        self.assertEqual(done.returncode, 1, done.stderr)
        found = re.search(
            r"error: p.cep:3:7: .* 'Subsets' need more than the ([\d,]+) MB.*\nhint: (.*)\n(?s:.*)peak (\d+)",
            done.stderr,
        )
        assert found, done.stderr
        for clause in ("NEXT", "STRICT", "WITHIN", "PARTITION BY", "TIMES", "--max-memory"):
            self.assertIn(clause, found[2])
        limit, peak = int(found[1].replace(",", "")), int(found[3]) >> 10
        print(f"limit {limit} MB, peak resident {peak} MB: {clauses}")
        self.assertLess(peak, limit + SLACK_MB)
        return limit

    def test_a_given_limit(self) -> None:
        for clauses in ("", "SELECT COUNT(a) AS n", "HAVING (COUNT(a) > 100)", "LONGEST"):
            with self.subTest(clauses):
                self.assertEqual(self.check(clauses, "--max-memory", "64MB"), 64)

    def test_the_default_limit_heeds_the_address_space(self) -> None:
        for clauses, threads in (("SELECT COUNT(a) AS n", "1"), ("LONGEST", "2")):
            with self.subTest(clauses):
                self.assertLessEqual(self.check(clauses, "--threads", threads), ADDRESS_SPACE >> 21)


class Windows(CommandTest):
    def test_one_that_is_shorter_than_its_step_drops_what_it_will_not_hold(self) -> None:
        rows = "".join(f"{1_600_002_000_000 + 10 * row},{row}\n" for row in range(360_001))
        (self.folder / "s.csv").write_text("time,v\n" + rows)
        for size, least in (("EVENTS 10", 359_990), ("RANGE 1s", 359_900)):
            (self.folder / "p.cep").write_text(
                "STREAM s (time TIMESTAMP, v INTEGER)\n"
                f"SELECT (MIN(?v) AS ?least) FROM STREAM s [{size} STEP 1h] {{ [] <urn:semcep:v> ?v }}"
            )
            done = self.semcep("run p.cep --input s.csv --max-memory 2MB")
            self.assertIn(f'"least":{least}}}', done.stdout)


class Output(CommandTest):
    """Matches that only wait to be written."""

    def run_with(self, statements: str, values: list[int], *options: str) -> subprocess.CompletedProcess[str]:
        (self.folder / "p.cep").write_text(f"STREAM s (time TIMESTAMP, k INTEGER, v INTEGER)\n{statements}\n")
        rows = "".join(f"{1_600_000_000_000 + row},{row % 2},{v}\n" for row, v in enumerate(values))
        (self.folder / "s.csv").write_text("time,k,v\n" + rows)
        call = [SEMCEP, "run", "p.cep", "--input", "s.csv", "--max-memory", "2MB", *options]
        return subprocess.run(call, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_threads_need_no_room_for_all_matches_of_a_round(self) -> None:
        pairs = (
            "EVENT Pairs { MATCH ALL s AS a SEQ s AS b WITHIN 1h PARTITION BY k SELECT a.v AS x, b.v AS y }"
        )
        one, two = (self.run_with(pairs, list(range(500)), "--threads", threads) for threads in "12")
        self.assertEqual(two.returncode, 0, two.stderr)
        self.assertEqual(two.stdout.count("\n"), 250 * 249)
        self.assertTrue(one.stdout == two.stdout)

    def test_idle_statements_need_no_room_for_the_matches_of_others(self) -> None:
        busy = [f"EVENT Busy{n} {{ MATCH s AS a SELECT a.v AS v }}" for n in range(2)]
        idle = [f"EVENT Idle{n} {{ MATCH s AS a {{ FILTER (a.v = -{n + 1}) }} }}" for n in range(512)]
        done = self.run_with("\n".join(busy + idle), [1] * 30_000)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.count("\n"), 60_000)

    def test_too_many_matches_of_one_event_are_blamed_on_their_statement(self) -> None:
        steps = " SEQ ".join(f"s AS {alias} {{ FILTER ({alias}.v = 1) }}" for alias in "abc")
        done = self.run_with(
            "EVENT Innocent { MATCH s AS a SEQ s AS b { FILTER (b.v < a.v - 9) } WITHIN 1h }\n"
            f"EVENT Guilty {{ MATCH ALL {steps} SEQ s AS d {{ FILTER (d.v = 2) }} WITHIN 1h }}",
            [1] * 100 + [0] * 900 + [2],
        )
        self.assertEqual(done.returncode, 1)
        self.assertIn("'Guilty' need more", done.stderr)


if __name__ == "__main__":
    unittest.main()
