"""Fit the weights that combine a language model's terms, and add the corpus's score to them.

    python -m tools.fit_lm HuggingFaceTB/SmolLM2-360M --bfloat16 --write causal
    python -m tools.fit_lm FacebookAI/roberta-base --bfloat16 --share 0.5 --write masked

It prints how the corpus, the model and both do on verbs that were held out of this fit. `--write`
saves scoring/lm/fitted/NAME.json. The weights named `causal` and `masked` also serve the models
that have none of their own. Fit again after any change to the templates or to the default model;
the model's answers are cached, so the second kind of change costs seconds.
"""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.optimize import least_squares
from scipy.stats import spearmanr

from themafit import Index
from themafit.interfaces.cli.progress import Bars
from themafit.scoring.backoff.events import rating_of
from themafit.scoring.lm.anchors import anchor_events
from themafit.scoring.lm.combination import (
    FOLDER,
    Mixture,
    MixtureInputs,
    Scales,
    blended,
    features_of,
    scales_of,
    standardised,
)
from themafit.scoring.lm.probabilities import LanguageModel
from themafit.scoring.lm.source import find_model
from themafit.scoring.lm.templates import FRAMES
from themafit.scoring.lm.terms import Array, Terms, compute_terms

from .lm_items import TuningSet, tuning_sets
from .written_items import FOLDS

# Squared errors are in points of the 1 to 7 scale. These are the costs beside them.
FRAME_PENALTY = 200.0  # of a squared weight
MIXTURE_PENALTY = 30.0
PAIR_COST = 6.0  # times a pair's logistic loss
PAIR_SHARPNESS = 2.0
NO_FOLD = -1


@dataclass
class Fit:
    of_frame: dict[str, Array]
    mixture: Mixture
    blend: Array


def _solve(residuals: Callable[[Array], Array], start: Array, penalties: Array) -> Array:
    """Least squares, with a ridge penalty on each weight's distance from its start."""
    roots = np.sqrt(penalties)
    found: Array = least_squares(lambda w: np.r_[residuals(w), roots * (w - start)], start).x
    return found


def _errors(one: TuningSet, scores: Array, used: Array) -> Array:
    """The errors on the rows that are used: of the ratings, or of the pairs' order."""
    if one.ratings is not None:
        return np.asarray((rating_of(scores) - one.ratings)[used])
    better, worse = one.pairs[used[one.pairs].all(axis=1)].T
    logistic_loss = np.logaddexp(0, PAIR_SHARPNESS * (scores[worse] - scores[better]))
    return np.asarray(np.sqrt(PAIR_COST * logistic_loss))


def fit_frame(
    frame: str, sets: Sequence[TuningSet], terms: Terms, scales: Scales, held_out: int
) -> Array:
    """The weights of one role's terms, from the items whose judgement needs only the verb."""
    size, parts = scales[frame].shape[1], []
    for one in sets:
        in_frame = np.array([event.candidate.frame == frame for event in one.events])
        alone = np.array([one.verb_decides or not event.given for event in one.events])
        if (used := in_frame & alone & (one.folds != held_out)).any():
            columns = np.ones((len(used), 1 + size))
            values = [terms.of_pair[one.events[row][:2]] for row in np.flatnonzero(used)]
            columns[used, 1:] = standardised(np.array(values), scales[frame])
            parts.append((one, columns, used))

    def residuals(weights: Array) -> Array:
        return np.concatenate([_errors(one, x @ weights, used) for one, x, used in parts])

    return _solve(residuals, np.zeros(1 + size), np.r_[0, np.full(size, FRAME_PENALTY)])


def fit_mixture(
    sets: Sequence[TuningSet], inputs: Sequence[MixtureInputs], held_out: int
) -> Mixture:
    """It starts from the fit alone, under a ceiling that seldom binds."""
    start = np.r_[0, 1.0, 3, 1, 0, 0, 1, 0, np.zeros(inputs[0].context.shape[1])]
    penalties = np.full(len(start), MIXTURE_PENALTY)
    penalties[[0, 2, 5]] = 1  # the intercepts

    def mixture(weights: Array) -> Mixture:
        return Mixture(*np.split(weights, [2, 5]))

    def residuals(weights: Array) -> Array:
        scores = map(mixture(weights).scores, inputs)
        parts = zip(sets, scores, strict=True)
        return np.concatenate([_errors(one, lm, one.folds != held_out) for one, lm in parts])

    return mixture(_solve(residuals, start, penalties))


def fit_blend(sets: Sequence[TuningSet], lm_scores: Sequence[Array], held_out: int) -> Array:
    """The weights of the model's score and the corpus's."""
    parts = [(one, lm) for one, lm in zip(sets, lm_scores, strict=True) if one.weighs_the_corpus]

    def residuals(blend: Array) -> Array:
        return np.concatenate(
            [
                _errors(one, blended(blend, lm, one.corpus), one.folds != held_out)
                for one, lm in parts
            ]
        )

    return _solve(residuals, np.array([0, 0.5, 0.5]), np.zeros(3))


def fit_all(sets: Sequence[TuningSet], terms: Terms, scales: Scales, held_out: int) -> Fit:
    """Each role's terms, then the context's, then the share of the corpus's score."""
    of_frame = {frame: fit_frame(frame, sets, terms, scales, held_out) for frame in FRAMES}
    inputs = [features_of(one.events, terms, scales, of_frame) for one in sets]
    mixture = fit_mixture(sets, inputs, held_out)
    return Fit(of_frame, mixture, fit_blend(sets, list(map(mixture.scores, inputs)), held_out))


def _agreement(one: TuningSet, scores: Array) -> float:
    if one.ratings is not None:
        return round(float(spearmanr(scores, one.ratings).statistic), 3)
    return round(float(np.mean(scores[one.pairs[:, 0]] > scores[one.pairs[:, 1]])), 3)


def cross_validate(
    sets: Sequence[TuningSet], terms: Terms, scales: Scales
) -> Iterator[dict[str, Any]]:
    """Each set's rho or accuracy, with every item scored by a fit that lacks its verb."""
    fits = [fit_all(sets, terms, scales, fold) for fold in range(FOLDS)]
    for one in sets:
        lm, combined = np.zeros((2, len(one.events)))
        for fold, fit in enumerate(fits):
            features, rows = features_of(one.events, terms, scales, fit.of_frame), one.folds == fold
            lm[rows] = fit.mixture.scores(features)[rows]
            combined[rows] = blended(fit.blend, lm, one.corpus)[rows]
        parts = {"corpus": one.corpus, "lm": lm, "combined": combined}
        yield {"set": one.name, "items": len(lm)} | {
            n: _agreement(one, s) for n, s in parts.items()
        }


def _as_json(data: dict[str, Any]) -> str:
    """One line for each entry, with arrays rounded to five places."""

    def plain(value: Any) -> str:
        return json.dumps(value, default=lambda array: np.round(array, 5).tolist())

    return "{\n" + ",\n".join(f" {plain(k)}: {plain(v)}" for k, v in data.items()) + "\n}\n"


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", help="a name on the Hugging Face hub, or a folder")
    parser.add_argument("--index", default="builtin:english")
    parser.add_argument("--share", type=float, default=1.0, help="of the tuning sample to use")
    parser.add_argument("--bfloat16", action="store_true", help="faster on some processors")
    parser.add_argument("--write", metavar="NAME")
    return parser.parse_args()


def main() -> None:
    arguments = _arguments()
    engine, source = Index(arguments.index)._engine, find_model(arguments.model)
    model = LanguageModel(source, Bars(), bfloat16=arguments.bfloat16)
    sets = list(tuning_sets(engine, arguments.share))
    scales = scales_of(compute_terms(model, anchor_events()))
    terms = compute_terms(model, {event for one in sets for event in one.events})
    results = list(cross_validate(sets, terms, scales))
    means = {n: round(np.mean([r[n] for r in results]), 3) for n in ("corpus", "lm", "combined")}
    for row in (*results, {"set": "mean", "items": sum(r["items"] for r in results)} | means):
        print(
            "{set:20} {items:5}  corpus {corpus:.3f}  lm {lm:.3f}  both {combined:.3f}".format(
                **row
            )
        )
    if arguments.write:
        data = {
            "model": source.name,
            "revision": source.revision,
            "weights_digest": source.weights_digest,
            "fitted_by": "python -m tools.fit_lm",
            "arguments": vars(arguments),
            "index": engine.db.fingerprint,
            "held_out_results": results,
            "scales": scales,
            **asdict(fit_all(sets, terms, scales, NO_FOLD)),
        }
        FOLDER.mkdir(exist_ok=True)
        (FOLDER / f"{arguments.write}.json").write_text(_as_json(data), encoding="utf-8")


if __name__ == "__main__":
    main()
