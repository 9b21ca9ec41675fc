"""The pairs of a binary-choice set, as (plausible row, implausible row)."""

from collections.abc import Hashable, Iterable

from ..schema.notes import note
from .headings import TRUTH
from .layouts import Reading
from .slots import EMPTY

Contrasts = dict[str, list[tuple[int, int]]]
Words = list[str | None]


def find_contrasts(
    reading: Reading, context: dict[str, Words], roles: list[str], fillers: Words
) -> Contrasts:
    """Return the pairs for each accuracy: those named in `pair`, or else a crossed design's."""
    fields = reading.fields
    if "plausible" not in fields:
        return {}
    truth = [TRUTH.get(cell.lower()) for cell in fields["plausible"]]
    if "pair" in fields:
        contrasts = {"accuracy": _named_pairs(reading, truth)}
    else:
        contrasts = _crossed_pairs(context, roles, fillers, truth)
    contrasts = {metric: pairs for metric, pairs in contrasts.items() if pairs}
    if not contrasts:
        message = "%s: no two rows form a pair, so there is no accuracy. Label them in `pair`."
        note(message, reading.sheet.source)
    for metric, pairs in contrasts.items():
        paired = {row for pair in pairs for row in pair}
        if alone := [row for row in range(len(truth)) if row not in paired]:
            sheet = reading.sheet
            message = "%s:%d: this row is in no pair, so %s leaves it out (%d such rows)."
            note(message, sheet.source, sheet.lines[alone[0]], metric, len(alone))
    return contrasts


def _groups(keys: Iterable[Hashable]) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for row, key in enumerate(keys):
        groups.setdefault(key, []).append(row)
    return groups


def _as_pair(rows: list[int], truth: list[bool | None]) -> tuple[int, int] | None:
    if len(rows) != 2 or {truth[rows[0]], truth[rows[1]]} != {True, False}:
        return None
    return (rows[0], rows[1]) if truth[rows[0]] else (rows[1], rows[0])


def _named_pairs(reading: Reading, truth: list[bool | None]) -> list[tuple[int, int]]:
    sheet, pairs = reading.sheet, []
    for name, rows in _groups(reading.fields["pair"]).items():
        if name in EMPTY:
            continue
        if pair := _as_pair(rows, truth):
            pairs.append(pair)
            continue
        for row in rows:
            if truth[row] is None:
                cell = reading.fields["plausible"][row]
                raise sheet.error(row, f"plausible is {cell!r}. Write 1 or 0, or yes or no.")
        good = sum(bool(truth[row]) for row in rows)
        raise sheet.error(
            rows[-1],
            f"pair {name!r} has {good} plausible and {len(rows) - good} implausible rows. "
            "Give each pair one of each.",
        )
    return pairs


def _crossed_pairs(
    context: dict[str, Words], roles: list[str], fillers: Words, truth: list[bool | None]
) -> Contrasts:
    """Bicknell's design: Accuracy 1 holds the agent and verb, Accuracy 2 the verb and patient.

    That is so whichever slot is scored. Without an agent, Accuracy 1 holds the given participant.
    """
    contrasts: Contrasts = {"accuracy1": [], "accuracy2": []}
    for role in dict.fromkeys(roles):
        words = context | {role: fillers}
        participants = sorted(words.keys() - {"verb"}, key=lambda s: (s != "agent", s == role, s))
        if "verb" not in words or len(participants) != 2:
            continue
        for pairs, held in zip(contrasts.values(), participants, strict=True):
            keys = zip(roles, _folded(words["verb"]), _folded(words[held]), strict=True)
            groups = (rows for rows in _groups(keys).values() if roles[rows[0]] == role)
            pairs.extend(filter(None, (_as_pair(rows, truth) for rows in groups)))
    return contrasts


def _folded(words: Words) -> Words:
    return [word and word.lower() for word in words]
