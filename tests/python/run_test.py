"""Programs over whole inputs, in each form and with each form of result."""

import contextlib
import csv
import json
import os
import signal
import subprocess
import sys
import threading
import unittest
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import semcep
from comparing import EXAMPLES, BindingTest, as_json, rows_of

SHOCK = EXAMPLES / "supply-chain/shock.cep"
TICKS = EXAMPLES / "supply-chain/ticks.csv"
ECHO = """STREAM s (time TIMESTAMP, name STRING, n INTEGER)
EVENT Echo { MATCH s AS e SELECT e.name AS name, e.n AS n }"""
TWO_STREAMS = """STREAM a (time TIMESTAMP, n INTEGER)
STREAM b (time TIMESTAMP, x DOUBLE)
STREAM unread (time TIMESTAMP)
EVENT Both { MATCH ALL a SEQ b WITHIN 1h SELECT a.n AS n, b.x AS x }"""


class Inputs(BindingTest):
    def test_every_form_gives_the_matches_of_the_command_line(self):
        expected = self.expected(SHOCK, "--input", TICKS)
        program = semcep.load(SHOCK)
        frame = pd.read_csv(TICKS, parse_dates=["time"])
        lines = TICKS.read_text().splitlines(keepends=True)
        halves = [
            self.write(f"half={half}.csv", "".join([lines[0], *lines[1 + half :: 2]])) for half in (0, 1)
        ]
        forms = {
            "path": TICKS,
            "text of a path": str(TICKS),
            "paths": halves,
            "mapping": {"ticks": TICKS},
            "dicts of texts": csv.DictReader(lines),
            "dicts of objects": frame.to_dict("records"),
            "frame": frame,
            "frame of texts": pd.read_csv(TICKS, dtype=object),
            "time index": frame.set_index("time"),
            "nameless time index": frame.set_index("time").rename_axis(None),
            "two levels": frame.set_index(["symbol", "time"]),
            "index that is a column too": frame.set_index("time", drop=False),
            "other zone": frame.assign(time=frame.time.dt.tz_convert("Asia/Tokyo")),
            "categories": frame.astype({"symbol": "category"}),
            "shouting": frame.rename(columns=lambda name: f" {name.upper()} "),
            "unsorted": frame.sort_values("symbol", kind="stable"),
            "column that Arrow cannot hold": frame.assign(junk=[object(), *range(len(frame) - 1)]),
            "table": pyarrow.csv.read_csv(TICKS),
            "reader": pyarrow.csv.open_csv(TICKS),
        }
        for name, source in forms.items():
            with self.subTest(name):
                result = program.run(source)
                self.assertEqual(as_json(list(result)), expected)
                self.assertEqual((result.stats.events, result.stats.matches), (len(frame), len(expected)))

    def test_streams_may_come_in_different_forms(self):
        program = self.write("two.cep", TWO_STREAMS)
        times = pd.to_datetime([1_700_000_000_000_000_001 + 7 * step for step in range(6)], utc=True)
        a = pd.DataFrame({"time": times[::2].tz_convert("America/Lima"), "n": [1, None, 3]})
        b = pd.DataFrame({"time": times[1::2], "x": np.array([0.1, np.nan, 2], np.float32)})
        a.to_csv(self.folder / "a.csv", index=False)
        b.to_csv(self.folder / "b.csv", index=False)
        expected = self.expected(program, "--input", "a=a.csv", "--input", "b=b.csv")
        for first in (a, a.to_dict("records"), self.folder / "a.csv"):
            for second in (b, self.folder / "b.csv"):
                result = semcep.load(program).run({"a": first, "b": second})
                self.assertEqual(rows_of(result.to_pandas()), expected)
        self.assertEqual(len(semcep.load(program).run({"a": a, "b": []})), 0)
        with self.assertRaisesRegex(semcep.UsageError, "'b' has no input"):
            semcep.load(program).run({"a": a})
        with self.assertRaisesRegex(semcep.UsageError, "name the stream"):
            semcep.load(program).run(a)
        with self.assertRaisesRegex(semcep.UsageError, "no stream 'c'.*: a, b, unread"):
            semcep.load(program).run({"c": a})

    def test_a_dict_is_read_like_a_record_of_a_file(self):
        program = semcep.compile(
            """STREAM s (time TIMESTAMP ZONE "+02:00", bid DECIMAL FROM "quote.bid",
                         n INTEGER, x DOUBLE, name STRING)
            EVENT E { MATCH s SELECT STR(s.bid) AS bid, s.n AS n, s.x AS x, s.name AS name }"""
        )
        events = [
            {
                "Time": datetime(2024, 1, 1, 2),
                "quote": {"bid": Decimal("0.123456789012345678")},
                "other": {1},
            },
            {
                "time": np.datetime64("2024-01-01T02:00:01"),
                "n": np.int8(3),
                "x": np.float32(0.1),
                "name": "é\n",
            },
            {
                "time": datetime(2024, 1, 1, 0, 0, 2, tzinfo=UTC),
                "n": pd.NA,
                "x": float("nan"),
                "name": pd.NaT,
            },
        ]
        rows = [
            (m["time"].hour, m["time"].second, m["bid"], m["n"], m["x"], m["name"])
            for m in program.run(events)
        ]
        self.assertEqual(
            rows,
            [
                (0, 0, "0.123456789012345678", None, None, None),
                (0, 1, None, 3, 0.1, "é\n"),
                (0, 2, *[None] * 4),
            ],
        )

    def test_graphs_queries_and_rules(self):
        for folder, name, inputs in [
            ("fire", "fire.cep", None),
            ("router", "caching.cep", "demand.csv"),
            ("recovery", "recovery.cep", "ticks.csv"),
        ]:
            with self.subTest(name):
                here = EXAMPLES / folder
                program = semcep.load(here / name)
                files = {
                    stream.name: here / (inputs or ("climate.csv" if stream.attributes else "detectors.trig"))
                    for stream in program.inputs
                }
                expected = self.expected(
                    here / name, *(f"--input={key}={file}" for key, file in files.items())
                )
                result = program.run(files)
                self.assertEqual(as_json(list(result)), expected)
                for output in program.outputs:
                    table = result.to_arrow(output.name)
                    self.assertEqual(tuple(table.column_names), output.columns)
                    self.assertEqual(len(table), sum(match["event"] == output.name for match in expected))

    def test_the_options_of_a_program(self):
        knowledge = self.write(
            "kb.ttl", (SHOCK.parent / "companies.ttl").read_text().replace("Korea", "Peru")
        )
        expected = self.expected(
            SHOCK, "--input", TICKS, "--kb", knowledge, "--param=percent=5", "--emit=Shock"
        )
        program = semcep.load(SHOCK, knowledge=knowledge, params={"percent": 5}, emit="Shock")
        self.assertEqual(as_json(list(program.run(TICKS, threads=2, plan="multi"))), expected)
        self.assertEqual(
            program.inputs,
            (semcep.Input("ticks", {"time": "TIMESTAMP", "symbol": "STRING", "price": "DOUBLE"}),),
        )
        self.assertEqual(f"semcep {semcep.__version__}\n", self.semcep("--version").stdout)

    def test_knowledge_by_name(self):
        files = [self.write(f"{n}.nt", f"<urn:a> <urn:b> <urn:{n}> .") for n in range(3)]
        text = """STREAM s (time TIMESTAMP) KNOWLEDGE more "absent.nt"
            EVENT E { MATCH s { SERVICE more { <urn:a> <urn:b> ?n } } SELECT ?n }"""
        for given, expected in [(files[0], ["urn:0"]), (files[1:], ["urn:1", "urn:2"])]:
            [match] = semcep.compile(text, knowledge={"more": given}).run([{"time": 10**9}])
            self.assertEqual(sorted(match["n"]), expected)

    def test_params_are_pythons_values(self):
        noon = datetime(2024, 3, 4, 12, tzinfo=UTC)
        for default, value in [
            ("5m", timedelta(days=1, minutes=10, seconds=0.5)),
            ("5m", pd.Timedelta("90s")),
            ("5m", timedelta(0)),
            ('"2000-01-01T00:00:00Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>', noon),
            ("false", np.True_),
            ("1", np.float64(2.5)),
            ("1", Decimal("1E+3")),
            ('"a"', "b c"),
        ]:
            text = f"PARAM p = {default} STREAM s (time TIMESTAMP) EVENT E {{ MATCH s SELECT $p AS p }}"
            self.assertEqual(semcep.compile(text, params={"p": value}).run([{"time": noon}])[0]["p"], value)
        for value in (None, ["a"]):
            self.assertRaisesRegex(
                TypeError, "'p' needs one value", semcep.compile, text, params={"p": value}
            )

    def test_a_program_keeps_its_files_after_a_change_of_directory(self):
        (self.folder / "other").mkdir()
        for number, name in enumerate(["own.ttl", "given.ttl", "other/own.ttl", "other/given.ttl"]):
            self.write(name, f"<urn:a> <urn:b> {number} .")
        text = """KNOWLEDGE "own.ttl" STREAM s (time TIMESTAMP)
            EVENT E { MATCH s { <urn:a> <urn:b> ?n } SELECT ?n }"""
        self.write("p.cep", text)
        with contextlib.chdir(self.folder):
            programs = [
                semcep.load("p.cep"),
                semcep.compile(text),
                semcep.load("p.cep", knowledge="given.ttl"),
            ]
        with contextlib.chdir(self.folder / "other"):
            found = [program.run([{"time": 10**9}])[0]["n"] for program in programs]
            with self.assertRaisesRegex(semcep.DataError, r"^p\.cep:2:"):
                semcep.Engine(programs[0], max_memory=1).push({"time": 10**9})
        self.assertEqual(found, [[0], [0], [1]])

    def test_close_windows(self):
        here = EXAMPLES / "silent-sensor"
        program, file = semcep.load(here / "silence.cep"), here / "readings.jsonl"
        expected = self.expected(here / "silence.cep", "--input", file, "--close-windows")
        for source in (
            file,
            pd.DataFrame(map(json.loads, file.read_text().splitlines())).dropna(subset="sensor"),
        ):
            self.assertGreater(program.run(source).stats.pending, 0)
            self.assertEqual(as_json(list(program.run(source, close_windows=True))), expected)


class Results(BindingTest):
    def test_several_outputs_in_one_table_or_each_in_its_own(self):
        expected = self.expected(SHOCK, "--input", TICKS)
        result = semcep.load(SHOCK).run(TICKS)
        header = self.printed(SHOCK, "--input", TICKS, "--format=csv").splitlines()[0].split(",")
        whole = [dict.fromkeys(header) | match for match in expected]
        self.assertEqual(list(result.to_pandas().columns), header)
        self.assertEqual(rows_of(result.to_pandas()), whole)
        self.assertEqual(as_json(result.to_arrow().to_pylist()), whole)
        self.assertEqual(rows_of(result.to_pandas("Shock")), [m for m in expected if m["event"] == "Shock"])
        self.assertEqual(as_json([result[-1], *result[1:6:2]]), [expected[-1], *expected[1:6:2]])
        self.assertTrue(result == list(result) == semcep.load(SHOCK).run(TICKS))
        self.assertFalse(result in (result[:-1], result[::-1], None))
        self.assertRaises(IndexError, result.__getitem__, len(expected))
        self.assertRaisesRegex(TypeError, "to_pandas", result.__getitem__, "time")
        with self.assertRaisesRegex(semcep.UsageError, "no 'Shok'.*Fall, Shock"):
            result.to_arrow("Shok")

    def test_no_matches_keep_their_columns(self):
        for source in ([], pd.DataFrame(columns=["time", "name", "n"])):
            result = semcep.compile(ECHO).run(source)
            self.assertEqual(list(result.to_pandas().columns), ["event", "time", "start", "name", "n"])
            self.assertEqual(result.to_arrow()["time"].type, pa.timestamp("ns", "UTC"))

    def test_tables_keep_nanoseconds_and_long_integers_also_within_objects(self):
        program = self.write(
            "p.cep", ECHO + "\nEVENT Whole { MATCH STRICT s AS a SEQ s AS b TIMES 2 WITHIN 1s }"
        )
        file = self.write(
            "s.csv", f"time,name,n\n-1.000000001,a,{2**62 + 1}\n-1.0000005,,\n-0.999999999,c,3\n"
        )
        expected = self.expected(program, "--input", file)
        result = semcep.load(program).run(file)
        for name in ("Echo", "Whole"):
            wanted = [match for match in expected if match["event"] == name]
            self.assertTrue(wanted)
            result.to_arrow(name).validate(full=True)
            self.assertEqual(as_json(result.to_arrow(name).to_pylist()), wanted)
            self.assertEqual(rows_of(result.to_pandas(name)), wanted)
        self.assertEqual(result[1]["time"], datetime(1969, 12, 31, 23, 59, 58, 999_999, UTC))

    def test_a_column_of_several_types(self):
        result = semcep.compile(
            """STREAM s (time TIMESTAMP, n INTEGER)
            EVENT E { MATCH s SELECT IF(s.n < 2, s.n, 0.5) AS number, IF(s.n < 2, s.n, "many") AS word,
                                     s.n > 1 AS truth, s.time - s.time AS span }"""
        ).run([{"time": 1, "n": 1}, {"time": 2, "n": 2}, {"time": 3}])
        self.assertEqual(
            result.to_arrow().select(["number", "word", "truth", "span"]).to_pydict(),
            {
                "number": [1.0, 0.5, None],
                "word": ["1", "many", None],
                "truth": [False, True, None],
                "span": [timedelta(0)] * 3,
            },
        )

    def test_times_and_durations_among_texts_are_spelled_as_in_json(self):
        program = self.write(
            "p.cep",
            """STREAM s (time TIMESTAMP, other TIMESTAMP)
            EVENT Time { MATCH s SELECT s.time AS x }
            EVENT Span { MATCH s SELECT s.time - s.other AS x }""",
        )
        times = [0, 10, 60, 3600.5, 86_400, 90_061.25]
        file = self.write("s.csv", "time,other\n" + "".join(f"{10**9 + at},{10**9 + 10}\n" for at in times))
        self.assertEqual(
            semcep.load(program).run(file).to_arrow()["x"].to_pylist(),
            [match["x"] for match in self.expected(program, "--input", file)],
        )

    def test_a_file_and_a_stream_of_more_than_the_inbox_holds(self):
        program = self.write("echo.cep", ECHO)
        frame = pd.DataFrame({"time": range(10**9, 10**9 + 40_000), "name": "x", "n": range(40_000)})
        frame.to_csv(self.folder / "s.csv", index=False)
        for source in (frame, self.folder / "s.csv"):
            stats = semcep.load(program).run_to_file(source, self.folder / "out.jsonl")
            self.assertEqual(stats.matches, len(frame))
            self.assertTrue((self.folder / "out.jsonl").read_text() == self.printed(program, "--input=s.csv"))
            self.assertTrue([match["n"] for match in semcep.load(program).stream(source)] == list(frame.n))
            matches = semcep.load(program).stream(source)
            self.assertEqual(next(matches)["n"], 0)
            matches.close()

    def test_a_file_is_not_spoilt_by_a_wrong_call(self):
        program, file = semcep.compile(ECHO), self.write("s.jsonl", '{"time":1}\n')
        with self.assertRaisesRegex(semcep.UsageError, "is an input"):
            program.run_to_file(self.folder / "*.jsonl", file)
        with self.assertRaisesRegex(semcep.Error, "absent.csv"):
            program.run_to_file(self.folder / "absent.csv", file)
        for name in ("out.csv", "out.jsonl.gz", "out.parquet", "companies.ttl"):
            with self.assertRaisesRegex(semcep.UsageError, "only JSON Lines"):
                program.run_to_file(file, self.folder / name)
        text, knowledge = self.write("program", ECHO), self.write("knowledge", "")
        for own in (text, knowledge):
            with self.assertRaisesRegex(semcep.UsageError, "is an input"):
                semcep.load(text, knowledge=knowledge).run_to_file(file, own)
        self.assertEqual(file.read_text(), '{"time":1}\n')
        program.run_to_file([], file)
        self.assertEqual(file.read_text(), "")


class Failures(BindingTest):
    def test_a_wrong_program_says_what_check_says(self):
        file = self.write("bad.cep", ECHO.replace("e.name", "e.nmae"))
        with self.assertRaises(semcep.ProgramError) as caught:
            semcep.load(file)
        self.assertIn("did you mean 'name'", str(caught.exception))
        self.assertIn(str(caught.exception), self.semcep(f"check {file}", status=2).stderr)
        with self.assertRaisesRegex(semcep.Error, "absent.cep"):
            semcep.load(self.folder / "absent.cep")

    def test_warnings_and_notes(self):
        with self.assertWarnsRegex(semcep.ProgramWarning, r"open\.cep:2:") as caught:
            semcep.compile("STREAM s (time TIMESTAMP)\nEVENT E { MATCH s+ WITHIN 1s }", path="open.cep")
        self.assertEqual(caught.filename, __file__)
        with self.assertLogs("semcep") as logs:
            semcep.compile(ECHO).run([{"time": 10**9, "name": "a"}])
        self.assertRegex(logs.records[0].getMessage(), "^s: warning: .*'n'")

    def test_bad_events_raise_or_are_handed_over(self):
        events = [{"time": 10**9 + row, "name": "a", "n": n} for row, n in enumerate([1, "twelve", 3])]
        program = semcep.compile(ECHO)
        for source in (events, pd.DataFrame(events)):
            with self.assertRaisesRegex(semcep.DataError, "^s:2: n: 'twelve' is not a"):
                program.run(source)
            matches = program.stream(source)
            self.assertEqual(next(matches)["n"], 1)
            self.assertRaises(semcep.DataError, next, matches)
            rejects = []
            result = program.run(source, on_reject=rejects.append)
            self.assertEqual(([match["n"] for match in result], result.stats.rejected), ([1, 3], 1))
            self.assertEqual([(reject.source, reject.line) for reject in rejects], [("s", 2)])
            with self.assertRaises(ZeroDivisionError):
                program.run(source, on_reject=lambda _: 1 / 0)

    def test_wrong_calls(self):
        program = semcep.compile(ECHO)
        for error, message, source, options in [
            (TypeError, "no option 'thread'", [], {"thread": 2}),
            (semcep.UsageError, "threads", [], {"threads": 0}),
            (semcep.UsageError, "threads must be from 1 to 1,024", [], {"threads": 1025}),
            (TypeError, "max_memory is an int", [], {"max_memory": "1GB"}),
            (TypeError, "max_delay is a timedelta", [], {"max_delay": 5}),
            (semcep.UsageError, "negative", [], {"max_delay": timedelta(-1)}),
            (TypeError, "on_reject", [], {"on_reject": "skip"}),
            (TypeError, "an event is a dict, not tuple", [(1, "a", 2)], {}),
            (TypeError, "not bytes", b"s.csv", {}),
            (TypeError, "an input is .* not NoneType", None, {}),
            (TypeError, "join the tables", [pd.DataFrame({"time": [1]})], {}),
            (semcep.UsageError, "events are a list of dicts", {"time": [1]}, {}),
            (semcep.UsageError, "null character", f"{TICKS}\0.old", {}),
        ]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                program.run(source, **options)
        self.assertRaisesRegex(TypeError, "`load` reads a file", semcep.compile, SHOCK)

    def test_an_rdf_stream_takes_neither_dicts_nor_tables(self):
        program = semcep.compile("STREAM s RDF EVENT E { MATCH s { ?s ?p ?o } }")
        for call in (program.run, semcep.Engine(program).push):
            for events in ([{"time": 1}], pd.DataFrame({"time": [1]})):
                self.assertRaisesRegex(semcep.UsageError, "(?s)are graphs.*TriG", call, events)


# Two centuries, with a beat for each millisecond: it does not end by itself.
ENDLESS = """
import semcep, pyarrow, threading, time
program = semcep.compile('''STREAM s (time TIMESTAMP, n INTEGER)
  STREAM beat EVERY 1ms
  EVENT Never { MATCH beat SEQ s { FILTER (s.n < 0) } WITHIN 1ms }
  EVENT Any { MATCH s }''')
events = [{"time": 10**9, "n": "bad"}, {"time": 10**9, "n": "1"}, {"time": 9 * 10**9, "n": "2"}]
table = pyarrow.Table.from_pylist(events)
def started(_): print("started", flush=True)
def batches():
    started(None)
    while True:
        yield from table.to_batches()
        time.sleep(0.01)
try:
    %s
except KeyboardInterrupt:
    another = semcep.compile("STREAM s (time TIMESTAMP) EVENT E { MATCH s }")
    print("interrupted", len(another.run([{"time": 10**9}])))
"""


class Concurrency(BindingTest):
    def start_python(self, statement):
        process = self.enterContext(
            subprocess.Popen([sys.executable, "-c", ENDLESS % statement], stdout=subprocess.PIPE, text=True)
        )
        self.addCleanup(process.kill)
        return process

    def test_ctrl_c_ends_a_long_call(self):
        for call in (
            "program.run(events, on_reject=started)",
            "program.run(table, on_reject=started)",
            "semcep.Engine(program, on_reject=started).push(table)",
        ):
            with self.subTest(call):
                process = self.start_python(call)
                self.assertEqual(process.stdout.readline(), "started\n")
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.communicate(timeout=120)[0], "interrupted 1\n")
                self.assertEqual(process.returncode, 0)

    def test_ctrl_c_ends_the_reading_of_an_endless_table(self):
        process = self.start_python(
            """try: program.run(pyarrow.RecordBatchReader.from_batches(table.schema, batches()))
    finally: [thread.join() for thread in threading.enumerate() if thread.daemon]"""
        )
        self.assertEqual(process.stdout.readline(), "started\n")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.communicate(timeout=120)[0], "interrupted 1\n")
        self.assertEqual(process.returncode, 0)

    def test_ctrl_c_ends_the_wait_for_a_pipe_that_nobody_opens(self):
        os.mkfifo(self.folder / "pipe")
        timer = "import signal; signal.signal(signal.SIGALRM, signal.default_int_handler); signal.alarm(1)"
        process = self.start_python(f"{timer}; program.run('{self.folder}/pipe')")
        self.assertEqual(process.communicate(timeout=120)[0], "interrupted 1\n")
        self.assertEqual(process.returncode, 0)

    def test_python_exits_while_a_stream_is_open(self):
        process = self.start_python(
            "matches = program.stream(table, on_reject=id); print(next(matches)['event'])"
        )
        self.assertEqual(process.communicate(timeout=120)[0], "Any\n")
        self.assertEqual(process.returncode, 0)

    def test_python_runs_while_the_engine_waits(self):
        """The second event is written only once the first one's match has come."""
        os.mkfifo(self.folder / "pipe")
        seen = threading.Event()

        def feed():
            with (self.folder / "pipe").open("w") as pipe:
                print('{"time":1700000000,"name":"a","n":1}', file=pipe, flush=True)
                seen.wait()
                print('{"time":1700000001,"name":"a","n":2}', file=pipe)

        threading.Thread(target=feed, daemon=True).start()
        matches = semcep.compile(ECHO).stream(self.folder / "pipe")
        self.assertEqual(next(matches)["n"], 1)
        seen.set()
        self.assertEqual([match["n"] for match in matches], [2])


if __name__ == "__main__":
    unittest.main()
