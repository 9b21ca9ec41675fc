"""What every way of scoring offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import pyarrow as pa

from .roles import Context

# Sums come in an order that the engine chooses, which would otherwise show in the last digits.
DIGITS = 10


@dataclass
class Scores:
    """For some candidates in one context. Every list has an entry for each candidate."""

    score: list[float | None]
    missing: list[str | None]  # why there is no score
    evidence: dict[str, list[object]] = field(default_factory=dict)

    @staticmethod
    def none(size: int, reason: str) -> "Scores":
        return Scores([None] * size, [reason] * size)


class Scorer(Protocol):
    @property
    def evidence(self) -> Mapping[str, pa.DataType]:
        """The columns that stand beside `score`."""

    @property
    def open_vocabulary(self) -> bool:
        """Whether words that the index lacks are worth passing in."""

    def score(self, requests: Mapping[Context, Sequence[str]]) -> dict[Context, Scores]: ...

    def rank(self, context: Context) -> pa.Table:
        """`filler`, `score` and more for the slot's whole vocabulary, in any order."""

    def explain(
        self, requests: Mapping[Context, Sequence[str]]
    ) -> dict[tuple[Context, str], dict[str, str]]:
        """What lies behind each score, as the text columns `fillers` and `features`."""
