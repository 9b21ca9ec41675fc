"""Tables that are already in memory, as sheets. Their rows are numbered from 1."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from ...schema.errors import InputError
from .sheet import Sheet, check_distinct

SOURCE = "<table>"


def sheet_from_memory(data: Any, columns: Sequence[str] | None) -> Sheet:
    """Return a sheet of an Arrow table, a pandas frame, a dict of columns or a list of dicts."""
    table = _as_table(data)
    levels = _named_levels(data)
    if not (table.num_rows or (levels and len(data))):
        raise InputError(SOURCE, None, "the table has no rows. Give at least one item.")
    if columns:
        if len(columns) > table.num_columns:
            message = f"{len(columns)} names for {table.num_columns} columns. Give one for each."
            raise InputError(SOURCE, None, message)
        table = table.rename_columns([*columns, *table.column_names[len(columns) :]])
    if levels:
        arrays = [_array(data.index.get_level_values(name)) for name in levels]
        table = pa.table([*arrays, *table.columns], names=[*map(str, levels), *table.column_names])
    check_distinct(SOURCE, None, table.column_names)
    cells = {name: list(map(_text, table[name].to_pylist())) for name in table.column_names}
    return Sheet(SOURCE, table, list(range(1, table.num_rows + 1)), cells)


def as_frame_like(table: pa.Table, data: Any) -> Any:
    """Return `table` as a frame with the row labels of `data`, since pandas aligns by those."""
    frame = table.to_pandas()
    parts = data.values() if isinstance(data, Mapping) else [data]
    indexes = [part.index for part in parts if hasattr(part, "iloc")]
    if not indexes or not all(index.equals(indexes[0]) for index in indexes):
        return frame
    # A row with two candidates has become two rows.
    labels = indexes[0].repeat(len(frame) // len(indexes[0]))
    return frame.iloc[:, len(_named_levels(data)) :].set_axis(labels)


def with_index_as_columns(frame: Any) -> Any:
    """Return the frame with its named index as columns. After a `groupby`, the words are there."""
    levels = _named_levels(frame)
    return frame.reset_index(levels) if levels else frame


def _is_frame(data: Any) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "columns")


def _named_levels(data: Any) -> list[Any]:
    """The parts of a frame's index that are data, and are not among its columns too."""
    names = data.index.names if _is_frame(data) else ()
    return [name for name in names if name is not None and name not in data.columns]


def _text(value: object) -> str:
    return "" if value is None or value != value else str(value).strip()  # NaN differs from itself


def _as_table(data: Any) -> pa.Table:
    if isinstance(data, pa.Table):
        return data
    if _is_frame(data):
        return _from_columns(list(data.items()))
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "iloc"):
        return pa.table(data)
    if isinstance(data, Mapping):
        return _from_columns(_equally_long(data))
    if isinstance(data, Iterable):
        rows = list(data)
        if rows and all(isinstance(row, str) for row in rows) and any(" " in row for row in rows):
            return _from_columns([("sentence", rows)])
        if all(isinstance(row, Mapping) for row in rows):
            names = dict.fromkeys(name for row in rows for name in row)
            return _from_columns([(name, [row.get(name) for row in rows]) for name in names])
    raise InputError(
        SOURCE,
        None,
        f"cannot read items from this {type(data).__name__}. Give a data set's name, a path, "
        "an Arrow table, a pandas frame, a dict of columns, or a list of dicts or of sentences.",
    )


def _equally_long(data: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
    """A single value stands for a whole column: {"verb": "cut", "filler": ["bread", "sky"]}."""
    listed = {
        name: values if isinstance(values, pa.Array | pa.ChunkedArray) else list(values)
        for name, values in data.items()
        if isinstance(values, Iterable) and not isinstance(values, str)
    }
    lengths = {len(values) for values in listed.values()} or {1}
    if len(lengths) > 1:
        found = ", ".join(f"{name} has {len(values)}" for name, values in listed.items())
        raise InputError(SOURCE, None, f"the columns differ in length: {found}. Make them equal.")
    length = lengths.pop()
    return [(name, listed.get(name, [value] * length)) for name, value in data.items()]


def _from_columns(columns: list[tuple[Any, Any]]) -> pa.Table:
    arrays = [_array(values) for _, values in columns]
    return pa.Table.from_arrays(arrays, [str(name) for name, _ in columns])


def _array(values: Any) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # a column of mixed types
        return pa.array([_text(value) or None for value in values], pa.string())
