"""Dicts reach the engine as JSON Lines, so they are read exactly as the records of a file are."""

import json
import secrets
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from semcep._tables import is_table
from semcep._values import plain, utf8

LONGEST_MESSAGE = 16 << 20

# `json` cannot write a Decimal as a number, and in a string its point could pass for a mark of thousands.
# So it is written as a string between these, which are then cut out together with the quotes.
_BARE = secrets.token_hex(12)


def _for_json(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    value = plain(value)
    return f"<{_BARE}{value:f}{_BARE}>" if isinstance(value, Decimal) else value


_encode = json.JSONEncoder(default=_for_json, separators=(",", ":"), skipkeys=True, ensure_ascii=False).encode


def line_of(event: object) -> bytes:
    if not isinstance(event, Mapping):
        hint = "\nhint: join the tables into one, or push each to an Engine" if is_table(event) else ""
        raise TypeError(f"an event is a dict, not {type(event).__name__}{hint}")
    line = _encode(event)
    if _BARE in line:
        line = line.replace(f'"<{_BARE}', "").replace(f'{_BARE}>"', "")
    return utf8(line + "\n")


def messages_of(events: Iterable[object]) -> Iterator[bytes]:
    """As few as will hold them. If `events` fails, those that it has given come first."""
    message = bytearray()
    try:
        for line in map(line_of, events):
            if message and len(message) + len(line) > LONGEST_MESSAGE:
                yield bytes(message)
                message.clear()
            message += line
    except (Exception, KeyboardInterrupt):
        if message:
            yield bytes(message)
        raise
    if message:
        yield bytes(message)
