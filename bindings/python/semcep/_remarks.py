import logging
from collections import deque
from collections.abc import Callable

from semcep import _native
from semcep._types import Reject

_log = logging.getLogger("semcep")


class Remarks:
    """Passes notes to the log and rejects to their handler, on the caller's thread."""

    def __init__(
        self,
        inbox: _native.Inbox,
        on_reject: Callable[[Reject], object] | None,
        reword: Callable[[str], str] = str,
    ) -> None:
        self._inbox, self._on_reject, self._reword = inbox, on_reject, reword
        self._rejects: deque[tuple[str, int, str, str, str]] = deque()  # they outlast a handler that raises

    def deliver(self) -> None:
        for note in self._inbox.take_notes():
            _log.warning("%s", self._reword(note.rstrip("\n")))
        if self._on_reject is None:
            return
        self._rejects.extend(self._inbox.take_rejects())
        while True:
            try:
                source, line, reason, record, hint = self._rejects.popleft()
            except IndexError:
                return
            self._on_reject(Reject(self._reword(source), line, reason, record, self._reword(hint)))
