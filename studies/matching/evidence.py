"""What the corpus shows of each verb's role: its nouns, and the kinds of thing that they name."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ...queries.design import role_fillers
from ...schema.database import Database
from .kinds import KINDS, PERSON
from .nouns import Array, Nouns

_PEOPLE = ("i-pro", "you-pro", "he-pro", "she-pro", "we-pro")


class RoleEvidence:
    """The counts of the verbs' nouns in one role. A verb is known by its row."""

    def __init__(self, db: Database, relations: Sequence[str], nouns: Nouns) -> None:
        table = role_fillers(db, relations, _PEOPLE)
        self.verbs: list[str] = sorted(pc.unique(table["target"]).to_pylist())
        self.row_of = {verb: row for row, verb in enumerate(self.verbs)}
        words = [*(f"{lemma}-n" for lemma in nouns.lemmas), *_PEOPLE]
        rows, columns = _positions(table["target"], self.verbs), _positions(table["filler"], words)
        known = columns >= 0
        cells = table["count"].to_numpy().astype(float)[known], (rows[known], columns[known])
        counts = sparse.csr_array(cells, shape=(len(self.verbs), len(words)))
        self._counts = counts[:, : len(nouns.lemmas)]
        self.totals: Array = self._counts.sum(axis=1)
        self._base_rates = (self._counts.sum(axis=0) + 0.5) / (self.totals.sum() or 1)
        # A root keeps one idiom from deciding what a verb takes.
        kinds = np.vstack([nouns.kinds, np.eye(len(KINDS))[[PERSON] * len(_PEOPLE)]])
        weights = counts.power(0.7) @ kinds
        self.kinds: Array = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)

    def counts(self, verb: str) -> Array:
        """How often each noun filled the verb's role."""
        if verb not in self.row_of:
            return np.zeros(self._counts.shape[1])
        return np.asarray(self._counts[[self.row_of[verb]]].toarray()[0])

    def pmi(self, counts: Array) -> Array:
        """ln of P(noun | verb, role) / P(noun | role), from one verb's counts."""
        return np.asarray(np.log((counts + 1e-9) / max(counts.sum(), 1) / self._base_rates))

    def kinds_of(self, verb: str) -> Array:
        """The share of each kind among the verb's fillers."""
        return self.kinds[self.row_of[verb]] if verb in self.row_of else np.zeros(len(KINDS))


def _positions(column: pa.ChunkedArray, names: list[str]) -> Array:
    return np.asarray(pc.index_in(column, pa.array(names, pa.string())).fill_null(-1))
