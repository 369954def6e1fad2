"""Runs the program against a real broker, which all the tests share."""

import json
import os
import random
import signal
import subprocess
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

from broker import PASSWORD, SECONDS, USER, Broker, wait_until
from harness import SANITIZED, SEMCEP, CommandTest
from servers import Virtuoso

BROKER = Broker()
STREAM = "STREAM ticks (time TIMESTAMP, symbol STRING, price INTEGER)\n"
EACH = STREAM + "EVENT Each { MATCH ticks AS t SELECT t.price AS price }"
RISE = """EVENT Rise {
  MATCH ticks AS a SEQ ticks AS b { FILTER (b.price > a.price) } WITHIN 30s PARTITION BY symbol
  SELECT a.symbol AS symbol, a.price AS low, b.price AS high
}"""
END = '{"@time": "2020-01-01T00:00:00Z"}'


def setUpModule() -> None:
    unittest.enterModuleContext(BROKER)


def ticks(count: int, first: int = 0) -> list[str]:
    return [f"{1_400_000_000 + price},S{price},{price}" for price in range(first, first + count)]


def random_ticks(count: int, seed: int) -> list[str]:
    """They are up to a second out of order, and many have equal times."""
    chance = random.Random(seed)
    return [
        f"{1_400_000_000 + i // 3 + chance.randrange(2)},S{chance.randrange(9)},{chance.randrange(100)}"
        for i in range(count)
    ]


class KafkaTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.topic = self.id().rsplit(".", 1)[1][-40:]
        self.program(EACH)

    def program(self, text: str) -> None:
        (self.folder / "p.cep").write_text(text)

    def launch(self, options: str) -> None:
        with (self.folder / "out").open("w") as output, (self.folder / "errors").open("w") as errors:
            command: list[str | Path] = [SEMCEP, "run", "p.cep", *options.split()]
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=errors)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)

    def stop(self) -> None:
        self.process.send_signal(signal.SIGTERM)
        self.assertIn(self.process.wait(SECONDS), (0, 128 + signal.SIGTERM, -signal.SIGTERM), self.errors())

    def errors(self) -> str:
        return (self.folder / "errors").read_text()

    def matches(self) -> list[Any]:
        return [json.loads(line) for line in (self.folder / "out").read_text().split("\n")[:-1]]

    def until(self, condition: Callable[[], object]) -> None:
        try:
            wait_until(lambda: self.process.poll() is not None or condition(), "the run")
        except Exception as error:
            error.add_note(self.errors())
            raise
        self.assertIsNone(self.process.poll(), self.errors())

    def prices(self, count: int) -> list[int]:
        self.until(lambda: len(self.matches()) >= count)
        return [match["price"] for match in self.matches()]


class Reading(KafkaTest):
    def test_partitions_merge_by_time_with_topic_and_key(self) -> None:
        self.program("""STREAM s (time TIMESTAMP, price INTEGER,
                topic STRING FROM "@topic", k STRING FROM "@key")
            EVENT Each { MATCH s SELECT s.price AS price, s.topic AS topic, s.k AS k }""")
        url = BROKER.create(self.topic, 3)
        BROKER.create("other")
        places = [(self.topic, 0), (self.topic, 1), (self.topic, 2), ("other", 0)]
        count = 4000 if SANITIZED else 120_000
        for first, (topic, partition) in enumerate(places):
            rows = [f"{1_400_000_000 + price},{price}" for price in range(first, count, 4)]
            BROKER.send(topic, [*rows, END], partition, key=f"k{first}")
        self.launch(f"--input {url},other --max-delay 0s")
        self.until(lambda: (self.folder / "out").read_bytes().count(b"\n") == count)
        found = [(match["price"], match["topic"], match["k"]) for match in self.matches()]
        self.assertTrue(found == [(price, places[price % 4][0], f"k{price % 4}") for price in range(count)])
        self.stop()
        self.assertNotIn("warning", self.errors())

    def test_bad_messages_are_rejects(self) -> None:
        url = BROKER.create(self.topic)
        BROKER.send(self.topic, [*ticks(1), None, b"\0\1", '{"time": "', *ticks(1, 1)])
        self.launch(f"--input {url} --max-delay 0s --rejects rejects")
        self.assertEqual(self.prices(2), [0, 1])
        self.stop()
        rejects = [json.loads(line) for line in (self.folder / "rejects").read_text().splitlines()]
        self.assertEqual([each["line"] for each in rejects], [1, 2, 3])

    def test_new_topics_and_partitions_are_noticed(self) -> None:
        self.launch(
            f"--input kafka://{BROKER.address}/{self.topic}?start=latest --max-delay 0s --rejects rejects"
        )
        self.until(lambda: "does not exist" in self.errors())
        BROKER.create(self.topic)
        BROKER.send(self.topic, ticks(1))
        self.assertEqual(self.prices(1), [0])
        BROKER.grow(self.topic, 2)
        BROKER.send(self.topic, [*ticks(1, 1), END], 1)
        # Until the new partition is known, the old one would move the clock alone.
        BROKER.send(self.topic, ["broken"], 1)
        self.until(lambda: f"{self.topic}/1" in (self.folder / "rejects").read_text())
        BROKER.send(self.topic, ticks(1, 2))
        self.assertEqual(self.prices(3), [0, 1, 2])

    def test_only_committed_messages_are_read(self) -> None:
        url = BROKER.create(self.topic)
        producer = BROKER.producer({"transactional.id": self.topic})
        producer.init_transactions(SECONDS)
        for price, row in enumerate(ticks(4)):
            producer.begin_transaction()
            producer.produce(self.topic, row)
            producer.flush(SECONDS)
            (producer.commit_transaction if price % 2 else producer.abort_transaction)(SECONDS)
        self.launch(f"--input {url} --max-delay 0s")
        self.assertEqual(self.prices(2), [1, 3])

    def test_the_group_gets_offsets_only_with_a_checkpoint(self) -> None:
        url = BROKER.create(self.topic) + f"?group={self.topic}"
        BROKER.send(self.topic, ticks(3))
        self.launch(f"--input {url} --max-delay 0s")
        self.prices(3)
        self.stop()
        self.assertLess(BROKER.offsets(self.topic, self.topic)[0], 0)
        self.launch(f"--input {url} --max-delay 0s --checkpoint state")
        self.until(lambda: BROKER.offsets(self.topic, self.topic) == [3])
        self.stop()
        BROKER.send(self.topic, ticks(1, 3))
        self.launch(f"--input {url}&start=group --max-delay 0s")
        self.assertEqual(self.prices(1), [3])

    def test_the_latest_start_is_kept_in_the_checkpoint(self) -> None:
        options = f"--input {BROKER.create(self.topic)}?start=latest&group={self.topic} --checkpoint state"
        BROKER.send(self.topic, ticks(2))
        self.launch(options)
        self.until(lambda: BROKER.offsets(self.topic, self.topic) == [2])
        self.stop()
        BROKER.send(self.topic, [*ticks(1, 2), END])
        self.launch(options)
        self.assertEqual(self.prices(1), [2])

    def test_deleted_offsets_are_an_error(self) -> None:
        url = BROKER.create(self.topic, settings={"retention.ms": "3600000"})
        options = "--max-delay 0s --checkpoint state"
        self.launch(f"--input {url}?group={self.topic} {options}")
        self.until(lambda: BROKER.offsets(self.topic, self.topic) == [0])
        self.stop()
        BROKER.send(self.topic, ["\n".join(ticks(2))], timestamp=1000)
        wait_until(lambda: not BROKER.read(self.topic), "retention")
        BROKER.send(self.topic, ticks(1, 2))
        errors = self.semcep(f"run p.cep --input {url} {options}", status=1).stderr
        self.assertIn("no longer has the offset 0", errors)
        self.launch(f"--input {url}?auto.offset.reset=earliest {options}")
        self.assertEqual(self.prices(1), [2])
        self.assertIn("messages may be missed", self.errors())

    def test_a_silent_sensor_is_reported(self) -> None:
        self.program(
            STREAM + "EVENT Silent { MATCH ticks AS a SEQ NOT ticks AS b WITHIN 1s SELECT a.price AS price }"
        )
        self.launch(f"--input {BROKER.create(self.topic, 3)} --max-delay 0s")
        sent = time.time()
        BROKER.send(self.topic, [f"{sent:.3f},S,7"], 1)
        self.assertEqual(self.prices(1), [7])
        self.assertGreater(time.time(), sent + 1.99)

    def test_tls_with_sasl(self) -> None:
        BROKER.create(self.topic)
        BROKER.create("secure")
        BROKER.send(self.topic, ticks(2))
        (self.folder / "password").write_text(PASSWORD + "\n")
        os.environ["KAFKA_PASSWORD"] = PASSWORD
        self.addCleanup(os.environ.pop, "KAFKA_PASSWORD")
        trust = f"ssl.ca.location={BROKER.certificate}"
        source, sink = (
            f"kafka://{USER}@{BROKER.secure_address}/{name}?{trust}" for name in (self.topic, "secure")
        )
        self.launch(
            f"--input {source}&password-file=password --max-delay 0s --checkpoint state "
            f"--output {sink}&sasl.password-env=KAFKA_PASSWORD"
        )
        self.until(lambda: len(BROKER.read("secure")) == 2)
        self.stop()

        wrong = f"kafka://{USER}:hunter2@{BROKER.secure_address}/{self.topic}"
        (self.folder / "t.csv").write_text("\n".join(["time,symbol,price", *ticks(1)]))
        for options, cause in [
            (f"--input {wrong}?{trust}", "Invalid username or password"),
            (f"--input t.csv --output {wrong}?{trust}", "Invalid username or password"),
            (f"--input {wrong}", "certificate is not trusted"),
        ]:
            errors = self.semcep(f"run p.cep {options}", status=1).stderr
            self.assertIn(cause, errors)
            self.assertNotIn("hunter2", errors)

    def test_wrong_urls(self) -> None:
        (self.folder / "secret").write_text("hunter2")
        for rest, cause in [
            ("", "names no topic"),
            ("a*", "no name of a topic"),
            ("a?begin=1", "no option 'begin'"),
            ("a?start=now", "earliest, latest"),
            ("a?start=group", "needs a group"),
            ("a?enable.auto.commit=true", "cannot be set"),
            ("a?no.such=1", "No such configuration property"),
            ("a?security.protocol-file=secret", "security.protocol"),
            ("a?sasl.password-env=NO_SUCH_VARIABLE", "is not set"),
            ("a?sasl.password-file=absent", "cannot read the sasl.password-file absent: No such file"),
            ("a?sasl.password=hunter2&sasl.password-env=PATH", "given more than once"),
        ]:
            errors = self.semcep(f"run p.cep --input kafka://{BROKER.address}/{rest}", status=2).stderr
            self.assertIn(cause, errors)
            self.assertNotIn("hunter2", errors)


class Delivery(KafkaTest):
    def values(self, topic: str) -> list[bytes]:
        return [message.value() for message in BROKER.read(topic)]

    def test_a_replay_goes_to_a_topic(self) -> None:
        (self.folder / "t.csv").write_text("\n".join(["time,symbol,price", *ticks(500)]))
        self.semcep(f"run p.cep --input t.csv --output {BROKER.create(self.topic)}")
        messages = BROKER.read(self.topic)
        matches = [json.loads(message.value()) for message in messages]
        self.assertEqual([match["price"] for match in matches], list(range(500)))
        self.assertEqual(
            [each.headers() for each in messages], [[("id", each["@id"].encode())] for each in matches]
        )
        self.assertEqual({message.key() for message in messages}, {b"Each"})

        small = BROKER.create("small", settings={"max.message.bytes": "100"})
        for options in ("", "--checkpoint state"):
            errors = self.semcep(f"run p.cep --input t.csv --output {small} {options}", status=1).stderr
            self.assertIn("too large", errors)

    def test_closed_windows_stay_closed_when_the_input_grows(self) -> None:
        self.program(
            STREAM + "EVENT Last { MATCH ticks AS a SEQ NOT ticks AS b WITHIN 5s SELECT a.price AS price }"
        )
        command = "run p.cep --input t.csv --close-windows --checkpoint state"
        command += f" --output {BROKER.create(self.topic)}"
        for rows in (ticks(3), ticks(3), ticks(3) + ticks(1, first=4) + ticks(2, first=100)):
            (self.folder / "t.csv").write_text("\n".join(["time,symbol,price", *rows]))
            errors = self.semcep(f"{command} --on-error skip").stderr
        self.assertIn("1 record rejected", errors)
        self.assertEqual([json.loads(value)["price"] for value in self.values(self.topic)], [2, 101])

    def test_kills_change_no_committed_message(self) -> None:
        kills, share = (4 if SANITIZED else 50), 60
        self.program(
            STREAM + RISE + "EVENT Last { MATCH ticks AS t { FILTER (t.price < 0) } SELECT t.price AS p }"
        )
        source = BROKER.create(self.topic, 2)
        rows = [random_ticks(kills * share, seed) for seed in range(2)]
        options = f"--input {source} --checkpoint-every 30ms --idle 1h"
        killed = f"{options} --checkpoint killed --output {BROKER.create('killed')}"
        producer, chance = BROKER.producer({"linger.ms": 0}), random.Random(1)

        def newest_checkpoint() -> str:
            return max((each.name for each in (self.folder / "killed").glob("checkpoint-*")), default="")

        for kill in range(kills):
            before = newest_checkpoint()
            self.launch(killed)
            # Most kills are to hit a run that is at work, however slow the machine is.
            if kill % 5:
                self.until(lambda before=before: newest_checkpoint() > before)  # type: ignore[misc]
            seconds = chance.uniform(0, 0.4)
            for row in range(kill * share, (kill + 1) * share):
                for partition in range(2):
                    producer.produce(self.topic, rows[partition][row], partition=partition)
                time.sleep(seconds / share)
            self.assertIsNone(self.process.poll(), self.errors())
            self.process.kill()
            self.process.wait()
        self.assertEqual(producer.flush(SECONDS), 0)
        for partition in range(2):
            BROKER.send(self.topic, ["1500000000,Z,-1"][:partition] + [END], partition)

        def finish(options: str, topic: str) -> list[bytes]:
            self.launch(options)
            self.until(lambda: any(b'"Last"' in value for value in self.values(topic)[-1:]))
            self.stop()
            return self.values(topic)

        expected = finish(f"{options} --checkpoint whole --output {BROKER.create('whole')}", "whole")
        self.assertGreater(len(expected), kills * share)
        self.assertTrue(finish(killed, "killed") == expected)
        if not SANITIZED:
            self.assertGreater(len(BROKER.read("killed", committed=False)), len(expected), "none was aborted")

    def test_a_transaction_that_times_out_is_sent_again(self) -> None:
        source, sink = BROKER.create(self.topic), BROKER.create("slow")
        options = "--max-delay 0s --checkpoint state --checkpoint-every 1h"
        self.launch(f"--input {source} --output {sink}?transaction.timeout.ms=3000 {options}")
        self.until(lambda: any((self.folder / "state").glob("checkpoint-*")))
        BROKER.send(self.topic, ticks(5))
        self.until(lambda: len(BROKER.read("slow", committed=False)) == 5)
        # This one is behind the open transaction, and shows once the broker has aborted that.
        BROKER.send("slow", ["{}"])
        self.until(lambda: self.values("slow"))
        self.stop()
        wait_until(lambda: len(self.values("slow")) > 1, "the commit")
        self.assertEqual([json.loads(value).get("price") for value in self.values("slow")], [None, *range(5)])

    def test_a_broker_that_freezes_in_a_commit_doubles_nothing(self) -> None:
        (self.folder / "t.csv").write_text("\n".join(["time,symbol,price", *ticks(2000)]))
        sink = BROKER.create(self.topic) + "?transaction.timeout.ms=2000"
        self.launch(f"--input t.csv --speed 500 --output {sink} --checkpoint state --checkpoint-every 1ms")
        wait_until(lambda: self.values(self.topic), "a commit")
        BROKER.freeze(4)
        self.assertEqual(self.process.wait(SECONDS), 0, self.errors())
        wait_until(lambda: len(self.values(self.topic)) >= 2000, "the last commit")
        self.assertEqual([json.loads(value)["price"] for value in self.values(self.topic)], list(range(2000)))

    def test_no_match_is_lost_while_the_broker_and_the_endpoint_restart(self) -> None:
        self.program(
            STREAM
            + """EVENT Listed {
            MATCH ticks AS t { ?company <urn:symbol> t.symbol } SELECT t.price AS price }"""
        )
        listed = range(0, 400, 2)
        endpoint = self.enterContext(Virtuoso())
        knowledge = endpoint.load("".join(f'<urn:c{each}> <urn:symbol> "S{each}" .\n' for each in listed))
        source, sink = BROKER.create(self.topic), BROKER.create("listed")
        # Every event asks the endpoint, and the outage outlasts a transaction.
        self.launch(
            f"--input {source} --output {sink}?transaction.timeout.ms=3000 --kb {knowledge} --no-cache "
            "--plan single --max-delay 0s --checkpoint state"
        )
        BROKER.send(self.topic, ticks(100))
        self.until(lambda: len(self.values("listed")) == 50)
        BROKER.send(self.topic, ticks(100, 100))
        self.until(lambda: len(BROKER.read("listed", committed=False)) > 50)
        BROKER.kill()
        try:
            self.until(lambda: "trying again" in self.errors())
        finally:
            BROKER.start()
        self.until(lambda: len(self.values("listed")) >= 100)

        endpoint.stop()
        BROKER.send(self.topic, ticks(100, 200))
        self.until(lambda: str(endpoint.port) in self.errors())
        endpoint.start()
        BROKER.send(self.topic, ticks(100, 300))
        self.until(lambda: len(self.values("listed")) >= 200)
        self.stop()
        self.assertEqual([json.loads(value)["price"] for value in self.values("listed")], list(listed))


if __name__ == "__main__":
    unittest.main()
