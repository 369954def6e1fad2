"""Tables on their way in."""

import importlib
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from semcep import _native
from semcep._types import ArrowTable, Event, Input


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


def _array_of(column: Any) -> Any:
    pyarrow = needed("pyarrow", "pandas")
    if column.dtype == object and (buffers := _native.string_buffers(column.to_numpy())):
        wrapped = [pyarrow.py_buffer(buffer) for buffer in buffers]
        return pyarrow.Array.from_buffers(pyarrow.large_string(), len(column), wrapped)
    try:
        # The engine takes NaN as unbound itself, which spares a pass over the column.
        return pyarrow.array(column, from_pandas=column.dtype.kind != "f")
    except (pyarrow.ArrowException, OverflowError, TypeError):
        # Objects of several types, or of one that Arrow lacks: what a CSV file of them would have.
        texts = [None if absent else str(value) for value, absent in zip(column, column.isna(), strict=True)]
        return pyarrow.array(texts, pyarrow.large_string())


def _name_of(label: object) -> str:
    return ".".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)


def _table_of_frame(frame: Any, stream: Input | None) -> Any:
    """The index comes first, as in `to_csv`. Without a name, it counts only as the events' time."""
    columns = [(_name_of(label), column) for label, column in frame.items()]
    taken = {name.strip().casefold() for name, _ in columns}
    times = [name for name, kind in stream.attributes.items() if kind == "TIMESTAMP"] if stream else []
    levels = []
    for number, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(number)
        if name is None and times and level.dtype.kind == "M":
            name = times[0]
        if name is not None and (folded := _name_of(name).strip().casefold()) not in taken:
            taken.add(folded)
            levels.append((_name_of(name), level))
    columns = levels + columns
    arrays = [_array_of(column) for _, column in columns]
    return needed("pyarrow", "pandas").table(arrays, names=[name for name, _ in columns])


def arrow_table(source: Any, stream: Input | None) -> ArrowTable:
    table: ArrowTable = _table_of_frame(source, stream) if _is_frame(source) else source
    return table


def _spelled(array: Any) -> Any:
    """Python's objects would lose the nanoseconds of a time, and add digits to a short float."""
    pyarrow = needed("pyarrow", "arrow")
    types = pyarrow.types
    if types.is_dictionary(array.type):
        return _spelled(array.dictionary_decode())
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
