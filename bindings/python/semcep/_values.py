"""What Python's objects mean to the engine, whether in a dict, a column of objects or a param."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from semcep._times import nanoseconds_of, span_text


def _clock_text(nanoseconds: int) -> str:
    """A duration's only use in an event is as the time of day beside a date."""
    seconds, fraction = divmod(nanoseconds, 10**9)
    if not 0 <= seconds < 86_400:
        return span_text(nanoseconds)
    text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return text + f".{fraction:09}".rstrip("0").rstrip(".")


def _plain_of_numpy(value: Any) -> object:
    if value.ndim > 0 or value.dtype.kind not in "fMm":
        item = value.tolist()
        return str(item) if hasattr(item, "tolist") else plain(item)
    if value != value:
        return None
    if value.dtype.kind == "m":
        return _clock_text(int(value.astype("m8[ns]").astype("i8")))
    if value.dtype.kind == "M":
        return str(value)
    return float(str(value)) if value.dtype.itemsize == 4 else float(value)


def plain(value: Any) -> object:
    """None, a boolean, a number, a Decimal, a string, a list or a dict.

    The types of NumPy, pandas and pyarrow are told by name, since those may be absent.
    """
    kind = type(value)
    package = kind.__module__.partition(".")[0]
    if value is None or kind.__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(value, datetime) and (offset := value.utcoffset()) and offset.seconds % 60:
        return value.astimezone(UTC).isoformat()  # local mean time, whose offset has seconds
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return _clock_text(nanoseconds_of(value))
    if isinstance(value, Decimal):
        return value if value.is_finite() else None if value.is_nan() else float(value)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if package == "numpy" and hasattr(value, "tolist"):
        return _plain_of_numpy(value)
    if package == "pandas" and kind.__name__ == "Period":
        return plain(value.start_time)
    if package == "pyarrow" and hasattr(value, "as_py"):
        return plain(value.as_py())
    return value if isinstance(value, str | int | float | list | dict) else str(value)


def text_of(value: object) -> str | None:
    """What a file would have."""
    match value := plain(value):
        case None:
            return None
        case str():
            return str.__str__(value)  # of an Enum, the value and not the name
        case bool():
            return str(value).lower()
        case int():
            return int.__repr__(value)
        case Decimal():
            return f"{value:f}"
        case _:
            return str(value)


def utf8(text: str) -> bytes:
    """Bytes that Python could not decode go on as they came, and are read like those of a file."""
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="backslashreplace")
