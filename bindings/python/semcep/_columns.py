"""Matches on their way out, as tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from semcep._errors import UsageError
from semcep._tables import needed
from semcep._times import span_text

if TYPE_CHECKING:
    from semcep._native import _Layout


def _texts(part: Any) -> Any:
    """Times and durations are spelled as in the JSON output."""
    pyarrow, compute = needed("pyarrow", "arrow"), needed("pyarrow.compute", "arrow")
    if pyarrow.types.is_duration(part.type):
        spans = part.cast(pyarrow.int64()).to_pylist()
        return pyarrow.array([None if span is None else span_text(span) for span in spans], "large_string")
    texts = part.cast(pyarrow.large_string())
    if pyarrow.types.is_timestamp(part.type):
        return compute.replace_substring_regex(texts, r" (.{8}.*?)\.?0*Z", r"T\1Z")
    return texts


def _merged(name: str, parts: list[Any]) -> Any:
    """Each part has the values of one type. Numbers become doubles if that is exact, else all is text."""
    pyarrow, compute = needed("pyarrow", "arrow"), needed("pyarrow.compute", "arrow")
    if any(pyarrow.types.is_nested(part.type) for part in parts):
        raise UsageError(
            f"the column {name!r} has values of several shapes\n"
            "hint: name one output, or take the matches as dicts"
        )
    if {part.type for part in parts} == {pyarrow.int64(), pyarrow.float64()}:
        try:
            return compute.coalesce(*(part.cast(pyarrow.float64()) for part in parts))
        except pyarrow.ArrowInvalid:
            pass
    return compute.coalesce(*map(_texts, parts))


def _array_of(layout: _Layout) -> Any:
    pyarrow = needed("pyarrow", "arrow")
    name, kind, length, buffers, inner = layout
    children = [_array_of(child) for child in inner]
    match kind:
        case "null":
            return pyarrow.nulls(length)
        case "mixed":
            return _merged(name, children)
        case "list":
            arrow_type = pyarrow.large_list(children[0].type)
        case "struct":
            arrow_type = pyarrow.struct(
                [(field[0], child.type) for field, child in zip(inner, children, strict=True)]
            )
        case "timestamp":
            arrow_type = pyarrow.timestamp("ns", "UTC")
        case "duration":
            arrow_type = pyarrow.duration("ns")
        case "string":
            arrow_type = pyarrow.large_string()
        case _:
            arrow_type = pyarrow.type_for_alias(kind)
    wrapped = [pyarrow.py_buffer(buffer) for buffer in buffers]
    return pyarrow.Array.from_buffers(arrow_type, length, wrapped, children=children)


def arrow_of(layouts: list[_Layout]) -> Any:
    arrays = [_array_of(layout) for layout in layouts]
    return needed("pyarrow", "arrow").table(arrays, names=[layout[0] for layout in layouts])


def pandas_of(layouts: list[_Layout]) -> Any:
    pandas, pyarrow = needed("pandas", "pandas"), needed("pyarrow", "pandas")
    nullable = {pyarrow.int64(): pandas.Int64Dtype(), pyarrow.bool_(): pandas.BooleanDtype()}

    def series_of(array: Any) -> Any:
        if pyarrow.types.is_nested(array.type):
            return pandas.Series(array.to_pylist(), dtype=object)
        return array.to_pandas(types_mapper=nullable.get if array.null_count else None)

    return pandas.DataFrame({layout[0]: series_of(_array_of(layout)) for layout in layouts})
