from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

from semcep import _native
from semcep._columns import arrow_of, pandas_of
from semcep._errors import UsageError
from semcep._types import Output, Stats

if TYPE_CHECKING:
    import pandas
    import pyarrow


class Matches(Sequence[dict[str, Any]]):
    """Matches in the order of `semcep run`: a sequence of dicts, which can also be had as a table."""

    def __init__(self, rows: _native.Matches, outputs: Sequence[Output]) -> None:
        self._rows = rows
        self._outputs = outputs

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, index: int | slice) -> dict[str, Any] | list[dict[str, Any]]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        if isinstance(index, str):
            raise TypeError(f"matches are found by number\nhint: for a column, use to_pandas()[{index!r}]")
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no match {index} among {len(self):,}")
        row = range(len(self))[index]
        return self._rows.dicts(row, row + 1)[0]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        step = 1024
        for first in range(0, len(self), step):
            yield from self._rows.dicts(first, first + step)

    def __eq__(self, other: object) -> bool:
        """As a list of its dicts compares."""
        if not isinstance(other, Matches | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        shown = [*map(repr, self[:5]), *([f"... {len(self) - 5:,} more"] if len(self) > 5 else [])]
        return f"{type(self).__name__}([{', '.join(shown)}])"

    def to_arrow(self, output: str | None = None) -> pyarrow.Table:
        """The rows and columns of one output. Without a name, those of all, as in the CSV output."""
        return arrow_of(self._columns(output))

    def to_pandas(self, output: str | None = None) -> pandas.DataFrame:
        """The rows and columns of one output. Without a name, those of all, as in the CSV output."""
        return pandas_of(self._columns(output))

    def _columns(self, output: str | None) -> list[_native._Layout]:
        names = [known.name for known in self._outputs]
        if output is not None and output not in names:
            raise UsageError(f"the program reports no {output!r}; its outputs are: {', '.join(names)}")
        return self._rows.columns(output)


class Result(Matches):
    """All matches of a run, and its figures."""

    def __init__(self, rows: _native.Matches, outputs: Sequence[Output], stats: Stats) -> None:
        super().__init__(rows, outputs)
        self.stats = stats
