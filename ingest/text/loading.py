"""Reading stored sentences back into the arrays that the rules work on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...schema.errors import StoreError
from ...schema.files import checksum
from ..arrays import Array, encode, ranges, where
from ..read.layouts import from_columns
from ..read.rows import WORD_FIELDS, Coded, RoleCells, split_span
from ..read.sentences import ROOT, Sentences
from .segments import Part

# Stored tokens have all of WORD_FIELDS, whatever their files had.
_STORED_LAYOUT = from_columns(["id", *WORD_FIELDS, "head", "deprel"], "stored")
_CODED = ["tokens.list.element", "labels.list.element"]


@dataclass(frozen=True)
class Stretch:
    """Consecutive sentences of one part."""

    part: Part
    start: int
    stop: int


def _row_groups(part: Part, stretches: list[Stretch]) -> Iterator[pa.Table]:
    """Yield the wanted rows of each row group that has some."""
    path = part.paths["sentences"]
    if not path.is_file() or checksum(path) != part.files["sentences"][1]:
        raise StoreError(f"{path} is damaged or missing. Run `themafit verify` on its index.")
    starts, stops = np.array([(stretch.start, stretch.stop) for stretch in stretches]).T
    wanted, first = ranges(starts, stops - starts)[1], 0
    with pq.ParquetFile(path, read_dictionary=_CODED) as file:
        for group in range(file.num_row_groups):
            size = file.metadata.row_group(group).num_rows
            rows = wanted[(wanted >= first) & (wanted < first + size)] - first
            if len(rows):
                yield file.read_row_group(group, use_threads=False).take(rows)
            first += size


def _coded(lists: pa.ChunkedArray) -> Coded:
    values = pa.chunked_array([chunk.flatten() for chunk in lists.chunks]).unify_dictionaries()
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in values.chunks], dtype=np.intp)
    return Coded(codes, values.chunks[0].dictionary)


def _with_lemmas(entries: pa.Array) -> pa.Array:
    """Spell out the lemmas that were left empty for being the same as their forms."""
    return pc.replace_substring_regex(entries, r"^([^\t]*)\t\t", "\\1\t\\1\t")


def _role_cells(lists: pa.ChunkedArray, starts: Array) -> RoleCells:
    token, column, label = lists.combine_chunks().flatten().flatten()
    before = np.repeat(starts - 1, pc.list_value_length(lists).to_numpy())
    return RoleCells(
        before + token.to_numpy(), column.to_numpy().astype(np.intp), Coded(*encode(label))
    )


def load_sentences(stretches: Sequence[Stretch], *, with_roles: bool) -> Sentences:
    """Return the sentences of the stretches. Their `lines` are those in their own files."""
    by_part = groupby(stretches, lambda stretch: stretch.part)
    table = pa.concat_tables(rows for part, own in by_part for rows in _row_groups(part, list(own)))
    lengths = pc.list_value_length(table["heads"]).to_numpy()
    starts = np.cumsum(lengths) - lengths
    offsets = pc.list_flatten(table["heads"]).to_numpy()
    head = np.arange(len(offsets)) + offsets
    head[where(offsets == 0)] = ROOT
    word = _coded(table["tokens"])
    fields = split_span(_with_lemmas(word.values), _STORED_LAYOUT, WORD_FIELDS)
    roles = _role_cells(table["roles"], starts) if with_roles else None
    return Sentences(
        starts,
        table["line"].to_numpy(),
        head,
        word.codes,
        fields,
        _coded(table["labels"]),
        roles,
        [],
    )
