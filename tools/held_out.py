"""Pairs from held-out text: each real filler against a hard negative."""

from collections.abc import Iterator

import numpy as np

from themafit import Index
from themafit.scoring.backoff.model import Model
from themafit.scoring.backoff.slots import typical_fillers

from .written_items import Row, pair_of

EVENTS = 500
_EVENTS = """
SELECT verb, filler1 AS agent, filler2 AS filler FROM coarguments
WHERE relation1 = 'nsubj' AND list_contains(string_split($relations, ','), relation2)
    AND pos_of(verb) = 'v' AND pos_of(filler1) = 'n' AND pos_of(filler2) = 'n'
    AND filler1 <> filler2
QUALIFY row_number() OVER (PARTITION BY verb ORDER BY md5(filler1 || filler2 || relation2)) <= 3
ORDER BY md5(verb || filler1 || filler2) LIMIT $most
"""


def sample_events(held_out: Index, role: str, most: int) -> list[dict[str, str]]:
    """Return events of a verb, an agent and one more role. No verb has more than three."""
    relations = ",".join(held_out._engine.roles.relations[role])
    rows = held_out.sql(_EVENTS, {"relations": relations, "most": most}).to_pylist()
    return [{"verb": row["verb"], "agent": row["agent"], role: row["filler"]} for row in rows]


class Negatives:
    """Chooses nouns that the corpus never has in a verb's slot."""

    def __init__(self, model: Model) -> None:
        self.model, self.lexicon, self.random = model, model.lexicon, np.random.default_rng(0)
        self.names: list[str] = self.lexicon.words.to_pylist()
        self.rows = {word: row for row, word in enumerate(self.names)}

    def unseen(self, verb: str, role: str, nouns: np.ndarray) -> str | None:
        """Return one of the nouns that never fill the role of the verb."""
        counts = self.model.table("verb", role).counts
        nouns = nouns[counts.at(np.full(len(nouns), self.rows[verb]), nouns) == 0]
        return self.names[self.random.choice(nouns)] if len(nouns) else None

    def typical(self, word: str, given: str, role: str) -> np.ndarray:
        """Return the most typical fillers of a role, given one word."""
        table = self.model.table(given, role)
        return typical_fillers(table.slot, *table.counts.row(self.rows[word]))[0][:20]

    def as_frequent_as(self, noun: str) -> np.ndarray:
        """Return the nouns that come just before this one by frequency."""
        return np.arange(max(self.rows[noun] - 30, 0), self.rows[noun])


def _contrasts(negatives: Negatives, event: dict[str, str]) -> Iterator[tuple[str, Row, Row]]:
    verb, agent, patient = event["verb"], event["agent"], event["patient"]
    whole = {"verb": verb, "agent": agent, "role": "patient", "filler": patient}
    yield "text-reversed", whole, {**whole, "agent": patient, "filler": agent}
    associates = negatives.typical(agent, "agent", "location")
    if associate := negatives.unseen(verb, "patient", associates):
        yield "text-associates", whole, {**whole, "filler": associate}
    for role, rival in (("agent", "patient"), ("patient", "agent")):
        real = {"verb": verb, "role": role, "filler": event[role]}
        for name, nouns in (
            ("text-other-roles", negatives.typical(verb, "verb", rival)),
            ("text-like-frequency", negatives.as_frequent_as(event[role])),
        ):
            if noun := negatives.unseen(verb, role, nouns):
                yield name, real, {**real, "filler": noun}


def held_out_pairs(model: Model, held_out: Index) -> dict[str, list[Row]]:
    """Return the four kinds of pair, as rows that `eval` takes."""
    negatives = Negatives(model)
    pairs: dict[str, list[Row]] = {}
    for event in sample_events(held_out, "patient", EVENTS):
        if all(word in negatives.rows for word in event.values()):
            for name, better, worse in _contrasts(negatives, event):
                rows = pairs.setdefault(name, [])
                rows += pair_of(len(rows), better, worse)
    return pairs
