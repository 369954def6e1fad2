"""Has Maven run the tests of java/ beside a Kafka broker and build the jars, and then tries those."""

import os
import subprocess
import tempfile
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
    return subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", timeout=300, check=False
    )


class Jars(unittest.TestCase):
    def test_the_job_runs_with_no_flink_installed(self) -> None:
        done = run(ROOT / "scripts" / "flink", "run", *EXAMPLE)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn('"event"', done.stdout)
        self.assertCountEqual(done.stdout.splitlines(), run(SEMCEP, "run", *EXAMPLE).stdout.splitlines())

    def test_flinks_client_runs_the_jar_in_a_class_loader_of_its_own(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            hosts = ["rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"]
            Path(folder, "config.yaml").write_text("".join(f"{key}: 127.0.0.1\n" for key in hosts))
            flink = ["java", "--class-path", (BUILD / "flink" / "flink.classpath").read_text()]
            flink += ["--add-opens=java.base/java.util=ALL-UNNAMED"]  # as a distribution does
            flink += ["org.apache.flink.client.cli.CliFrontend", "run", "--target", "local", "-p", "2"]
            job = BUILD / "flink" / "semcep-flink-job.jar"
            done = run("env", f"FLINK_CONF_DIR={folder}", *flink, job, *EXAMPLE, "--output", f"{folder}/out")
            self.assertEqual(done.returncode, 0, done.stderr)
            found = "".join(part.read_text() for part in Path(folder, "out").glob("part-*"))
        self.assertIn('"event"', found)
        self.assertCountEqual(found.splitlines(), run(SEMCEP, "run", *EXAMPLE).stdout.splitlines())

    def test_a_wrong_call_has_status_2(self) -> None:
        done = run(ROOT / "scripts" / "flink", "run", *EXAMPLE, "--emit", "Nothing")
        self.assertEqual(done.returncode, 2)
        self.assertTrue(
            done.stderr.startswith("semcep: --emit: the program has no complex event"), done.stderr
        )

    def test_a_failure_is_one_message_and_no_endless_restart(self) -> None:
        for options, status, message in [
            (["--kb", "absent-é.ttl", "-Dexecution.checkpointing.interval=1s"], 1, "absent-é.ttl"),
            (["-Dexecution.state-recovery.path=/dev/null/absent"], 1, "Cannot find checkpoint or savepoint"),
            (["-Dparallelism.default=many"], 2, "'many'"),
        ]:
            with self.subTest(options):
                done = run("env", "LC_ALL=C", ROOT / "scripts" / "flink", "run", *EXAMPLE, *options)
                self.assertEqual(done.returncode, status, done.stderr)
                self.assertRegex(done.stderr, f"^semcep: .*{message}.*\n$")

    def test_explain_says_what_runs_in_one_task(self) -> None:
        text = run(SEMCEP, "explain", ROOT / "tests" / "flink" / "market.cep", "--kb", "companies.ttl").stdout
        self.assertRegex(text, "Recovery, Unanswered, Climb +in any number of tasks, by symbol")
        self.assertRegex(text, "Reaction, active +in one task, because 'Reaction' has no PARTITION BY")
        self.assertIn("ticks is enriched and filtered before the shuffle", text)

    def test_help_is_in_the_jar(self) -> None:
        self.assertIn("--max-delay DURATION", run(ROOT / "scripts" / "flink", "run", "--help").stdout)

    def test_the_library_exports_only_its_functions(self) -> None:
        library = BUILD / "flink" / "native" / "libsemcep_jni_engine.so"
        names = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).stdout.split()
        self.assertIn("Java_semcep_flink_runtime_Native_route", names)
        self.assertEqual([name for name in names if not name.startswith("Java_semcep_flink_")], [])


if __name__ == "__main__":
    unittest.main()
