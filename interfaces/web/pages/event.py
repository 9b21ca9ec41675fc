"""The Event page: what is expected in a slot, a map of its fillers, and why a word scores so.

The address holds the open slot as `slot`, and each given word as `given.ROLE`.
"""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from flask import Blueprint, render_template

from ....schema.errors import OptionError, UnknownWordError, check_choice
from ....schema.notes import notes
from .. import plots, wording
from ..explorer import explorer
from ..responses import render_part, typed, typed_number
from ..scored_sheets import resolved_words

pages = Blueprint("event", __name__)

VERB = "verb"
USUAL_WORDS, MAPPED_FILLERS, MOST_CANDIDATES = 15, 30, 30
# The roles for which `themafit expect` has an option of their own.
_NAMED_OPTIONS = ("agent", VERB, "patient", "recipient", "instrument", "location", "time")


def _slots() -> list[str]:
    first, *others = explorer().roles()
    return [first, VERB, *others]


@dataclass(frozen=True)
class OpenEvent:
    """The event that the address describes."""

    slot: str
    given: dict[str, str]
    candidates: list[str]

    @classmethod
    def asked(cls) -> "OpenEvent":
        """Read the address. A word typed for the open slot is set aside."""
        slot = typed("slot") or "patient"
        check_choice("slot", slot, _slots())
        given = {role: typed(f"given.{role}") for role in _slots() if role != slot}
        words = list(dict.fromkeys(filter(None, map(str.strip, typed("candidates").split(",")))))
        if len(words) > MOST_CANDIDATES:
            raise OptionError(f"over {MOST_CANDIDATES} candidates. Score them under Stimuli.")
        return cls(slot, {role: word for role, word in given.items() if word}, words)

    def score(self, words: list[str], method: str, **options: Any) -> list[dict[str, Any]]:
        """Return a scored row for each word. Its `word` is the index's word for it."""
        if not words:
            return []
        items = {**self.given, "role": self.slot, "filler": words}
        rows: list[dict[str, Any]] = explorer().results.get(
            ("score", repr((items, method, options))),
            lambda: explorer().events.score(items, method=method or None, **options).to_pylist(),
        )
        found = (resolved_words(row["resolved"]) for row in rows)
        return [
            row | {"word": some[-1][1] if some else None}
            for row, some in zip(rows, found, strict=True)
        ]

    def ranking(self, method: str) -> pa.Table:
        """Return the whole vocabulary, ranked."""
        return explorer().rankings.get(
            ("expect", self.slot, repr(self.given), method),
            lambda: explorer().events.expect(
                self.slot, given=self.given, top=None, method=method or None
            ),
        )

    def command(self, **options: Any) -> str:
        """Return the `expect` command for this event."""
        named = {role: word for role, word in self.given.items() if role in _NAMED_OPTIONS}
        others = [f"{role}={word}" for role, word in self.given.items() if role not in named]
        return explorer().command("expect", **named, given=others, role=self.slot, **options)


def _method(parameter: str) -> str:
    check_choice("method", typed(parameter), wording.METHODS)
    return typed(parameter)


@pages.get("/event")
def page() -> str:
    """The form."""
    return render_template("event.html", slots=_slots())


def _column(event: OpenEvent, method: str, top: int) -> dict[str, Any]:
    """Return one method's best words, and its ranks for the user's candidates."""
    ranking = event.ranking(method)
    candidates = event.score(event.candidates, method)
    for row in candidates:
        row["rank"] = pc.index(ranking["filler"], row["word"] or "").as_py() + 1 or None
    return {
        "method": method,
        "rows": ranking.slice(0, top).to_pylist(),
        "ranked": len(ranking),
        "candidates": candidates,
        "has_ratings": "rating_estimate" in ranking.column_names,
        "notes": notes(ranking),
        "command": event.command(method=method, n=top),
    }


@pages.get("/event/ranking")
def ranking() -> str:
    """The most expected words, by one method or by two."""
    event = OpenEvent.asked()
    if not event.given:
        return render_part("event_start.html")
    methods = dict.fromkeys([_method("method"), *filter(None, [_method("versus")])])
    top = typed_number("n", 1, 1000) or USUAL_WORDS
    columns = [_column(event, method, top) for method in methods]
    return render_part("event_ranking.html", event=event, columns=columns, top=top)


def _mapped(fillers: list[dict[str, Any]], candidates: list[str]) -> list[dict[str, Any]]:
    """Return a point for each filler and candidate, with its place and that of its label."""
    clusters = {row["filler"]: row["cluster"] for row in sorted(fillers, key=lambda r: r["rank"])}
    words = list(dict.fromkeys([*clusters, *candidates]))
    places = plots.plane_places(explorer().vectors.matrix(words).matrix, len(clusters))
    order = sorted(range(len(words)), key=lambda at: words[at] not in candidates)
    labels = plots.label_places(places[order], [wording.lemma(words[at]) for at in order])
    return [
        {"word": words[at], "cluster": clusters.get(words[at]), "place": places[at].tolist()}
        | {"label": label, "is_candidate": words[at] in candidates}
        for at, label in zip(order, labels, strict=True)
    ]


@pages.get("/event/map")
def map_of_slot() -> str:
    """The typical fillers for the verb, or else the first given word, with the candidates."""
    try:
        event = OpenEvent.asked()
    except OptionError:  # the ranking says what is wrong
        return ""
    if not event.given:
        return ""
    role = VERB if VERB in event.given else next(iter(event.given))
    word, given_as, kept = event.given[role], None if role == VERB else role, explorer().results
    command = explorer().command(
        "clusters", word, role=event.slot, k=MAPPED_FILLERS, **{"as": given_as}
    )
    shown = {"event": event, "word": word, "command": command, "plots": plots}
    try:
        fillers = kept.get(
            ("clusters", word, role, event.slot),
            lambda: (
                explorer()
                .vectors.clusters(word, event.slot, given_as=given_as, k=MAPPED_FILLERS)
                .to_pylist()
            ),
        )
        scored = event.score(event.candidates, _method("method"))
        candidates = [row["word"] for row in scored if row["score"] is not None]
        points = kept.get(
            ("map", repr((fillers, candidates))), lambda: _mapped(fillers, candidates)
        )
    except UnknownWordError as error:
        return render_part("event_map.html", problem=str(error), **shown)
    return render_part("event_map.html", points=points, **shown)


@pages.get("/event/why")
def why() -> str:
    """The evidence for one word's score."""
    event, method = OpenEvent.asked(), _method("method")
    if not (event.given and typed("word")):
        raise OptionError("give an event and a word to explain.")
    (scored,) = event.score([typed("word")], method, explain=True, covariates=True)
    item = {**event.given, "role": event.slot, "filler": typed("word")}
    command = explorer().command("score", "item.tsv", method=method, explain=True, covariates=True)
    return render_part("why.html", scored=scored, item=item, command=command)
