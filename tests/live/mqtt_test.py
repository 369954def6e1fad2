"""MQTT in and out, against mosquitto."""

import json
import signal
import subprocess
import time
import unittest
from datetime import UTC, datetime

from harness import unsanitized
from peers import Certificate, Mosquitto, wait_until
from runs import CHECKPOINTS, KILLS, PAD, SECRET, LiveTest, reading, readings, without_repeats
from servers import require

SILENCE = """
STREAM readings (time TIMESTAMP, sensor STRING FROM "@topic")
EVENT Silent {
  MATCH NEXT readings AS last SEQ NOT readings AS later
  WITHIN 2s PARTITION BY sensor
  SELECT last.sensor AS sensor, last.time AS since
}
"""


class MqttTest(LiveTest):
    def broker(self, guard=""):
        broker = self.enterContext(Mosquitto(self.folder, guard))
        self.url = f"mqtt://127.0.0.1:{broker.port}"
        return broker

    def subscribe(self, broker):
        """Returns what gives the topics and matches so far. The session outlasts a restart of the broker."""
        path = self.folder / "received.txt"
        with path.open("wb") as output:
            command = broker.client("mosquitto_sub", "out/#", "-v", "-c", "-i", "test")
            process = self.enterContext(subprocess.Popen(command, stdout=output))
        self.addCleanup(process.kill)
        broker.wait_for_subscriber("out/#")
        pairs = lambda: (line.split(" ", 1) for line in path.read_text().split("\n")[:-1])  # noqa: E731
        return lambda: [(topic, json.loads(text)) for topic, text in pairs()]


class Source(MqttTest):
    def test_filters_and_topics(self):
        broker = self.broker()
        broker.publish("plant/a/heat", readings([0]), "-r")
        run = self.read(f"{self.url}/plant/+/heat/#")
        broker.wait_for_subscriber("plant/+/heat/#")
        for n, topic in enumerate(["plant/a/heat", "plant/a/smoke", "plant/b/heat/max"], 1):
            broker.publish(topic, readings([n]))
        run.wait_for(3)
        found = [(match["n"], match["topic"]) for match in run.matches()]
        self.assertEqual(found, [(1, "plant/a/heat"), (3, "plant/b/heat/max")])

    def test_a_restart_of_the_broker_loses_nothing_and_repeats_no_retained_message(self):
        broker = self.broker()
        broker.publish("in", readings([0]), "-r")
        run = self.read(f"{self.url}/in?client-id=one&retained")
        run.wait_for(0)
        broker.publish("in", readings(range(1, 100)))
        broker.stop()
        run.wait_for_note("trying again")
        run.process.send_signal(signal.SIGSTOP)
        broker.start()
        broker.publish("in", readings(range(100, 200)))
        run.process.send_signal(signal.SIGCONT)
        broker.wait_for_subscriber("in")
        broker.publish("in", readings([200]))
        run.wait_for(200)
        self.assertEqual(without_repeats(run.numbers()), list(range(201)))
        self.assertNotIn(0, run.numbers()[100:])
        self.assert_one_outage(run.stop())

    def test_a_forgotten_session_is_told(self):
        broker = self.broker()
        run = self.read(f"{self.url}/in", CHECKPOINTS)
        broker.wait_for_subscriber("in")
        broker.publish("in", readings([0]))
        run.wait_for(0)
        broker.process.kill()
        broker.stop()
        broker.start()
        run.wait_for_note("the broker has forgotten the session")

    def test_kills_lose_nothing(self):
        broker = self.broker()
        run = self.read(f"{self.url}/in", CHECKPOINTS)
        broker.wait_for_subscriber("in")
        for first in range(0, 1000 * KILLS, 1000):
            run.kill()
            broker.publish("in", readings(range(first, first + 1000)))
            run = self.read(f"{self.url}/in", CHECKPOINTS)
            run.wait_for(first)
        run.wait_for(1000 * KILLS - 1)
        self.assertEqual(without_repeats(run.numbers()), list(range(1000 * KILLS)))

    def test_a_message_that_could_not_be_stored_is_not_acknowledged(self):
        broker = self.broker()
        run = self.read(f"{self.url}/in?sync", CHECKPOINTS, prefix=["prlimit", "--fsize=10000"])
        broker.wait_for_subscriber("in")
        broker.publish("in", [reading(7, PAD)])
        self.assertRegex(run.end(1), r"cannot write .*\.journal: File too large")
        self.read(f"{self.url}/in", CHECKPOINTS).wait_for(7)

    @unsanitized
    def test_a_full_run_keeps_its_connection(self):
        broker = self.broker()
        run = self.read(f"{self.url}/in?keep-alive=5s", "", stdout=subprocess.PIPE)
        broker.wait_for_subscriber("in")
        broker.publish("in", [reading(n, PAD) for n in range(2000)])
        time.sleep(14)  # the broker would have dropped a silent client by now
        self.assertNotIn("exceeded timeout", broker.log.read_text())
        numbers = [json.loads(run.process.stdout.readline())["n"] for _ in range(2000)]
        self.assertEqual(numbers, list(range(2000)))
        self.assertNotIn("lost", run.stop())

    @unsanitized
    def test_a_frozen_broker_is_noticed(self):
        broker = self.broker()
        run = self.read(f"{self.url}/in?keep-alive=5s")
        broker.wait_for_subscriber("in")
        broker.publish("in", readings([0]))
        run.wait_for(0)
        broker.process.send_signal(signal.SIGSTOP)
        self.addCleanup(broker.process.send_signal, signal.SIGCONT)
        run.wait_for_note("lost (no answer to a ping)")
        run.stop()

    def test_a_sensor_that_stops_is_reported(self):
        broker = self.broker()
        (self.folder / "silence.cep").write_text(SILENCE)
        run = self.launch(f"silence.cep --input {self.url}/sensors/+ --output out.jsonl")
        broker.wait_for_subscriber("sensors/+")
        sent = time.time()
        for sensor, moment in [("a", sent - 0.2), ("b", sent - 0.1), ("a", sent)]:
            stamp = datetime.fromtimestamp(moment, UTC).isoformat()
            broker.publish(f"sensors/{sensor}", [json.dumps({"time": stamp})])
        run.wait_until(lambda: len(run.matches()) == 2)
        delay = time.time() - (sent + 2 + 1)  # past the window and the allowed delay
        print(f"the silence was reported {delay:.2f} s after its deadline and the allowed delay")
        self.assertEqual([match["sensor"] for match in run.matches()], ["sensors/b", "sensors/a"])
        self.assertTrue(0 <= delay < 30, delay)


class Guards(MqttTest):
    def test_login(self):
        subprocess.run(
            [require("mosquitto_passwd"), "-c", "-b", self.folder / "users", "ann", SECRET], check=True
        )
        broker = self.broker("password_file users")
        broker.publish("in", readings([1]), "-r")
        place = f"127.0.0.1:{broker.guarded_port}/in?retained"
        for url in [
            f"ann:{SECRET}@{place}",
            f"ann@{place}&password-file=secret.txt",
            f"ann@{place}&password-env=SECRET",
        ]:
            run = self.read(f"mqtt://{url}")
            run.wait_for(1)
            run.stop()
        self.assertIn("refused the login", self.read(f"mqtt://bob:{SECRET}@{place}").end(1))
        self.assertIn(
            "refused the login", self.write(f"mqtt://127.0.0.1:{broker.guarded_port}/out", 1).end(1)
        )

    def test_tls(self):
        server, client = Certificate(self.folder), Certificate(self.folder, "client")
        files = f"certfile {server.file}\nkeyfile {server.key}\ncafile {client.file}"
        broker = self.broker(f"{files}\nrequire_certificate true\nallow_anonymous true")
        place = f"{broker.guarded_port}/in?cert-file=client.pem&key-file=client.key"
        self.write(f"mqtts://localhost:{place}&ca-file=localhost.pem&retain", 5).end()
        run = self.read(f"mqtts://localhost:{place}&ca-file=localhost.pem&retained")
        run.wait_for(4)
        broker.publish("in", readings(range(5, 1000)))
        run.wait_for(999)
        self.assertEqual(run.numbers(), list(range(4, 1000)))
        run.stop()
        for url in [f"localhost:{place}", f"127.0.0.1:{place}&ca-file=localhost.pem"]:
            self.assertIn("certificate is not trusted", self.read(f"mqtts://{url}").end(1))

    def test_wrong_urls(self):
        place = f"127.0.0.1:{self.broker().port}"
        for url, message in {
            f"mqtt://{place}": "no topic filter",
            f"mqtt://{place}/a/#/b": "no topic filter",
            f"mqtt://{place}/a?pasword={SECRET}": "no option 'pasword'\nhint: its options are keep-alive,",
            f"mqtt://ann@{place}/a?password=x&{SECRET}": "an option is unknown",
            f"mqtt://{place}/a?ca-file=secret.txt": "no option 'ca-file'",
            f"mqtts://{place}/a?ca-file=absent": "cannot read the ca-file absent",
            f"mqtt://{place}/a?keep-alive=1s": "from 5s to 1h",
            f"mqtt://{place}/a?retained=1": "true or false",
            f"mqtt://{place}/a?password={SECRET}": "a password needs a user",
            f"mqtt://ann@{place}/a?password-env=SEMCEP_UNSET": "is not set",
            "mqtt://127.0.0.1:70000/a": "from 1 to 65535",
            "mqtt:///a": "must name one host",
            f"amqp://ann:{SECRET}@{place}/a": "mqtt, mqtts,",
        }.items():
            with self.subTest(url):
                self.assertIn(message, self.read(url).end(2))
        self.assertIn("no topic to publish to", self.write(f"mqtt://{place}/a/+", 1).end(2))


class Outlet(MqttTest):
    def test_a_restart_of_the_broker_loses_no_match(self):
        broker = self.broker()
        received = self.subscribe(broker)
        path = self.folder / "in.jsonl"
        path.write_text("".join(f"{text}\n" for text in readings(range(2000))))
        run = self.read("follow:in.jsonl", f"--output {self.url}/out/{{event}}/all")
        run.wait_until(received)
        broker.stop()
        with path.open("a") as file:
            file.writelines(f"{text}\n" for text in readings(range(2000, 3000)))
        run.wait_for_note("trying again")
        broker.start()
        wait_until(lambda: received()[-1][1]["n"] == 2999, run.notes)
        self.assertEqual(without_repeats(match["n"] for _, match in received()), list(range(3000)))
        self.assertEqual({topic for topic, _ in received()}, {"out/Seen/all"})
        self.assertEqual(len({match["@id"] for _, match in received()}), 3000)
        self.assert_one_outage(run.stop())


if __name__ == "__main__":
    unittest.main()
