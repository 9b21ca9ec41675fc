"""The tuning items that a language model's weights are fitted to: a seeded sample of each set."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from themafit.scoring.backoff.settings import BackoffSettings
from themafit.scoring.engine import Engine
from themafit.scoring.lm.events import LmEvent, events_of
from themafit.scoring.lm.terms import Array
from themafit.scoring.questions import resolve_items
from themafit.stimuli.items import Items, load_items

from . import written_items
from .tuning_sets import REPORTING
from .written_items import Row

# How many rows to take from each published tuning set.
PUBLISHED = {
    "sp10k-obj": 700,
    "sp10k-nsubj": 700,
    "dtfit": 800,
    "dtfit-instruments": 200,
    "dtfit-locations": 200,
    "dtfit-agents": 160,
    "dtfit-times": 80,
    "pep3k": 160,
}
SEED = 1


@dataclass
class TuningSet:
    """Items with ratings from 1 to 7, or with pairs of (better, worse) rows."""

    name: str
    events: list[LmEvent]
    corpus: Array  # the default model's scores
    ratings: Array | None
    pairs: Array
    folds: Array

    @property
    def verb_decides(self) -> bool:
        """Whether the worse noun of each pair would be worse without the agent too."""
        return self.name.endswith("> related")

    @property
    def weighs_the_corpus(self) -> bool:
        """False for the model-labelled ratings that the default model follows most closely."""
        return self.ratings is None or self.name in PUBLISHED or self.name.startswith("own")


def _reported() -> set[tuple[str, ...]]:
    """The reporting sets' words, never their ratings, to keep coincidences out of the fit."""
    return {
        (str(verb).removesuffix("-v"), role, str(noun).removesuffix("-n"))
        for items in map(load_items, REPORTING)
        for verb, role, noun in zip(items.context["verb"], items.role, items.filler, strict=True)
    }


def _sources() -> Iterator[tuple[str, Items, int]]:
    """Each set's name, its items, and how many of them to take."""
    reported = _reported()

    def unreported(rows: Iterable[Row], role: str) -> list[Row]:
        return [
            row
            for row in rows
            if row["role"] == role and (row["verb"], role, row["filler"]) not in reported
        ]

    for name, size in PUBLISHED.items():
        yield name, load_items(name), size
    for role in ("agent", "patient", "instrument", "location"):
        yield f"own {role}s", load_items(unreported(written_items.graded_ratings(), role)), 450
    for role in written_items.RATED_ROLES:
        yield f"written {role}s", load_items(unreported(written_items.ratings(role), role)), 240
    for role, relation in (("instrument", "obl:with"), ("location", "obl:in")):
        rows = [
            row | {"role": relation} for row in unreported(written_items.graded_ratings(), role)
        ]
        yield f"own {relation}", load_items(rows), 120
    for better, worse in (("typical", "related"), ("unusual", "related"), ("typical", "unusual")):
        yield (
            f"{better} > {worse}",
            load_items(list(written_items.patient_pairs(better, worse))),
            300,
        )
    yield "written events", load_items(list(written_items.event_ratings())), 160
    yield "people", load_items(list(written_items.people_ratings())), 100
    yield "any agent", load_items(list(written_items.ratings_with_any_agent())), 100
    yield "other roles", load_items(list(written_items.role_pairs())), 240
    yield "reversals", load_items(list(written_items.reversal_pairs())), 120


def _sample(verbs: dict[int, str], size: float) -> list[int]:
    """All rows of some verbs. A smaller sample is part of a larger one."""
    order = sorted(set(verbs.values()), key=lambda verb: random.Random(f"{SEED} {verb}").random())
    rows: list[int] = []
    for chosen in order:
        if len(rows) < size:
            rows += [row for row, verb in verbs.items() if verb == chosen]
    return rows


def tuning_sets(engine: Engine, share: float) -> Iterator[TuningSet]:
    """`share` of each set's sample, among the items that the corpus can score."""
    for name, items, size in _sources():
        questions = resolve_items(engine, items)
        corpus = engine.score(questions, BackoffSettings("backoff"))["score"].to_numpy()
        events = {
            row: event
            for row, question in enumerate(questions)
            if question.candidate and np.isfinite(corpus[row])
            for event in events_of(question.context, question.candidate.word, engine.roles)
        }
        rows = _sample({row: event.verb for row, event in events.items()}, size * share)
        place = {row: at for at, row in enumerate(rows)}
        ratings = None if items.rating is None else np.array(items.rating, float)[rows]
        if ratings is not None and name.startswith("sp10k"):  # rated from 0 to 10
            ratings = 1 + 0.6 * ratings
        contrasts = [] if items.rating else [p for some in items.contrasts.values() for p in some]
        pairs = [(place[a], place[b]) for a, b in contrasts if a in place and b in place]
        yield TuningSet(
            name,
            [events[row] for row in rows],
            corpus[rows],
            ratings,
            np.array(pairs, int).reshape(-1, 2),
            np.array([written_items.fold_of(events[row].verb) for row in rows]),
        )
