"""What lies behind a score, in words."""

import numpy as np

from .features import log_ratio
from .lexicon import Words
from .slots import Table, typical_fillers

WORDS_TO_SHOW = 5


def explain_pair(
    table: Table, given: str, row: int, candidates: Words
) -> tuple[list[str], list[str]]:
    """Return, for each candidate, the typical fillers that are most like it, and its counts."""
    lexicon, rows = table.slot.lexicon, np.full(len(candidates), row)
    fillers, typicality = typical_fillers(table.slot, *table.counts.row(row))
    cosines = np.maximum(candidates.vectors @ lexicon.take(fillers).vectors.T, 0)
    nearest = np.argsort(-typicality * cosines**2, axis=1, kind="stable")[:, :WORDS_TO_SHOW]
    names = np.array(lexicon.words.take(fillers).to_pylist(), object)
    in_slot = table.counts.at(rows, candidates.rows)
    by_chance = np.exp(log_ratio(*lexicon.cooccurrence(rows, candidates.rows)))
    return [", ".join(names[some]) for some in nearest], [
        f"with {given}: {direct:.0f} in this slot, together {ratio:.1f} times as often as by chance"
        for direct, ratio in zip(in_slot, by_chance, strict=True)
    ]
