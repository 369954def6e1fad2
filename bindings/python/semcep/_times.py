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


def nanoseconds_of(span: timedelta) -> int:
    microseconds = (span.days * 86_400 + span.seconds) * 10**6 + span.microseconds
    nanoseconds: int = getattr(span, "nanoseconds", 0)  # of pandas' Timedelta
    return microseconds * 1000 + nanoseconds


def span_in_nanoseconds(name: str, span: timedelta) -> int:
    if not isinstance(span, timedelta):
        raise TypeError(f"{name} is a timedelta, not {type(span).__name__}")
    return _checked(nanoseconds_of(span), span)


def span_text(nanoseconds: int) -> str:
    """As the engine spells it: `P1DT2H0.5S`."""
    seconds, fraction = divmod(abs(nanoseconds), 10**9)
    days, hours, minutes = seconds // 86_400, seconds // 3600 % 24, seconds // 60 % 60
    rest = f"{seconds % 60}.{fraction:09}".rstrip("0").rstrip(".")
    clock = "".join(f"{n}{unit}" for n, unit in ((hours, "H"), (minutes, "M"), (rest, "S")) if str(n) != "0")
    if not days and not clock:
        return "PT0S"
    return ("-P" if nanoseconds < 0 else "P") + (f"{days}D" if days else "") + (f"T{clock}" if clock else "")


def time_in_nanoseconds(time: datetime) -> int:
    """A time without a zone is UTC. pandas' Timestamp keeps its nanoseconds."""
    if not isinstance(time, datetime) or time != time:  # NaT is a datetime
        raise TypeError(f"expected a datetime, not {type(time).__name__}")
    aware = time if time.tzinfo else time.replace(tzinfo=UTC)
    return _checked((aware - EPOCH) // MICROSECOND * 1000 + getattr(time, "nanosecond", 0), time)
