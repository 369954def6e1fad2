import glob
import os
import warnings
from collections.abc import Generator, Iterable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, TypeAlias, Unpack

from semcep import _native
from semcep._errors import ProgramWarning, UsageError
from semcep._matches import Matches, Result
from semcep._options import Options
from semcep._run import Run
from semcep._sources import Sources, Streams, named_location
from semcep._types import Input, Location, Output, Source, Stats

Knowledge: TypeAlias = Location | Iterable[Location] | Mapping[str, Location]

_TYPES = ("TIMESTAMP", "STRING", "INTEGER", "DECIMAL", "DOUBLE", "BOOLEAN", "IRI")


class Program:
    """A checked program, from `load` or `compile`. It never changes, so any number of threads may run it.

    An input is a path, pattern or URL, a list of those, an iterable of dicts, a DataFrame or an Arrow table.
    With several streams, `inputs` maps their names to theirs.
    """

    def __init__(self, compiled: _native.Program) -> None:
        self._compiled = compiled
        streams = [
            (Input(name, {attribute: _TYPES[kind] for attribute, kind in attributes}), is_read)
            for name, attributes, is_read in compiled.inputs()
        ]
        self.inputs = tuple(stream for stream, _ in streams)
        self.outputs = tuple(
            Output(name, ("event", "time", *(["start"] if has_start else []), *columns))
            for name, columns, has_start in compiled.outputs()
        )
        self._streams = Streams(self.inputs, [stream for stream, is_read in streams if is_read])

    def run(self, inputs: Source | Mapping[str, Source], **options: Unpack[Options]) -> Result:
        """All matches."""
        run = Run(self._compiled, "collect", options)
        with Sources(self._streams) as sources, closing(run.steps(sources)) as steps:
            sources.add(inputs)
            for _ in steps:
                pass
        return Result(run.inbox.take_matches(), self.outputs, run.stats)

    def stream(
        self, inputs: Source | Mapping[str, Source], **options: Unpack[Options]
    ) -> Generator[dict[str, Any], None, None]:
        """Each match as it is found, in bounded memory. Closing the generator ends the run."""
        run = Run(self._compiled, "stream", options)
        with Sources(self._streams) as sources, closing(run.steps(sources)) as steps:
            sources.add(inputs)
            for _ in steps:
                yield from Matches(run.inbox.take_matches(), self.outputs)

    def run_to_file(
        self, inputs: Source | Mapping[str, Source], path: Location, **options: Unpack[Options]
    ) -> Stats:
        """Writes the JSON Lines of `semcep run`, in bounded memory."""
        file = Path(path)
        if file.suffix.lower() == ".csv":
            raise UsageError(
                f"{file}: only JSON Lines are written\nhint: use run(...).to_pandas().to_csv(...)"
            )
        run = Run(self._compiled, "lines", options)
        with Sources(self._streams) as sources, closing(run.steps(sources)) as steps, ExitStack() as files:
            sources.add(inputs)
            _refuse_to_overwrite(file, [location for _, location in sources.locations])
            output = None  # what the file has stays until there is a match, or the run has succeeded
            for _ in steps:
                if lines := run.inbox.take_lines():
                    output = output or files.enter_context(file.open("wb"))
                    output.write(lines)
                    output.flush()
            if output is None:
                file.write_bytes(b"")
        return run.stats


def _refuse_to_overwrite(file: Path, patterns: list[str]) -> None:
    if not file.is_file():
        return
    for pattern in patterns:
        names = (pattern, *glob.iglob(pattern))  # noqa: PTH207, since Path.glob takes no absolute pattern
        if any(Path(name).exists() and file.samefile(name) for name in names):
            raise UsageError(f"{file} is an input, and would be overwritten")


def _knowledge_arguments(knowledge: Knowledge) -> list[bytes]:
    if isinstance(knowledge, Mapping):
        return [named_location(name, location) for name, location in knowledge.items()]
    return [
        os.fsencode(one) for one in ([knowledge] if isinstance(knowledge, str | os.PathLike) else knowledge)
    ]


def _program(
    text: bytes | None,
    path: Location,
    params: Mapping[str, object] | None,
    knowledge: Knowledge,
    emit: str | Iterable[str],
) -> Program:
    spelled = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in (params or {}).items()
    }
    emitted = [emit] if isinstance(emit, str) else list(emit)
    compiled = _native.Program(text, os.fsencode(path), spelled, _knowledge_arguments(knowledge), emitted)
    for warning in compiled.warnings():
        warnings.warn(warning.rstrip("\n"), ProgramWarning, stacklevel=3)
    return Program(compiled)


def load(
    path: Location,
    *,
    params: Mapping[str, object] | None = None,
    knowledge: Knowledge = (),
    emit: str | Iterable[str] = (),
) -> Program:
    """Checks the program in a file. The keywords are `--param`, `--kb` and `--emit` of `semcep run`."""
    return _program(None, path, params, knowledge, emit)


def compile(
    text: str,
    *,
    params: Mapping[str, object] | None = None,
    knowledge: Knowledge = (),
    emit: str | Iterable[str] = (),
    path: Location = "program.cep",
) -> Program:
    """As `load`, for a text. `path` names it in messages, and the files that it names are found beside it."""
    return _program(text.encode(), path, params, knowledge, emit)
