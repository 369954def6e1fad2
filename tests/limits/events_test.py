"""The limits of docs/limits.md on event input."""

import unittest

from capped import MIB, Call, LimitTest, endless

PROGRAM = "STREAM s (time TIMESTAMP, v STRING) EVENT E { MATCH s AS t SELECT STRLEN(t.v) AS n }"
GRAPHS = "STREAM s RDF TIME <x:at> EVENT E { MATCH s AS t SELECT 1 AS n }"
MATCH = '"n":1}'


def events(name: str, content: str | bytes, program: str = PROGRAM) -> Call:
    return Call(["run", "p.cep", "--input", name], {"p.cep": program, name: content})


class Events(LimitTest):
    def test_the_length_of_a_record(self) -> None:
        for name, head, start, end in (
            ("s.csv", "time,v\n", "2,", "\n"),
            ("s.jsonl", '{"time":1,"v":""}\n', '{"time":2,"v":"', '"}\n'),
        ):
            with self.subTest(name):
                message = f"{name}:2: the record is longer than 16 MiB"
                length = 16 * MIB - len(start + end)
                self.assert_accepted(events(name, head + start + "x" * length + end), f'"n":{length}}}')
                self.assert_refused(events(name, head + start + "x" * (length + 100) + end), 1, message)
                self.assert_refused(events(name, endless((head + start).encode(), b"x")), 1, message)

    def test_a_quote_that_is_never_closed(self) -> None:
        call = events("s.csv", endless(b'time,v\n1,a\n2,"', b"3,a\n"))
        self.assert_refused(call, 1, "s.csv:3: the record is longer than 16 MiB")

    def test_a_first_line_that_never_ends(self) -> None:
        for repeated in (b"x", b",", b"[", b'{"v":'):
            with self.subTest(repeated):
                call = events("s.txt", endless(b"", repeated))
                self.assert_refused(call, 1, "s.txt:1: .*(longer than 16 MiB|100,000 columns|1,000 deep)")

    def test_the_length_of_a_graph(self) -> None:
        message = r"s.trig:\d+: the (statement|graph) is longer than 16 MiB"
        for start, repeated in ((b'<x:g> { <x:s> <x:p> "', b"x"), (b"<x:g> {", b"<x:s> <x:p> <x:o> .\n")):
            self.assert_refused(events("s.trig", endless(start, repeated), GRAPHS), 1, message)

    def test_columns(self) -> None:
        def wide(n: int) -> Call:
            return events("s.csv", f"time{',c' * (n - 2)},v\n1{',0' * (n - 2)},a\n")

        self.assert_limit(wide, 100_000, MATCH, 1, "s.csv:1: .*100,000 columns", 50)

    def test_rows_above_the_header(self) -> None:
        def titled(n: int) -> Call:
            return events("s.csv", "a title\n" * n + "time,v\n1,a\n")

        self.assert_limit(titled, 1000, MATCH, 1, "(?s)s.csv.*1,000 rows above")

    def test_nesting_of_json(self) -> None:
        for opening, closing in (("[", "]"), ('{"a":', "}")):

            def nested(n: int, opening: str = opening, closing: str = closing) -> Call:
                return events(
                    "s.jsonl", f'{{"time":1,"v":"a","x":{opening * (n - 1)}0{closing * (n - 1)}}}\n'
                )

            with self.subTest(opening):
                self.assert_limit(nested, 1000, MATCH, 1, "s.jsonl:1: .*nested more than 1,000 deep", 1000)


if __name__ == "__main__":
    unittest.main()
