"""Good patients for two different senses of a polysemous verb."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...scoring.prototypes.clustering import by_variance_ratio
from .lexicon import Lexicon
from .patients import CANDIDATES, Pair
from .wordnet import Synset, is_transitive

_PAIRS_TRIED = 10
_MOST_ALIKE = 0.1  # the cosine of two patients that are still taken to differ
_CLEAR_MATCH = 0.15
_WORDS_OF_AN_OBJECT = 3
_PER_LATER_SENSE = 0.1


@dataclass(frozen=True)
class Reading:
    """A patient, and the sense of the verb that it most likely brings to mind."""

    pair: Pair
    sense: Synset
    place: int  # in WordNet's order
    match: float


@dataclass(frozen=True)
class TwoSenses:
    first: Reading
    second: Reading
    quality: float

    @property
    def nouns(self) -> set[str]:
        return {*self.first.pair.nouns, *self.second.pair.nouns}


def two_senses(lexicon: Lexicon, verb: str, pairs: list[Pair]) -> list[TwoSenses]:
    """Each choice of two patients from different clusters and senses, the best first."""
    if len(pairs) < 2:
        return []
    cluster = _clusters(lexicon, verb)
    senses = lexicon.wordnet.senses(verb, "v")
    cues = {
        n: _cues(lexicon, verb, sense) for n, sense in enumerate(senses) if is_transitive(sense)
    }
    cues = {place: nouns for place, nouns in cues.items() if nouns}
    if len(cues) < 2:
        return []
    readings = [_reading(lexicon, pair, senses, cues) for pair in pairs[:_PAIRS_TRIED]]
    choices = []
    for first, second in combinations(sorted(readings, key=lambda reading: reading.place), 2):
        one, other = first.pair, second.pair
        if first.place == second.place or cluster[one.frequent] == cluster[other.frequent]:
            continue
        likeness = lexicon.cosine(one.frequent, other.frequent)
        classes = {lexicon.wordnet.noun_class(pair.frequent) for pair in (one, other)}
        if likeness <= _MOST_ALIKE and len(classes) == 2 and not {*one.nouns} & {*other.nouns}:
            # A verb is only as good as its weaker half.
            quality = min(one.quality, other.quality) + 0.25 * max(one.quality, other.quality)
            quality += min(first.match, second.match) - 0.5 * likeness / _MOST_ALIKE
            choices.append(TwoSenses(first, second, quality))
    return sorted(choices, key=lambda choice: -choice.quality)


def _clusters(lexicon: Lexicon, verb: str) -> dict[str, int]:
    nouns = lexicon.top_patients(verb, CANDIDATES)
    gram = np.array([lexicon.cosines(noun, nouns) for noun in nouns])
    return {nouns[n]: number for number, group in enumerate(by_variance_ratio(gram)) for n in group}


def _cues(lexicon: Lexicon, verb: str, sense: Synset) -> list[str]:
    """Nouns that follow the verb in the sense's examples, or that its definition names."""
    stems = tuple(name[: max(len(name) - 1, 3)] for name in (verb, *sense.lemma_names()))
    words = re.findall("[a-z]+", sense.definition().lower())[1:]
    for example in sense.examples():
        tokens = re.findall("[a-z]+", example.lower())
        at = next((n for n, token in enumerate(tokens) if token.startswith(stems)), None)
        # An irregular form has no stem to find, but the object is seldom among the first words.
        words += tokens[2:] if at is None else tokens[at + 1 : at + 1 + _WORDS_OF_AN_OBJECT]
    nouns = {lexicon.wordnet.base_noun(word) for word in words if len(word) > 2}
    # Only nouns that the verb takes: the rest of a gloss is not about its patients.
    return sorted(n for n in nouns if n and n in lexicon.nouns and n in lexicon.patients(verb))


def _reading(
    lexicon: Lexicon, pair: Pair, senses: list[Synset], cues: dict[int, list[str]]
) -> Reading:
    matches = {place: _match(lexicon, pair, nouns) for place, nouns in cues.items()}
    place = max(matches, key=lambda place: matches[place] / (1 + _PER_LATER_SENSE * place))
    return Reading(pair, senses[place], place, min(matches[place], 1))


def _match(lexicon: Lexicon, pair: Pair, cues: Collection[str]) -> float:
    cosine = lexicon.cosines(pair.frequent, list(cues)).max()
    return float(min(cosine / _CLEAR_MATCH, 2))
