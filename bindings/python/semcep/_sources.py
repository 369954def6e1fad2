"""Brings the inputs of a run into one of the two forms that the engine takes: all tables, or all files."""

import itertools
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from semcep._errors import UsageError
from semcep._locations import Wording, named_location
from semcep._records import line_of
from semcep._tables import arrow_table, is_blank, is_table, rows_of
from semcep._types import ArrowTable, Input, Source


class Streams:
    """The inputs of a program, and which of them it cannot do without."""

    def __init__(self, inputs: Sequence[Input], read: Sequence[Input]) -> None:
        self.all, self.read = inputs, read

    def named(self, name: str | None) -> Input:
        """Without a name, the only one."""
        names = ", ".join(stream.name for stream in self.all) or "none"
        if name is None:
            if len(choice := self.read or self.all) != 1:
                raise UsageError(f"name the stream of these events; the program's streams are: {names}")
            return choice[0]
        for stream in self.all:
            if stream.name.strip("<>") == str(name).strip("<>"):
                return stream
        raise UsageError(f"the program has no stream {name!r} that takes events; its streams are: {names}")


def refuse_graphs(stream: Input, hint: str) -> None:
    if not stream.attributes:
        raise UsageError(f"the events of {stream.name!r} are graphs\nhint: {hint} in TriG or N-Quads")


class Sources(ExitStack):
    """Dicts, and tables beside anything else, go through temporary files, which last until it is closed."""

    def __init__(self, streams: Streams, wording: Wording) -> None:
        super().__init__()
        self._streams = streams
        self.wording = Wording(wording.names)
        self.tables: list[tuple[str, ArrowTable]] = []
        self.locations: list[tuple[str, str]] = []

    def add(self, inputs: Source | Mapping[str, Source]) -> None:
        named = inputs.items() if isinstance(inputs, Mapping) else [(None, inputs)]
        try:
            given: list[tuple[Input, Any]] = [(self._streams.named(name), source) for name, source in named]
        except UsageError as error:
            if not isinstance(inputs, Mapping):
                raise
            raise UsageError(
                f"{error}\nhint: a dict gives each stream its input; events are a list of dicts, or a table"
            ) from None
        for stream in self._streams.read:
            if all(stream is not other for other, _ in given):
                raise UsageError(f"the stream {stream.name!r} has no input\nhint: for no events, give it []")
        filled = [(stream, source) for stream, source in given if not is_blank(source)]
        if filled and all(is_table(source) for _, source in filled):
            for stream, source in filled:
                refuse_graphs(stream, "give them as a file")
                self.tables.append((stream.name, arrow_table(source, stream)))
            return
        for stream, source in given:
            if is_blank(source):
                self._spool(stream, [])
            elif is_table(source):
                refuse_graphs(stream, "give them as a file")
                self._spool(stream, rows_of(arrow_table(source, stream)))
            else:
                self._add_other(stream, source)

    def _add_other(self, stream: Input, source: Any) -> None:
        is_refused = isinstance(source, bytes | Mapping) or hasattr(source, "readline")
        if is_refused or not isinstance(source, Iterable | os.PathLike):
            raise TypeError(
                f"an input is a path, a table, or an iterable of dicts, not {type(source).__name__}"
            )
        items = iter([source] if isinstance(source, str | os.PathLike) else source)
        first = list(itertools.islice(items, 1))
        if first and isinstance(first[0], str | os.PathLike):
            self.locations += [(stream.name, os.fspath(item)) for item in itertools.chain(first, items)]
            return
        if first:
            refuse_graphs(stream, "give them as a file")
        self._spool(stream, itertools.chain(first, items))

    def _spool(self, stream: Input, events: Iterable[object]) -> None:
        file = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="semcep-"))) / "events"
        with file.open("wb") as output:
            output.writelines(map(line_of, events))
        self.wording.names[str(file)] = stream.name
        self.locations.append((stream.name, str(file)))

    def arguments(self) -> list[bytes]:
        """As `--input` takes them."""
        return [named_location(name, location) for name, location in self.locations]
