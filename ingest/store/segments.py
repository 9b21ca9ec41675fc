"""Merging runs into a segment of sorted Parquet files, one range of words at a time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schema.words import INVERSE
from ..arrays import Array, encode, run_starts, sort_names, sort_rows, where
from ..counts import COUNTED, DOMAINS, MIRROR_OF, ORDERED_DOMAINS, SHAPES, Counts, add_up, widened
from ..execute.workers import Workers
from .parquet import ROW_GROUP, Parts, dictionary_column, save_parquet
from .runs import Run, write_run


@dataclass
class _Merge:
    """What every part of one merge needs."""

    folder: Path
    runs: list[Run]
    names: dict[str, pa.Array]
    # For each run, a table from its numbers to those of `names`. Mirrored runs need none.
    renumber: list[dict[str, Array]] | None


@dataclass
class _Part:
    table: str
    number: int
    slices: Array  # a start and a stop for each run


@dataclass
class _Written:
    rows: int
    files: Parts = field(default_factory=dict)
    mirror: Run | None = None
    totals: dict[str, list[Array]] = field(default_factory=dict)  # numbers, and their sums


def _save_rows(
    path: Path, keys: Mapping[str, tuple[Array, pa.Array]], values: Mapping[str, Array]
) -> Parts:
    text = pa.dictionary(pa.int32(), pa.string())
    fields = [pa.field(name, text, False) for name in keys]
    fields += [pa.field(name, pa.from_numpy_dtype(v.dtype), False) for name, v in values.items()]
    schema = pa.schema(fields)

    def group(rows: slice) -> pa.Table:
        spelled = [dictionary_column(numbers[rows], names) for numbers, names in keys.values()]
        return pa.table([*spelled, *(value[rows] for value in values.values())], schema=schema)

    rows = len(next(iter(values.values())))
    size = -(-rows // -(-rows // ROW_GROUP))
    return save_parquet(path, schema, (group(slice(at, at + size)) for at in range(0, rows, size)))


def _read_part(merge: _Merge, part: _Part) -> list[Array]:
    domains = list(SHAPES[part.table].keys.values())
    pieces = []
    for number, (start, stop) in enumerate(part.slices.tolist()):
        if start < stop:
            block = merge.runs[number].tables[part.table].read(start, stop)
            keys = block[: len(domains)]
            if merge.renumber:
                tables = merge.renumber[number]
                keys = [tables[d].take(key) for d, key in zip(domains, keys, strict=True)]
            pieces.append([*keys, *block[len(domains) :]])
    columns = [np.concatenate(column) for column in zip(*pieces, strict=True)]
    keys, values = columns[: len(domains)], columns[len(domains) :]
    if merge.renumber:
        return add_up(keys, values)
    # Mirrored rows are distinct already, and come in the order of their last key.
    order = sort_rows(keys[:-1])[0]
    return [*(key.take(order) for key in keys), widened(values[0].take(order))]


def _sums(numbers: Array, values: Array) -> list[Array]:
    starts = where(run_starts(numbers))
    return [numbers[starts], np.add.reduceat(values, starts)]


def _write_part(merge: _Merge, part: _Part) -> _Written:
    table, shape = part.table, SHAPES[part.table]
    columns = _read_part(merge, part)
    width, names = len(shape.keys), dict(merge.names)
    relations = [names["relation"], pc.binary_join_element_wise(names["relation"], INVERSE, "")]
    if table == "inverses":
        relations.reverse()
    names["relation"] = relations[0]
    keys = {k: (c, names[d]) for (k, d), c in zip(shape.keys.items(), columns, strict=False)}
    values = dict(zip(shape.values, columns[width:], strict=True))
    stem = f"{table}.{part.number:04}"
    written = _Written(len(columns[0]), _save_rows(merge.folder / f"{stem}.parquet", keys, values))
    word, count = columns[0], values["count"]
    written.totals["word"] = _sums(word, count)
    if table in MIRROR_OF:
        order = sort_rows([columns[width - 1]])[0]
        reverse = [column.take(order) for column in (*columns[:width][::-1], count)]
        mirrored = Counts({}, {MIRROR_OF[table]: reverse})
        written.mirror = write_run(merge.folder / f"mirror.{stem}", mirrored)
    if table in ("triples", "inverses"):
        # A word's slot is a context of the words at the other end: n(t, r) = n(r-1, t).
        starts = where(run_starts(word) | run_starts(columns[1]))
        relation, total = columns[1][starts], np.add.reduceat(count, starts)
        keys = {"filler": (word[starts], names["word"]), "relation": (relation, relations[1])}
        path = merge.folder / f"contexts.{stem}.parquet"
        written.files |= _save_rows(path, keys, {"count": total})
        written.totals["relation"] = add_up([relation], [total])
    return written


def _plan(merge: _Merge, table: str, part_rows: int) -> list[_Part]:
    """Cut the words into ranges of about `part_rows` rows, and find these in each run."""
    rows = np.zeros(len(merge.names["word"]), np.int64)
    outlines = []
    for number, run in enumerate(merge.runs):
        columns = run.tables.get(table)
        first = columns.read(0, columns.rows, 1)[0] if columns else np.empty(0)
        starts = where(run_starts(first))
        words = first[starts].astype(np.int32)
        words = merge.renumber[number]["word"].take(words) if merge.renumber else words
        starts = np.append(starts, len(first)).astype(np.int32)
        rows[words] += np.diff(starts)
        outlines.append((words, starts))
    if not rows.any():
        return []
    even_rows = -(-rows.sum() // -(-rows.sum() // part_rows))
    present = where(rows)
    part_of = (np.cumsum(rows[present]) - rows[present]) // even_rows
    cuts = np.append(present[run_starts(part_of)], len(rows))
    bounds = np.array([starts[np.searchsorted(words, cuts)] for words, starts in outlines])
    return [_Part(table, at, bounds[:, at : at + 2]) for at in range(len(cuts) - 1)]


def _shared_names(runs: list[Run], domain: str) -> tuple[pa.Array, list[Array]]:
    """Return a domain's names in all runs, and for each run a table from its numbers to theirs."""
    names = pa.array([], pa.string())
    renumber: list[Array] = []
    for start in range(0, len(runs), 32):
        own = [run.read_names(domain) for run in runs[start : start + 32]]
        known = len(names)
        codes, names = encode(pa.chunked_array([names, *own]))
        renumber += np.split(codes[known:], np.cumsum([len(n) for n in own[:-1]], dtype=int))
    if domain in ORDERED_DOMAINS:
        places, names = sort_names(names)
        renumber = [places.take(codes) for codes in renumber]
    return names, renumber


def _write_marginals(merge: _Merge, written: list[tuple[_Part, _Written]]) -> Parts:
    def total(domain: str, *tables: str) -> Array:
        sums = [w.totals[domain] for part, w in written if part.table in tables]
        dtype = np.result_type(np.int64, *(values for _, values in sums))
        result = np.zeros(len(merge.names[domain]), dtype)
        for numbers, values in sums:
            result[numbers] += values
        return result

    words = pa.table(
        {
            "word": merge.names["word"],
            "frequency": total("word", "forms").astype(np.int64),
            "links": total("word", "triples", "inverses"),
            "neighbours": total("word", "windows", "mirrored_windows"),
        }
    )
    counts = total("relation", "triples")
    relations = pa.table({"relation": merge.names["relation"], "count": counts}).filter(counts > 0)
    files = save_parquet(merge.folder / "words.parquet", words.schema, iter([words]))
    path = merge.folder / "relations.parquet"
    return files | save_parquet(path, relations.schema, iter([relations]))


def write_segment(
    folder: Path,
    runs: list[Run],
    workers: Workers,
    advance: Callable[[float], None],
) -> tuple[Parts, int]:
    """Merge runs into Parquet files. Returns the files, and the number of rows counted in them."""
    folder.mkdir(exist_ok=True)
    shared = dict(zip(DOMAINS, workers.map(_shared_names, runs, DOMAINS), strict=True))
    names = {domain: found[0] for domain, found in shared.items()}
    renumber = [{d: found[1][n] for d, found in shared.items()} for n in range(len(runs))]
    merge = _Merge(folder, runs, names, renumber)
    written: list[tuple[_Part, _Written]] = []
    for tables in (COUNTED, MIRROR_OF.values()):
        parts = [part for table in tables for part in _plan(merge, table, workers.part_rows)]
        for part, result in zip(parts, workers.map(_write_part, merge, parts), strict=True):
            written.append((part, result))
            advance(float(np.diff(part.slices).sum()) if merge.renumber else 0)
        mirrors = [result.mirror for _, result in written if result.mirror]
        merge = _Merge(folder, mirrors, names, None)
    for mirror in merge.runs:
        mirror.path.unlink()
    files = {name: entry for _, result in written for name, entry in result.files.items()}
    rows = sum(result.rows for part, result in written if part.table in COUNTED)
    return files | _write_marginals(merge, written), rows
