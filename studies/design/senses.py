"""Good patients for two different senses of a polysemous verb."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...scoring.prototypes.clustering import by_variance_ratio
from ..wordnet.senses import Sense
from .patients import CANDIDATES, Pair
from .vocabulary import StudyVocabulary

_PAIRS_TRIED = 10
_MOST_ALIKE = 0.1  # the cosine of two patients that are still taken to differ
_CLEAR_MATCH = 0.15
_WORDS_OF_AN_OBJECT = 3
_PER_LATER_SENSE = 0.1


@dataclass(frozen=True)
class PatientSense:
    """A patient, and the sense of the verb that it most likely brings to mind."""

    pair: Pair
    sense: Sense
    place: int  # in WordNet's order
    match: float


@dataclass(frozen=True)
class TwoSenses:
    """Two patients that bring out different senses of a verb."""

    first: PatientSense
    second: PatientSense
    quality: float

    @property
    def nouns(self) -> set[str]:
        """Both patients, and both of their synonyms."""
        return {*self.first.pair.nouns, *self.second.pair.nouns}


def two_senses(vocabulary: StudyVocabulary, verb: str, pairs: list[Pair]) -> list[TwoSenses]:
    """Each choice of two patients from different clusters and senses, the best first."""
    if len(pairs) < 2:
        return []
    cluster = _clusters(vocabulary, verb)
    senses = vocabulary.wordnet.senses(verb, "v")
    cues = {
        n: _cues(vocabulary, verb, sense) for n, sense in enumerate(senses) if sense.is_transitive
    }
    cues = {place: nouns for place, nouns in cues.items() if nouns}
    if len(cues) < 2:
        return []
    readings = [_reading(vocabulary, pair, senses, cues) for pair in pairs[:_PAIRS_TRIED]]
    choices = []
    for first, second in combinations(sorted(readings, key=lambda reading: reading.place), 2):
        one, other = first.pair, second.pair
        if first.place == second.place or cluster[one.frequent] == cluster[other.frequent]:
            continue
        likeness = vocabulary.cosine(one.frequent, other.frequent)
        classes = {vocabulary.wordnet.noun_class(pair.frequent) for pair in (one, other)}
        if likeness <= _MOST_ALIKE and len(classes) == 2 and not {*one.nouns} & {*other.nouns}:
            # The weaker of the two patients counts most.
            quality = min(one.quality, other.quality) + 0.25 * max(one.quality, other.quality)
            quality += min(first.match, second.match) - 0.5 * likeness / _MOST_ALIKE
            choices.append(TwoSenses(first, second, quality))
    return sorted(choices, key=lambda choice: -choice.quality)


def _clusters(vocabulary: StudyVocabulary, verb: str) -> dict[str, int]:
    nouns = vocabulary.top_patients(verb, CANDIDATES)
    gram = np.array([vocabulary.cosines(noun, nouns) for noun in nouns])
    return {nouns[n]: number for number, group in enumerate(by_variance_ratio(gram)) for n in group}


def _cues(vocabulary: StudyVocabulary, verb: str, sense: Sense) -> list[str]:
    """Nouns that follow the verb in the sense's examples, or that its definition names."""
    synonyms = (member.lemma for member in vocabulary.wordnet.members(sense.synset))
    stems = tuple(name[: max(len(name) - 1, 3)] for name in (verb, *synonyms) if " " not in name)
    words = re.findall("[a-z]+", sense.definition.lower())[1:]
    for example in sense.examples:
        tokens = re.findall("[a-z]+", example.lower())
        at = next((n for n, token in enumerate(tokens) if token.startswith(stems)), None)
        # An irregular form has no stem to find, but the object is seldom among the first words.
        words += tokens[2:] if at is None else tokens[at + 1 : at + 1 + _WORDS_OF_AN_OBJECT]
    nouns = {vocabulary.wordnet.base_noun(word) for word in words if len(word) > 2}
    # Only nouns that the verb takes: the rest of a gloss is not about its patients.
    return sorted(
        n for n in nouns if n and n in vocabulary.nouns and n in vocabulary.patients(verb)
    )


def _reading(
    vocabulary: StudyVocabulary, pair: Pair, senses: list[Sense], cues: dict[int, list[str]]
) -> PatientSense:
    matches = {place: _match(vocabulary, pair, nouns) for place, nouns in cues.items()}
    place = max(matches, key=lambda place: matches[place] / (1 + _PER_LATER_SENSE * place))
    return PatientSense(pair, senses[place], place, min(matches[place], 1))


def _match(vocabulary: StudyVocabulary, pair: Pair, cues: Collection[str]) -> float:
    cosine = vocabulary.cosines(pair.frequent, list(cues)).max()
    return float(min(cosine / _CLEAR_MATCH, 2))
