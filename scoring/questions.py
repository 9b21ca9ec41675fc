"""Turning items, as users type them, into questions about words of the index."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..queries.overview import pair_counts
from ..schema.notes import note
from ..schema.words import EVENT
from .roles import VERB, Context, Roles, pos_of_role
from .words.resolution import Resolved, resolve_words

if TYPE_CHECKING:
    from ..stimuli.items import Items
    from .engine import Engine


# A noun's second reading is chosen if it filled the verb's slot this many times as often.
OVER_THE_LIKELIER_READING = 3


@dataclass(slots=True)
class Question:
    """One item, with its words resolved."""

    context: Context
    candidate: Resolved | None
    description: str  # for the column `resolved`
    problem: str  # which of its words the index lacks
    check: str = ""  # what may have changed the item's meaning, for the column `check`
    failure: str = ""  # why no scorer can answer it, such as a sentence that has no parse
    parts: tuple["Question", ...] = ()  # of a whole event: a question for each participant


class _Participant(NamedTuple):
    """A word in a role, with the texts that it adds to a row."""

    role: str
    word: Resolved | None  # None in a slot that has no candidate
    description: str = ""
    check: str = ""
    is_plain: bool = True  # its reading does not depend on the rest of the row


def _participant(role: str, word: Resolved, remark: str = "") -> _Participant:
    is_plain = not (word.preposition or word.rival or role.startswith("obl"))
    return _Participant(role, word, f"{role}={word}", _joined((word.check, remark)), is_plain)


def _joined(remarks: Iterable[str]) -> str:
    return "; ".join(filter(None, remarks))


def _question(given: Sequence[_Participant], slot: _Participant) -> Question:
    words = [(one.role, one.word.word) for one in given if one.word]
    words.sort()
    everyone = [*given, slot]
    return Question(
        Context(slot.role, tuple(words)),
        slot.word,
        ", ".join([one.description for one in everyone if one.word]),
        "; ".join([one.word.problem for one in everyone if one.word and one.word.problem]),
        "; ".join([one.check for one in everyone if one.check]),
    )


def _moved(one: _Participant, role: str) -> _Participant:
    return _participant(role, one.word) if one.word else _Participant(role, None)


def _apply_prepositions(roles: Roles, row: list[_Participant]) -> None:
    """In `waited for` + `the bus` or `waited` + `for the bus`, the bus is `obl:for`, no patient."""
    for at, one in enumerate(row):
        if not (one.word and one.word.preposition):
            continue
        relation = f"obl:{one.word.preposition}"
        preposition = one.word.preposition.replace("_", " ")
        holders = row if one.role == VERB else [one]
        if any(relation in roles.relations_of(other.role) for other in holders):
            continue
        if (one.role, preposition) == ("agent", "by"):
            continue
        target = next((n for n, other in enumerate(row) if other.role == "patient"), None)
        target = target if one.role == VERB else at
        if target is None:
            continue
        is_free = not any(other.role == relation for other in row)
        if row[target].role == "patient" and is_free and not roles.lacks(relation):
            row[target] = _moved(row[target], relation)
        else:
            row[at] = _participant(one.role, one.word, f"{preposition!r} is ignored")


def _drop_unseen_relations(roles: Roles, row: list[_Participant]) -> None:
    """A given word in a relation that the index never saw says nothing about the slot."""
    for at, one in enumerate(row[:-1]):
        if one.word and roles.lacks(one.role):
            remark = f"{one.word.word} is ignored: the index has no relation {one.role}"
            row[at] = _Participant(one.role, None, check=remark)


def _read_nouns_by_verb(engine: "Engine", rows: Iterable[list[_Participant]]) -> None:
    """`axes` are axe-n after `sharpen`, though axis-n is the commoner word."""
    doubts = defaultdict(list)
    for row in rows:
        verb = next((one.word.word for one in row if one.role == VERB and one.word), None)
        for at, one in enumerate(row):
            if verb and one.word and one.word.word[-2:] == one.word.rival[-2:] == "-n":
                doubts[one.role].append((row, at, verb, one.word))
    for role, cases in doubts.items():
        verbs = sorted({verb for _, _, verb, _ in cases})
        cells = pair_counts(engine.db, engine.roles.relations_of(role), verbs)
        counts = {(verb, noun): count for verb, noun, count, _ in cells}
        for row, at, verb, noun in cases:
            first, second = (counts.get((verb, word), 0) for word in (noun.word, noun.rival))
            if second > OVER_THE_LIKELIER_READING * first:
                row[at] = _participant(role, noun.other_reading())


def resolve_columns(
    engine: "Engine",
    given: Mapping[str, Sequence[str | None]],
    slots: Sequence[str],
    candidates: Sequence[str | None],
) -> list[Question]:
    """A question for each row, from columns of typed words as a sheet has them."""
    texts = defaultdict(set, {role: set(filter(None, column)) for role, column in given.items()})
    for slot, text in set(zip(slots, candidates, strict=True)):
        texts[slot].update([text] if text else ())
    words = resolve_words(engine.db, {r: (pos_of_role(r), some) for r, some in texts.items()})
    found: dict[str, dict[str | None, _Participant]] = {
        role: {text: _participant(role, word) for text, word in column.items()}
        for role, column in words.items()
    }
    columns = [map(found[role].get, given[role]) for role in sorted(given)]
    filled = (
        found[slot].get(text) or _Participant(slot, None)
        for slot, text in zip(slots, candidates, strict=True)
    )
    rows = [list(filter(None, row)) for row in zip(*columns, filled, strict=True)]
    if not all(one.is_plain for column in found.values() for one in column.values()):
        unusual = [row for row in rows if not all(one.is_plain for one in row)]
        for row in unusual:
            _apply_prepositions(engine.roles, row)
            _drop_unseen_relations(engine.roles, row)
        _read_nouns_by_verb(engine, unusual)
    return [_question(row[:-1], row[-1]) for row in rows]


def resolve_items(engine: "Engine", items: "Items") -> list[Question]:
    """A question for each item. The items' own checks come before those about their words."""
    questions = resolve_columns(engine, items.context, items.role, items.filler)
    for row, parts in _event_parts(engine, items).items():
        questions[row].parts = tuple(parts)
    for row, check in items.checks.items():
        questions[row].check = _joined((check, questions[row].check))
    for row, failure in items.failures.items():
        questions[row].failure = failure
    if checks := sum(bool(question.check) for question in questions):
        note("%d of %d items may not be read as meant; `check` says why", checks, len(questions))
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
