"""Analysing a rating study: a mixed model, agreement, and the ANOVAs of Greenberg et al. (2015)."""

import hashlib
import json
import logging
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from ...schema.errors import OptionError, needs_extra
from ...schema.notes import note
from . import exclusions
from .agreement import agreement
from .arrays import Codes
from .factors import Factor
from .means import cell_means, item_means
from .mixed import mixed_model
from .plan import Plan, make_plan, stimulus_codes, with_references
from .ratings import Ratings, read_ratings
from .report import build_report
from .results import Analysis, Factorial

log = logging.getLogger("themafit")


def analyse(
    ratings: Any,
    *,
    output: str | os.PathLike[str] | None = None,
    items: Any = None,
    factors: Sequence[str] = (),
    reference: Mapping[str, str] | None = None,
    covariates: Sequence[str] = (),
    log_covariates: Sequence[str] = (),
    slopes: bool = True,
    checks: Mapping[str, Any] | None = None,
    max_failed_checks: int | None = None,
    min_agreement: float | None = None,
    exclude: Sequence[str] = (),
    scale: Sequence[str] | None = None,
    rater: str | None = None,
    item: str | None = None,
    rating: str | None = None,
    encoding: str | None = None,
) -> Analysis:
    """Test the effects in a survey's export, or a table with a row for each rater and item.

    `output` is a folder for the report, and `items` a sheet that describes each question.
    Without `factors`, a sheet with the columns `polysemy` and `fit` gets the paper's analysis; in
    any other, the columns with two to six values are the factors. `reference` gives a factor's
    first level, and `checks` the right answer of each attention check. `scale` lists the labels of
    a scale without numbers. `rater`, `item` and `rating` name those columns. See docs/study.md.
    """
    _check_options(reference, checks, max_failed_checks, min_agreement)
    notes: list[str] = []
    data = read_ratings(
        ratings,
        names={"rater": rater, "item": item, "rating": rating},
        items=items,
        scale=scale.split(",") if isinstance(scale, str) else scale or (),
        checks=checks,
        factors=_names(factors),
        encoding=encoding,
        notes=notes,
    )
    terms = {"factors": factors, "covariates": covariates, "log_covariates": log_covariates}
    terms = {name: _names(columns) for name, columns in terms.items()}
    if checks and max_failed_checks is None:
        max_failed_checks = 0
    data, reasons = _exclude(data, terms, _names(exclude), max_failed_checks, min_agreement, notes)
    plan = with_references(make_plan(data, **terms, notes=notes), reference or {})
    settings: dict[str, Any] = {"slopes": slopes, "reference": reference, "scale": scale}
    settings |= {"checks": checks}
    settings |= {"max_failed_checks": max_failed_checks, "min_agreement": min_agreement}
    analysis = _run(data, plan, reasons, settings, notes)
    for text in analysis.notes:
        note("%s", text)
    if output is not None:
        page = build_report(analysis).write(output)
        log.info("Wrote %s, with its tables, figures, R script and item means beside it.", page)
    return analysis


def _exclude(
    ratings: Ratings,
    terms: Mapping[str, Sequence[str]],
    named: Sequence[str],
    most_failed: int | None,
    least_agreement: float | None,
    notes: list[str],
) -> tuple[Ratings, dict[str, str]]:
    """The ratings that are left, and the reason for each excluded rater. Agreement comes last."""
    reasons = exclusions.by_checks(ratings, most_failed, notes) | exclusions.by_name(ratings, named)
    ratings = exclusions.without(ratings, reasons)
    if least_agreement is not None:
        stimuli = stimulus_codes(ratings, make_plan(ratings, **terms, notes=[]))
        reasons |= exclusions.by_agreement(ratings, stimuli, least_agreement)
    return exclusions.without(ratings, reasons), reasons


def _check_options(reference: Any, checks: Any, most_failed: Any, least_agreement: Any) -> None:
    for name, value in (("reference", reference), ("checks", checks)):
        if value is not None and not isinstance(value, Mapping):
            raise OptionError(f"{name} must be a dict from names to values, not {value!r}.")
    if most_failed is not None and not (isinstance(most_failed, int) and most_failed >= 0):
        raise OptionError(f"max_failed_checks must be 0 or more, not {most_failed!r}.")
    is_number = isinstance(least_agreement, int | float)
    if least_agreement is not None and not (is_number and -1 <= least_agreement <= 1):
        raise OptionError(f"min_agreement must be from -1 to 1, not {least_agreement!r}.")


def _names(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))


def _run(
    ratings: Ratings,
    plan: Plan,
    excluded: dict[str, str],
    settings: Mapping[str, Any],
    notes: list[str],
) -> Analysis:
    if excluded:
        who = [f"{rater} ({reason})" for rater, reason in list(excluded.items())[:5]]
        more = "; `--table excluded` lists the rest" if len(excluded) > len(who) else ""
        notes.append(f"Raters excluded: {len(excluded)}. {'; '.join(who)}{more}.")
    stimuli = stimulus_codes(ratings, plan)
    _note_repeats(ratings, stimuli, notes)
    main = _factorial(ratings, plan, None, settings["slopes"], notes) if plan.main else None
    partial = {}
    for factor in plan.partial:
        layout = plan.layout(ratings, factor)
        if layout.factors and layout.factors[0].name == factor.name:
            partial[factor.name] = _factorial(ratings, plan, factor, settings["slopes"], notes)
        else:
            notes.append(f"{factor.name!r} is not tested: it has fewer than two levels.")
    measures, raters = agreement(ratings, stimuli)
    ids = ratings.rater_ids
    return Analysis(
        summary=_summary(ratings, plan),
        main=main,
        partial=partial,
        agreement=measures,
        raters=raters,
        excluded=exclusions.exclusion_table(excluded),
        item_means=item_means(ratings, plan, stimuli),
        rater_ids=pa.table({"rater": list(ids), "id": [", ".join(some) for some in ids.values()]}),
        notes=list(dict.fromkeys(notes)),
        provenance=_provenance(ratings, plan, settings),
    )


def _factorial(
    ratings: Ratings, plan: Plan, partial: Factor | None, slopes: bool, notes: list[str]
) -> Factorial:
    with needs_extra("study", "Analysing ratings"):
        from .anova import ANOVA, anova, follow_ups
        from .welch import WELCH, welch_tests

    layout = plan.layout(ratings, partial)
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
        mixed=mixed_model(ratings, plan, partial, slopes=slopes, notes=notes),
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


def _provenance(ratings: Ratings, plan: Plan, settings: Mapping[str, Any]) -> dict[str, object]:
    """The fingerprint is of the cells, so it is the same whatever format the sheet is saved in."""
    content = json.dumps(ratings.sheet.cells, sort_keys=True).encode()
    return {
        "ratings": ratings.sheet.source,
        "fingerprint": hashlib.sha256(content).hexdigest()[:16],
        "settings": {
            **ratings.columns,
            "factors": [factor.name for factor in plan.factors],
            "covariates": [covariate.label for covariate in plan.covariates],
            **{name: value for name, value in settings.items() if value not in (None, {})},
        },
    }
