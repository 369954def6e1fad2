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


if __name__ == "__main__":
    unittest.main()
