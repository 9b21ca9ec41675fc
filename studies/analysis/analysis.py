"""Analysing a rating study, as Greenberg, Demberg and Sayeed (2015) did."""

import hashlib
import json
import logging
import math
import os
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from ...schema.errors import needs_extra
from .agreement import agreement
from .factors import Layout
from .means import cell_means, item_means
from .mixed import mixed_model
from .plan import Plan, make_plan, stimulus_codes
from .ratings import Codes, Ratings, read_ratings
from .report import build_report
from .results import Analysis, Factorial

log = logging.getLogger("themafit")


def analyse(
    ratings: Any,
    *,
    output: str | os.PathLike[str] | None = None,
    factors: Sequence[str] = (),
    covariates: Sequence[str] = (),
    log_covariates: Sequence[str] = (),
    slopes: bool = True,
    rater: str | None = None,
    item: str | None = None,
    rating: str | None = None,
    encoding: str | None = None,
) -> Analysis:
    """Test the effects in a sheet, Arrow table or pandas frame with a row per rater and item.

    `output` is a folder for the report and the item means. Without `factors`, a sheet with the
    columns `polysemy` and `fit` gets the paper's analysis; in any other, the columns with two to
    six values are the factors. Covariates enter the mixed model, and `slopes=False` leaves it only
    random intercepts. `rater`, `item` and `rating` name those columns.
    """
    notes: list[str] = []
    data = read_ratings(ratings, {"rater": rater, "item": item, "rating": rating}, encoding, notes)
    plan = make_plan(
        data,
        factors=_names(factors),
        covariates=_names(covariates),
        log_covariates=_names(log_covariates),
        notes=notes,
    )
    analysis = _run(data, plan, slopes, notes)
    for note in analysis.notes:
        log.warning("%s", note)
    if output is not None:
        page = build_report(analysis).write(output)
        log.info("Wrote %s, with its tables, figures and item means beside it.", page)
    return analysis


def _names(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _run(ratings: Ratings, plan: Plan, slopes: bool, notes: list[str]) -> Analysis:
    stimuli = stimulus_codes(ratings, plan)
    _note_repeats(ratings, stimuli, notes)
    main = _factorial(plan.layout(ratings), notes) if plan.main else None
    partial = {}
    for factor in plan.partial:
        layout = plan.layout(ratings, factor)
        if layout.factors and layout.factors[0].name == factor.name:
            partial[factor.name] = _factorial(layout, notes)
        else:
            notes.append(f"{factor.name!r} is not tested: it has fewer than two levels.")
    mixed = mixed_model(ratings, plan, slopes=slopes, notes=notes) if plan.main else None
    measures, raters = agreement(ratings, stimuli)
    return Analysis(
        summary=_summary(ratings, plan),
        main=main,
        partial=partial,
        mixed=mixed,
        agreement=measures,
        raters=raters,
        item_means=item_means(ratings, plan, stimuli),
        notes=list(dict.fromkeys(notes)),
        provenance=_provenance(ratings, plan, slopes),
    )


def _factorial(layout: Layout, notes: list[str]) -> Factorial:
    with needs_extra("study", "Analysing ratings"):
        from .anova import ANOVA, anova, follow_ups
        from .welch import WELCH, welch_tests

    cells, effects = cell_means(layout), anova(layout)
    crossing = layout.name(layout.terms()[-1])
    possible = math.prod(len(factor.levels) for factor in layout.factors)
    if cells.num_rows < possible:
        notes.append(
            f"Only {cells.num_rows} of the {possible} cells of {crossing} have ratings. Each term "
            "is tested as far as they allow, and one with 0 degrees of freedom not at all."
        )
    if any(row.get("correction") == "none" for row in effects):
        notes.append(
            f"A cell of {crossing} has one rating, or only equal ones, for which HC3 is undefined. "
            "The ANOVAs that include it are not corrected."
        )
    elif all("df" not in row for row in effects):
        notes.append(f"There is no ANOVA of {crossing}: the ratings vary within none of its cells.")
    return Factorial(
        layout=layout,
        cells=cells,
        anova=pa.Table.from_pylist(effects, ANOVA),
        follow_ups=pa.Table.from_pylist(
            follow_ups(layout), ANOVA.insert(0, pa.field("held", pa.string()))
        ),
        welch=pa.Table.from_pylist(welch_tests(layout), WELCH),
    )


def _note_repeats(ratings: Ratings, stimuli: Codes, notes: list[str]) -> None:
    first_lines: dict[tuple[int, int], int] = {}
    repeats = [
        (line, first_lines[key])
        for line, key in zip(
            ratings.sheet.lines, zip(ratings.raters, stimuli, strict=True), strict=True
        )
        if first_lines.setdefault(key, line) != line
    ]
    if repeats:
        notes.append(
            f"Ratings that repeat a rater and an item are all used: {len(repeats)}. The first is "
            f"on line {repeats[0][0]}, after line {repeats[0][1]}. Remove any that were copied."
        )


def _summary(ratings: Ratings, plan: Plan) -> str:
    values = ratings.values
    summary = (
        f"{len(values):,} ratings, from {values.min():g} to {values.max():g}, of "
        f"{ratings.items.max() + 1:,} items by {ratings.raters.max() + 1:,} raters."
    )
    if plan.main and not plan.rows.all():
        summary += (
            f" The tests use the {plan.rows.sum():,} that have conditions. The rest, such as "
            "fillers, count toward agreement and the item means."
        )
    return summary


def _provenance(ratings: Ratings, plan: Plan, slopes: bool) -> dict[str, object]:
    """The fingerprint is of the cells, so it is the same whatever format the sheet is saved in."""
    content = json.dumps(ratings.sheet.cells, sort_keys=True).encode()
    return {
        "ratings": ratings.sheet.source,
        "fingerprint": hashlib.sha256(content).hexdigest()[:16],
        "settings": {
            **ratings.columns,
            "factors": [factor.name for factor in plan.factors],
            "covariates": [covariate.label for covariate in plan.covariates],
            "slopes": slopes,
        },
    }
