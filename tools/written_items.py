"""The model-written ratings and pairs in `judgements/`, as rows that `score` and `eval` take."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Row = dict[str, Any]
FOLDER = Path(__file__).with_name("judgements")
RATED_ROLES = ("agent", "patient", "instrument", "location", "recipient")
FOLDS = 4


def fold_of(verb: str) -> int:
    """Which part a verb's items belong to. Each part in turn is kept aside to test a design."""
    return zlib.crc32(verb.removesuffix("-v").encode()) % FOLDS


def _lines(name: str) -> list[str]:
    lines = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def ratings(role: str) -> Iterator[Row]:
    """Columns: verb, role, filler, and a rating from 1 to 7."""
    for line in _lines(f"{role}s"):
        verb, levels = line.split(":")
        for rating, *nouns in map(str.split, levels.split(";")):
            for noun in nouns:
                yield {"verb": verb, "role": role, "filler": noun, "rating": float(rating)}


def _pair(number: int, better: Row, worse: Row) -> list[Row]:
    return [{**better, "pair": number, "plausible": 1}, {**worse, "pair": number, "plausible": 0}]


def patient_pairs(better: str, worse: str, name: str = "anomalies") -> Iterator[Row]:
    """Two patients of one agent and verb. Each is typical, unusual, related or unrelated."""
    for number, line in enumerate(_lines(name)):
        agent, verb, *nouns = line.split()
        patients = dict(zip(("typical", "unusual", "related", "unrelated"), nouns, strict=True))
        event = {"agent": agent, "verb": verb, "role": "patient"}
        yield from _pair(
            number, {**event, "filler": patients[better]}, {**event, "filler": patients[worse]}
        )


def role_pairs(name: str = "roles") -> Iterator[Row]:
    """A good filler of a role, against one of the verb's patients put in that role."""
    for number, line in enumerate(_lines(name)):
        role, verb, good, patient = line.split()
        slot = {"verb": verb, "role": role}
        yield from _pair(number, {**slot, "filler": good}, {**slot, "filler": patient})


def reversal_pairs(name: str = "reversals") -> Iterator[Row]:
    """An event, against the same with its agent and patient swapped."""
    for number, line in enumerate(_lines(name)):
        agent, verb, patient = line.split()
        slot = {"verb": verb, "role": "patient"}
        yield from _pair(
            number,
            {**slot, "agent": agent, "filler": patient},
            {**slot, "agent": patient, "filler": agent},
        )
