"""From a model's terms, and the corpus's score, to one score. `tools/fit_lm.py` fits the weights.

A pair's *fit* is a weighted sum of its standardised terms. Where an item has no other participant,
the model's score is that fit, rescaled. Otherwise it is the soft minimum of two weighted sums, of
which only one sees the context's terms:

    lm_score = -ln(exp(-in_context) + exp(-ceiling))

That limits how far being related to the agent can lift a noun that does not fit the verb. The
combined score is a weighted sum of `lm_score` and the corpus's score.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from .events import LmEvent
from .source import ModelSource
from .terms import CONTEXT, Array, Terms

FOLDER = Path(__file__).with_name("fitted")
# For each frame and for the context: the means of its terms, then their standard deviations.
Scales = Mapping[str, Array]


@dataclass(frozen=True)
class MixtureInputs:
    """A row for each event. Where no noun is given, `given_fit` and `context` are 0."""

    fit: Array
    given_fit: Array  # the mean fit of the given nouns to their roles
    context: Array
    has_context: Array


@dataclass(frozen=True)
class Mixture:
    """Weights that turn features into scores."""

    alone: Array  # of 1 and the fit
    ceiling: Array  # of those, and the given nouns' fit
    in_context: Array  # of those, and the context's terms

    def scores(self, features: MixtureInputs) -> Array:
        """The score of each event, on the logit scale of `rating_estimate`."""
        ones = np.ones(len(features.fit))
        columns = np.column_stack([ones, features.fit, features.given_fit, features.context])
        alone, ceiling, in_context = (
            columns[:, : len(weights)] @ weights
            for weights in (self.alone, self.ceiling, self.in_context)
        )
        with np.errstate(invalid="ignore"):  # NaN stands for a missing score
            soft_minimum = -np.logaddexp(-ceiling, -in_context)
        return np.asarray(np.where(features.has_context, soft_minimum, alone))


@dataclass(frozen=True)
class LmWeights:
    """All that was fitted for one model."""

    model: str
    weights_digest: str
    scales: Scales
    of_frame: Mapping[str, Array]  # the intercept, then a weight for each term
    mixture: Mixture
    blend: Array  # of 1, the model's score and the corpus's

    @staticmethod
    def read(file: Path) -> "LmWeights":
        """Read what the fitter wrote."""
        data = json.loads(file.read_bytes())
        scales, of_frame, mixture = (
            {name: np.array(values) for name, values in data[part].items()}
            for part in ("scales", "of_frame", "mixture")
        )
        identity = data["model"], data["weights_digest"]
        return LmWeights(*identity, scales, of_frame, Mixture(**mixture), np.array(data["blend"]))


@cache
def weights_for(source: ModelSource) -> LmWeights:
    """The weights fitted for this model, or else those that serve all models of its kind."""
    fitted = {file.stem: LmWeights.read(file) for file in FOLDER.glob("*.json")}
    own = [one for one in fitted.values() if one.weights_digest == source.weights_digest]
    return own[0] if own else fitted["masked" if source.masked else "causal"]


def blended(blend: Array, lm: Array, corpus: Array) -> Array:
    """The combined score. NaN if either part is."""
    return np.asarray(blend[0] + blend[1] * lm + blend[2] * corpus)


def scales_of(anchors: Terms) -> Scales:
    """The mean and the standard deviation of each term on the fixed items."""
    return {
        name: np.array([np.nanmean(rows, axis=0), np.nanstd(rows, axis=0) + 1e-6])
        for name, rows in anchors.by_group().items()
    }


def standardised(values: Array, scale: Array) -> Array:
    """Terms as z-scores."""
    result: Array = (values - scale[0]) / scale[1]
    return result


def features_of(
    events: Sequence[LmEvent], terms: Terms, scales: Scales, of_frame: Mapping[str, Array]
) -> MixtureInputs:
    """Reduce each pair's terms to its fit, and standardise the context's terms."""
    fit = {}
    for (verb, one), values in terms.of_pair.items():
        weights = of_frame[one.frame]
        fit[verb, one] = weights[0] + standardised(values, scales[one.frame]) @ weights[1:]
    given_fit, context = np.zeros(len(events)), np.zeros((len(events), scales[CONTEXT].shape[1]))
    for row, event in enumerate(events):
        if event.given:
            given_fit[row] = np.mean([fit[event.verb, one] for one in event.given])
            context[row] = standardised(terms.of_context[event], scales[CONTEXT])
    own_fit = np.array([fit[event.verb, event.candidate] for event in events])
    return MixtureInputs(
        own_fit, given_fit, context, np.array([bool(e.given) for e in events], bool)
    )
