"""The folder that `match` writes: the items, their lists, and a report on the matching."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec

import numpy as np
import pyarrow as pa

from ...outputs.reports.page import Report
from ..design.lists import in_random_order
from .balance import balance_figure, balance_table, group_by_condition

PROPOSALS = "These items are proposals. Read them, and have them rated before you rely on them."
_IN_LISTS = ("list", "trial", "question", "item", "condition")


def build_report(
    items: pa.Table, matched: Sequence[str], seed: int, provenance: Mapping[str, object]
) -> Report:
    """`matched` names the columns on which the sets were matched."""
    report, rows = Report("Matched stimuli", provenance=provenance), items.to_pylist()
    numbers = sorted({row["list"] for row in rows})
    lists = [[row for row in rows if row["list"] == number] for number in numbers]
    report.note(PROPOSALS)
    report.paragraph(
        f"items.tsv has the {len(rows)} stimuli, and lists.tsv puts them in {len(lists)} lists, "
        "each with every item in one condition. Give each rater one list, and name the survey's "
        "questions as in the column `question`. Then its export needs no rearranging:"
    )
    report.code("themafit analyse export.csv --items items.tsv -o results")
    report.heading("Balance")
    groups = group_by_condition(items, ["condition"], ["rating_estimate", *matched])
    caption = (
        "The conditions should differ in rating_estimate only. largest_d is the largest gap "
        "between means, in standard deviations, and p is that of the Kruskal-Wallis test."
    )
    report.table("balance", balance_table(groups), caption=caption, digits=2)
    if find_spec("matplotlib"):
        report.figure("balance-plot", balance_figure(groups), caption="Each point is an item.")
    else:
        report.paragraph("For plots, install themafit's extra `plots`.")
    report.heading("Items")
    words = items.column_names[
        items.column_names.index("condition") + 1 : items.column_names.index("role")
    ]
    overview: dict[int, dict[str, object]] = {}
    for row in rows:
        entry = overview.setdefault(row["item"], {name: row[name] for name in ("item", *words)})
        entry[row["condition"]] = row["filler"]
    report.table("sets", pa.Table.from_pylist(list(overview.values())), caption="The fillers.")
    report.attach("items.tsv", items)
    trials = pa.Table.from_pylist(in_random_order(lists, np.random.default_rng(seed)))
    report.attach("lists.tsv", trials.select([*_IN_LISTS, *words, "role", "filler"]))
    return report
