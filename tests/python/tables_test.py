"""Seeded random tables of every Arrow type, cut and nested in every way, against their CSV."""

import csv
import enum
import json
import random
import unittest
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import semcep
from comparing import BindingTest, as_json

NUMBERS = ["INTEGER", "DECIMAL", "DOUBLE"]
UNITS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
ROWS = 150


def clock(nanoseconds):
    seconds, fraction = divmod(nanoseconds, 10**9)
    text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return text + f".{fraction:09}".rstrip("0").rstrip(".")


def iso(nanoseconds):
    days, rest = divmod(nanoseconds, 86_400 * 10**9)
    return f"{date(1970, 1, 1) + timedelta(days)}T{clock(rest)}"


def kinds(chance):
    """The type of a column, those of the attributes that read it, a maker of values, and their spelling."""
    for bits in (8, 16, 32, 64):
        for name, low in ((f"int{bits}", -(2 ** (bits - 1))), (f"uint{bits}", 0)):

            def integer(low=low, high=low + 2**bits - 1):
                return chance.choice([low, high, 0, 1, *(chance.randint(low, high) for _ in range(8))])

            yield pa.type_for_alias(name), [*NUMBERS, "STRING"], integer, str

    def real():
        whole = float(chance.randint(-99, 99))
        return chance.choice([whole, whole / 100, whole / 64, chance.uniform(-1e4, 1e4), np.nan, -np.inf])

    yield pa.float64(), NUMBERS, real, repr
    yield pa.float32(), NUMBERS, lambda: np.float32(real()), str
    yield (
        pa.float16(),
        ["DOUBLE"],
        lambda: np.float16(real() * chance.choice([1, 1e-6])),
        lambda x: repr(float(x)),
    )
    yield pa.bool_(), ["BOOLEAN", "STRING"], lambda: chance.random() < 0.5, json.dumps
    yield pa.null(), ["STRING", "INTEGER"], lambda: None, str
    decimals = [pa.decimal32(9, 2), pa.decimal64(18, 18), pa.decimal128(38, 4), pa.decimal128(30, 22)]
    for kind in (*decimals, pa.decimal256(76, 38), pa.decimal256(40, 0)):

        def decimal(kind=kind):
            most = 10 ** chance.randint(1, kind.precision) - 1
            return Decimal(f"{chance.randint(-most, most)}e-{kind.scale}")

        yield kind, [*NUMBERS, "STRING"], decimal, "{:f}".format

    def text():
        return "".join(chance.choices('abXY,"é€😀', k=chance.choice([1, 3, 8, 12, 13, 70])))

    for kind in (pa.string(), pa.large_string(), pa.string_view()):
        yield kind, ["STRING", "IRI"], text, str
        yield kind, NUMBERS, lambda: chance.choice(["12", "-3.5", "N/A", "$7", "x"]), str
    times = ["TIMESTAMP", 'TIMESTAMP ZONE "Europe/Berlin"', "STRING"]
    for unit, size in UNITS.items():

        def count(size=size):
            # Any time, one around a change of clocks, or one that is out of range unless the unit is short.
            near_change = (
                chance.choice([1_711_850_400, 1_729_994_400]) + chance.randint(-9000, 9000)
            ) * 10**9
            far = 10**19 if size > 1 else 0
            return (
                chance.choice([chance.randint(-(10**18), 2 * 10**18), near_change, near_change, far]) // size
            )

        yield pa.timestamp(unit), times, count, lambda n, size=size: iso(n * size)
        yield pa.timestamp(unit, "Asia/Tokyo"), times, count, lambda n, size=size: iso(n * size) + "Z"
        yield (
            pa.time32(unit) if size > 1000 else pa.time64(unit),
            ["STRING"],
            lambda size=size: chance.randrange(86_400 * 10**9 // size),
            lambda n, size=size: clock(n * size),
        )
    for kind in (pa.date32(), pa.date64()):
        yield kind, times, lambda: date(1970, 1, 1) + timedelta(chance.randint(-120_000, 120_000)), str


def padded(chance, values, make):
    """The values as a slice of a longer array."""
    before = chance.choice([0, 1, 9])
    return make([*chance.choices(values or [None], k=before), *values, *values[:2]]).slice(
        before, len(values)
    )


def chunk(chance, kind, values, index, is_nested):
    def plain(items):
        return pa.array(items, kind, from_pandas=False)

    def encoded(items):
        """Nulls are in the indices or in the dictionary."""
        entries = list({repr(item): item for item in items}.values())[:: chance.choice([1, -1])]
        places = {repr(item): place for place, item in enumerate(entries)}
        indices = [None if item is None and chance.random() < 0.5 else places[repr(item)] for item in items]
        return pa.DictionaryArray.from_arrays(pa.array(indices, index), padded(chance, entries, plain))

    def nested(items):
        """A null struct hides a value."""
        hidden = [item is None and chance.random() < 0.5 for item in items]
        inner = [chance.choice(items) if hide else item for item, hide in zip(items, hidden, strict=True)]
        children = [pa.nulls(len(items)), padded(chance, inner, flat)]
        return pa.StructArray.from_arrays(children, ["other", "Inner"], mask=pa.array(hidden, pa.bool_()))

    flat = encoded if index else plain
    return padded(chance, values, nested if is_nested else flat)


class AgainstCsv(BindingTest):
    def compare(self, program, table, rows, header):
        with (self.folder / "s.csv").open("w") as file:
            csv.writer(file).writerows([header, *rows])
        file = self.write("p.cep", program)
        expected = self.printed(file, "--input=s.csv", "--on-error=skip", "--rejects=rejects").split("\n")
        refused = [
            json.loads(line)["line"] - 1 for line in (self.folder / "rejects").read_text().splitlines()
        ]
        rejects = []
        semcep.load(file).run_to_file(table, self.folder / "found", on_reject=rejects.append)
        self.assertEqual((self.folder / "found").read_text().split("\n"), expected)
        self.assertEqual([reject.line for reject in rejects], refused)
        self.assertGreater(len(expected), 1)

    def test_every_type(self):
        chance = random.Random(1)
        for kind, declarations, make, spell in kinds(chance):
            for declared in declarations:
                index = chance.choice([None, None, None, pa.int16(), pa.uint8(), pa.int32(), pa.uint64()])
                is_nested = chance.random() < 0.3
                nulls = chance.choice([0, 0.2, 0.2])
                values = [None if chance.random() < nulls else make() for _ in range(ROWS)]
                values[-1] = None  # so that there is a match even if no value fits
                cuts = sorted(
                    [0, ROWS, *chance.choices([0, ROWS, *range(0, ROWS, 7)], k=chance.choice([0, 6]))]
                )
                times = [10**9 + chance.randrange(ROWS) for _ in range(ROWS)]
                batches = [
                    pa.record_batch(
                        [
                            pa.array(times[a:b], pa.timestamp("s")),
                            chunk(chance, kind, values[a:b], index, is_nested),
                        ],
                        ["time", "v"],
                    )
                    for a, b in pairwise(cuts)
                ]
                name = "v.inner" if is_nested else "v"
                base, _, clauses = declared.partition(" ")
                program = (
                    f"""STREAM s (time TIMESTAMP, v {base} FROM "{name}" {clauses}) EVENT E {{ MATCH s }}"""
                )
                rows = [(time, "" if v is None else spell(v)) for time, v in zip(times, values, strict=True)]
                with self.subTest(type=kind, declared=declared, index=index, is_nested=is_nested):
                    reader = pa.RecordBatchReader.from_batches(batches[0].schema, batches)
                    self.compare(program, reader, rows, ["time", name])

    def test_two_columns_are_joined(self):
        days = [date(2024, 3, 4), date(2024, 3, 5), None, date(2024, 7, 1), date(2024, 7, 2)]
        clocks = [0, 34_200_000_000_001, 5, None, 86_399 * 10**9]
        rows = [(day or "", "" if at is None else clock(at)) for day, at in zip(days, clocks, strict=True)]
        dates = pa.array(days)
        for day in (dates, dates.cast(pa.timestamp("us")), dates.cast(pa.string())):
            for at in (
                pa.array(clocks, pa.time64("ns")),
                pa.array(clocks, pa.duration("ns")),
                [r[1] for r in rows],
            ):
                for columns in ('"Day" "At"', "1 2"):
                    program = (
                        f'STREAM s (time TIMESTAMP FROM {columns} ZONE "Europe/Paris") EVENT E {{ MATCH s }}'
                    )
                    header = ["day", "at"] if "Day" in columns else []
                    table = pa.table({"day": day, "at": at})
                    self.compare(program, table, rows, header)

    def test_a_late_row_settles_the_order_of_day_and_month(self):
        times = [datetime(2024, 4, 3) + timedelta(minutes=2 * step) for step in range(9000)]
        rows = [(f"{time:%d/%m/%Y %H:%M}",) for time in times]
        table = pa.table({"time": [text for (text,) in rows]})
        self.compare("STREAM s (time TIMESTAMP) EVENT E { MATCH s }", table, rows, ["time"])

    def test_columns_of_objects(self):
        chance = random.Random(3)
        program = "STREAM s (time TIMESTAMP, v STRING) EVENT E { MATCH s }"
        for others in ([], [None, np.nan], [pd.NA], [7, 0.5]):
            values = chance.choices(["a", "é€😀", "x" * 100, *others], k=ROWS)
            whole = pd.DataFrame({"time": range(10**9, 10**9 + ROWS), "v": pd.Series(values, dtype=object)})
            for frame in (whole, whole[::-3]):
                rows = [(time, "" if pd.isna(v) else v) for time, v in frame.itertuples(index=False)]
                self.compare(program, frame, rows, ["time", "v"])

    def test_a_long_table_in_uneven_chunks(self):
        chance = random.Random(2)
        rows = [(10**12 + row, f"K{chance.randrange(300)}", chance.randrange(1000)) for row in range(20_000)]
        whole = pa.Table.from_pandas(pd.DataFrame(rows, columns=["time", "key", "n"]))
        cuts = [0, *sorted(chance.choices(range(len(rows)), k=12)), len(rows)]
        table = pa.concat_tables(whole[a:b] for a, b in pairwise(cuts))
        program = """STREAM s (time TIMESTAMP, key STRING, n INTEGER)
            EVENT E { MATCH s AS a SEQ s AS b { FILTER (b.n > a.n + 800) } WITHIN 1s PARTITION BY key }"""
        self.compare(program, table, rows, whole.column_names)


class Side(str, enum.Enum):
    BUY = "buy"


def objects(*values):
    return pd.Series(values, dtype=object)


class PythonsValues(unittest.TestCase):
    def assert_read(self, declared, column, expected):
        """In a frame, in dicts, and in a frame beside dicts."""
        text = f"STREAM s (time TIMESTAMP, v {declared}) STREAM unread (time TIMESTAMP)"
        program = semcep.compile(text + " EVENT E { MATCH s SELECT s.v AS v }")
        frame = pd.DataFrame({"time": 10**9, "v": column})
        dicts = [{"time": 10**9, "v": value} for value in column]
        beside = {"s": frame, "unread": [{"time": 10**9}]}
        for form, source in {"frame": frame, "dicts": dicts, "beside": beside}.items():
            with self.subTest(form, declared=declared, expected=expected):
                self.assertEqual(as_json(program.run(source).to_arrow()["v"].to_pylist()), expected)

    def test_each_time_keeps_its_own_meaning(self):
        nine, morning = datetime(2024, 3, 4, 9), "2024-03-04T07:00:00Z"
        months = pd.PeriodIndex(["2024-03", None], freq="M")
        for column, expected in [
            (objects(nine.date(), nine), ["2024-03-03T22:00:00Z", morning]),
            (objects(nine, nine.replace(tzinfo=UTC)), [morning, "2024-03-04T09:00:00Z"]),
            (objects(nine.replace(tzinfo=UTC), nine), ["2024-03-04T09:00:00Z", morning]),
            (objects(nine, 1_700_000_000), [morning, "2023-11-14T22:13:20Z"]),
            (objects(pd.Timestamp(nine) + pd.Timedelta(1), pd.NaT), ["2024-03-04T07:00:00.000000001Z", None]),
            (objects(datetime(1880, 1, 1, tzinfo=ZoneInfo("America/New_York"))), ["1880-01-01T04:56:02Z"]),
            (months, ["2024-02-29T22:00:00Z", None]),
            (pd.Categorical(months), ["2024-02-29T22:00:00Z", None]),
            (pd.Categorical([nine.date(), nine]), ["2024-03-03T22:00:00Z", morning]),
        ]:
            self.assert_read('TIMESTAMP ZONE "+02:00"', column, expected)

    def test_the_point_of_a_decimal_is_never_a_mark_of_thousands(self):
        decimals = objects(Decimal("1.234"), Decimal("-2.500"), Decimal("NaN"))
        self.assert_read('DOUBLE FORMAT "1.234,5"', decimals, [1.234, -2.5, None])

    def test_numbers(self):
        self.assert_read("DOUBLE", objects(Decimal(1) / 3, Decimal(10**12)), [1 / 3, 1e12])
        self.assert_read("DOUBLE", objects(Decimal("-Infinity"), 10**30), ["-INF", 1e30])
        self.assert_read("DOUBLE", objects(np.float32(0.1), np.longdouble(2), pa.scalar(3)), [0.1, 2, 3])

    def test_texts(self):
        for column, expected in [
            (objects(1.5, True, Side.BUY, 2**60 + 1), ["1.5", "true", "buy", str(2**60 + 1)]),
            (objects(UUID(int=5), pa.scalar(None, pa.string())), [str(UUID(int=5)), None]),
            (objects(b"caf\xc3\xa9", b"caf\xe9"), ["café", "café"]),
            (objects("caf\udce9", "é"), ["café", "é"]),
            (pd.cut([1, 5, 9], [0.5, 2.5, 6.5]), ["(0.5, 2.5]", "(2.5, 6.5]", None]),
        ]:
            self.assert_read("STRING", column, expected)

    def test_a_column_of_dicts(self):
        column = objects({"a": 1, "b": 1}, {"a": "2", "b": [1]}, None, {"c": 0})
        self.assert_read('DOUBLE FROM "v.a"', column, [1, 2, None, None])
        program = semcep.compile('STREAM s (a DOUBLE FROM "v.a") EVENT E { MATCH s SELECT s.a AS a }')
        self.assertEqual(program.run(pd.DataFrame({"v": objects(None)}))[0]["a"], None)

    def test_dictionaries_beside_dicts(self):
        program = semcep.compile(
            """STREAM s (time TIMESTAMP, v STRING) STREAM unread (time TIMESTAMP)
            EVENT E { MATCH s SELECT s.v AS v }"""
        )
        for entries, expected in [(pa.array(["a"], pa.string_view()), "a"), (np.float32([0.1]), "0.1")]:
            table = pa.table({"time": [1, 2], "v": pa.DictionaryArray.from_arrays([0, None], entries)})
            matches = program.run({"s": table, "unread": [{"time": 1}]})
            self.assertEqual([match["v"] for match in matches], [expected, None])

    def test_a_timedelta_beside_a_date(self):
        program = semcep.compile('STREAM s (time TIMESTAMP FROM "day" "at") EVENT E { MATCH s }')
        for at in (timedelta(seconds=61.5), pd.Timedelta("61.5s"), np.timedelta64(61_500, "ms")):
            [match] = program.run([{"day": date(2024, 3, 4), "at": at}])
            self.assertEqual(as_json(match["time"]), "2024-03-04T00:01:01.5Z")

    def test_the_index_as_the_time(self):
        program = semcep.compile("STREAM s (time TIMESTAMP) EVENT E { MATCH s }")
        days = pd.period_range("2024-03-04", periods=1)
        for frame in (
            pd.DataFrame({"n": 1}, days),
            pd.DataFrame({"Time": 10**9}, days.rename("time")),
            pd.DataFrame({"Time": days}, pd.to_datetime(["2000-01-01"])),
        ):
            self.assertEqual(as_json(program.run(frame)[0]["time"]), "2024-03-04T00:00:00Z")


class Refusals(unittest.TestCase):
    def test_each_names_its_cause(self):
        def broken():
            yield pa.record_batch({"time": [1], "price": [1]})
            raise ValueError("the cable is cut")

        outside = pa.DictionaryArray.from_arrays(pa.array([5]), pa.array(["a"]), safe=False)
        periods = pa.table(pd.DataFrame({"time": 1, "price": pd.period_range("2024", periods=1)}))
        schema = pa.schema({"time": pa.int64(), "price": pa.int64()})
        for source, message, table in [
            ("", "(?s)no column 'price'; the columns are: time, prize.*FROM \"prize\"", {"prize": [1]}),
            ("", r"'price' has the Arrow format '\+l'", {"price": [[1]]}),
            ("", "'price' is a struct", {"price": [{"a": 1}]}),
            ('FROM "price.b"', "no column 'price.b'", {"price": [{"a": 1}]}),
            ("FROM 3", "column 3, but the table has 2 columns", {"price": [1]}),
            ("", "columns 2 and 3 of the table are both named", {"Price": [1], "PRICE": [2]}),
            ("", "'price' has an index outside its dictionary", {"price": outside}),
            ("", "^s:1: price: 'PT1S' is not a number", {"price": [timedelta(seconds=1)]}),
            ("", r"'price' has the Arrow format '\+l'", pd.DataFrame({"time": 1, "price": [np.ones(2)]})),
            ("", "'price' has the extension type 'pandas.period'", periods),
            ("", "not a table", pa.chunked_array([[1]])),
            ("", "the cable is cut", pa.RecordBatchReader.from_batches(schema, broken())),
        ]:
            program = semcep.compile(
                f"STREAM s (time TIMESTAMP, price DOUBLE {source}) EVENT E {{ MATCH s }}"
            )
            with self.subTest(message), self.assertRaisesRegex(semcep.DataError, message):
                program.run(pa.table({"time": [1], **table}) if isinstance(table, dict) else table)

    def test_the_code_of_an_extension_type_is_no_number_beside_a_file_either(self):
        program = semcep.compile("STREAM s (time TIMESTAMP) STREAM t (time TIMESTAMP) EVENT E { MATCH s }")
        periods = pa.table(pd.DataFrame({"time": pd.period_range("2024", periods=1)}))
        self.assertRaisesRegex(
            semcep.DataError, "^s:1: time", program.run, {"s": periods, "t": [{"time": 1}]}
        )


if __name__ == "__main__":
    unittest.main()
