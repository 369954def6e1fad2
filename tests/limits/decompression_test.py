"""The limits of docs/limits.md on compressed files."""

import bz2
import gzip
import unittest

from capped import MIB, Call, LimitTest

TRIPLE = b"<x:s> <x:p> <x:o> .\n"


def dump(content: bytes) -> Call:
    """No other limit bounds the space between the statements of a dump."""
    return Call(["kb", "query", "k.ttl", "ASK { ?s ?p ?o }"], {"k.ttl": content})


def zstd_frame(window_log: int, text: bytes, mebibytes_of_spaces: int = 0) -> bytes:
    """By RFC 8878: a header with no sizes, blocks that repeat one byte, and a raw block."""
    spaces = (128 << 10 << 3 | 2).to_bytes(3, "little") + b" "
    header = b"\x28\xb5\x2f\xfd\x00" + bytes([window_log - 10 << 3])
    return header + spaces * 8 * mebibytes_of_spaces + (len(text) << 3 | 1).to_bytes(3, "little") + text


class Decompression(LimitTest):
    def test_growth(self) -> None:
        message = "k.ttl: the {} data is more than 1,000 times as large"
        self.assert_accepted(dump(zstd_frame(20, TRIPLE, 64)), "true")
        self.assert_refused(dump(zstd_frame(20, TRIPLE, 100_000)), 1, message.format("zstd"))
        self.assert_refused(dump(bz2.compress(b" " * 8 * MIB) * 100_000), 1, message.format("bzip2"))
        self.assert_accepted(dump(gzip.compress(b" " * MIB, 1) * 100 + gzip.compress(TRIPLE)), "true")

    def test_the_window_of_zstd(self) -> None:
        def packed(window_log: int) -> Call:
            return dump(zstd_frame(window_log, TRIPLE))

        self.assert_limit(packed, 27, "true", 1, "k.ttl: .* window of more than 128 MiB", 1)
        self.assert_refused(packed(31), 1, "window of more than 128 MiB")


if __name__ == "__main__":
    unittest.main()
