from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import partial
from typing import TypeVar, Unpack

from semcep import _native
from semcep._errors import DataError
from semcep._matches import Matches
from semcep._options import Options, settings_of
from semcep._program import Program
from semcep._records import line_of, messages_of
from semcep._remarks import Remarks
from semcep._sources import refuse_graphs
from semcep._tables import arrow_table, is_blank, is_table
from semcep._times import time_in_nanoseconds
from semcep._types import ArrowTable, Event, Stats
from semcep._values import utf8
from semcep._worker import POLL_MILLISECONDS, Worker

T = TypeVar("T")

# A message of this size is over long before a thread for it would pay.
_SHORT_MESSAGE = 1 << 14
# After Ctrl-C, a call has this long to end by itself, which leaves the engine fit to be saved.
_GRACE_SECONDS = 0.5


class Engine:
    """Runs a program on events that are pushed to it. Each call returns the matches that are new.

    With `state` from `save`, it goes on from there. Threads that share an engine take turns.
    """

    def __init__(self, program: Program, *, state: bytes | None = None, **options: Unpack[Options]) -> None:
        if not isinstance(program, Program):
            raise TypeError(f"expected a Program from `load` or `compile`, not {type(program).__name__}")
        self._program = program
        self._inbox = _native.Inbox(program._compiled, "collect")
        self._remarks = Remarks(self._inbox, options.get("on_reject"), program._wording.of)
        saved = b"" if state is None else bytes(memoryview(state))
        if state is not None and not saved:
            raise DataError("the state is empty\nhint: to start afresh, give none")
        self._engine = self._call(
            partial(_native.Engine, program._compiled, self._inbox, settings_of(options), saved)
        )

    def push(
        self, events: Event | Iterable[Event] | ArrowTable | str | bytes, stream: str | None = None
    ) -> Matches:
        """Takes a dict, an iterable of dicts, a table, or a message: JSON, CSV or TriG.

        The stream needs no name if it is the only one.
        """
        target = self._program._streams.named(stream)
        if isinstance(events, str | bytes):
            self._push_text(target.name, utf8(events) if isinstance(events, str) else events)
            return self.take()
        if is_blank(events):
            return self.take()
        refuse_graphs(target, "push them as a text")
        if isinstance(events, Mapping):
            self._push_text(target.name, line_of(events))
        elif is_table(events):
            capsule = arrow_table(events, target).__arrow_c_stream__()
            self._call(partial(self._engine.push_arrow, target.name, capsule))
        elif isinstance(events, Iterable):
            for message in messages_of(events):
                self._push_text(target.name, message)
        else:
            raise TypeError(f"events are dicts, a table or a text, not {type(events).__name__}")
        return self.take()

    def advance(self, time: datetime) -> Matches:
        """Promises that no event is before `time`, so that deadlines before it pass."""
        self._call(partial(self._engine.advance, time_in_nanoseconds(time)))
        return self.take()

    def finish(self) -> Matches:
        """The input has ended: detects what has waited."""
        self._call(self._engine.finish)
        return self.take()

    def take(self) -> Matches:
        """The matches of a call that has raised. They would otherwise come with the next."""
        return Matches(self._inbox.take_matches(), self._program.outputs)

    def save(self) -> bytes:
        """All that is needed to go on, but not the knowledge."""
        return self._call(self._engine.save)

    @property
    def stats(self) -> Stats:
        """The figures since this engine was made."""
        return Stats(*self._engine.stats())

    def _push_text(self, stream: str, message: bytes) -> None:
        if len(message) > _SHORT_MESSAGE:
            return self._call(partial(self._engine.push_text, stream, message))
        try:
            with self._program._wording:
                return self._engine.push_text(stream, message)
        finally:
            self._remarks.deliver()

    def _call(self, task: Callable[[], T]) -> T:
        with Worker(self._inbox, task, _GRACE_SECONDS) as worker:
            try:
                while not worker.is_done(POLL_MILLISECONDS / 1000):
                    self._remarks.deliver()
            except Exception:
                # It is `on_reject` that has raised. Stopping the call would be the end of the engine.
                while not worker.is_done(POLL_MILLISECONDS / 1000):
                    pass
                raise
        self._remarks.deliver()
        with self._program._wording:
            return worker.result()
