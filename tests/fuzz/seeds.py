"""Gathers first inputs for a fuzz target from the tests, the examples and the manual.

Usage: seeds.py TARGET FOLDER    writes them to FOLDER, and the words of the target's parser to FOLDER.dict
"""

import hashlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FINDINGS = Path(__file__).resolve().parent / "findings"
LONGEST = 4096
LITERAL = rb'R"(\w*)\((.*?)\)\1"|"((?:[^"\\\n]|\\.)*)"|\'(?:[^\'\\\n]|\\.)\''


@dataclass
class Target:
    suffixes: tuple[str, ...]  # of files, of the sections of cases, and of the manual's blocks
    tests: tuple[str, ...]  # whose string literals are seeds
    parser: tuple[str, ...]  # whose short string literals are the fuzzer's words
    frames: tuple[bytes, ...] = (b"%s",)  # each literal is put into each


EVENT_WORDS = ("connectors/formats/*.cpp", "connectors/cells/*.cpp", "tests/fuzz/events.cpp")
TARGETS = {
    "program": Target(
        ("cep",),
        ("tests/patterns/*.cpp",),
        ("patterns/syntax/*.cpp", "sparql/syntax/*.cpp"),
        (b"PREFIX : <x:> STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE, volume INTEGER)\n%s",),
    ),
    "sparql": Target(
        ("rq", "sparql"),
        ("tests/sparql_syntax/*.cpp", "tests/sparql/[eq]*_test.cpp", "tests/kb/update_test.cpp"),
        ("sparql/syntax/*.cpp", "sparql/tokens.cpp"),
        (b"%s", b"SELECT * %s", b"SELECT (%s AS ?v) {}"),
    ),
    "csv": Target(("csv", "tsv"), ("tests/connectors/csv*.cpp",), EVENT_WORDS),
    "json": Target(("json", "jsonl"), ("tests/connectors/json*.cpp",), EVENT_WORDS),
    "time": Target(
        (),
        ("tests/connectors/cells_test.cpp", "tests/model/values_test.cpp"),
        ("connectors/cells/date_text.cpp", "model/time.cpp"),
        (b"%s", b"2014-05-27T09:30:00Z\n%s", b"%s\n27/05/2014 09:30:00"),
    ),
    "results": Target((), ("tests/kb/endpoint_test.cpp",), ("kb/endpoint/results.cpp", "model/vocabulary.h")),
    "rdf": Target(
        ("trig", "nq", "turtle"),
        ("tests/rdf/reader_test.cpp",),
        ("rdf/statements.cpp", "tests/rdf/statements_test.cpp"),
        (b"%s", b"PREFIX : <x:>\n%s"),
    ),
}


def literals(patterns: tuple[str, ...]) -> Iterator[bytes]:
    """The strings of C++ files, with those that stand side by side joined."""
    for path in sorted(path for pattern in patterns for path in ROOT.glob(pattern)):
        source = re.sub(rb"(?m)^\s*(#include|//).*", b"", path.read_bytes())
        text, end = b"", 0
        for found in re.finditer(LITERAL, source, re.DOTALL):
            if source[end : found.start()].strip():
                yield text
                text = b""
            text += found[2] or (found[3] or b"").decode("unicode_escape").encode("latin-1", "replace")
            end = found.end()
        yield text


def documents(suffix: str) -> Iterator[bytes]:
    for folder in ("examples", "bench", "tests"):
        yield from (path.read_bytes() for path in ROOT.glob(f"{folder}/**/*.{suffix}"))
    section = rb"(?ms)^-- \S+\.%s --\n(.*?)(?=^-- \S+ --$|\Z)" % suffix.encode()
    for path in ROOT.glob("tests/cases/*/*.case"):
        yield from re.findall(section, path.read_bytes())
    for path in ROOT.glob("docs/*.md"):
        yield from re.findall(rb"(?ms)^```%s\b[^\n]*\n(.*?)^```" % suffix.encode(), path.read_bytes())


def write_seeds(name: str, folder: Path) -> None:
    target = TARGETS[name]
    seeds = {text for suffix in target.suffixes for text in documents(suffix)}
    seeds |= {frame % text for text in literals(target.tests) for frame in target.frames}
    seeds = {seed[:LONGEST] for seed in seeds} | {path.read_bytes() for path in FINDINGS.glob(f"{name}/*")}
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def dictionary(name: str) -> str:
    words = {word for word in literals(TARGETS[name].parser) if re.fullmatch(rb"\S{2,60}", word)}
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in sorted(words))


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]))
    Path(sys.argv[2] + ".dict").write_text(dictionary(sys.argv[1]))
