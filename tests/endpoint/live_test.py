"""Runs that go on while their endpoint changes, goes down and comes back."""

import json
import signal
import subprocess
import time
from contextlib import contextmanager

from fault_proxy import FaultProxy, healthy, status
from fixtures import HANG_SECONDS, PREFIXES, SOME_PLANS, EndpointTest, column, program, publish, shared, ticks
from harness import SEMCEP
from servers import Virtuoso

BLOCK = "?x :key t.key ; :size ?size FILTER (?size > 0)"
TURTLE = PREFIXES + "".join(f':c{n} :key "k{n}" ; :size {n % 3} .\n' for n in range(60))
WAITING = "waiting"


class LiveRun:
    """A run that reads its events from a pipe."""

    def __init__(self, process, output, errors):
        self.process, self._output, self._errors = process, output, errors
        self._time = 0

    def send(self, *keys):
        for key in keys:
            self.process.stdin.write(json.dumps({"time": self._time, "key": key}) + "\n")
            self._time += 1
        self.process.stdin.flush()

    def matches(self):
        return column(self._output.read_text().rpartition("\n")[0])

    def errors(self):
        return self._errors.read_text()

    def until(self, condition, meanwhile=lambda: None):
        deadline = time.monotonic() + HANG_SECONDS
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise AssertionError(f"it never happened; matches: {self.matches()}\n{self.errors()}")
            meanwhile()
            time.sleep(0.05)

    def finish(self):
        self.process.communicate(timeout=HANG_SECONDS)
        return subprocess.CompletedProcess(
            [], self.process.returncode, self._output.read_text(), self.errors()
        )


class LiveTest(EndpointTest):
    @contextmanager
    def live(self, options, name="run"):
        output, errors = self.folder / f"{name}.out", self.folder / f"{name}.err"
        command = [SEMCEP, "run", "program.cep", "--input", "-", *options.split()]
        with (
            output.open("w") as stdout,
            errors.open("w") as stderr,
            subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, text=True
            ) as process,
        ):
            try:
                yield LiveRun(process, output, errors)
            finally:
                process.kill()

    def refreshing(self, url):
        self.write({"program.cep": program(BLOCK, knowledge=f'KNOWLEDGE "{url}" REFRESH 200ms')})


class Outages(LiveTest):
    def test_a_restart_in_mid_run_changes_nothing(self):
        keys = [f"k{n}" for n in range(60)]
        self.write({"program.cep": program(BLOCK), "ticks.jsonl": ticks(keys)})
        with Virtuoso() as server:
            url = server.load(TURTLE, triples=120)
            unbroken = self.output_of(self.detect(url))
            self.assertEqual(len(column(unbroken)), 40)
            runs = {
                plan: self.enterContext(self.live(f"--kb {url} --kb-on-error wait {plan}", plan))
                for plan in SOME_PLANS
            }
            for run in runs.values():
                run.send(*keys[:20])
                run.until(lambda run=run: "k19" in run.matches())
            server.stop()
            for run in runs.values():
                run.send(*keys[20:40])
            for plan in ("--plan multi", "--plan single --no-cache"):  # `auto` may have fetched all it needs
                runs[plan].until(lambda plan=plan: WAITING in runs[plan].errors())
            server.start()
            for plan, run in runs.items():
                with self.subTest(plan):
                    run.send(*keys[40:])
                    self.assertEqual(self.output_of(run.finish()), unbroken)

    def test_an_endpoint_that_is_down_at_first_is_awaited(self):
        self.write({"program.cep": program(BLOCK)})
        with (
            FaultProxy(publish(TURTLE), status(503)) as proxy,
            self.live(f"--kb {proxy.url} --kb-on-error wait") as run,
        ):
            run.send("k0", "k1", "k2")
            run.until(lambda: WAITING in run.errors())
            proxy.fault = healthy
            self.assertEqual(column(self.output_of(run.finish())), ["k1", "k2"])

    def test_a_signal_ends_the_wait(self):
        self.write({"program.cep": program(BLOCK)})
        with (
            FaultProxy(publish(TURTLE)) as proxy,
            self.live(f"--kb {proxy.url} --kb-on-error wait --no-cache") as run,
        ):
            run.send("k1")
            run.until(run.matches)
            proxy.fault = status(503)
            run.send("k2")
            run.until(lambda: WAITING in run.errors())
            run.process.send_signal(signal.SIGTERM)
            self.assertEqual(run.process.wait(HANG_SECONDS), -signal.SIGTERM)
            self.assertEqual(column(run.finish().stdout), ["k1"])
            self.assertIn("interrupted", run.errors())

    def test_a_refusal_is_not_waited_out(self):
        self.write({"program.cep": program(BLOCK), "ticks.jsonl": ticks(["k1"])})
        for code in (400, 401):
            with self.subTest(code), FaultProxy(publish(TURTLE), status(code)) as proxy:
                self.assertEqual(self.detect(proxy.url, "--kb-on-error wait").returncode, 1)


class Refresh(LiveTest):
    def test_changes_are_seen(self):
        def check(plan, graph):
            server = shared(Virtuoso)
            self.refreshing(server.load(TURTLE, graph))
            with self.live(plan) as run:
                run.send("new", "k2", "k1")
                run.until(lambda: run.matches() == ["k2", "k1"])
                server.sql(f'SPARQL DELETE WHERE {{ GRAPH <{graph}> {{ ?x ?p "k2" }} }};')
                server.load(PREFIXES + ':new :key "new" ; :size 1 .', graph)
                run.until(lambda: "new" in run.matches(), meanwhile=lambda: run.send("new"))
                run.send("k2", "k4")
                found = column(self.output_of(run.finish()))
            self.assertEqual([key for key in found if key != "new"], ["k2", "k1", "k4"])

        for number, plan in enumerate(SOME_PLANS):
            with self.subTest(plan):
                check(plan, f"urn:changing:{number}")

    def test_stale_answers_bridge_an_outage(self):
        with FaultProxy(publish(TURTLE)) as proxy:
            self.refreshing(proxy.url)
            with self.live("--kb-on-error stale --plan multi") as run:
                run.send("k0", "k1")
                run.until(run.matches)
                proxy.fault, asked = status(503), len(proxy.requests)
                time.sleep(0.3)  # the answers expire
                run.send("k0", "k1")
                run.until(lambda: run.matches() == ["k1", "k1"])
                run.until(lambda: len(proxy.requests) > asked)

                run.send("k2")  # never asked about, so it must wait
                run.until(lambda: WAITING in run.errors())
                proxy.fault = healthy
                self.assertEqual(column(self.output_of(run.finish())), ["k1", "k1", "k2"])

    def test_expired_answers_are_not_used_unasked(self):
        with FaultProxy(publish(TURTLE)) as proxy:
            self.refreshing(proxy.url)
            with self.live("--kb-on-error stop") as run:
                run.send("k1")
                run.until(run.matches)
                proxy.fault = status(503)
                time.sleep(0.3)  # the answer expires
                run.send("k1")
                done = run.finish()
        self.assertEqual((done.returncode, column(done.stdout)), (1, ["k1"]), done.stderr)
