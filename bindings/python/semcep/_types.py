from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, Protocol, TypeAlias


class ArrowTable(Protocol):
    """Any table with Arrow's stream interface: those of pyarrow, pandas, Polars and DuckDB among them."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Location: TypeAlias = str | PathLike[str]
# The keys are strings, but pandas declares those of `to_dict` as Hashable.
Event: TypeAlias = Mapping[Any, Any]
Source: TypeAlias = Location | ArrowTable | Iterable[Location] | Iterable[Event]


@dataclass(frozen=True)
class Input:
    """A stream that takes events."""

    name: str
    attributes: dict[str, str]
    """The type of each, such as `DOUBLE`. Computed ones are left out, and an RDF stream has none."""


@dataclass(frozen=True)
class Output:
    """A complex event, query or shown atom that is reported."""

    name: str
    columns: tuple[str, ...]
    """The keys of its matches, from `event` and `time` on."""


@dataclass(frozen=True)
class Reject:
    """An event that was refused, because it is malformed or late."""

    source: str
    """A file, or else the stream."""
    line: int
    """Or its place among the rows or dicts, from 1."""
    reason: str
    record: str
    hint: str
    """How to mend it; may be empty."""


@dataclass(frozen=True)
class Stats:
    """The figures of `semcep run --stats`."""

    events: int
    matches: int
    pending: int
    rejected: int
    kb_requests: int
    kb_rows: int
