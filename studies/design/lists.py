"""Counterbalanced lists: every item in one list, and no verb twice in any."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pyarrow as pa

from ...schema.database import Database
from ...schema.errors import InputError
from ...stimuli.items import load_items
from .sheet import SHEET, Row, with_added, word_cells
from .words import resolve_words

FILLER_ITEMS_PER_LIST = 5
LISTS = pa.schema(
    [
        ("list", pa.int64()),
        ("trial", pa.int64()),
        *(SHEET.field(name) for name in SHEET.names[: SHEET.names.index("score")]),
        SHEET.field("prompt"),
    ]
)
_SQUARES_TRIED = 200


def counterbalance(rows: list[Row], random: np.random.Generator) -> list[list[Row]]:
    """A Latin square. Of several, the one in which lists repeat the fewest nouns."""
    squares = (_latin_square(rows, random) for _ in range(_SQUARES_TRIED))
    return min(squares, key=lambda lists: sum(map(_repeated_nouns, lists)))


def _repeated_nouns(items: list[Row]) -> int:
    return len(items) - len({row["filler"] for row in items})


def _latin_square(rows: list[Row], random: np.random.Generator) -> list[list[Row]]:
    """Verb v in condition c goes to list (v + c) mod n, for distinct random numbers v and c."""
    kinds: dict[str, list[tuple[str, Any, Row]]] = defaultdict(list)
    for row in rows:
        kinds[row["polysemy"]].append(
            (row["verb"], (row["fit"], row["sense"], row["frequency"]), row)
        )
    size = max(len({item[part] for item in items}) for items in kinds.values() for part in (0, 1))
    lists: list[list[Row]] = [[] for _ in range(size)]
    for items in kinds.values():
        verbs, conditions = (
            dict(zip(dict.fromkeys(i[part] for i in items), random.permutation(size), strict=False))
            for part in (0, 1)
        )
        for verb, condition, row in items:
            lists[(verbs[verb] + conditions[condition]) % size].append(row)
    return [items for items in lists if items]


def read_filler_items(db: Database, source: Any) -> list[Row]:
    """The verbs and patients of a published set or a sheet."""
    items = load_items(source, role="patient", judged=False)
    verbs = items.context.get("verb", [None] * len(items.role))
    pairs = {
        ((verb, "v"), (noun, "n"))
        for verb, role, noun in zip(verbs, items.role, items.filler, strict=True)
        if role == "patient" and verb and noun
    }
    if not pairs:
        raise InputError(
            items.name, None, "no row has a verb and its patient, to be a filler item."
        )
    found = resolve_words(db, {text for pair in pairs for text in pair})
    rows = (
        word_cells(*words) for words in sorted((found[verb], found[noun]) for verb, noun in pairs)
    )
    return list({(row["verb"], row["filler"]): row for row in rows}.values())


def add_filler_items(lists: list[list[Row]], pool: list[Row], random: np.random.Generator) -> None:
    """Each list takes the least used items whose verbs it lacks."""
    uses = Counter[int]()
    for items in lists:
        verbs, full = {row["verb"] for row in items}, len(items) + FILLER_ITEMS_PER_LIST
        for at in sorted(random.permutation(len(pool)).tolist(), key=uses.__getitem__):
            if len(items) < full and pool[at]["verb"] not in verbs:
                items.append(pool[at])
                verbs.add(pool[at]["verb"])
                uses[at] += 1


def in_random_order(lists: list[list[Row]], random: np.random.Generator) -> list[Row]:
    """The rows of all lists, with `list` and `trial`. Each list has an order of its own."""
    return [
        items[at] | {"list": number, "trial": trial}
        for number, items in enumerate(lists, 1)
        for trial, at in enumerate(random.permutation(len(items)), 1)
    ]


def as_table(lists: list[list[Row]], random: np.random.Generator) -> pa.Table:
    """The lists as lists.tsv has them."""
    return with_added(in_random_order(lists, random), LISTS)
