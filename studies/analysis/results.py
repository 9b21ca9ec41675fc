"""The results of analysing a rating study."""

from dataclasses import dataclass, field

import pyarrow as pa

from .factors import Layout
from .mixed import MixedModel


@dataclass(frozen=True)
class Factorial:
    """The tests of one set of crossed factors, on the ratings that have them all."""

    layout: Layout = field(repr=False)
    cells: pa.Table
    anova: pa.Table
    follow_ups: pa.Table
    welch: pa.Table


@dataclass(frozen=True)
class Analysis:
    """What the data cannot support is None, and `notes` says why."""

    summary: str
    main: Factorial | None
    partial: dict[str, Factorial]  # for each factor that only some items have
    mixed: MixedModel | None
    agreement: pa.Table
    raters: pa.Table
    item_means: pa.Table
    notes: list[str]
    provenance: dict[str, object]

    @property
    def tables(self) -> dict[str, pa.Table]:
        """The tables by name. A partial factor's end in its own: `anova-sense`."""
        tables = {}
        factorials = {"": self.main} | {f"-{name}": each for name, each in self.partial.items()}
        for suffix, factorial in factorials.items():
            if factorial:
                tables[f"cells{suffix}"] = factorial.cells
                tables[f"anova{suffix}"] = factorial.anova
                tables[f"follow-ups{suffix}"] = factorial.follow_ups
                tables[f"welch{suffix}"] = factorial.welch
        if self.mixed:
            tables |= {"fixed-effects": self.mixed.fixed, "random-effects": self.mixed.random}
        others = {"agreement": self.agreement, "raters": self.raters, "item-means": self.item_means}
        return tables | others

    def __repr__(self) -> str:
        return f"<Analysis: {self.summary} Tables: {', '.join(self.tables)}>"
