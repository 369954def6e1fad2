"""A real Kafka broker on loopback, for tests and benchmarks. `scripts/setup test` fetches it.

Besides its plain `address`, it has a `secure_address` with TLS and SASL.
It dies with the thread that started it.
"""

import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic
from servers import CACHE, START_SECONDS, ServerError, free_ports, require

USER, PASSWORD = "reader", "correct-horse"
SECONDS = 120  # for any one request


def wait_until(condition: Callable[[], object], what: str, seconds: float = SECONDS) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise ServerError(f"waited in vain for {what}")
        time.sleep(0.05)


class Broker:
    def __init__(self) -> None:
        self._ports = free_ports(3)
        self.address, self.secure_address, self._controller = (f"127.0.0.1:{port}" for port in self._ports)
        self._process: subprocess.Popen[bytes] | None = None
        self._client = {
            "bootstrap.servers": self.address,
            "log_level": 0,
            "reconnect.backoff.max.ms": 200,
            "error_cb": lambda _: None,
        }

    def __enter__(self) -> Self:
        if not (CACHE / "kafka").exists():
            raise ServerError(f"{CACHE / 'kafka'} is missing; `scripts/setup test` fetches it")
        self.folder = Path(tempfile.mkdtemp(prefix="semcep-broker-"))
        self.certificate = self.folder / "certificate.pem"
        try:
            self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        """Returns once the broker answers. It has the data that it had when it was killed."""
        log = self.folder / "output.log"
        command = [require("setpriv"), "--pdeathsig", "KILL", *self._java("kafka.Kafka", "server.properties")]
        with log.open("wb") as output:
            process = subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        self._process = process

        def answers() -> bool:
            if process.poll() is not None:
                raise ServerError(f"Kafka did not start:\n{log.read_text(errors='replace')}")
            try:
                socket.create_connection(("127.0.0.1", self._ports[0])).close()
                return bool(AdminClient(self._client).list_topics(timeout=2).brokers)
            except (OSError, KafkaException):
                return False

        wait_until(answers, "Kafka to start", START_SECONDS)

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def freeze(self, seconds: float) -> None:
        """Its connections stay open meanwhile, and what is sent on them is answered afterwards."""
        assert self._process
        self._process.send_signal(signal.SIGSTOP)
        time.sleep(seconds)
        self._process.send_signal(signal.SIGCONT)

    def create(self, topic: str, partitions: int = 1, settings: dict[str, str] | None = None) -> str:
        """Returns the topic's URL."""
        admin = AdminClient(self._client)
        admin.create_topics([NewTopic(topic, partitions, 1, config=settings or {})])[topic].result(SECONDS)
        self._await_partitions(admin, topic, partitions)
        return f"kafka://{self.address}/{topic}"

    def grow(self, topic: str, partitions: int) -> None:
        admin = AdminClient(self._client)
        admin.create_partitions([NewPartitions(topic, partitions)])[topic].result(SECONDS)
        self._await_partitions(admin, topic, partitions)

    def producer(self, settings: dict[str, object] | None = None) -> Any:
        return Producer({**self._client, "enable.idempotence": True, "linger.ms": 20, **(settings or {})})

    def send(
        self, topic: str, payloads: Iterable[str | bytes | None], partition: int = 0, **more: object
    ) -> None:
        failures: list[object] = []
        settings = {
            "delivery.report.only.error": True,
            "on_delivery": lambda error, _: failures.append(error),
        }
        producer = self.producer(settings)
        producer.list_topics(topic, SECONDS)
        for payload in payloads:
            while len(producer) > 50_000:
                producer.poll(0.01)
            producer.produce(topic, payload, partition=partition, **more)
        if producer.flush(SECONDS) != 0 or failures:
            raise ServerError(f"messages to {topic} were not delivered: {failures[:1]}")

    def read(self, topic: str, committed: bool = True) -> list[Any]:
        """The messages that partition 0 has now."""
        consumer = self._consumer("tests", committed)
        consumer.list_topics(topic, SECONDS)
        consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
        messages = []
        while (message := consumer.poll(SECONDS)) is not None and not message.error():
            messages.append(message)
        consumer.close()
        if message is None or message.error().code() != KafkaError._PARTITION_EOF:
            raise ServerError(f"{topic} could not be read: {message and message.error()}")
        return messages

    def offsets(self, group: str, topic: str, partitions: int = 1) -> list[int]:
        """What the group has committed; negative for nothing."""
        consumer = self._consumer(group, committed=False)
        consumer.list_topics(topic, SECONDS)
        found = consumer.committed([TopicPartition(topic, each) for each in range(partitions)], SECONDS)
        consumer.close()
        return [each.offset for each in found]

    def _consumer(self, group: str, committed: bool) -> Any:
        settings = {
            "group.id": group,
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "fetch.wait.max.ms": 10,
            "isolation.level": "read_committed" if committed else "read_uncommitted",
        }
        return Consumer({**self._client, **settings})

    def _await_partitions(self, admin: Any, topic: str, count: int) -> None:
        def leaders() -> list[int]:
            return [
                each.leader for each in admin.list_topics(topic, SECONDS).topics[topic].partitions.values()
            ]

        wait_until(lambda: leaders() == [1] * count, f"the partitions of {topic}")

    def _java(self, *arguments: str) -> list[str]:
        options = [
            "-Xmx384m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Djava.net.preferIPv4Stack=true",
        ]
        return [require("java"), *options, "-cp", f"{CACHE / 'kafka'}/*", *arguments]

    def _run(self, command: list[str]) -> None:
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise ServerError(done.stdout + done.stderr)

    def _prepare(self) -> None:
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=127.0.0.1"
        files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
        self._run([require("openssl"), *request.split(), *files.split()])
        (self.folder / "store.pem").write_text(
            (self.folder / "key.pem").read_text() + self.certificate.read_text()
        )
        login = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{USER}="{PASSWORD}";'
        listeners = f"PLAINTEXT://{self.address},SECURE://{self.secure_address}"
        (self.folder / "server.properties").write_text(f"""\
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@{self._controller}
controller.listener.names=CONTROLLER
listeners={listeners},CONTROLLER://{self._controller}
advertised.listeners={listeners}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT
sasl.enabled.mechanisms=PLAIN
listener.name.secure.plain.sasl.jaas.config={login}
ssl.keystore.type=PEM
ssl.keystore.location=store.pem
log.dirs=data
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
transaction.abort.timed.out.transaction.cleanup.interval.ms=500
log.cleaner.enable=false
log.initial.task.delay.ms=0
log.retention.check.interval.ms=500
broker.heartbeat.interval.ms=300
broker.session.timeout.ms=4000
controller.quorum.election.timeout.ms=200
""")
        options = "format --config server.properties --cluster-id c2VtY2VwLXRlc3RzLTAwMQ"
        self._run(self._java("kafka.tools.StorageTool", *options.split()))
