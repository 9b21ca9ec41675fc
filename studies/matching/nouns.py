"""The nouns that may become stimuli, and the measures on which they are matched."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...queries.design import common_nouns
from ...schema.database import Database
from ...schema.errors import OptionError
from ...scoring.covariates import zipf
from ..design.suitability import is_plain, is_suitable_noun
from ..wordnet.senses import WordNet
from .kinds import ABSTRACTNESS, IS_ANIMATE, IS_CONCRETE, KINDS, LIKENESS, Kinds
from .options import TOLERANCES, MatchOptions
from .sheets import read_norms

Array = NDArray[Any]

COMMON_ZIPF = 3.3  # twice in a million tokens
MOST_NOUNS = 12_000
_FEWEST_OCCURRENCES = 5
_LEAST_NOUN_SHARE = 0.6  # `fly` and `cook` are too often something else
_LEAST_SINGULAR_SHARE = 0.2  # `trouser` and `scissor` are lemmas, and no stimuli
_MOSTLY = 0.7
_COST_OF_SENSE_SHIFT = 4


@dataclass(frozen=True)
class Nouns:
    """The index's common nouns. Every array has a row for each."""

    lemmas: list[str]
    kinds: Array  # the noun's share of each of KINDS; all 0 outside English
    measures: dict[str, Array]  # what a set is matched on
    tolerances: dict[str, float]
    is_eligible: Array  # the others still show what a verb takes
    awkwardness: Array  # 0 for a concrete, everyday noun with one clear meaning

    def distances(self, first: Array, second: Array) -> Array:
        """How badly the nouns match, from 0 to 1 a measure; infinite beyond any tolerance."""
        total = np.zeros(np.broadcast_shapes(first.shape, second.shape))
        for name, tolerance in self.tolerances.items():
            gap = np.abs(self.measures[name][first] - self.measures[name][second])
            total += np.where(gap <= tolerance + 1e-9, (gap / (tolerance or 1)) ** 2, np.inf)
        return total

    def sense_shifts(self, high: Array, mid: Array) -> Array:
        """A cost for each pair of nouns of unlike kinds, which would change the verb's sense."""
        return np.asarray(
            _COST_OF_SENSE_SHIFT * (1 - self.kinds[high] @ LIKENESS @ self.kinds[mid].T)
        )


def load_nouns(db: Database, wordnet: WordNet | None, options: MatchOptions) -> Nouns:
    """`wordnet` is None for an index that is not English."""
    rows = sorted(common_nouns(db, least=_FEWEST_OCCURRENCES), key=lambda row: -row.frequency)
    rows = [row for row in rows if not wordnet or wordnet.senses(row.lemma, "n")][:MOST_NOUNS]
    lemmas = [row.lemma for row in rows]
    kinds = np.zeros((len(rows), len(KINDS)))
    if wordnet and rows:
        kinds = np.array(list(map(Kinds(wordnet).shares, lemmas)))
    measures = {
        "zipf": np.array([zipf(row.form_frequency, db.tokens) for row in rows]),
        "length": np.array(list(map(len, lemmas))),
    }
    norms, tolerances = read_norms(options.norms, options.match_on, lemmas)
    measures |= norms
    excluded = set(options.exclude)
    is_eligible = np.array(
        [
            row.noun_share >= _LEAST_NOUN_SHARE
            and row.uninflected_share >= _LEAST_SINGULAR_SHARE
            and row.lemma not in excluded
            and (_is_english_stimulus(wordnet, row.lemma) if wordnet else row.lemma.isalpha())
            for row in rows
        ],
        bool,
    )
    is_eligible &= ~np.isnan(np.column_stack(list(measures.values()))).any(axis=1)
    is_eligible &= _passes_filters(options, measures["zipf"], kinds, bool(wordnet))
    awkwardness = 1 - np.array([row.noun_share for row in rows])
    if wordnet:
        awkwardness += 2 * kinds @ ABSTRACTNESS + 0.5 * (1 - kinds.max(axis=1, initial=0))
        # Most substances are a chemist's words, and parts of the body are often in idioms.
        awkwardness += (
            1.2 * kinds[:, KINDS.index("substance")] + 0.5 * kinds[:, KINDS.index("body")]
        )
        awkwardness += 1.2 * _generality(wordnet, lemmas)
        awkwardness += 0.6 * ~np.array(list(map(wordnet.is_everyday, lemmas)), bool)
    return Nouns(lemmas, kinds, measures, TOLERANCES | tolerances, is_eligible, awkwardness)


def _generality(wordnet: WordNet, lemmas: list[str]) -> Array:
    """From 0 to 1: how many of the other nouns are a kind of each one, as of `weapon`."""
    own = [wordnet.senses(lemma, "n")[0].synset for lemma in lemmas]
    below, level = Counter[int](), Counter(own)
    while level:
        above = Counter[int]()
        for synset, count in level.items():
            above.update(dict.fromkeys(wordnet.hypernyms(synset), count))
        below.update(level := above)
    return np.asarray(np.clip([(below[synset] - 10) / 25 for synset in own], 0, 1))


def _is_english_stimulus(wordnet: WordNet, noun: str) -> bool:
    is_plural = noun.endswith("s") and not noun.endswith("ss") and wordnet.senses(noun[:-1], "n")
    return is_plain(noun) and is_suitable_noun(wordnet, noun, allow_times=True) and not is_plural


def _passes_filters(options: MatchOptions, zipfs: Array, kinds: Array, is_english: bool) -> Array:
    passes = {
        "any": np.ones(len(zipfs), bool),
        "common": zipfs >= COMMON_ZIPF,
        "concrete": kinds @ IS_CONCRETE >= _MOSTLY,
        "animate": kinds @ IS_ANIMATE >= _MOSTLY,
        "inanimate": kinds @ (IS_ANIMATE | (np.array(KINDS) == "group")) <= (1 - _MOSTLY) / 2,
    }
    if not is_english and (unknown := set(options.nouns) - {"any", "common"}):
        raise OptionError(
            f"only English nouns are known to be {min(unknown)}. For other languages, list the "
            "nouns that you want in --norms."
        )
    return np.asarray(np.all([passes[name] for name in ("any", *options.nouns)], axis=0))
