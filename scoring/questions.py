"""Turning items, as users type them, into questions about words of the index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from .roles import Context, pos_of_role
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
    for row, check in items.checks.items():
        joined = "; ".join(filter(None, (check, questions[row].check)))
        questions[row] = replace(questions[row], check=joined)
    for row, failure in items.failures.items():
        questions[row] = replace(questions[row], failure=failure)
    return questions
