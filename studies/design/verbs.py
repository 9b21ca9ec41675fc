"""Choosing monosemous verbs, and for each a polysemous one that is about as frequent."""

import math
from dataclasses import dataclass, field

from ...schema.progress import Meter, Progress
from ..wordnet.senses import Sense
from .patients import Pair, Patients
from .senses import TwoSenses, two_senses
from .vocabulary import StudyVocabulary

MONOSEMOUS, POLYSEMOUS = "monosemous", "polysemous"
WIDEST_MATCH = 1.5  # the ratio of two matched verbs' frequencies
_MATCHES_TRIED = 60
_COST_OF_WIDEST_MATCH = 1.0
_SURPLUS = 1.5  # pairs are made in excess, to drop those with a poor polysemous verb
_ALTERNATIVES = 4


@dataclass
class Verb:
    """A verb of the study, with its good and bad patients."""

    lemma: str
    good: list[tuple[Pair, Sense]]  # one for each sense tested, in WordNet's order
    alternatives: list[Pair]
    quality: float
    bad: Pair | None = None
    bad_alternatives: list[Pair] = field(default_factory=list)

    @property
    def polysemy(self) -> str:
        """The verb's condition: monosemous or polysemous."""
        return MONOSEMOUS if len(self.good) == 1 else POLYSEMOUS


class VerbChooser:
    """Greedy: the verb with the best patients first, and no noun twice for one kind of verb."""

    def __init__(self, vocabulary: StudyVocabulary, *, ratio: float, senses: int) -> None:
        self.vocabulary, self.patients = vocabulary, Patients(vocabulary, ratio)
        known = {verb: vocabulary.wordnet.senses(verb, "v") for verb in vocabulary.verbs}
        transitive = {v: found for v, found in known.items() if any(s.is_transitive for s in found)}
        self._monosemous = {v: self.patients.good(v) for v, s in transitive.items() if len(s) == 1}
        # A verb that takes nouns of every class, like `hate` or `select`, has no bad patient.
        self._choosiness = {
            verb: 2 * sum(sorted(vocabulary.class_shares(verb).values())[-2:])
            for verb in self._monosemous
        }
        self._polysemous = {verb for verb, found in transitive.items() if len(found) >= senses}
        self._choices: dict[str, list[TwoSenses]] = {}
        self._used: dict[str, set[str]] = {MONOSEMOUS: set(), POLYSEMOUS: set()}

    def choose(self, wanted: int, progress: Progress | None) -> list[tuple[Verb, Verb]]:
        """Up to `wanted` matched pairs of verbs, from the most frequent."""
        most = math.ceil(wanted * _SURPLUS)
        meter = Meter(progress, "Choosing verbs", most, "pair")
        matched: list[tuple[Verb, Verb]] = []
        while len(matched) < most and (monosemous := self._next_monosemous()):
            if polysemous := self._match(self.vocabulary.verbs[monosemous.lemma]):
                for verb in (monosemous, polysemous):
                    self._used[verb.polysemy].update(n for pair, _ in verb.good for n in pair.nouns)
                matched.append((monosemous, polysemous))
                meter.advance()
        # A polysemous verb has twice as many good items to get wrong.
        matched.sort(key=lambda verbs: -(verbs[0].quality + 2 * verbs[1].quality))
        return sorted(matched[:wanted], key=lambda verbs: -self.vocabulary.verbs[verbs[0].lemma])

    def _next_monosemous(self) -> Verb | None:
        free = [
            (pair.quality + self._choosiness[lemma], lemma, pair)
            for lemma, pairs in self._monosemous.items()
            for pair in pairs
            if self._used[MONOSEMOUS].isdisjoint(pair.nouns)
        ]
        if not free:
            return None
        quality, lemma, best = max(free, key=lambda option: option[:2])
        others = [pair for pair in self._monosemous.pop(lemma) if pair != best]
        (sense,) = self.vocabulary.wordnet.senses(lemma, "v")
        return Verb(lemma, [(best, sense)], others[:_ALTERNATIVES], quality)

    def _match(self, frequency: int) -> Verb | None:
        gaps = {
            verb: abs(math.log(self.vocabulary.verbs[verb] / frequency, WIDEST_MATCH))
            for verb in self._polysemous
        }
        nearest = sorted((v for v in gaps if gaps[v] <= 1), key=lambda v: (gaps[v], v))
        options = [
            (choice.quality - _COST_OF_WIDEST_MATCH * gaps[verb], verb, choice)
            for verb in nearest[:_MATCHES_TRIED]
            for choice in self._two_senses(verb)
            if self._used[POLYSEMOUS].isdisjoint(choice.nouns)
        ]
        if not options:
            return None
        quality, lemma, best = max(options, key=lambda option: option[:2])
        self._polysemous.remove(lemma)
        good = [(reading.pair, reading.sense) for reading in (best.first, best.second)]
        others = [pair for pair in self.patients.good(lemma) if pair.frequent not in best.nouns]
        return Verb(lemma, good, others[:_ALTERNATIVES], quality)

    def _two_senses(self, verb: str) -> list[TwoSenses]:
        if verb not in self._choices:
            self._choices[verb] = two_senses(self.vocabulary, verb, self.patients.good(verb))
        return self._choices[verb]
