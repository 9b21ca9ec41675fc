"""Excluding raters: by name, by failed attention checks, or by low agreement with the others."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...schema.errors import InputError, OptionError
from ..surveys.columns import listed
from .agreement import FEWEST_SHARED_ITEMS, agreement
from .arrays import Codes
from .ratings import Ratings


def by_name(ratings: Ratings, names: Sequence[str]) -> dict[str, str]:
    """The reason for each rater named, by a code or by an id in the file."""
    codes = {name.casefold(): code for code, ids in ratings.rater_ids.items() for name in ids}
    codes |= {code.casefold(): code for code in ratings.rater_ids}
    for name in names:
        if name.casefold() not in codes:
            raise OptionError(
                f"there is no rater {name!r} to exclude. `--table rater-ids` lists them."
            )
    return {codes[name.casefold()]: "named" for name in names}


def by_checks(ratings: Ratings, most_failed: int | None, notes: list[str]) -> dict[str, str]:
    """The reason for each rater who failed more checks than allowed."""
    graded = {
        rater: [check for check in checks if check.failed is not None]
        for rater, checks in ratings.checks.items()
    }
    failed = {rater: [c.name for c in checks if c.failed] for rater, checks in graded.items()}
    if most_failed is not None and not any(graded.values()):
        raise OptionError(
            "no attention check has a right answer. Give one as in --check attn1=7, or in a "
            "column `expected`."
        )
    if most_failed is None:
        if failing := sum(map(bool, failed.values())):
            notes.append(
                f"Raters who failed an attention check are kept: {failing}. To exclude them, give "
                "--max-failed-checks 0."
            )
        elif graded and not any(graded.values()):
            name = next(iter(ratings.checks.values()))[0].name
            notes.append(
                f"To exclude raters who failed a check, give its answer: --check {name}=N."
            )
        return {}
    return {
        rater: f"failed {len(names)} of {len(graded[rater])} attention checks: {listed(names)}"
        for rater, names in failed.items()
        if len(names) > most_failed
    }


def by_agreement(ratings: Ratings, stimuli: Codes, least: float) -> dict[str, str]:
    """The reason for each rater whose correlation with the others' means is below `least`."""
    reasons = {}
    for row in agreement(ratings, stimuli)[1].to_pylist():
        rho = row["spearman_with_others"]
        if row["sd"] == 0 and row["ratings"] >= FEWEST_SHARED_ITEMS:
            reasons[row["rater"]] = "gave the same rating throughout"
        elif rho is not None and rho < least:
            reasons[row["rater"]] = f"agreement with the others is {rho:.2f}, below {least:g}"
    return reasons


def without(ratings: Ratings, reasons: dict[str, str]) -> Ratings:
    """The ratings of the other raters."""
    kept = np.array([name not in reasons for name in ratings.rater_names])[ratings.raters]
    if not kept.any():
        first = next(iter(reasons.values()))
        message = f"every rater is excluded (the first: {first}). Loosen the criteria."
        raise InputError(ratings.sheet.source, None, message)
    return ratings if kept.all() else ratings.only(kept)


def exclusion_table(reasons: dict[str, str]) -> pa.Table:
    """Who was excluded, and why."""
    schema = pa.schema({"rater": pa.string(), "reason": pa.string()})
    return pa.table([list(reasons), list(reasons.values())], schema=schema)
