"""Knowledge that changes during a run."""

import json
import time
import unittest

from harness import CommandTest

PROGRAM = """PREFIX : <http://example.org/>
STREAM ticks (time TIMESTAMP FORMAT "s", symbol STRING)
EVENT Link {
  MATCH ALL ticks AS a { ?c :ticker a.symbol ; :supplies ?s } SEQ ticks AS b { ?s :ticker b.symbol }
  WITHIN 1h SELECT b.symbol AS symbol
}
EVENT Seen { MATCH ticks AS t { OPTIONAL { :a :supplies ?s } } SELECT COUNT(?s) AS links }
"""
KNOWLEDGE = 'PREFIX : <http://example.org/> :a :ticker "A" ; :supplies :b . :b :ticker "B" .'


class Changes(CommandTest):
    def test_what_a_run_has_bound_stands(self):
        (self.folder / "link.cep").write_text(PROGRAM)
        (self.folder / "kb.ttl").write_text(KNOWLEDGE)
        (self.folder / "cut.ru").write_text("DELETE WHERE { ?a <http://example.org/supplies> ?b }")
        self.semcep("kb load store kb.ttl")
        (key, *_) = json.loads(self.semcep("explain link.cep --kb store --format json").stdout)["keys"]
        joins = [subgraph["id"] for subgraph in key["subgraphs"] if subgraph["joins_steps"]]
        self.assertTrue(joins)
        plan = {"version": 1, "keys": [{"key": key["key"], "steps": [{"subgraphs": joins}]}]}
        (self.folder / "joins.json").write_text(json.dumps(plan))

        with self.start("run link.cep --kb store --input - --plan joins.json") as process:

            def send(symbol):
                process.stdin.write(json.dumps({"time": 1, "symbol": symbol}) + "\n")
                process.stdin.flush()
                return json.loads(process.stdout.readline())

            self.assertEqual(send("A")["links"], 1)
            self.semcep("kb update store @cut.ru")
            for _ in range(600):
                if send("Z")["links"] == 0:
                    break
                time.sleep(0.05)
            else:
                self.fail("the commit was never seen")
            self.assertEqual(send("B").get("symbol"), "B")
            process.communicate()


if __name__ == "__main__":
    unittest.main()
