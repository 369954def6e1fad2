"""Tables on their way in."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from types import ModuleType, NoneType
from typing import Any

from semcep import _native
from semcep._types import ArrowTable, Event, Input
from semcep._values import text_of, utf8


def needed(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {module}, which the extra semcep[{extra}] has\nhint: pip install {module}",
            name=module,
        ) from error


def _is_frame(source: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame)


def is_table(source: object) -> bool:
    return hasattr(source, "__arrow_c_stream__") or _is_frame(source)


def is_blank(source: object) -> bool:
    """An empty list, or the table that is made of one: it has not even columns."""
    if isinstance(source, list | tuple):
        return not source
    return is_table(source) and getattr(source, "shape", None) == (0, 0)


def _has_one_type(values: list[Any], kinds: set[type]) -> bool:
    """Arrow would force any others into the type of the first: a date would cut the hours off later times."""
    if kinds == {datetime}:
        return len({value.utcoffset() is None for value in values if value is not None}) == 1
    return len(kinds) <= 1 and kinds <= {str, bool, int, float, Decimal, date, timedelta}


def _strings_of(objects: Any) -> Any:
    """None unless they are strings."""
    pyarrow = needed("pyarrow", "pandas")
    with suppress(UnicodeEncodeError):
        if buffers := _native.string_buffers(objects):
            wrapped = [pyarrow.py_buffer(buffer) for buffer in buffers]
            strings = pyarrow.Array.from_buffers(pyarrow.large_string(), len(objects), wrapped)
            return strings if strings.null_count < len(strings) else None
    return None


def _array_of_objects(objects: Any) -> Any:
    if (strings := _strings_of(objects)) is not None:
        return strings
    pyarrow, pandas, numpy = (needed(module, "pandas") for module in ("pyarrow", "pandas", "numpy"))
    values = numpy.where(pandas.isna(objects), None, objects).tolist()
    kinds = set(map(type, values)) - {NoneType}
    if _has_one_type(values, kinds):
        with suppress(pyarrow.ArrowException, OverflowError, TypeError, ValueError):
            return pyarrow.array(values)
    elif kinds <= {list, tuple, set, numpy.ndarray}:
        # No attribute can read a list, so its items are left out.
        return pyarrow.ListArray.from_arrays(numpy.zeros(len(values) + 1, numpy.int32), pyarrow.nulls(0))
    elif all(issubclass(kind, dict) for kind in kinds) and any(values):
        keys = dict.fromkeys(key for value in values for key in value or ())
        fields = [pandas.Series([(value or {}).get(key) for value in values], dtype=object) for key in keys]
        return pyarrow.StructArray.from_arrays([*map(_array_of, fields)], [*map(str, keys)])
    texts = [None if text is None else utf8(text) for text in map(text_of, values)]
    return pyarrow.array(texts, pyarrow.large_binary()).view(pyarrow.large_string())


def _array_of(column: Any) -> Any:
    """Of a Series or an Index."""
    pyarrow, pandas = needed("pyarrow", "pandas"), needed("pandas", "pandas")
    if isinstance(column.dtype, pandas.CategoricalDtype):
        codes = column.array.codes
        categories = _array_of(column.array.categories)
        if isinstance(categories, pyarrow.ChunkedArray):
            categories = categories.combine_chunks()
        return pyarrow.DictionaryArray.from_arrays(pyarrow.array(codes, mask=codes < 0), categories)
    if isinstance(column.dtype, pandas.PeriodDtype):
        return pyarrow.array(column.array.to_timestamp())
    if column.dtype != object and not isinstance(column.dtype, pandas.IntervalDtype):
        with suppress(pyarrow.ArrowException, TypeError, UnicodeEncodeError):
            # The engine takes NaN as unbound itself, which spares a pass over the column.
            return pyarrow.array(column, from_pandas=column.dtype.kind != "f")
    return _array_of_objects(column.to_numpy(object))


def _name_of(label: object) -> str:
    return ".".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)


def _table_of_frame(frame: Any, stream: Input) -> Any:
    """The index comes first, as in `to_csv`. Without a name, it counts only as the events' time."""
    pandas = needed("pandas", "pandas")
    columns = [(_name_of(label), column) for label, column in frame.items()]
    taken = {name for name, _ in columns}
    time = next((name for name, kind in stream.attributes.items() if kind == "TIMESTAMP"), None)
    labels = [*taken, *(_name_of(label) for label in frame.index.names if label is not None)]
    if time is not None and time.casefold() in {label.strip().casefold() for label in labels}:
        time = None
    levels = []
    for number, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(number)
        if name is None and (level.dtype.kind == "M" or isinstance(level.dtype, pandas.PeriodDtype)):
            name = time
        if name is not None and _name_of(name) not in taken:
            taken.add(_name_of(name))
            levels.append((_name_of(name), level))
    columns = levels + columns
    arrays = [_array_of(column) for _, column in columns]
    return needed("pyarrow", "pandas").table(arrays, names=[name for name, _ in columns])


def arrow_table(source: Any, stream: Input) -> ArrowTable:
    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(source, pandas.Series):
        raise TypeError("a Series is no table\nhint: give a row as its to_dict(), a column as its to_frame()")
    table: ArrowTable = _table_of_frame(source, stream) if _is_frame(source) else source
    return table


def _spelled(array: Any) -> Any:
    """Ready to become Python's objects, which would lose nanoseconds, and add digits to a short float."""
    pyarrow = needed("pyarrow", "arrow")
    types = pyarrow.types
    if types.is_dictionary(array.type):
        return pyarrow.DictionaryArray.from_arrays(array.indices, _spelled(array.dictionary))
    if isinstance(array.type, pyarrow.BaseExtensionType) and types.is_integer(array.type.storage_type):
        # Such an integer is a code, so an attribute that reads it must fail.
        is_code = array.type.extension_name != "arrow.bool8"
        return pyarrow.StructArray.from_arrays([array.storage], ["code"]) if is_code else array
    if types.is_large_string(array.type) or types.is_string(array.type):
        try:
            array.validate(full=True)
        except pyarrow.ArrowInvalid:  # it is no UTF-8
            return array.cast(pyarrow.large_binary())
    if types.is_timestamp(array.type) and array.type.tz:
        array = array.cast(pyarrow.timestamp(array.type.unit, "UTC"))
    if types.is_timestamp(array.type) or types.is_time(array.type):
        return array.cast(pyarrow.string())
    return array.cast(pyarrow.string()).cast(pyarrow.float64()) if types.is_float32(array.type) else array


def rows_of(table: ArrowTable) -> Iterator[Event]:
    pyarrow = needed("pyarrow", "arrow")
    step = 1 << 16
    for batch in pyarrow.RecordBatchReader.from_stream(table):
        for first in range(0, len(batch), step):
            columns = [_spelled(column) for column in batch.slice(first, step).columns]
            yield from pyarrow.record_batch(columns, names=batch.schema.names).to_pylist()
