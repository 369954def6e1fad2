from collections.abc import Generator
from typing import Literal

from semcep import _native
from semcep._options import Options, settings_of
from semcep._remarks import Remarks
from semcep._sources import Sources
from semcep._types import Stats
from semcep._worker import POLL_MILLISECONDS, Worker


class Run:
    """One run of a program over whole inputs."""

    stats: Stats

    def __init__(
        self, program: _native.Program, mode: Literal["collect", "stream", "lines"], options: Options
    ) -> None:
        self._program, self._settings, self._on_reject = (
            program,
            settings_of(options),
            options.get("on_reject"),
        )
        self.inbox = _native.Inbox(program, mode)

    def steps(self, sources: Sources) -> Generator[None, None, None]:
        """Pauses whenever the inbox may have something, also before an error. Closing it stops the run."""
        remarks = Remarks(self.inbox, self._on_reject, sources.wording.of)
        with Worker(self.inbox, lambda: self._work(sources)) as worker:
            is_done = False
            while not is_done:
                self.inbox.wait(POLL_MILLISECONDS)
                is_done = worker.is_done()
                remarks.deliver()
                yield
        with sources.wording:
            self.stats = Stats(*worker.result())

    def _work(self, sources: Sources) -> "_native._Stats":
        if not sources.tables:
            return _native.run(self._program, self.inbox, self._settings, sources.arguments())
        engine = _native.Engine(self._program, self.inbox, self._settings, b"")
        for stream, table in sources.tables:
            engine.push_arrow(stream, table.__arrow_c_stream__())
        engine.finish()
        return engine.stats()
