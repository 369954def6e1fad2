import glob
import os
import warnings
from collections.abc import Generator, Iterable, Mapping
from contextlib import ExitStack, closing
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeAlias, Unpack

from semcep import _native
from semcep._errors import ProgramWarning, UsageError
from semcep._locations import Wording, anchored, encoded, named_location
from semcep._matches import Matches, Result
from semcep._options import Options
from semcep._run import Run
from semcep._sources import Sources, Streams
from semcep._times import nanoseconds_of, span_text
from semcep._types import Input, Location, Output, Source, Stats
from semcep._values import text_of

Locations: TypeAlias = Location | Iterable[Location]
Knowledge: TypeAlias = Locations | Mapping[str, Locations]

_TYPES = ("TIMESTAMP", "STRING", "INTEGER", "DECIMAL", "DOUBLE", "BOOLEAN", "IRI")
# With these, the files that a program names for itself are safe too.
_OTHER_FORMATS = {
    *(".csv", ".tsv", ".parquet", ".arrow", ".feather", ".xlsx", ".gz", ".bz2", ".zst", ".xz", ".zip"),
    *(".cep", ".rq", ".ttl", ".trig", ".nt", ".nq", ".n3", ".rdf", ".owl", ".xml", ".jsonld"),
}


class Program:
    """A checked program, from `load` or `compile`. It never changes, so any number of threads may run it.

    An input is a path, pattern or URL, a list of those, an iterable of dicts, a DataFrame or an Arrow table.
    With several streams, `inputs` maps their names to theirs.
    """

    def __init__(self, compiled: _native.Program, wording: Wording, files: list[str], /) -> None:
        """Private to the package."""
        self._compiled, self._wording, self._files = compiled, wording, files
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
        with Sources(self._streams, self._wording) as sources, closing(run.steps(sources)) as steps:
            sources.add(inputs)
            for _ in steps:
                pass
        return Result(run.inbox.take_matches(), self.outputs, run.stats)

    def stream(
        self, inputs: Source | Mapping[str, Source], **options: Unpack[Options]
    ) -> Generator[dict[str, Any], None, None]:
        """Each match as it is found, in bounded memory. Closing the generator ends the run."""
        run = Run(self._compiled, "stream", options)
        with Sources(self._streams, self._wording) as sources, closing(run.steps(sources)) as steps:
            sources.add(inputs)
            for _ in steps:
                yield from Matches(run.inbox.take_matches(), self.outputs)

    def run_to_file(
        self, inputs: Source | Mapping[str, Source], path: Location, **options: Unpack[Options]
    ) -> Stats:
        """Writes the JSON Lines of `semcep run`, in bounded memory."""
        file = Path(path)
        _refuse_other_formats(file)
        run = Run(self._compiled, "lines", options)
        with (
            Sources(self._streams, self._wording) as sources,
            closing(run.steps(sources)) as steps,
            ExitStack() as files,
        ):
            sources.add(inputs)
            _refuse_to_overwrite(file, [*self._files, *(location for _, location in sources.locations)])
            output = None  # what the file has stays until there is a match, or the run has succeeded
            for _ in steps:
                if lines := run.inbox.take_lines():
                    output = output or files.enter_context(file.open("wb"))
                    output.write(lines)
                    output.flush()
            if output is None:
                file.write_bytes(b"")
        return run.stats


def _refuse_other_formats(file: Path) -> None:
    if file.suffix.lower() in _OTHER_FORMATS:
        raise UsageError(
            f"{file}: only JSON Lines are written\nhint: for another format, write run(...).to_pandas()"
        )


def _refuse_to_overwrite(file: Path, patterns: Iterable[str]) -> None:
    if not file.is_file():
        return
    for pattern in patterns:
        names = (pattern, *glob.iglob(pattern))  # noqa: PTH207, since Path.glob takes no absolute pattern
        if any(Path(name).exists() and file.samefile(name) for name in names):
            raise UsageError(f"{file} is an input, and would be overwritten")


def _listed(locations: Locations) -> list[str]:
    return [*map(anchored, [locations] if isinstance(locations, str | os.PathLike) else locations)]


def _param_text(name: str, value: object) -> str:
    if isinstance(value, timedelta):
        return span_text(nanoseconds_of(value))
    text = None if isinstance(value, list | tuple | set | Mapping) else text_of(value)
    if text is None:
        raise TypeError(f"the param {name!r} needs one value, not {value!r}")
    return text


def _program(
    text: bytes | None,
    path: Location,
    params: Mapping[str, object] | None,
    knowledge: Knowledge | None,
    emit: str | Iterable[str] | None,
) -> Program:
    spelled = {str(name): _param_text(name, value) for name, value in (params or {}).items()}
    emitted = [emit] if isinstance(emit, str) else [*map(str, () if emit is None else emit)]
    named = knowledge if isinstance(knowledge, Mapping) else {"": () if knowledge is None else knowledge}
    sources = [(name, location) for name, locations in named.items() for location in _listed(locations)]
    arguments = [named_location(name, location) for name, location in sources]
    file = anchored(path)
    wording = Wording({file: os.fspath(path)})
    with wording:
        compiled = _native.Program(text, encoded(file), spelled, arguments, emitted)
    for warning in compiled.warnings():
        warnings.warn(wording.of(warning), ProgramWarning, stacklevel=3)
    return Program(compiled, wording, [file, *(location for _, location in sources)])


def load(
    path: Location,
    *,
    params: Mapping[str, object] | None = None,
    knowledge: Knowledge | None = None,
    emit: str | Iterable[str] | None = None,
) -> Program:
    """Checks the program in a file. The keywords are `--param`, `--kb` and `--emit` of `semcep run`."""
    return _program(None, path, params, knowledge, emit)


def compile(
    text: str,
    *,
    params: Mapping[str, object] | None = None,
    knowledge: Knowledge | None = None,
    emit: str | Iterable[str] | None = None,
    path: Location = "program.cep",
) -> Program:
    """As `load`, for a text. `path` names it in messages, and the files that it names are found beside it."""
    if not isinstance(text, str):
        raise TypeError(f"expected a program's text, not {type(text).__name__}\nhint: `load` reads a file")
    return _program(text.encode(), path, params, knowledge, emit)
