"""`semcep infer` prints a declaration that `check` accepts and that reads the file."""

import csv
import gzip
import io
import json
import random
import re
import unittest
from datetime import UTC, datetime, timedelta
from pathlib import Path

from harness import CommandTest

TIME_SPELLINGS = [
    ["%Y-%m-%dT%H:%M:%SZ"],
    ["%d.%m.%Y %H:%M:%S"],
    ["%m/%d/%Y %I:%M:%S %p"],
    ["%d %b %Y %H:%M:%S"],
    ["%Y%m%d%H%M%S"],
    ["%d/%m/%Y", "%H:%M:%S"],
    ["%Y%m%d", "%H%M%S"],
]


def random_ticks(dice):
    start = datetime(2014, 5, 10, 9, 30, 1, tzinfo=UTC)
    return [
        (
            start + timedelta(hours=7 * row, seconds=row),
            dice.choice(["SAP", "Müller & Co", 'A "B"; C, D']),
            dice.randrange(100, 500000) / 100,
            dice.randrange(1, 10**7),
        )
        for row in range(dice.randrange(15, 60))
    ]


def random_file(dice, ticks):
    """The ticks as a random spreadsheet would save them."""
    separator, spelling = dice.choice(",;\t|"), dice.choice(TIME_SPELLINGS)
    marks = str.maketrans(",.", dice.choice([",.", ".,"]))
    groups, currency = dice.choice(["", ","]), dice.choice(["", "$"])
    rows = [
        [
            *(time.strftime(part) for part in spelling),
            symbol,
            currency + f"{price:{groups}.2f}".translate(marks),
            f"{volume:{groups}}".translate(marks),
        ]
        for time, symbol, price, volume in ticks
    ]
    header = [*["Date", "Time"][: len(spelling)], "Symbol", "Last Price", "Volume"]
    padding = [""] * (len(header) - 2)
    above = dice.choice([[], [["Prices of May"], []], [["Exported", "2014-06-01", *padding]]])
    below = dice.choice([[], [[], ["Source: the exchange"]]])
    text = io.StringIO()
    quoting = dice.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(
        text, delimiter=separator, quoting=quoting, lineterminator=dice.choice(["\n", "\r\n"])
    )
    writer.writerows([*above, header, *rows[:: dice.choice([1, -1])], *below])
    return text.getvalue().encode(dice.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


class Infer(CommandTest):
    def infer(self, content, options=""):
        """Returns the declared attributes, and keeps the output and the events that they read."""
        (self.folder / "s.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.infer_from("s.csv", options)

    def infer_all(self, *contents):
        for number, content in enumerate(contents):
            (self.folder / f"{number}.csv").write_text(content)
        return self.infer_from("?.csv")

    def column(self, name):
        return [event[name] for event in self.events]

    def dates(self):
        return [time[:10] for time in self.column("time")]

    def infer_from(self, source, options=""):
        self.inferred = self.semcep(f"infer {source} --name s")
        (self.folder / "s.cep").write_text(self.inferred.stdout)
        self.semcep("check s.cep --deny-warnings")
        (self.folder / "all.cep").write_text('INCLUDE "s.cep" EVENT Seen { MATCH s }')
        output = self.semcep(f"run all.cep --input {source} {options}").stdout
        self.events = [json.loads(line)["s"] for line in output.splitlines()]
        return re.findall(r"(?m)^  (.*?),?(?:  #.*)?$", self.inferred.stdout)

    def test_random_spreadsheets_give_their_ticks_back(self):
        for seed in range(60):
            dice = random.Random(seed)
            ticks = random_ticks(dice)
            content = random_file(dice, ticks)
            with self.subTest(seed=seed, start=content[:300]):
                self.infer(content)
                self.assertEqual(self.inferred.stderr, "")
                self.assertEqual(
                    [(datetime.fromisoformat(each["time"]), *[*each.values()][1:]) for each in self.events],
                    ticks,
                )

    def test_types_are_told_from_all_rows(self):
        rows = [f"{1401183000 + row},{row},{row},00{row},true,urn:{row},2014-06-01," for row in range(20000)]
        text = "\n".join(["ts,n,late,code,live,link,due,none", *rows, "1401283000,7,0.5,1,FALSE,urn:x,,"])
        self.assertEqual(
            self.infer(text),
            [
                'time TIMESTAMP FROM "ts"',
                "n INTEGER",
                "late DOUBLE",
                "code STRING",
                "live BOOLEAN",
                "link IRI",
                "due TIMESTAMP",
                "none STRING",
            ],
        )
        self.assertEqual(len(self.events), 20001)

    def test_a_value_that_spoils_a_type_is_named(self):
        self.assertIn("price STRING", self.infer("time,price\n2014-05-27,1\n2014-05-28,twelve\n"))
        self.assertIn("# line 3 has 'twelve'", self.inferred.stdout)

    def test_any_title_gives_a_name_and_stays_text(self):
        titles = ["Date", "time", "52 Week", "Größe (€)", 'a"\\u0022\n) #`', "\x1b[2J", "x", "x", "", "X"]
        text = io.StringIO()
        csv.writer(text).writerows([titles, ["2014-05-27", *range(11, 20)], ["2014-05-28", *range(21, 30)]])
        self.infer(text.getvalue())
        self.assertNotIn("\x1b", self.inferred.stdout)
        self.assertEqual([*self.events[0]][:4], ["time", "time_2", "_52_week", "größe"])
        self.assertEqual([*self.events[0].values()][1:], [*range(11, 20)])

    def test_a_file_with_no_header_gets_numbers(self):
        self.assertEqual(
            self.infer("A,1401183000000,1.5\nB,1401183001000,2\n"),
            ["time TIMESTAMP FROM 2", "column1 STRING FROM 1", "column3 DOUBLE FROM 3"],
        )

    def test_what_the_data_cannot_settle_is_marked_as_a_guess(self):
        self.infer("day\tprice\n03/04/2014\t1,234\n04/04/2014\t2,345\n")
        self.assertEqual(self.events[0], {"time": "2014-04-03T00:00:00Z", "price": 1234})
        self.assertEqual(self.inferred.stdout.count("# a guess"), 2)
        self.assertIn('"%m/%d/%Y" fits too', self.inferred.stderr)
        self.assertIn('"1.234,5" fits too', self.inferred.stderr)

    def test_columns_with_different_decimal_marks_get_formats(self):
        self.infer("time;a;b\n2014-05-27;1,5;2.5\n")
        self.assertEqual(self.events, [{"time": "2014-05-27T00:00:00Z", "a": 1.5, "b": 2.5}])

    def test_rows_that_a_run_would_reject_are_announced(self):
        self.infer("time,n\n2014-05-27,1\n,2\n2014-05-29,3\n", "--on-error skip")
        self.assertIn("1 record would be rejected, starting at s.csv:3", self.inferred.stderr)

    def test_a_file_without_times_is_said_to_have_none(self):
        self.assertEqual(self.infer("name,city\nA,Ulm\nB,Rome\n"), ["name STRING", "city STRING"])
        self.assertIn("no column holds times", self.inferred.stderr)

    def test_json_is_flattened_and_control_messages_stay_no_events(self):
        ticks = [
            {
                "type": "tick",
                "T": 1401183000000 + n,
                "t": n,
                "bid": {"px": "1.5"},
                "ask": {"px": 2},
                "tags": [],
            }
            for n in range(3)
        ]
        records = [{"type": "subscribed"}, *ticks]
        for text in ["\n".join(map(json.dumps, records)), json.dumps(records, indent=1)]:
            self.assertEqual(
                self.infer(text),
                [
                    'time TIMESTAMP FROM "T"',
                    "t INTEGER",
                    'bid_px DOUBLE FROM "bid.px"',
                    'ask_px DOUBLE FROM "ask.px"',
                ],
            )
            self.assertEqual(len(self.events), 3)

    def test_an_rdf_stream_gets_its_time_property(self):
        self.infer('@prefix : <urn:> .\n:g :at "2014-05-27T09:30:00Z" .\n:g { :s :p 1 }\n')
        self.assertIn("STREAM s RDF TIME <urn:at>", self.inferred.stdout)
        self.assertEqual(self.events, [{"time": "2014-05-27T09:30:00Z"}])

    def test_a_pattern_and_a_pipe_are_read(self):
        (self.folder / "1.csv").write_text("time,n\n2014-05-27,1\n")
        (self.folder / "2.csv").write_bytes(gzip.compress(b"n;time\n2.5;2014-05-28\n"))
        output = self.semcep("infer *.csv --name select").stdout
        self.assertIn('STREAM `select` (\n  time TIMESTAMP,\n  n DOUBLE FORMAT "1,234.5"\n)', output)
        self.assertIn("2 in 2 files", output)
        with self.start("infer -") as process:
            output, errors = process.communicate("time,n\n2014-05-27,1\nsoon,2\n2014-05-29,3\n")
        self.assertIn("STREAM events (\n  time TIMESTAMP,\n  n INTEGER\n)", output)
        self.assertIn("standard input:3", errors)

    def test_what_one_file_tells_holds_for_all(self):
        self.infer_all('"Datum","Kurs"\n"04.01.2024","999,5"\n', '"Datum","Kurs"\n"05.01.2024","1.002"\n')
        self.assertEqual(self.column("kurs"), [999.5, 1002])
        (self.folder / "own.cep").write_text("STREAM s (datum TIMESTAMP, kurs DOUBLE) EVENT E { MATCH s }")
        self.assertIn("1.csv: warning: no number shows", self.semcep("run own.cep --input ?.csv").stderr)
        self.infer_all("Date,Due\n25/01/2024,03.25.2024\n", "Date,Due\n01/02/2024 09:30,04.01.2024\n")
        self.assertEqual(self.column("time"), ["2024-01-25T00:00:00Z", "2024-02-01T09:30:00Z"])
        self.assertEqual(self.column("due"), ["2024-03-25T00:00:00Z", "2024-04-01T00:00:00Z"])
        self.infer_all("Date,n\n25/01/2024,1\n", "Date,n\n2024-02-01,2\n")
        self.assertEqual(self.dates(), ["2024-01-25", "2024-02-01"])

    def test_the_first_files_may_have_no_rows(self):
        self.infer_all("", "time,n\n", "time,n\n2024-01-02,1\n")
        self.assertEqual(self.events, [{"time": "2024-01-02T00:00:00Z", "n": 1}])

    def test_numbered_columns_that_move_between_files_get_a_warning(self):
        text = "Price,{0},{0},{1},{1}\nTicker,{2},{2}\nDate,,,,\n2024-01-02,1,2,3,4\n".format
        first = text("Close", "Volume", "A,B")
        for second in [first, text("Volume", "Close", "A,B"), text("Close", "Volume", "B,A")]:
            self.infer_all(first, second)
            self.assertEqual("headers of 0.csv and 1.csv differ" in self.inferred.stderr, second != first)

    def test_tickers_are_no_numbers(self):
        self.infer("Datum;Name;Volumen\n04.01.2024;7203.T;1.200\n")
        self.assertEqual([*self.events[0].values()][1:], ["7203.T", 1200])
        self.infer("date,symbol,Ticker,Stock Code,symbol_count\n2024-01-04,USD1,EUR3M,7203,5\n")
        self.assertEqual([*self.events[0].values()][1:], ["USD1", "EUR3M", "7203", 5])

    def test_an_event_without_its_time_takes_no_keys_away(self):
        tick = {"time": "2024-01-04", "sym": "A", "price": 1.5}
        for faulty in [{**tick, "time": None}, {"sym": "A", "price": 1.6}]:
            self.infer("\n".join(map(json.dumps, [tick, faulty, tick])), "--on-error skip")
            self.assertEqual(self.column("price"), [1.5, 1.5])
            self.assertIn("1 record would be rejected", self.inferred.stderr)

    def test_a_short_year_may_come_first(self):
        self.infer("date,n\n24/01/15,1\n24/01/16,2\n")
        self.assertEqual(self.dates(), ["2024-01-15", "2024-01-16"])
        self.assertIn('"%d/%m/%y" fits too', self.inferred.stderr)
        self.infer("date,n\n24/01/15,1\n25/01/15,2\n")
        self.assertEqual(self.dates(), ["2015-01-24", "2015-01-25"])
        self.assertIn('"%y/%m/%d" fits too', self.inferred.stderr)
        self.infer("date,n\n24/01/98,1\n25/01/98,2\n")
        self.assertEqual((self.dates(), self.inferred.stderr), (["1998-01-24", "1998-01-25"], ""))

    def test_a_doubtful_choice_of_the_time_gets_a_warning(self):
        for row in [
            "2024-01-04 00:00:00,09:30:00",
            "2024-01-04,09h30",
            "2024-01-04,9:30 AM ET",
            "2024-01-04,1899-12-30 09:30:00",
        ]:
            self.infer(f"Date,Time,n\n{row},1\n")
            self.assertIn("cannot be joined", self.inferred.stderr, row)
        self.infer("expiration_date,quote_date\n2024-03-15,2024-01-04\n")
        self.assertIn('FROM "quote_date" fits too', self.inferred.stderr)
        self.infer('{"t": 1800000000, "T": 1704360600000}\n')
        self.assertIn('FROM "T" fits too', self.inferred.stderr)

    def test_a_count_with_three_places_is_a_guess(self):
        self.infer("Datum,Kurs,Volumen\n04.01.2024,16.769,1.200\n")
        self.assertEqual(self.inferred.stdout.count('# a guess: it may be "1.234,5"'), 2)

    def test_titles_may_look_like_numbers(self):
        for header in ["Date,1M,3M", "Day,2023,2024", "Date,7203.T,6758.T", "Date,AT&T,T", ",0,1"]:
            self.infer(f"{header}\n2024-01-02,5.55,5.46\n2024-01-03,5.54,5.48\n")
            self.assertEqual([[*event.values()][1:] for event in self.events], [[5.55, 5.46], [5.54, 5.48]])

    def test_the_names_of_rows_may_have_no_title(self):
        for text in ['"Open","Close"\n"2024-01-04",1.5,1.6\n', "Date,Open,Close\n1,2024-01-04,1.5,1.6\n"]:
            self.infer(text + text.split("\n")[1])
            self.assertEqual(self.dates(), ["2024-01-04"] * 2)
            self.assertEqual((self.column("open"), self.column("close")), ([1.5] * 2, [1.6] * 2))

    def test_the_example_of_the_manual(self):
        page = (Path(__file__).resolve().parents[2] / "docs" / "cli.md").read_text()
        example = re.search(r"(?s)```csv prices.csv\n(.*?)```.*?\$ semcep (infer .*?)\n(.*?)```", page)
        assert example
        (self.folder / "prices.csv").write_text(example[1])
        self.assertEqual(self.semcep(example[2]).stdout, example[3])

    def test_what_holds_no_events_is_refused(self):
        refusals = {
            "": "is empty",
            "\0\1\2\0\0": "not a text file",
            '{"data": [{"t": 1}, {"t": 2}]}': "jq -c '.data[]'",
            '{"schema": {"fields": [{"name": "t"}]}, "data": [{"t": 1}, {"t": 2}]}': "jq -c '.data[]'",
            "<urn:s> <urn:p> 1 .": "--kb",
        }
        for content, cause in refusals.items():
            (self.folder / "s.csv").write_bytes(content.encode("utf-16" if "\0" in content else "utf-8"))
            self.assertIn(cause, self.semcep("infer s.csv", 1).stderr)


if __name__ == "__main__":
    unittest.main()
