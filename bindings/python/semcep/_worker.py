"""Python handles signals only between its own instructions, so long calls go to another thread."""

import atexit
import threading
from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar

from semcep import _native

T = TypeVar("T")

POLL_MILLISECONDS = 50
# An engine that hangs in the system, as in opening a pipe without a writer, is left to end when it wakes.
_STOP_SECONDS = 2


class Worker(Generic[T]):
    """Does a task of the engine within a `with` block. Leaving the block early stops the engine, unless the
    task ends within `grace` seconds."""

    def __init__(self, inbox: _native.Inbox, task: Callable[[], T], grace: float = 0) -> None:
        self._inbox, self._task, self._grace = inbox, task, grace
        self._results: list[T] = []
        self._failures: list[BaseException] = []
        self._done = threading.Event()

    def __enter__(self) -> Self:
        try:
            threading.Thread(target=self._work, name="semcep", daemon=True).start()
        except KeyboardInterrupt:
            if not self._done.wait(self._grace):
                self._inbox.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if not self._done.wait(self._grace):
            self.stop()

    def _work(self) -> None:
        _at_work.add(self)
        try:
            self._results.append(self._task())
        except BaseException as failure:
            self._failures.append(failure)
        finally:
            _at_work.discard(self)
            self._done.set()
            self._inbox.close()

    def stop(self) -> None:
        self._inbox.stop()
        self._done.wait(_STOP_SECONDS)

    def is_done(self, patience: float = 0) -> bool:
        return self._done.wait(patience)

    def result(self) -> T:
        if self._failures:
            raise self._failures.pop()
        return self._results[0]


_at_work: set[Worker[Any]] = set()


@atexit.register
def _stop_all() -> None:
    """An engine must not be running while the process tears down what it uses."""
    for worker in list(_at_work):
        worker.stop()
