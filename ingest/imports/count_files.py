"""Reading files of counts made elsewhere, as batches of text columns with their line numbers."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from ...schema.errors import InputError, check_choice
from ..read.files import File, plain_name, reading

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
SAMPLE_BYTES, TOP_LINES = 1 << 16, 20
BLOCK_BYTES = 1 << 23


@dataclass
class CountFile:
    file: File
    layout: str
    columns: dict[str, int]  # ours -> their place
    names: list[str]  # their header in lower case, if they have one
    separator: str = ""  # none for Parquet
    width: int = 0
    lines_above: int = 0
    quoted: bool = False  # as R writes even with tabs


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


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip().lower() for cell in next(csv.reader([line], delimiter=separator), [])]


def _find_header(file: File, lines: list[str], chosen: Mapping[str, str]) -> CountFile:
    for number, line in enumerate(lines):
        for separator in "\t,; ":
            names = _cells(line, separator)
            if len(names) > 2 and (places := _places(names, chosen)):
                is_header = not _NUMBER_OR_NONE.fullmatch(names[places["count"]])
                if not is_header and any(map(str.strip, lines[:number])):
                    break  # without a header, nothing says that those lines are a title
                header = names if is_header else []
                first_row = next(filter(str.strip, lines[number + is_header :]), "")
                quoted = len(re.findall(r'"[^"\t]+"', first_row)) >= 2
                above = number + is_header
                return CountFile(
                    file, "table", places, header, separator, len(names), above, quoted
                )
    first = next((n for n, line in enumerate(lines) if line.strip()), 0)
    raise _no_columns(file, first + 1, re.split("[\t,;]", lines[first][:200]))


def inspect_counts(file: File, layout: str | None, chosen: Mapping[str, str]) -> CountFile:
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
    lines = re.split("\r\n|\r|\n", start.decode("utf-8-sig", "replace"))[:TOP_LINES]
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
        return CountFile(
            file, layout, places, [], " " if layout == "dissect" else "\t", len(places)
        )
    return _find_header(file, lines, chosen)


def _blocks(file: File) -> Iterator[bytes]:
    """Whole lines."""
    rest = b""
    with reading(file) as reader:
        while chunk := reader.read(BLOCK_BYTES):
            text = rest + chunk
            text = (
                text if b"\n" in text else text.replace(b"\r", b"\n")
            )  # Excel's "CSV (Macintosh)"
            whole, newline, rest = text.rpartition(b"\n")
            if len(rest) > BLOCK_BYTES:
                raise InputError(file.name, None, "a line is longer than 8 MB. Is this a table?")
            yield whole + newline
    yield rest


def _parse(source: CountFile, text: bytes, first_line: int) -> pa.Table:
    try:
        text.decode()
    except UnicodeDecodeError as error:
        line = first_line + text.count(b"\n", 0, error.start)
        raise InputError(source.file.name, line, "this is not UTF-8. Use --encoding.") from None
    if source.layout == "dissect":  # any white space separates
        text = text.replace(b"\t", b" ").replace(b"\r", b"")
        while b"  " in text:
            text = text.replace(b"  ", b" ")
        text = text.replace(b" \n", b"\n")
    ragged: list[Any] = []

    def on_ragged_row(row: Any) -> str:
        ragged.append(row)
        return "skip"

    names = [str(place) for place in range(source.width)]
    table = arrow_csv.read_csv(
        io.BytesIO(text),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=2 * BLOCK_BYTES),
        arrow_csv.ParseOptions(
            delimiter=source.separator,
            quote_char='"' if source.separator in ",;" or source.quoted else False,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged_row,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    for row in ragged:
        if row.text.strip(" \t,;"):
            raise InputError(
                source.file.name,
                first_line + row.number - 1,
                f"expected {source.width} columns, found {row.actual_columns}. Repair this row.",
            )
    lines = np.delete(np.arange(len(table) + len(ragged)), [row.number - 1 for row in ragged])
    return table.append_column("line", pa.array(lines + first_line))


def _tables(source: CountFile) -> Iterator[pa.Table]:
    line = 1
    if not source.separator:
        for batch in pq.ParquetFile(source.file.path).iter_batches(500_000):
            yield pa.table(batch).append_column("line", pa.arange(line, line + len(batch)))
            line += len(batch)
        return
    for text in _blocks(source.file):
        while line <= source.lines_above and text:
            text, line = text.partition(b"\n")[2], line + 1
        if text.strip():
            yield _parse(source, text, line)
        line += text.count(b"\n")


def read_counts(source: CountFile) -> Iterator[pa.Table]:
    """Our columns as text, and `line`. Empty rows are left out."""
    try:
        for table in _tables(source):
            columns = {
                ours: pc.utf8_trim(table.column(place).cast(pa.string()).fill_null(""), " \t\r")
                for ours, place in source.columns.items()
            }
            filled = pc.not_equal(pc.binary_join_element_wise(*columns.values(), ""), "")
            yield pa.table({**columns, "line": table["line"]}).filter(filled).combine_chunks()
    except pa.ArrowException as error:
        raise InputError(source.file.name, None, f"cannot read it as a table ({error}).") from None
