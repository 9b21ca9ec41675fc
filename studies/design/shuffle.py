"""Bad patients: the monosemous verbs' good ones, dealt out again to verbs that they do not fit."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from .patients import CANDIDATES, Pair
from .verbs import Verb
from .vocabulary import StudyVocabulary

# (verb, noun) for each item -> the model's scores
Model = Callable[[Sequence[tuple[str, str]]], list[float | None]]

_CHANCE = 0.25  # how far the seed may outweigh the evidence
_COST_IF_SEEN, _COST_IF_OUTSCORING, _COST_IF_OWN = 3, 10, 1000
_HIGH_COSINE = 0.1
_ALTERNATIVES = 3


def deal_bad_patients(
    vocabulary: StudyVocabulary,
    verbs: list[Verb],
    pairs: list[Pair],
    model: Model,
    random: np.random.Generator,
) -> None:
    """Give each pair to one verb, so that all together they fit the least."""
    nouns = [noun for pair in pairs for noun in pair.nouns]
    asked = [(v.lemma, n) for v in verbs for n in (*nouns, *_good_nouns(v))]
    scores = {item: score or 0.0 for item, score in zip(asked, model(asked), strict=True)}
    fit = np.array([_fit(vocabulary, verb, pairs, scores) for verb in verbs])
    _, dealt = linear_sum_assignment(fit + _CHANCE * random.random(fit.shape))
    for verb, own, costs in zip(verbs, dealt, fit, strict=True):
        verb.bad = pairs[own]
        others = [
            n for n in np.argsort(costs, kind="stable") if n != own and costs[n] < _COST_IF_SEEN
        ]
        verb.bad_alternatives = [pairs[n] for n in others[:_ALTERNATIVES]]


def _good_nouns(verb: Verb) -> list[str]:
    return [noun for pair, _ in verb.good for noun in pair.nouns]


def _fit(
    vocabulary: StudyVocabulary, verb: Verb, pairs: list[Pair], scores: dict[tuple[str, str], float]
) -> list[float]:
    """How likely each pair is to suit the verb after all, though the corpus may lack it."""
    seen, good = vocabulary.patients(verb.lemma), _good_nouns(verb)
    typical = vocabulary.top_patients(verb.lemma, CANDIDATES)
    classes = vocabulary.class_shares(verb.lemma)
    weakest_good = min(scores[verb.lemma, noun] for noun in good)

    def fit(noun: str) -> float:
        class_share = classes.get(vocabulary.wordnet.noun_class(noun), 0)
        likeness = float(np.sort(vocabulary.cosines(noun, typical))[-3:].mean()) / _HIGH_COSINE
        return (
            2 * float(class_share**0.5)
            + likeness
            + _COST_IF_SEEN * (noun in seen)
            + _COST_IF_OUTSCORING * (scores[verb.lemma, noun] >= weakest_good)
            + _COST_IF_OWN * (noun in good)
        )

    # Squared, so that two middling deals are preferred to a perfect one and a poor one.
    return [max(map(fit, pair.nouns)) ** 2 for pair in pairs]
