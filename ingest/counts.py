"""Counts in memory: rows of numbers, with the names that the numbers stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..schema.catalog import stored_columns
from .arrays import Array, encode, sort_names, sort_rows, where

DOMAINS = ("word", "relation", "form")
ORDERED_DOMAINS = ("word", "relation")


@dataclass(frozen=True)
class Shape:
    """A table's key columns, each with its domain, and its counts. The first key is a word."""

    keys: Mapping[str, str]
    values: tuple[str, ...]


def _shape(table: str) -> Shape:
    """Read a table's shape from schema/tables.sql: its text columns are its keys."""
    columns = stored_columns(f"stored_{table}", weights=False)
    keys = [name for name, type in columns.items() if type == "VARCHAR"]
    domains = (key.rstrip("12") if key.rstrip("12") in DOMAINS else "word" for key in keys)
    return Shape(dict(zip(keys, domains, strict=True)), tuple(columns)[len(keys) :])


COUNTED = ("triples", "coarguments", "windows", "forms")
# The same rows again, ordered by their other word, so that either word is found quickly.
MIRROR_OF = {"triples": "inverses", "windows": "mirrored_windows"}
SHAPES = {table: _shape(table) for table in (*COUNTED, *MIRROR_OF.values())}


def widened(values: Array) -> Array:
    """Return counts as int64, and weights as doubles."""
    return values.astype(np.result_type(values, np.int64), copy=False)


def add_up(keys: Sequence[Array], values: Sequence[Array]) -> list[Array]:
    """Sum the values of rows with equal keys. Return the sorted key columns, then the sums."""
    order, new = sort_rows(keys)
    first = order.take(where(new))
    # Most keys come once, so only the repeats are added to the first rows.
    repeats = where(~new)
    later, group = order.take(repeats), repeats - np.arange(1, len(repeats) + 1)
    totals = [widened(value.take(first)) for value in values]
    for total, value in zip(totals, values, strict=True):
        np.add.at(total, group, widened(value.take(later)))
    return [*(key.take(first) for key in keys), *totals]


@dataclass
class Counts:
    """Tables of sorted, distinct rows. Words and relations are numbered in sorted order."""

    names: dict[str, pa.Array]
    tables: dict[str, list[Array]]

    @staticmethod
    def tally(names: Mapping[str, pa.Array], tables: Mapping[str, Sequence[Array]]) -> "Counts":
        """Add up rows in any order. Several numbers may stand for the same name."""
        renumber, distinct = {}, {}
        for domain in DOMAINS:
            renumber[domain], distinct[domain] = encode(names[domain])
            if domain in ORDERED_DOMAINS:
                places, distinct[domain] = sort_names(distinct[domain])
                renumber[domain] = places.take(renumber[domain])
        counted = {}
        for table, columns in tables.items():
            domains = SHAPES[table].keys.values()
            keys = [renumber[d].take(column) for d, column in zip(domains, columns, strict=False)]
            counted[table] = add_up(keys, columns[len(keys) :])
        return Counts(distinct, counted)

    @staticmethod
    def from_text(tables: Mapping[str, pa.Table]) -> "Counts":
        """Add up tables whose key columns hold the names themselves."""
        names: dict[str, list[pa.Array]] = {d: [pa.array([], pa.string())] for d in DOMAINS}
        numbered: dict[str, list[Array]] = {}
        for name, table in tables.items():
            numbered[name] = []
            for column, domain in SHAPES[name].keys.items():
                codes, values = encode(table[column])
                numbered[name].append(codes + sum(map(len, names[domain])))
                names[domain].append(values)
            numbered[name] += [table[column].to_numpy() for column in SHAPES[name].values]
        joined = {domain: pa.concat_arrays(parts) for domain, parts in names.items()}
        return Counts.tally(joined, numbered)
