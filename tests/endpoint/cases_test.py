"""The behaviour cases give their answers from every kind of source, under every plan."""

import re
from pathlib import Path

from case_files import read_cases, rows_of
from fixtures import PLANS, EndpointTest, publish_everywhere
from harness import SANITIZED


class Cases(EndpointTest):
    def test_sources_and_plans_agree(self):
        self.check_all("core/*.case", at_least=60)

    def test_ontologies_entail_the_same_everywhere(self):
        self.check_all("ontology/*.case", at_least=3)

    def check_all(self, pattern, at_least):
        cases = [
            case
            for case in read_cases(pattern)
            if case.error is None and "--kb kb.ttl" in " ".join(case.commands[-1])
        ]
        self.assertGreaterEqual(len(cases), at_least)
        trials = {}
        for case in cases:
            folder = Path(case.name).stem
            self.write({f"{folder}/{name}": text for name, text in case.files.items()})
            self.output_of(self.attempt("kb load store kb.ttl", folder))
            # Virtuoso cannot read an integer that touches the final dot.
            turtle = re.sub(r"(?m)(\d)\.$", r"\1 .", case.files["kb.ttl"])
            sources = {"store": "store"} | publish_everywhere(turtle)
            for name, source in sources.items():
                # A sanitized program is slow to start, so there the plans take turns.
                plans = [PLANS[len(trials) % len(PLANS)]] if SANITIZED else PLANS
                trials |= {f"{case.name} {name} {plan}": (case, source, plan) for plan in plans}
        self.each(self.check, trials)

    def check(self, case, source, plan):
        command = " ".join(case.commands[-1]).replace("--kb kb.ttl", f"--kb {source}")
        output = self.output_of(self.attempt(f"{command} {plan}", Path(case.name).stem))
        self.assertEqual(rows_of(output), rows_of(case.expected))
