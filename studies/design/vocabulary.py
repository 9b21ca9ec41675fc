"""What the index knows of the words that could go into a study. Words here are bare lemmas."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...queries import design as queries
from ...scoring.engine import Engine
from ...scoring.registry import prototype_settings
from ...scoring.vectors.space import vector_space
from ..wordnet.senses import WordNet
from .suitability import is_plain

FEWEST_PATIENTS = 15
LEAST_TRANSITIVE = 0.3
_TOKENS_PER_NOUN = 3_000_000
_FEWEST_NOUN_OCCURRENCES = 3
# `cook` may be an item. `good` and `china`, which are seldom common nouns, may not.
_LEAST_NOUN_SHARE = 0.4


@dataclass(frozen=True)
class Attested:
    """How often a noun was a verb's patient, and how strongly the two are associated."""

    count: int
    pmi: float


class StudyVocabulary:
    """`verbs` and `nouns` map the eligible words to their frequencies."""

    def __init__(self, engine: Engine, wordnet: WordNet) -> None:
        db, relations = engine.db, engine.roles.relations["patient"]
        self.wordnet = wordnet
        self.verbs = {
            verb: frequency
            for verb, frequency, transitive in queries.verbs_with_patients(
                db, relations, least=FEWEST_PATIENTS
            )
            if transitive >= LEAST_TRANSITIVE and is_plain(verb)
        }
        least = max(db.tokens // _TOKENS_PER_NOUN, _FEWEST_NOUN_OCCURRENCES)
        nouns = {
            noun: frequency
            for noun, frequency, share, *_ in queries.common_nouns(db, least=least)
            if share >= _LEAST_NOUN_SHARE and is_plain(noun) and wordnet.senses(noun, "n")
        }
        words, self._vectors = _unit_vectors(engine, list(nouns))
        self.nouns = {noun: nouns[noun] for noun in words}
        self._row = {noun: row for row, noun in enumerate(words)}
        self._by_feature = sparse.csr_array(self._vectors.T)
        self._cosines: dict[str, NDArray[np.float16]] = {}

        slots = queries.noun_patients(db, relations)
        self._slots = dict(zip(slots["verb"].to_pylist(), slots["patients"], strict=True))
        self._patients: dict[str, dict[str, Attested]] = {}

    def patients(self, verb: str) -> dict[str, Attested]:
        """Every noun seen as the verb's patient, the most strongly associated first."""
        if verb not in self._patients:
            self._patients[verb] = {
                row["noun"]: Attested(row["count"], row["pmi"]) for row in self._slots[verb].as_py()
            }
        return self._patients[verb]

    def top_patients(self, verb: str, most: int) -> list[str]:
        """The eligible nouns that are most strongly associated with the verb."""
        found = self.patients(verb).items()
        return [noun for noun, seen in found if noun in self.nouns and seen.pmi > 0][:most]

    def class_shares(self, verb: str) -> dict[str | None, float]:
        """How the verb's patients divide among WordNet's classes of nouns."""
        counts = Counter[str | None]()
        for noun, seen in self.patients(verb).items():
            if noun in self.nouns:
                counts[self.wordnet.noun_class(noun)] += seen.count
        return {name: count / counts.total() for name, count in counts.items()}

    def cosines(self, noun: str, others: Sequence[str]) -> NDArray[np.float64]:
        """The similarity of the noun to each of the others."""
        if noun not in self._cosines:
            row = self._vectors[[self._row[noun]]]
            # Few digits save memory, and hide the order in which the engine happened to sum.
            self._cosines[noun] = (row @ self._by_feature).toarray()[0].astype(np.float16)
        return self._cosines[noun][[self._row[other] for other in others]].astype(float)

    def cosine(self, noun: str, other: str) -> float:
        """The similarity of two nouns."""
        return float(self.cosines(noun, [other])[0])


def _unit_vectors(engine: Engine, nouns: list[str]) -> tuple[list[str], Any]:
    """PPMI, unlike PLMI, does not let a few frequent contexts decide which nouns are alike."""
    settings = prototype_settings(engine.db, method="centroid", weighting="ppmi")
    whole = vector_space(engine, settings).whole
    found = whole.rows_of(f"{noun}-n" for noun in nouns)
    words = sorted(found)
    rows = np.array([found[word] for word in words], np.intp)
    unit = sparse.diags_array(1 / whole.norms[rows]) @ whole.matrix[rows]
    return [word.removesuffix("-n") for word in words], sparse.csr_array(unit, dtype=np.float32)
