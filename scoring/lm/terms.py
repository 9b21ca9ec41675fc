"""The log probabilities that a language model's score is made of."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .events import STYLES, LmEvent, RoleFiller, Style, sentence
from .probabilities import LanguageModel
from .spans import Span
from .templates import FRAMES, fill, predicts_noun

Array = NDArray[Any]
Pair = tuple[str, RoleFiller]  # a verb and one of its participants
# The name of the terms of whole events, beside the names of the frames.
CONTEXT = "context"
_NEUTRAL_VERB = "see"


@dataclass
class Terms:
    """A vector of terms for each pair, and for each event that has given nouns."""

    of_pair: dict[Pair, Array]
    of_context: dict[LmEvent, Array]

    def by_group(self) -> dict[str, Array]:
        """A matrix for each frame, and one for the contexts."""
        groups: dict[str, list[Array]] = {CONTEXT: list(self.of_context.values())}
        for (_, one), terms in self.of_pair.items():
            groups.setdefault(one.frame, []).append(terms)
        return {name: np.array(rows) for name, rows in groups.items()}


def pair_spans(verb: str, one: RoleFiller, *, masked: bool) -> list[Span]:
    """For each template: its text, then the same with a neutral word as the cue.

    Two templates of a rival role come last. Bread goes with `bake` in any template, and only its
    better fit as a patient shows that it is no agent.
    """
    own, rival = FRAMES[one.frame], FRAMES["agent" if one.frame == "patient" else "patient"]
    asked = [(own, template) for template in own.templates(masked=masked)]
    forward = [template for template in rival.templates(masked=masked) if predicts_noun(template)]
    asked += [(rival, template) for template in (forward[:2] if masked else forward[-2:])]
    spans = []
    for frame, template in asked:
        cues = (
            (frame.neutral_verb, one.noun)
            if predicts_noun(template)
            else (verb, frame.neutral_noun)
        )
        spans += [fill(template, *words, one.preposition) for words in ((verb, one.noun), cues)]
    return spans


def context_spans(event: LmEvent, *, masked: bool) -> list[list[Span]]:
    """The texts of each of the context's log probabilities, which is their mean.

    In each style: the candidate with the given nouns and without them, and then each given noun
    with the candidate and without it. Last, the first two again with a neutral verb, which
    measures mere relatedness.
    """
    verb, candidate, given = event
    rests = [(one, given[:at] + given[at + 1 :]) for at, one in enumerate(given)]
    texts: list[list[tuple[Style, str, Sequence[RoleFiller], RoleFiller]]] = []
    for style in STYLES:
        texts += [
            [(style, verb, given, candidate)],
            [(style, verb, (), candidate)],
            [(style, verb, (*rest, candidate), one) for one, rest in rests],
            [(style, verb, rest, one) for one, rest in rests],
        ]
    texts += [[(STYLES[0], _NEUTRAL_VERB, nouns, candidate)] for nouns in (given, ())]
    return [[sentence(*text, masked=masked) for text in term] for term in texts]


def compute_terms(model: LanguageModel, events: Collection[LmEvent]) -> Terms:
    """Ask the model all that these events need, in one go."""
    masked = model.source.masked
    pairs = {(e.verb, one) for e in events for one in (e.candidate, *e.given)}
    of_pair = {pair: pair_spans(*pair, masked=masked) for pair in sorted(pairs)}
    of_context = {event: context_spans(event, masked=masked) for event in events if event.given}
    lists = [*of_pair.values(), *(term for terms in of_context.values() for term in terms)]
    found = model.log_probabilities({span for spans in lists for span in spans})

    def mean(spans: Sequence[Span]) -> float:
        return sum(found[span] for span in spans) / len(spans)

    return Terms(
        {pair: _as_gains([found[span] for span in spans]) for pair, spans in of_pair.items()},
        {event: _as_gains(list(map(mean, terms))) for event, terms in of_context.items()},
    )


def _as_gains(log_probabilities: Sequence[float]) -> Array:
    """From (with the cue, without it) to (what the cue adds, without it), for each template."""
    values = np.array(log_probabilities)
    values[::2] -= values[1::2]
    return values
