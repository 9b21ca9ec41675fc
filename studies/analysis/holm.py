"""Holm's adjustment for several tests."""

from typing import Any

from ...schema.errors import needs_extra


def with_holm(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The rows, with `p_holm` added to each that has a `p`."""
    with needs_extra("study", "Analysing ratings"):
        from statsmodels.stats.multitest import multipletests

    if tested := [row for row in rows if "p" in row]:
        adjusted = multipletests([row["p"] for row in tested], method="holm")[1]
        for row, p in zip(tested, adjusted, strict=True):
            row["p_holm"] = p
    return rows
