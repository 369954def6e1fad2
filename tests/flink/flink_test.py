"""Has Maven run the tests of java/ beside a Kafka broker and build the jars, and then tries those."""

import os
import subprocess
import unittest
from pathlib import Path

from broker import PASSWORD, USER, Broker
from harness import SEMCEP

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SEMCEP_BUILD"])
EXAMPLE = ["shock.cep", "--input", "ticks.csv", "--kb", "companies.ttl"]


def setUpModule() -> None:
    with Broker() as broker:
        kafka = {
            "KAFKA_ADDRESS": broker.address,
            "KAFKA_SECURE_ADDRESS": f"{USER}:{PASSWORD}@{broker.secure_address}",
            "KAFKA_CERTIFICATE": str(broker.certificate),
            "MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        }
        maven = ["mvn", "--batch-mode", "--no-transfer-progress", f"-Dsemcep.build={BUILD}", "package"]
        subprocess.run(maven, cwd=ROOT / "bindings" / "flink", env={**os.environ, **kafka}, check=True)


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    folder = ROOT / "examples" / "supply-chain"
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


class Jars(unittest.TestCase):
    def test_the_job_runs_with_no_flink_installed(self) -> None:
        done = run(ROOT / "scripts" / "flink", "run", *EXAMPLE)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn('"event"', done.stdout)
        self.assertEqual(done.stdout, run(SEMCEP, "run", *EXAMPLE).stdout)

    def test_a_wrong_call_has_status_2(self) -> None:
        done = run(ROOT / "scripts" / "flink", "run", *EXAMPLE, "--emit", "Nothing")
        self.assertEqual(done.returncode, 2)
        self.assertTrue(done.stderr.startswith("semcep: --emit: the program has no complex event"), done.stderr)

    def test_help_is_in_the_jar(self) -> None:
        self.assertIn("--max-delay DURATION", run(ROOT / "scripts" / "flink", "run", "--help").stdout)

    def test_the_library_exports_only_its_functions(self) -> None:
        library = BUILD / "flink" / "native" / "libsemcep_jni_engine.so"
        names = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).stdout.split()
        self.assertIn("Java_semcep_flink_runtime_Native_route", names)
        self.assertEqual([name for name in names if not name.startswith("Java_semcep_flink_")], [])


if __name__ == "__main__":
    unittest.main()
