"""The results of analysing a rating study."""

from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa

from .factors import FactorLayout
from .mixed import MixedModel


@dataclass(frozen=True)
class Factorial:
    """The tests of one set of crossed factors, on the ratings that have them all."""

    layout: FactorLayout = field(repr=False)
    mixed: MixedModel | None
    cells: pa.Table
    anova: pa.Table
    follow_ups: pa.Table
    welch: pa.Table

    @cached_property
    def tables(self) -> dict[str, pa.Table]:
        """The tables by name, the mixed model's first."""
        tables = {}
        if model := self.mixed:
            tables = {"tests": model.tests, "comparisons": model.comparisons}
            tables |= {"fixed-effects": model.fixed, "random-effects": model.random}
        tables |= {"cells": self.cells, "anova": self.anova}
        return tables | {"follow-ups": self.follow_ups, "welch": self.welch}


@dataclass(frozen=True)
class Analysis:
    """What the data cannot support is None, and `notes` says why."""

    summary: str
    main: Factorial | None
    partial: dict[str, Factorial]  # for each factor that only some items have
    agreement: pa.Table
    raters: pa.Table
    excluded: pa.Table
    item_means: pa.Table
    rater_ids: pa.Table  # the key to the raters' codes, which no report holds
    notes: list[str]
    provenance: dict[str, object]

    @property
    def mixed(self) -> MixedModel | None:
        """The mixed model of the main factors."""
        return self.main.mixed if self.main else None

    @property
    def tables(self) -> dict[str, pa.Table]:
        """The tables by name. A partial factor's end in its own: `tests-sense`."""
        tables = dict(self.main.tables) if self.main else {}
        for factor, factorial in self.partial.items():
            tables |= {f"{name}-{factor}": table for name, table in factorial.tables.items()}
        tables |= {"agreement": self.agreement, "raters": self.raters, "excluded": self.excluded}
        return tables | {"item-means": self.item_means}

    def __repr__(self) -> str:
        return f"<Analysis: {self.summary} Tables: {', '.join(self.tables)}>"
