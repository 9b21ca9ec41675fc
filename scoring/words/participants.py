"""The words of one row, and the readings that depend on the row's other words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...queries.overview import pair_counts
from ..roles import VERB, Roles, is_relation
from .resolution import Resolved

# A noun's second reading is chosen if it filled the verb's slot this many times as often.
OVER_THE_LIKELIER_READING = 1.5


class Participant(NamedTuple):
    """A word in a role, with the texts that it adds to its row of the result."""

    role: str
    word: Resolved | None = None  # None in a slot that has no candidate
    description: str = ""
    problem: str = ""
    check: str = ""
    depends_on_row: bool = False


def participant(role: str, word: Resolved | None, remark: str = "") -> Participant:
    """Put a word in a role. The remark is added to the word's own check."""
    if word is None:
        return Participant(role)
    check = joined(word.check, remark)
    depends = bool(word.preposition or word.rival) or is_relation(role)
    return Participant(role, word, f"{role}={word}", word.problem, check, depends)


def joined(first: str, second: str, separator: str = "; ") -> str:
    """Two texts, either of which may be empty."""
    return first + separator + second if first and second else first or second


def read_in_context(roles: Roles, rows: Sequence[list[Participant]]) -> None:
    """Revise each row in place. Its last participant is in the slot."""
    for row in rows:
        for at in range(len(row)):
            _apply_preposition(roles, row, at)
        _drop_unseen_relations(roles, row)
    _read_nouns_by_verb(roles, rows)


def _apply_preposition(roles: Roles, row: list[Participant], at: int) -> None:
    """In `waited for` + `the bus` or `waited` + `for the bus`, the bus is `obl:for`, no patient."""
    role, word = row[at].role, row[at].word
    if not (word and word.preposition) or (role, word.preposition) == ("agent", "by"):
        return
    relation, names = f"obl:{word.preposition}", [one.role for one in row]
    if any(relation in roles.relations_of(name) for name in (names if role == VERB else [role])):
        return  # cut with + a knife, as an instrument
    if role == VERB and "patient" not in names:
        return
    if role in (VERB, "patient") and relation not in names and not roles.lacks(relation):
        patient = names.index("patient")
        row[patient] = participant(relation, row[patient].word)
    else:
        row[at] = participant(role, word, f"{word.preposition.replace('_', ' ')!r} is ignored")


def _drop_unseen_relations(roles: Roles, row: list[Participant]) -> None:
    """A given word in a relation that the index never saw says nothing about the slot."""
    for at, one in enumerate(row[:-1]):
        if one.word and roles.lacks(one.role):
            remark = f"{one.word.word} is ignored: the index has no relation {one.role}"
            row[at] = Participant(one.role, check=remark)


def _read_nouns_by_verb(roles: Roles, rows: Iterable[list[Participant]]) -> None:
    """`axes` are axe-n after `swing`, though axis-n is the commoner word."""
    doubts = defaultdict(list)
    for row in rows:
        verb = next((one.word.word for one in row if one.role == VERB and one.word), None)
        for at, one in enumerate(row):
            if verb and one.word and one.word.word[-2:] == one.word.rival[-2:] == "-n":
                doubts[one.role].append((row, at, verb, one.word))
    for role, cases in doubts.items():
        verbs = sorted({verb for _, _, verb, _ in cases})
        cells = pair_counts(roles.db, roles.relations_of(role), verbs)
        counts = {(verb, noun): count for verb, noun, count, _ in cells}
        for row, at, verb, noun in cases:
            first, second = (counts.get((verb, word), 0) for word in (noun.word, noun.rival))
            if second > OVER_THE_LIKELIER_READING * first:
                row[at] = participant(role, noun.other_reading())
