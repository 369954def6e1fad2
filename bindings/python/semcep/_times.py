"""Between Python's times and the engine's nanoseconds."""

from datetime import UTC, datetime, timedelta

from semcep._errors import UsageError

# The native module makes its times from these.
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


def _checked(nanoseconds: int, given: object) -> int:
    if abs(nanoseconds) >= 2**63 - 1:
        raise UsageError(f"{given} is out of range: times lie in the years 1678 to 2261")
    return nanoseconds


def span_in_nanoseconds(span: timedelta) -> int:
    if not isinstance(span, timedelta):
        raise TypeError(f"expected a timedelta, not {type(span).__name__}")
    return _checked(span // MICROSECOND * 1000 + getattr(span, "nanoseconds", 0), span)


def time_in_nanoseconds(time: datetime) -> int:
    """A time without a zone is UTC. pandas' Timestamp keeps its nanoseconds."""
    if not isinstance(time, datetime) or time != time:  # NaT is a datetime
        raise TypeError(f"expected a datetime, not {type(time).__name__}")
    aware = time if time.tzinfo else time.replace(tzinfo=UTC)
    return _checked((aware - EPOCH) // MICROSECOND * 1000 + getattr(time, "nanosecond", 0), time)
