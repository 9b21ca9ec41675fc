"""Refit every number of the back-off model, and write them to scoring/backoff/fitted.

    python -m tools.fit_backoff WORK_FOLDER

It needs ../shared, and THEMAFIT_DATA if the published tuning sets cannot be downloaded. Each file
also gets the results on verbs that were kept out of a fit, by which designs are compared.
"""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import numpy as np

from themafit import Index
from themafit.schema.manifest import RULES_VERSION
from themafit.scoring.backoff.model import REVISION, Model
from themafit.scoring.backoff.weights import BUILTIN, FOLDER, SIZES, Weights, load_weights

from .corpora import Corpora
from .fit_distributions import fit_distributions, fit_powers
from .fit_networks import RECIPES, Sample, fit_network
from .tuning_sets import agreement, load_judgements, scores_of
from .written_items import FOLDS


def _fit_networks(samples: Sequence[Sample], kind: str, aside: int | None = None) -> None:
    """Train the networks in order, since the later ones use the scores of the earlier."""
    for name, recipe in RECIPES.items():
        samples[0][0].weights.networks[name] = fit_network(recipe, samples, kind, aside)


def cross_validate(samples: Sequence[Sample], kind: str) -> dict[str, float]:
    """Return each set's rho or accuracy, with every verb scored by a fit that left it out."""
    model, sets = samples[-1]
    events = [event for judged in sets.values() for event in judged.events]
    folds = np.concatenate([judged.folds for judged in sets.values()])
    scores = np.zeros(len(events))
    for fold in range(FOLDS):
        _fit_networks(samples, kind, fold)
        rows = np.flatnonzero(folds == fold)
        scores[rows] = scores_of(model, [events[row] for row in rows])
    parts = np.split(scores, np.cumsum([len(judged.events) for judged in sets.values()]))
    return {name: agreement(sets[name], own) for name, own in zip(sets, parts, strict=False)}


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(one) for name, one in value.items()}
    return np.round(value, 4).tolist() if isinstance(value, float | np.ndarray) else value


def _write(kind: str, weights: Weights) -> None:
    """Write JSON with a line for each network, after what a reader might want to see."""
    parts = _rounded(asdict(weights))
    networks = (f'  "{name}": {json.dumps(one)}' for name, one in parts.pop("networks").items())
    text = json.dumps(parts, indent=1).removesuffix("\n}")
    text += ',\n "networks": {\n' + ",\n".join(networks) + "\n }\n}\n"
    (FOLDER / f"{kind}.json").write_text(text, encoding="utf-8")


def prepare(indexes: Sequence[Index], held_out: Index) -> list[Sample]:
    """Return a model of each index with its judgements. The models share fitted distributions."""
    models = [Model(index._engine.db, index._engine.roles, None, None) for index in indexes]
    weights = Weights({}, fit_distributions(models, held_out), {}, {})
    for model in models:
        model.weights = weights
    fit_powers(models, held_out)
    return [(m, load_judgements(i, m, held_out)) for i, m in zip(indexes, models, strict=True)]


def _builtin_sample() -> Sample:
    """Return the built-in model. It holds the held-out text, so it borrows its distributions."""
    index, large = Index("builtin:english"), load_weights("large-english")
    model = Model(index._engine.db, index._engine.roles, None, None)
    model.weights = Weights({}, large.distributions, large.powers, {})
    return model, load_judgements(index, model, None)


def _fit_and_write(samples: Sequence[Sample], kind: str) -> None:
    weights = samples[0][0].weights
    weights.provenance = {
        "script": "tools/fit_backoff.py",
        "model_revision": REVISION,
        "rules_version": RULES_VERSION,
        "tokens": [model.db.tokens for model, _ in samples],
        "on_verbs_left_out": cross_validate(samples, kind),
    }
    _fit_networks(samples, kind)
    _write(kind, weights)
    click.echo(f"{kind}: {json.dumps(weights.provenance['on_verbs_left_out'])}")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--only", multiple=True, type=click.Choice([*SIZES, BUILTIN]), help="Fit just these.")
def main(folder: Path, only: Sequence[str]) -> None:
    logging.getLogger("themafit").setLevel(logging.ERROR)
    corpora = Corpora(folder)
    for size in only or [*SIZES, BUILTIN]:
        if size == BUILTIN:
            _fit_and_write([_builtin_sample()], BUILTIN)
            continue
        samples = prepare(corpora.of_size(size), corpora.held_out())
        for kind in [size] if size == "small" else [size, f"{size}-english"]:
            _fit_and_write(samples, kind)


if __name__ == "__main__":
    main()
