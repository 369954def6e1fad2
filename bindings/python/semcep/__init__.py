"""Semantic complex event processing: find patterns in events, with the help of a knowledge graph.

program = semcep.load("shock.cep", knowledge="companies.ttl")
program.run(ticks).to_pandas()
"""

from semcep import _native
from semcep._engine import Engine
from semcep._errors import DataError, Error, ProgramError, ProgramWarning, UsageError
from semcep._matches import Matches, Result
from semcep._options import Options
from semcep._program import Program, compile, load
from semcep._types import Input, Output, Reject, Stats

__version__: str = _native.version()

__all__ = [
    "DataError",
    "Engine",
    "Error",
    "Input",
    "Matches",
    "Options",
    "Output",
    "Program",
    "ProgramError",
    "ProgramWarning",
    "Reject",
    "Result",
    "Stats",
    "UsageError",
    "compile",
    "load",
]
