"""Programs that read from connectors and write to them, while they are replaced."""

import json
import subprocess
import sys
import unittest

from description import ROOT
from serving import EACH, ServerTest, numbers, wait_until
from webhook import Webhook

sys.path.append(str(ROOT / "tests/live"))
from peers import Mosquitto


class Connectors(ServerTest):
    def test_mqtt_in_and_out_over_replaces_and_a_restart(self):
        broker = self.enterContext(Mosquitto(self.folder))
        received = self.folder / "received.txt"
        with received.open("w") as output:
            command = broker.client("mosquitto_sub", "out/#", "-v")
            self.addCleanup(self.enterContext(subprocess.Popen(command, stdout=output)).kill)
        broker.wait_for_subscriber("out/#")
        url = f"mqtt://127.0.0.1:{broker.port}"
        server = self.serve(f"--input numbers={url}/in --output {url}/out/{{program}}")
        for name in "replaced", "bystander":
            server.deploy(name, EACH)
        broker.wait_for_subscriber("in", 2)
        for first in 0, 50:
            broker.publish("in", numbers(range(first, first + 50)).split())
            server.deploy("replaced", EACH, 200)
        server.stop()
        broker.publish("in", numbers(range(100, 150)).split())
        server.start()

        def numbers_of(name):
            pairs = (line.split(" ", 1) for line in received.read_text().split("\n")[:-1])
            return {json.loads(text)["n"] for topic, text in pairs if topic == f"out/{name}"}

        for name in "replaced", "bystander":
            wait_until(lambda name=name: 149 in numbers_of(name), "the last match")
            self.assertEqual(numbers_of(name), set(range(150)))

    def test_an_output_keeps_its_state_while_others_come_and_go(self):
        hook = Webhook(self)
        server = self.serve(f"--output a={hook.url}/a --output b={hook.url}/b")
        # Equal matches of one moment get different ids only from an output that remembers those before.
        for count, outputs in enumerate([["b"], ["a", "b"], ["b"]], 1):
            server.deploy("p", {"text": EACH, "outputs": outputs}, 201 if count == 1 else 200)
            server.post(numbers([1]))
            server.wait_for("p", matches=count)
        ids = [match["@id"] for match in server.subscribe("p", "?recent=9").take(3)]
        server.stop()
        self.assertEqual(len(set(ids)), 3)
        self.assertEqual([match["@id"] for path, match in hook.matches if path == "/b"], ids)


if __name__ == "__main__":
    unittest.main()
