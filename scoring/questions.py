"""Turning items, as users type them, into questions about words of the index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..schema.words import EVENT
from .roles import VERB, Context, pos_of_role
from .words.resolution import Resolved, resolve_all

if TYPE_CHECKING:
    from ..stimuli.items import Items
    from .engine import Engine


@dataclass(frozen=True, slots=True)
class Question:
    """One item, with its words resolved."""

    context: Context
    candidate: Resolved | None
    description: str  # for the column `resolved`
    problem: str  # which of its words the index lacks
    check: str = ""  # what may have changed the item's meaning, for the column `check`
    failure: str = ""  # why no scorer can answer it, such as a sentence that has no parse
    parts: tuple["Question", ...] = ()  # of a whole event: a question for each participant


def resolve_columns(
    engine: "Engine",
    given: Mapping[str, Sequence[str | None]],
    slots: Sequence[str],
    candidates: Sequence[str | None],
) -> list[Question]:
    """A question for each row, from columns of typed words as a sheet has them."""
    roles = sorted(given)
    keys = list(zip(slots, *(given[role] for role in roles), strict=True))
    texts = {(text, pos_of_role(role)) for role in roles for text in set(given[role]) if text}
    pairs = set(zip(candidates, slots, strict=True))
    texts |= {(text, pos_of_role(slot)) for text, slot in pairs if text}
    resolved = resolve_all(engine.db, texts)

    def context_of(slot: str, *texts: str | None) -> tuple[Context, str, str]:
        words = {r: resolved[t, pos_of_role(r)] for r, t in zip(roles, texts, strict=True) if t}
        problems = "; ".join(word.problem for word in words.values() if word.problem)
        context = Context(slot, tuple((role, word.word) for role, word in words.items()))
        return context, "".join(f"{role}={word}, " for role, word in words.items()), problems

    contexts = {key: context_of(*key) for key in set(keys)}
    fillers = {
        (t, slot): (r := resolved[t, pos_of_role(slot)], f"{slot}={r}") for t, slot in pairs if t
    }
    questions = []
    for key, text in zip(keys, candidates, strict=True):
        context, description, problem = contexts[key]
        candidate, named = fillers[text, key[0]] if text else (None, "")
        if candidate and candidate.problem:
            problem = f"{problem}; {candidate.problem}" if problem else candidate.problem
        description = (description + named).removesuffix(", ")
        questions.append(Question(context, candidate, description, problem))
    return questions


def resolve_items(engine: "Engine", items: "Items") -> list[Question]:
    """A question for each item. The items' own checks come before those about their words."""
    questions = resolve_columns(engine, items.context, items.role, items.filler)
    for row, parts in _event_parts(engine, items).items():
        questions[row] = replace(questions[row], parts=tuple(parts))
    for row, check in items.checks.items():
        joined = "; ".join(filter(None, (check, questions[row].check)))
        questions[row] = replace(questions[row], check=joined)
    for row, failure in items.failures.items():
        questions[row] = replace(questions[row], failure=failure)
    return questions


def _event_parts(engine: "Engine", items: "Items") -> dict[int, list[Question]]:
    """For each row that scores a whole event, each participant as the candidate in its slot."""
    words = items.context
    events = [row for row, slot in enumerate(items.role) if slot == EVENT]
    asked = [(row, slot) for row in events for slot in words if slot != VERB and words[slot][row]]
    if not asked:
        return {}
    given = {r: [None if r == slot else words[r][row] for row, slot in asked] for r in words}
    slots, candidates = [slot for _, slot in asked], [words[slot][row] for row, slot in asked]
    parts: dict[int, list[Question]] = {}
    for (row, _), part in zip(
        asked, resolve_columns(engine, given, slots, candidates), strict=True
    ):
        parts.setdefault(row, []).append(part)
    return parts
