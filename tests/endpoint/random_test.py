"""Random blocks have the same solutions at an endpoint as in the store.

SEMCEP_SEEDS=1000 tries more of them.
"""

import os
from random import Random

from fixtures import PLANS, PREFIXES, EndpointTest, program, publish_everywhere, ticks
from random_blocks import RandomBlock, random_graph

SEEDS = int(os.environ.get("SEMCEP_SEEDS", 120))
BLOCKS_PER_GRAPH = 20


class RandomBlocks(EndpointTest):
    def test_endpoints_agree_with_the_store(self):
        trials, matching = {}, 0
        for seed in range(SEEDS):
            dice = Random(seed)
            if seed % BLOCKS_PER_GRAPH == 0:
                turtle, store = PREFIXES + random_graph(dice), f"store{seed}"
                self.write({"kb.ttl": turtle})
                self.output_of(self.attempt(f"kb load {store} kb.ttl"))
                urls = publish_everywhere(turtle)
            block = RandomBlock(dice)
            # Virtuoso has faults that show only with two or three keys.
            keys = [f"k{key}" for key in dice.sample(range(8), dice.choice([2, 3, 8, 8]))]
            text = program(block.text, ", ".join(["t.key AS key", *block.variables]))
            self.write({f"{seed}.cep": text, f"{seed}.jsonl": ticks(keys)})
            command = f"run {seed}.cep --input {seed}.jsonl"
            expected = self.output_of(self.attempt(f"{command} --kb {store}"))
            matching += bool(expected)
            for plan in (PLANS[0], dice.choice(PLANS[1:])):
                for name, url in urls.items():
                    trials[f"{seed} {name} {plan}: {block.text}"] = (f"{command} --kb {url} {plan}", expected)
        self.assertGreater(matching, SEEDS / 2)
        self.each(self.check, trials)

    def check(self, command, expected):
        self.assertEqual(self.output_of(self.attempt(command)), expected)
