"""Dicts reach the engine as JSON Lines, so they are read exactly as the records of a file are."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

LONGEST_MESSAGE = 16 << 20


def _plain(value: Any) -> object:
    """What JSON has no spelling for. NumPy and pandas are told by name, since they may be absent."""
    kind = type(value)
    if kind.__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return None if value.is_nan() else f"{value:f}"
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if kind.__module__ == "numpy":
        if value.ndim == 0 and value.dtype.kind == "M":
            return None if value != value else str(value)
        return float(str(value)) if kind.__name__ == "float32" else value.tolist()
    return str(value)


_encode = json.JSONEncoder(default=_plain, separators=(",", ":"), skipkeys=True).encode


def line_of(event: object) -> bytes:
    if not isinstance(event, Mapping):
        raise TypeError(f"an event is a dict, not {type(event).__name__}")
    return f"{_encode(event)}\n".encode()


def messages_of(events: Iterable[object]) -> Iterator[bytes]:
    """As few as will hold them."""
    message = bytearray()
    for line in map(line_of, events):
        if message and len(message) + len(line) > LONGEST_MESSAGE:
            yield bytes(message)
            message.clear()
        message += line
    if message:
        yield bytes(message)
