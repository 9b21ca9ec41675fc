"""Reading files of counts made elsewhere, as batches of text columns with their line numbers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...schema.errors import InputError, check_choice
from ..read.files import File, plain_name, reading
from ..read.tables import Dialect, dialect_of, possible_headers, read_table, split_lines, trimmed

LAYOUTS = ("table", "dissect", "typedm")
_ALIASES = {
    "target": ("target", "verb", "head", "governor", "word1", "w1"),
    "relation": ("relation", "rel", "deprel", "link", "role"),
    "filler": ("filler", "noun", "dependent", "word2", "w2"),
    "count": ("count", "f", "freq", "frequency", "n", "weight"),
    "passive": ("passive",),
    "intransitive": ("intransitive",),
}
_NEEDED = ("target", "filler", "count")
_POSITIONS = {
    "dissect": {"target": 0, "filler": 1, "count": 2},
    "typedm": {"filler": 0, "relation": 1, "target": 2, "count": 3},
}
_TYPEDM_ROW = re.compile(r"\S+-[nvj]\t\S+\t\S+-[nvj]\t[-+.\deE]+\s*")
_NUMBER_OR_NONE = re.compile(r"[-+.,\de]*|n/?a|nan|null")
SAMPLE_BYTES = 1 << 16
PARQUET_BATCH_ROWS = 100_000


@dataclass
class CountFile:
    """A file of counts, and where its columns are."""

    file: File
    layout: str
    columns: dict[str, int]  # the place of each of our columns
    names: list[str]  # the file's header in lower case, if it has one
    dialect: Dialect | None = None  # None for Parquet


def _places(names: list[str], chosen: Mapping[str, str]) -> dict[str, int]:
    places = {}
    for ours, aliases in _ALIASES.items():
        wanted = [str(chosen[ours]).lower()] if ours in chosen else aliases
        found = [names.index(name) for name in wanted if name in names]
        if wanted[0].isdigit():
            found = [int(wanted[0]) - 1] if 0 < int(wanted[0]) <= len(names) else []
        if found:
            places[ours] = found[0]
    return places if all(ours in places for ours in (*_NEEDED, *chosen)) else {}


def _no_columns(file: File, line: int | None, names: list[str]) -> InputError:
    return InputError(
        file.name,
        line,
        f"cannot tell the columns apart ({', '.join(names[:8])}). Map them by name or number, as "
        "in --columns target=verb,relation=rel,filler=noun,count=4, or name a --layout.",
    )


def _find_header(file: File, lines: list[str], chosen: Mapping[str, str]) -> CountFile:
    for number, separator, names in possible_headers(lines):
        if places := _places(names, chosen):
            is_header = not _NUMBER_OR_NONE.fullmatch(names[places["count"]])
            if is_header or not any(map(str.strip, lines[:number])):  # only headers follow titles
                dialect = dialect_of(lines, separator, len(names), number + is_header)
                return CountFile(file, "table", places, names if is_header else [], dialect)
    first = next((n for n, line in enumerate(lines) if line.strip()), 0)
    raise _no_columns(file, first + 1, re.split("[\t,;]", lines[first][:200]))


def _check_is_text(file: File, start: bytes) -> None:
    if not start.strip():
        problem = "the file is empty. Export or copy it again."
    elif start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        problem = "this is a workbook or a zip. Save the table as CSV, or unpack it."
    elif start.count(0) > len(start) // 8:
        problem = "this is not UTF-8 text. If it is UTF-16, use --encoding utf-16."
    else:
        return
    raise InputError(file.name, None, problem)


def inspect_counts(file: File, layout: str | None, chosen: Mapping[str, str]) -> CountFile:
    """Find a file's layout and columns. `chosen` maps our columns to the file's."""
    for ours in chosen:
        check_choice("column", ours, _ALIASES)
    with reading(file) as reader:
        start = reader.read(SAMPLE_BYTES)
    if start.startswith(b"PAR1"):
        try:
            names = [name.lower() for name in pq.ParquetFile(file.path).schema_arrow.names]
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                file.name, None, f"the file is damaged ({error}). Copy it again."
            ) from None
        if not (places := _places(names, chosen)):
            raise _no_columns(file, None, names)
        return CountFile(file, "table", places, names)
    _check_is_text(file, start)
    lines = split_lines(start)
    first = next((line for line in lines if line.strip()), "")
    if layout is None and plain_name(file.name).endswith(".sm"):
        layout = "dissect"
    elif layout is None and not chosen and _TYPEDM_ROW.fullmatch(first):
        if not any(re.search(r"\t(sbj_\w+|\S+-1)\t", line) for line in lines) or "." not in first:
            raise InputError(
                file.name,
                1,
                "there is no header. For TypeDM's weights, add --layout typedm; for counts, "
                "--columns target=1,relation=2,filler=3,count=4 or as they stand.",
            )
        layout = "typedm"
    if layout in _POSITIONS:
        places = _POSITIONS[layout]
        dialect = Dialect(" " if layout == "dissect" else "\t", len(places))
        return CountFile(file, layout, places, [], dialect)
    return _find_header(file, lines, chosen)


def _tables(source: CountFile) -> Iterator[pa.Table]:
    if source.dialect:
        with reading(source.file) as reader:
            yield from read_table(reader, source.dialect)
        return
    line = 1
    parquet = pq.ParquetFile(source.file.path, buffer_size=1 << 20, pre_buffer=False)
    for batch in parquet.iter_batches(PARQUET_BATCH_ROWS, use_threads=False):
        yield pa.table(batch).append_column("line", pa.arange(line, line + len(batch)))
        line += len(batch)


def read_counts(source: CountFile) -> Iterator[pa.Table]:
    """Yield blocks of rows: our columns as text, and `line`. Empty rows are left out."""
    try:
        for table in _tables(source):
            columns = {ours: trimmed(table, place) for ours, place in source.columns.items()}
            filled = pc.not_equal(pc.binary_join_element_wise(*columns.values(), ""), "")
            yield pa.table({**columns, "line": table["line"]}).filter(filled).combine_chunks()
    except MemoryError:  # Arrow's own is an ArrowException too
        raise
    except pa.ArrowException as error:
        raise InputError(source.file.name, None, f"cannot read it as a table ({error}).") from None
