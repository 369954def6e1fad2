"""Paths and URLs, as the engine takes them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from semcep._errors import Error, UsageError
from semcep._types import Location


class Wording:
    """Puts the engine's messages in the caller's terms. `names` has those of the files that it was given."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = dict(names)

    def of(self, message: str) -> str:
        for file, name in self.names.items():
            message = message.replace(file, name)
        return message.replace("hint: --on-error skip", "hint: on_reject").rstrip("\n")

    def __enter__(self) -> None:
        """Errors that leave the block are reworded."""

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Error):
            error.args = (self.of(str(error)),)


def anchored(location: Location) -> str:
    """A program's files are opened for each run, and must be the same after a change of directory."""
    text = os.fspath(location)
    if not text or re.match(r"[A-Za-z0-9+]+://", text):
        return text
    try:
        return str(Path(text).absolute())
    except FileNotFoundError:  # the directory has been removed
        return text


def encoded(location: Location) -> bytes:
    data = os.fsencode(location)
    if b"\0" in data:
        raise UsageError(f"{os.fspath(location)!r} is no path: it has a null character")
    return data


def named_location(name: str, location: Location) -> bytes:
    """`name=location`, where an IRI needs its brackets."""
    is_bare_iri = ":" in name and not name.startswith("<")
    prefix = f"<{name}>=" if is_bare_iri else f"{name}="
    return (os.fsencode(prefix) if name else b"") + encoded(location)
