"""On seeded random rules and streams, semcep answers as clingo does when it solves each point by itself.

SEMCEP_TWIN_SEEDS says how many seeds to try, and SEMCEP_TWIN_FIRST_SEED where to start.
"""

import json
import math
import os
import shutil
import subprocess
import unittest
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from encoding import Encoding, atom, showing
from harness import SANITIZED, SEMCEP, CommandTest
from libclingo import ClingoError, solve
from random_scenario import SOLVED, random_scenario
from scenario import NAMESPACE, STREAMS

FIRST_SEED = int(os.environ.get("SEMCEP_TWIN_FIRST_SEED", 0))
SEEDS = int(os.environ.get("SEMCEP_TWIN_SEEDS", 20 if SANITIZED else 80))
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Fault(Exception):
    """Shrinking keeps to one kind, so that it does not end at a program that is merely wrong."""

    def __init__(self, kind, details=""):
        super().__init__(f"{kind}\n{details}")
        self.kind = kind


def run(scenario, folder, stops):
    """The output and the messages of a run that is resumed at each stop, on files that have grown."""
    shutil.rmtree(folder / "state", ignore_errors=True)
    (folder / "output.jsonl").unlink(missing_ok=True)
    (folder / "rules.cep").write_text(scenario.program())
    (folder / "knowledge.ttl").write_text(scenario.knowledge())
    command = [SEMCEP, "run", "rules.cep", "--output=output.jsonl"]
    command += [f"--input={name}={name}.csv" for name in STREAMS]
    command += ["--checkpoint=state"] if stops else []
    messages = ""
    for stop in [*stops, math.inf]:
        for name in STREAMS:
            (folder / f"{name}.csv").write_text(scenario.csv(name, stop))
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
        except subprocess.TimeoutExpired:
            raise Fault("it does not end") from None
        if done.returncode != 0:
            first_error = done.stderr.partition("error:")[2].partition("\n")[0]
            raise Fault(f"status {done.returncode}:{first_error}", done.stderr)
        messages += done.stderr
    return (folder / "output.jsonl").read_text(), messages


def answers(scenario, output):
    """The shown atoms that hold at each point."""
    changes, order, shows = defaultdict(list), [], list(scenario.shown())
    for row in map(json.loads, output.splitlines()):
        point, rest = divmod(
            datetime.fromisoformat(row["time"]) - EPOCH, timedelta(milliseconds=scenario.clock)
        )
        if rest or point not in scenario.points():
            raise Fault("a change at no point of the timeline", row)
        terms = [str(term).removeprefix(NAMESPACE) for term in row["args"]]
        changes[point].append((atom(row["event"], *terms), row["holds"]))
        order.append((point, shows.index(row["event"]), tuple(row["args"])))
    if order != sorted(set(order)):
        raise Fault("changes out of order", output)
    holding = frozenset()
    for point in scenario.points():
        for changed, holds in changes[point]:
            if holds == (changed in holding):
                raise Fault("a change that is none", f"{changed} at {point}")
            holding ^= {changed}
        yield point, holding


def judge(scenario, output, messages):
    """Returns how often each kind of point was met."""
    encoding, met = Encoding(scenario), Counter()
    weighs = any(rule.weight for rule in scenario.rules)
    guesses = SOLVED in scenario.derived()
    history, store, previous = {}, encoding.first_store(), frozenset()
    for point, answer in answers(scenario, output):
        program = encoding.at(point, history, store)
        own = solve(program + showing(answer)).model
        best = own if own and not weighs else solve(program).model
        details = f"at {point}\nsemcep: {sorted(answer)}\nclingo: {best and sorted(best.atoms)}"
        if not best:
            if answer:
                raise Fault("an answer where there is none", details)
            met["points without an answer set"] += 1
        elif not own:
            raise Fault("not an answer set", details)
        elif own.cost != best.cost:
            raise Fault("not the best answer set", f"{details}\ncosts: {own.cost} and {best.cost}")
        elif guesses and answer != previous:
            kept = solve(program + showing(previous)).model
            if kept and kept.cost == best.cost:
                raise Fault("the previous answer set was not kept", f"{details}\nbefore: {sorted(previous)}")
        if own:
            history[point] = own.atoms
            store = frozenset(each for each in own.atoms if each.partition("(")[0] in encoding.stored)
        met["changes"] += len(answer ^ previous)
        met["points with a cost"] += bool(own and own.cost)
        previous = answer
    if ("no answer set" in messages) != bool(met["points without an answer set"]):
        raise Fault("points without an answer set are reported wrongly", messages)
    return met


def check(scenario, folder):
    output, messages = run(scenario, folder, ())
    met = judge(scenario, output, messages)
    if scenario.stops:
        resumed, _ = run(scenario, folder, scenario.stops)
        if resumed != output:
            raise Fault("resuming changes the output", f"straight:\n{output}resumed:\n{resumed}")
        met["resumed runs"] += 1
    return met


def without_one(items):
    return (items[:index] + items[index + 1 :] for index in reversed(range(len(items))))


def smaller(scenario):
    half = len(scenario.events) // 2
    for events in (scenario.events[:half], scenario.events[half:]) if half else ():
        yield replace(scenario, events=events)
    for field in ("stops", "rules", "triples", "events"):
        for items in without_one(getattr(scenario, field)):
            shrunk = replace(scenario, **{field: items})
            if shrunk.events and (SOLVED in shrunk.derived()) == (SOLVED in scenario.derived()):
                yield shrunk
    for index, rule in enumerate(scenario.rules):
        for field in ("body", "comparisons"):
            for items in without_one(getattr(rule, field)):
                rules = (
                    *scenario.rules[:index],
                    replace(rule, **{field: items}),
                    *scenario.rules[index + 1 :],
                )
                yield replace(scenario, rules=rules)


def shrink(scenario, fault, folder):
    tried = 0
    while True:
        # It goes on from the place of the last success, since what failed before will mostly fail again.
        candidates = list(enumerate(smaller(scenario)))
        for place, candidate in candidates[tried:] + candidates[:tried]:
            try:
                check(candidate, folder)
            except ClingoError:
                pass  # A rule has become unsafe.
            except Fault as other:
                if other.kind == fault.kind:
                    scenario, fault, tried = candidate, other, place
                    break
        else:
            return f"{fault}\n{scenario}"


class Twin(CommandTest):
    def compare(self, guesses, *expected):
        met = Counter()
        for seed in range(FIRST_SEED, FIRST_SEED + SEEDS):
            scenario = random_scenario(seed, guesses)
            try:
                met += check(scenario, self.folder)
            except Fault as fault:
                raise AssertionError(f"seed {seed}: {shrink(scenario, fault, self.folder)}") from None
        print(dict(met))
        for kind in expected if SEEDS >= 20 else ():
            self.assertGreater(met[kind], 0, f"the seeds bring no {kind}")

    def test_stratified_programs(self):
        self.compare(False, "changes", "resumed runs")

    def test_programs_with_several_answer_sets_or_none(self):
        self.compare(True, "changes", "resumed runs", "points with a cost", "points without an answer set")


if __name__ == "__main__":
    unittest.main(verbosity=2)
