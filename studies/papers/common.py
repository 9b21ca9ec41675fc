"""What both reports have: the vocabulary rule, the provenance, and a verdict on each finding."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ...outputs.reports.page import Report
from ...queries import overview
from ...schema.database import Database
from ...scoring.prototypes.settings import PrototypeSettings
from ...scoring.registry import prototype_settings

Row = dict[str, Any]
SIGNIFICANT = 0.05
_TOKENS_PER_OCCURRENCE = 2_000_000
_LEAST_OCCURRENCES = 5
_LOW_COVERAGE = 0.9


@dataclass(frozen=True)
class Finding:
    """One of a paper's claims, and whether our results bear it out."""

    claim: str
    holds: bool | None = None  # None: the index covers too little to tell
    evidence: str = "Too few items have a score."
    is_significant: bool = True  # False: the values lie as claimed, but chance could explain it

    @property
    def verdict(self) -> str:
        """One of: yes, in direction only, no, cannot tell."""
        if self.holds is None:
            return "cannot tell"
        return "no" if not self.holds else "yes" if self.is_significant else "in direction only"


def is_clearly_above(higher: Row, lower: Row) -> bool:
    """Whether two results' 95% intervals lie apart, which is a cautious test of the difference."""
    low, high = higher.get("ci_low"), lower.get("ci_high")
    return low is not None and high is not None and bool(low > high)


def paper_settings(db: Database, *, sum: str, expected: str) -> PrototypeSettings:
    """Both papers kept words seen about once in two million tokens, and chose fillers alike."""
    weighting = {} if db.holds_weights else {"expected": expected, "filler_expected": "three-way"}
    min_count = max(db.tokens // _TOKENS_PER_OCCURRENCE, _LEAST_OCCURRENCES)
    return prototype_settings(
        db,
        method="centroid",
        k=20,
        sum=sum,
        min_count=1 if db.holds_weights else min_count,
        context_pos=("n", "v"),
        **weighting,
    )


def new_report(
    title: str, db: Database, settings: PrototypeSettings, varied: Mapping[str, Any]
) -> Report:
    """An empty report with its provenance. `varied` has the settings that take several values."""
    in_effect = {name: value for name, value in vars(settings).items() if value is not None}
    provenance = {
        "fingerprint": db.fingerprint,
        "rules": db.rules,
        "corpora": list(db.corpora or db.manifest.corpora),
        "tokens": db.tokens,
        "settings": in_effect | dict(varied),
    }
    return Report(title, provenance=provenance)


def describe_corpus(db: Database) -> str:
    """The index's size and corpora, in words."""
    if not db.tokens:
        return f"imported {'weights, used as they are' if db.holds_weights else 'counts'}"
    names = ", ".join(overview.corpora(db)["corpus"].to_pylist())
    return f"{db.tokens:,} tokens ({names})"


def describe_vocabulary(settings: PrototypeSettings) -> str:
    """The frequency threshold, in words."""
    return (
        f"nouns and verbs seen at least {settings.min_count} times; "
        "rarer test words still get a vector"
    )


def add_differences(report: Report, rows: Iterable[tuple[str, str, str]]) -> None:
    """Add a table of (aspect, the paper's way, our way)."""
    report.heading("How this differs from the paper")
    names = ("aspect", "the paper", "here")
    table = pa.Table.from_pylist([dict(zip(names, row, strict=True)) for row in rows])
    report.table("differences", table, caption="The published figures are a guide, not a target.")


def add_findings(report: Report, findings: Iterable[Finding]) -> None:
    """Add a table with a verdict on each finding."""
    report.heading("Findings")
    rows = [
        {"the paper's finding": f.claim, "holds here": f.verdict, "evidence": f.evidence}
        for f in findings
    ]
    caption = (
        "Yes: the values lie as the paper says, and where it claims a difference, that is "
        f"significant (a paired test with p < {SIGNIFICANT}, unadjusted, or intervals that lie "
        "apart). In direction only: they lie so, but the difference is not shown to be more than "
        "chance. No: they do not lie so, which need not be significant either."
    )
    report.table("findings", pa.Table.from_pylist(rows), caption=caption)


def note_coverage(report: Report, results: Iterable[Row]) -> None:
    """Add a note if the index could score under 90% of some set's items."""
    worst = min(results, key=lambda row: row["covered"] / row["items"])
    if worst["covered"] < _LOW_COVERAGE * worst["items"]:
        report.note(
            f"This index covers as few as {worst['covered']} of {worst['items']} items of "
            f"{worst['dataset']}, and results are on the covered ones only. scores.csv gives the "
            "reason for each missing score. A larger corpus will cover more."
        )


def select(rows: Iterable[Row], **wanted: Any) -> list[Row]:
    """The rows that have all of the wanted values."""
    return [row for row in rows if all(row[name] == value for name, value in wanted.items())]


def all_scored(rows: Iterable[Row]) -> bool:
    """Whether every row of results has a value."""
    return all(row["value"] is not None for row in rows)


def interval(low: float | None, high: float | None, digits: int, scale: int = 1) -> str | None:
    """An interval as text, or None if there is none."""
    if low is None or high is None:
        return None
    return f"{low * scale:z.{digits}f} to {high * scale:z.{digits}f}"


def attach_results(report: Report, results: Sequence[pa.Table], scores: Sequence[pa.Table]) -> None:
    """Save every result and every item's score beside the report."""
    report.attach("results.csv", pa.concat_tables(results, promote_options="default"))
    report.attach("scores.csv", pa.concat_tables(scores, promote_options="default"))
    report.paragraph(
        "Beside this page, each table is saved as CSV and LaTeX, and each figure as PNG, PDF and "
        "SVG. results.csv has every result, and scores.csv every item's score, each with its "
        "settings."
    )
