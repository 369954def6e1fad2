"""Pushing, advancing, saving and restoring."""

import csv
import json
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pandas as pd
import pyarrow as pa
import semcep
from comparing import EXAMPLES, BindingTest, as_json

SHOCK = EXAMPLES / "supply-chain/shock.cep"
TICKS = EXAMPLES / "supply-chain/ticks.csv"
ECHO = semcep.compile("STREAM s (time TIMESTAMP, n INTEGER) EVENT Echo { MATCH s SELECT s.n AS n }")
NOON = datetime(2024, 3, 4, 12, tzinfo=UTC)


def event(second, n):
    return {"time": NOON + timedelta(seconds=second), "n": n}


def numbers(matches):
    return [match["n"] for match in matches]


class Pushing(BindingTest):
    def test_each_form_with_a_restart_after_every_event(self):
        expected = self.expected(SHOCK, "--input", TICKS)
        program = semcep.load(SHOCK)
        forms = [dict, lambda row: [row], lambda row: pd.DataFrame([row]), json.dumps]
        forms += [lambda row: pa.Table.from_pylist([row]), lambda row: json.dumps(row).encode()]
        for delay in (None, timedelta(seconds=45)):
            engine, found = semcep.Engine(program, max_delay=delay), []
            for number, row in enumerate(csv.DictReader(TICKS.read_text().splitlines())):
                found += engine.push(forms[number % len(forms)](row))
                engine = semcep.Engine(program, state=engine.save(), max_delay=delay)
            self.assertEqual(as_json([*found, *engine.finish()]), expected)

    def test_a_deadline_passes_to_the_nanosecond(self):
        program = semcep.compile("STREAM s (time TIMESTAMP) EVENT Quiet { MATCH s AS a SEQ NOT s WITHIN 1s }")
        engine = semcep.Engine(program)
        self.assertFalse(engine.push({"time": NOON}))
        self.assertFalse(engine.advance(datetime(2024, 3, 4, 12, 0, 1)))
        [match] = engine.advance(pd.Timestamp("2024-03-04T13:00:01.000000001+01:00"))
        self.assertEqual((match["start"], match["time"]), (NOON, NOON + timedelta(seconds=1)))
        self.assertEqual((engine.stats.events, engine.stats.matches), (1, 1))
        self.assertRaisesRegex(semcep.UsageError, "out of range", engine.advance, datetime.max)
        self.assertRaises(TypeError, engine.advance, 5)

    def test_a_bad_event_loses_no_match(self):
        engine = semcep.Engine(ECHO)
        with self.assertRaisesRegex(semcep.DataError, "^s:2: n: 'x'"):
            engine.push([event(0, 1), event(1, "x"), event(2, 3)])
        self.assertEqual(numbers(engine.take()), [1])
        with self.assertRaisesRegex(semcep.DataError, "late"):
            engine.push(event(-1, 0))
        self.assertEqual(numbers(engine.push(event(2, 3))), [3])

    def test_a_source_that_fails_loses_none_of_the_events_that_it_gave(self):
        def events():
            yield event(0, 1)
            raise OSError("the cable is cut")

        engine = semcep.Engine(ECHO)
        self.assertRaises(OSError, engine.push, events())
        self.assertRaises(TypeError, engine.push, [event(1, 2), 5, event(2, 3)])
        self.assertEqual(numbers(engine.take()), [1, 2])

    def test_a_handler_that_raises_during_a_long_push_leaves_the_engine_fit(self):
        """The reject is handed over while the second push waits for its table."""
        raised = threading.Event()

        def refuse(reject):
            if reject.line == 2:
                raised.set()
            raise ZeroDivisionError

        def batches():
            raised.wait()
            time.sleep(1)
            yield pa.RecordBatch.from_pylist([event(1, 1)])

        engine = semcep.Engine(ECHO, on_reject=refuse)
        self.assertRaises(ZeroDivisionError, engine.push, [event(0, "x"), event(0, "y")])
        schema = pa.RecordBatch.from_pylist([event(1, 1)]).schema
        self.assertRaises(
            ZeroDivisionError, engine.push, pa.RecordBatchReader.from_batches(schema, batches())
        )
        self.assertEqual(numbers(engine.push(event(2, 2))), [1, 2])

    def test_a_table_of_nothing(self):
        for nothing in ([], pd.DataFrame([]), pa.Table.from_pylist([])):
            self.assertEqual(semcep.Engine(ECHO).push(nothing), [])
            self.assertEqual(ECHO.run(nothing), [])

    def test_late_events_go_to_a_handler_which_may_push(self):
        engine = semcep.Engine(
            ECHO, max_delay=timedelta(seconds=5), on_reject=lambda reject: engine.push(event(10, reject.line))
        )
        found = [*engine.push(event(10, 10)), *engine.push(event(6, 6)), *engine.push(event(4, 4))]
        self.assertEqual(numbers([*found, *engine.finish()]), [6, 10, 1])
        self.assertEqual(engine.stats.rejected, 1)

    def test_more_dicts_than_one_message_holds(self):
        events = (event(n, n) | {"padding": "x" * 100_000} for n in range(200))
        self.assertEqual(numbers(semcep.Engine(ECHO).push(events)), list(range(200)))

    def test_wrong_calls(self):
        engine = semcep.Engine(ECHO)
        state = engine.save()
        self.assertRaisesRegex(semcep.UsageError, "no stream 't'", engine.push, event(0, 1), "t")
        self.assertRaisesRegex(TypeError, "not int", engine.push, 5)
        self.assertRaisesRegex(TypeError, "to_dict", engine.push, pd.Series(event(0, 1)))
        self.assertRaisesRegex(TypeError, "a Program", semcep.Engine, "echo.cep")
        engine.finish()
        self.assertRaisesRegex(semcep.UsageError, "finished", engine.push, event(0, 1))
        for damaged in (b"", b"junk", state[:-1]):
            self.assertRaises(semcep.DataError, semcep.Engine, ECHO, state=damaged)

    def test_threads_share_an_engine_and_get_each_match_once(self):
        engine = semcep.Engine(ECHO)

        def work(first):
            found = []
            for n in range(first, first + 200):
                found += engine.push(event(0, n) if n % 5 else pa.Table.from_pylist([event(0, n)]))
                if n % 50 == 0:
                    engine.save()
            return numbers(found)

        with ThreadPoolExecutor(4) as pool:
            found = [n for part in pool.map(work, range(0, 800, 200)) for n in part]
        self.assertEqual(sorted(found), list(range(800)))


if __name__ == "__main__":
    unittest.main()
