"""A program that writes to Kafka, whose count of committed matches outlasts the revision that sent them."""

import json
import unittest

from broker import Broker
from serving import EACH, ServerTest, numbers


class Kafka(ServerTest):
    def test_an_output_that_comes_back_passes_over_no_match(self):
        broker = self.enterContext(Broker())
        server = self.serve(f"--output topic={broker.create('matches')}")
        for turn, outputs in enumerate([["topic"], [], ["topic"]]):
            server.deploy("p", {"text": EACH, "outputs": outputs}, 200 if turn else 201)
            server.post(numbers(range(3 * turn, 3 * turn + 3)))
            server.wait_for("p", matches=3 * turn + 3)
        server.stop()
        sent = [json.loads(message.value())["n"] for message in broker.read("matches")]
        self.assertEqual(sent, [0, 1, 2, 6, 7, 8])


if __name__ == "__main__":
    unittest.main()
