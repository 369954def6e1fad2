import operator
from collections.abc import Callable
from datetime import timedelta
from typing import SupportsIndex, TypedDict

from semcep import _native
from semcep._errors import UsageError
from semcep._locations import encoded
from semcep._times import span_in_nanoseconds
from semcep._types import Location, Reject


class Options(TypedDict, total=False):
    """The keywords of a run and of an Engine. Each means what the option of `semcep run` does."""

    threads: int
    plan: Location
    max_memory: int | None
    """In bytes."""
    max_delay: timedelta | None
    close_windows: bool
    on_reject: Callable[[Reject], object] | None
    """With it, bad events are skipped. Without it, the first one raises a DataError."""


def _count(name: str, number: int, most: int) -> int:
    if not isinstance(number, SupportsIndex):
        raise TypeError(f"{name} is an int, not {type(number).__name__}")
    if not 0 < operator.index(number) <= most:
        raise UsageError(f"{name} must be from 1 to {most:,}, not {number}")
    return operator.index(number)


def settings_of(options: Options) -> _native.Settings:
    if unknown := options.keys() - Options.__optional_keys__:
        known = ", ".join(Options.__annotations__)
        raise TypeError(f"there is no option {min(unknown)!r}; the options are {known}")
    memory, delay, on_reject = options.get("max_memory"), options.get("max_delay"), options.get("on_reject")
    if on_reject is not None and not callable(on_reject):
        raise TypeError("on_reject must be a function, such as the `append` of a list")
    return _native.Settings(
        _count("threads", options.get("threads", 1), 1024),
        encoded(options.get("plan", "auto")),
        None if memory is None else _count("max_memory", memory, 2**63 - 1),
        None if delay is None else span_in_nanoseconds("max_delay", delay),
        bool(options.get("close_windows")),
        on_reject is not None,
    )
