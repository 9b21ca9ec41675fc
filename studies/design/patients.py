"""Good patients for a verb, each with a rarer near-synonym.

The weights rank the candidates, and mean nothing by themselves. Each part is about 1 at its best.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ..wordnet.senses import CONCRETE, Sense, WordNet
from .suitability import is_compound, is_suitable_noun
from .vocabulary import Attested, StudyVocabulary

CANDIDATES = 25
FEWEST_OCCURRENCES = 3
LEAST_PMI = 1.5
RATIO_TOLERANCE = 4  # a ratio of 10 admits 2.5 to 40
_SENSES_OF_FREQUENT, _SENSES_OF_RARE = 3, 2
_SYNONYM, _HYPONYM, _HYPERNYM = 1.0, 0.7, 0.3
_PER_LATER_SENSE = 0.25
_LEAST_COSINE, _HIGH_COSINE = 0.03, 0.12


@dataclass(frozen=True)
class Pair:
    """A patient and its rarer near-synonym."""

    frequent: str
    rare: str
    quality: float
    other_synonyms: tuple[str, ...] = ()

    @property
    def nouns(self) -> tuple[str, str]:
        """The frequent noun, then the rare one."""
        return self.frequent, self.rare


class Patients:
    """Finds good patients, with synonyms that are about `ratio` times rarer."""

    def __init__(self, vocabulary: StudyVocabulary, ratio: float) -> None:
        self.vocabulary, self.ratio = vocabulary, ratio
        self._synonyms: dict[str, dict[str, float]] = {}

    def good(self, verb: str) -> list[Pair]:
        """The best first."""
        seen, pairs = self.vocabulary.patients(verb), []
        wordnet = self.vocabulary.wordnet
        top = self.vocabulary.top_patients(verb, CANDIDATES)
        for place, noun in enumerate(top):
            typical = seen[noun].count >= FEWEST_OCCURRENCES and seen[noun].pmi >= LEAST_PMI
            if (
                not typical
                or not is_suitable_noun(wordnet, noun)
                or is_compound(wordnet, verb, noun)
            ):
                continue
            options = {
                rare: nearness + 1.3 * _evidence_of_fit(seen.get(rare))
                for rare, nearness in self.synonyms(noun).items()
            }
            if options:
                best, *others = sorted(options, key=lambda rare: (-options[rare], rare))
                quality = 2.5 * _typicality(seen[noun], place) + options[best] + self._ease(noun)
                pairs.append(Pair(noun, best, quality, tuple(others[:3])))
        return sorted(pairs, key=lambda pair: (-pair.quality, pair.frequent))

    def _ease(self, noun: str) -> float:
        """Raters agree best on concrete, everyday nouns."""
        concrete = self.vocabulary.wordnet.noun_class(noun) in CONCRETE
        return 0.4 * concrete + 0.8 * self.vocabulary.wordnet.is_everyday(noun)

    def synonyms(self, noun: str) -> dict[str, float]:
        """Rarer nouns that both WordNet and the corpus find close, and how close."""
        if noun not in self._synonyms:
            found: dict[str, float] = {}
            for rare, kinship in self._relatives(noun):
                ratio = self.vocabulary.nouns[noun] / self.vocabulary.nouns[rare]
                miss = abs(math.log(ratio / self.ratio, RATIO_TOLERANCE))
                if ratio <= 1 or miss > 1 or _is_variant(noun, rare):
                    continue
                if self.vocabulary.cosine(noun, rare) >= _LEAST_COSINE:
                    nearness = kinship + self._likeness(noun, rare) - 0.5 * miss**2
                    found[rare] = max(nearness, found.get(rare, nearness))
            self._synonyms[noun] = found
        return self._synonyms[noun]

    def _likeness(self, noun: str, rare: str) -> float:
        wordnet = self.vocabulary.wordnet
        return (
            min(self.vocabulary.cosine(noun, rare) / _HIGH_COSINE, 1)
            + 0.3 * wordnet.is_everyday(rare)
            # A spear is an arm, but not the one that comes to mind.
            - 0.6 * (wordnet.noun_class(noun) != wordnet.noun_class(rare))
            # `coinage` and `taxation` are close to their roots, but no stand-ins for them.
            - 0.6 * (rare.startswith(noun) or noun.startswith(rare))
        )

    def _relatives(self, noun: str) -> Iterator[tuple[str, float]]:
        """Only through common senses: a rater will think of no others."""
        wordnet = self.vocabulary.wordnet
        for place, sense in enumerate(wordnet.senses(noun, "n")[:_SENSES_OF_FREQUENT]):
            for synset, kinship in _neighbourhood(wordnet, sense):
                for related in wordnet.members(synset):
                    rare = related.lemma
                    if rare not in self.vocabulary.nouns or not is_suitable_noun(wordnet, rare):
                        continue
                    own = wordnet.senses(rare, "n")[:_SENSES_OF_RARE]
                    if related in own:
                        yield rare, kinship - _PER_LATER_SENSE * (place + 1.5 * own.index(related))


def _neighbourhood(wordnet: WordNet, sense: Sense) -> Iterator[tuple[int, float]]:
    yield sense.synset, _SYNONYM
    yield from ((below, _HYPONYM) for below in wordnet.hyponyms(sense.synset))
    yield from ((above, _HYPERNYM) for above in sense.hypernyms)


def _typicality(seen: Attested, place: int) -> float:
    return (min(math.log(seen.count, 30), 1) + min(seen.pmi / 4, 1) + 1 / (1 + place / 4)) / 3


def _evidence_of_fit(seen: Attested | None) -> float:
    """From 0 to 1. If the verb takes the synonym too, its sense is likely to be the right one."""
    if seen is None or seen.pmi < 1:
        return 0
    return min(0.4 + 0.3 * math.log(seen.count, 3), 1) * min(seen.pmi / 3, 1)


def _is_variant(noun: str, other: str) -> bool:
    """`colour` and `color`, or `arm` and `arms`, are one word."""

    def skeleton(word: str) -> str:
        return "".join(sorted(set(word.replace("z", "s").replace("c", "s")) - set("aeiouys")))

    short = abs(len(noun) - len(other)) <= 2
    return short and noun[:2] == other[:2] and skeleton(noun) == skeleton(other)
