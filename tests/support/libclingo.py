"""Solves a program with clingo's library, in this process. Debian's gringo has no module for Python."""

import ctypes
import functools
import time
from ctypes import POINTER, byref, c_char_p, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from typing import NamedTuple

YIELD_MODELS = 2
SHOWN_ATOMS = 2


class ClingoError(Exception):
    pass


class Model(NamedTuple):
    atoms: frozenset[str]
    cost: int


class Solved(NamedTuple):
    model: Model | None
    # What clingo took, without the time that Python needs to read the model.
    seconds: float


class Part(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("parameters", c_void_p), ("size", c_size_t))


SIGNATURES: dict[str, list[type]] = {
    "control_new": [POINTER(c_char_p), c_size_t, c_void_p, c_void_p, c_uint, c_void_p],
    "control_add": [c_void_p, c_char_p, c_void_p, c_size_t, c_char_p],
    "control_ground": [c_void_p, POINTER(Part), c_size_t, c_void_p, c_void_p],
    "control_solve": [c_void_p, c_uint, c_void_p, c_size_t, c_void_p, c_void_p, c_void_p],
    "solve_handle_resume": [c_void_p],
    "solve_handle_model": [c_void_p, c_void_p],
    "solve_handle_close": [c_void_p],
    "model_symbols_size": [c_void_p, c_uint, c_void_p],
    "model_symbols": [c_void_p, c_uint, c_void_p, c_size_t],
    "model_cost_size": [c_void_p, c_void_p],
    "model_cost": [c_void_p, c_void_p, c_size_t],
    "symbol_to_string_size": [c_uint64, c_void_p],
    "symbol_to_string": [c_uint64, c_char_p, c_size_t],
}
# Messages are dropped: an error also shows in the result of its call.
SILENCE = ctypes.CFUNCTYPE(None, ctypes.c_int, c_char_p, c_void_p)(lambda *_: None)


@functools.cache
def library() -> ctypes.CDLL:
    clingo = ctypes.CDLL("libclingo.so")
    for name, arguments in SIGNATURES.items():
        function = getattr(clingo, f"clingo_{name}")
        function.argtypes, function.restype = arguments, ctypes.c_bool
    clingo.clingo_control_free.argtypes, clingo.clingo_control_free.restype = [c_void_p], None
    clingo.clingo_error_message.restype = c_char_p
    return clingo


def call(name: str, *arguments: object) -> None:
    if not getattr(library(), f"clingo_{name}")(*arguments):
        raise ClingoError(library().clingo_error_message().decode())


@functools.cache
def text_of(symbol: int) -> str:
    """clingo never frees a symbol, so its number always means the same."""
    size = c_size_t()
    call("symbol_to_string_size", symbol, byref(size))
    text = ctypes.create_string_buffer(size.value)
    call("symbol_to_string", symbol, text, size)
    return text.value.decode()


def read(model: c_void_p) -> Model:
    size = c_size_t()
    call("model_symbols_size", model, SHOWN_ATOMS, byref(size))
    symbols = (c_uint64 * size.value)()
    call("model_symbols", model, SHOWN_ATOMS, symbols, size)
    call("model_cost_size", model, byref(size))
    costs = (c_int64 * size.value)()
    call("model_cost", model, costs, size)
    return Model(frozenset(map(text_of, symbols)), sum(costs))


def solve(program: str, *options: str) -> Solved:
    """An answer set of the least cost, from a fresh control."""
    words = [option.encode() for option in ("--warn=none", *options)]
    arguments, text = (c_char_p * len(words))(*words), program.encode()
    control, handle, model, best = c_void_p(), c_void_p(), c_void_p(), None
    start, reading = time.perf_counter(), 0.0
    call("control_new", arguments, len(words), SILENCE, None, 20, byref(control))
    try:
        call("control_add", control, b"base", None, 0, text)
        call("control_ground", control, Part(b"base", None, 0), 1, None, None)
        call("control_solve", control, YIELD_MODELS, None, 0, None, None, byref(handle))
        while True:
            call("solve_handle_resume", handle)
            call("solve_handle_model", handle, byref(model))
            if not model:
                break
            found = time.perf_counter()
            best = read(model)
            reading += time.perf_counter() - found
        call("solve_handle_close", handle)
    finally:
        library().clingo_control_free(control)
    return Solved(best, time.perf_counter() - start - reading)
