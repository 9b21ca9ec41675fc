"""The index's counts as sorted arrays of integers, of a size that no corpus can exceed."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from ...queries import tensor
from ...queries.alphabet import Span, alphabet_spans
from ...schema.database import Database
from ..cache import Arrays
from .arrays import Array

Cells = dict[str, Array]

MOST_TRIPLES, MOST_WINDOWS, MOST_COARGUMENTS = 15_000_000, 5_000_000, 6_000_000
MOST_RELATIONS = 30_000  # their numbers are kept in 16 bits
LINKS_PER_QUERY = 12_000_000


def _select(cells: Cells, which: Array) -> Cells:
    return {name: column[which] for name, column in cells.items()}


def _joined(parts: Sequence[Cells]) -> Cells:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _gather(fetch: Callable[[Span], pa.Table], spans: Sequence[Span], most: int) -> Cells:
    """All cells above the lowest count that leaves at most `most`, however they were fetched."""
    parts: list[Cells] = []
    floor = 0.0
    for span in spans:
        table = fetch(span)
        cells = {name: table[name].to_numpy() for name in table.column_names}
        parts.append(_select(cells, cells["count"] > floor))
        if sum(len(part["count"]) for part in parts) > most:
            counts = np.concatenate([part["count"] for part in parts])
            floor = np.partition(counts, -most - 1)[-most - 1]
            parts = [_select(part, part["count"] > floor) for part in parts]
    return _joined(parts)


def _sorted(cells: Cells, keys: Sequence[str]) -> Cells:
    """Sums of floats follow the order of their terms, which the engine does not promise."""
    code = np.zeros(len(cells["count"]), np.int64)
    for key in keys:
        code = code * (int(cells[key].max(initial=0)) + 1) + cells[key]
    return _select(cells, np.argsort(code))


def _named(prefix: str, cells: Cells) -> Arrays:
    return {
        f"{prefix}_{name}": column.astype(np.int16) if name.startswith("relation") else column
        for name, column in cells.items()
    }


def fetch_counts(db: Database, most_words: Mapping[str, int]) -> Arrays:
    """Return `words`, their `links`, and the columns of the triples, windows and co-arguments."""
    vocabulary = tensor.commonest_words(db, most_words)
    words, links = vocabulary["word"].to_pylist(), vocabulary["links"].to_numpy()
    relations = tensor.commonest_relations(db)[:MOST_RELATIONS]
    parts_of_speech = vocabulary["pos"].to_pylist()
    spans = alphabet_spans(zip(words, links.tolist(), strict=True), LINKS_PER_QUERY)
    triples = _gather(partial(tensor.triple_cells, db, words, relations), spans, MOST_TRIPLES)
    windows = _gather(partial(tensor.window_cells, db, words), spans, MOST_WINDOWS)
    pairs = _gather(partial(tensor.coargument_cells, db, words), spans, MOST_COARGUMENTS)
    del pairs["verb"]
    return {
        "words": pa.array(words, pa.string()),
        "links": links.astype(np.float64),
        "pos_ends": np.cumsum([parts_of_speech.count(pos) for pos in most_words]),
        **_named("triple", _sorted(triples, ("relation", "target", "filler"))),
        **_named("window", _sorted(windows, ("target", "filler"))),
        **_named("pair", _sorted(pairs, ("filler1", "filler2"))),
    }
