"""How well a design's frequencies match, and the folder that holds the design."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import mean, median

import pyarrow as pa

from ...outputs.reports.page import Report
from .sheet import Row

PROPOSALS = (
    "These items are proposals. Review every one before you run the study: synonyms, senses and "
    "prompts are all guessed."
)
_MATCHING = pa.schema(
    {"comparison": pa.string(), "pairs": pa.int64()}
    | dict.fromkeys(("median_first", "median_second", "median_ratio"), pa.float64())
    | dict.fromkeys(("lowest_ratio", "highest_ratio", "p_welch"), pa.float64())
)
_CONDITION = ("polysemy", "fit", "sense", "frequency")


def matching(rows: Sequence[Row]) -> pa.Table:
    """Frequencies of the matched verbs, and of each patient and its synonym."""
    verbs = {row["verb"]: row for row in rows}
    matched = [
        (row["verb_frequency"], verbs[row["matched_verb"]]["verb_frequency"])
        for row in verbs.values()
        if row["polysemy"] == "polysemous" and row.get("matched_verb") in verbs
    ]
    nouns: dict[tuple[object, ...], dict[str, int]] = defaultdict(dict)
    for row in rows:
        if row["fit"] == "good":
            nouns[row["verb"], row["sense"]][row["frequency"]] = row["filler_frequency"]
    synonyms = [(pair.get("frequent"), pair.get("rare")) for pair in nouns.values()]
    compared = [
        _compare("polysemous / monosemous verb", matched),
        _compare("frequent / rare patient", synonyms),
    ]
    return pa.Table.from_pylist(compared, _MATCHING)


def _compare(name: str, pairs: Sequence[tuple[int | None, int | None]]) -> Row:
    from scipy import stats

    known = [(first, second) for first, second in pairs if first and second]
    if not known:
        return {"comparison": name, "pairs": 0}
    ratios = [first / second for first, second in known]
    logs = [[math.log(frequency) for frequency in side] for side in zip(*known, strict=True)]
    varies = all(len(set(side)) > 1 for side in logs)
    return {
        "comparison": name,
        "pairs": len(known),
        "median_first": median(first for first, _ in known),
        "median_second": median(second for _, second in known),
        "median_ratio": median(ratios),
        "lowest_ratio": min(ratios),
        "highest_ratio": max(ratios),
        "p_welch": float(stats.ttest_ind(*logs, equal_var=False).pvalue) if varies else None,
    }


def summary(matches: pa.Table) -> list[str]:
    """A sentence for each row of the table from `matching`."""
    return [
        f"Frequency of {row['comparison']}: a median ratio of {row['median_ratio']:.2f}, from "
        f"{row['lowest_ratio']:.2f} to {row['highest_ratio']:.2f}, over {row['pairs']} pairs."
        for row in matches.to_pylist()
        if row["pairs"]
    ]


def _conditions(rows: Sequence[Row]) -> pa.Table:
    groups: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in rows:
        groups[tuple(row[name] for name in _CONDITION)].append(row)
    table = []
    for condition, items in groups.items():
        counts = [row["filler_frequency"] for row in items if row["filler_frequency"]]
        scores = [row["score"] for row in items if row["score"] is not None]
        table.append(
            dict(zip(_CONDITION, condition, strict=True))
            | {"items": len(items)}
            | {"median_filler_frequency": round(median(counts)) if counts else None}
            | {"mean_score": mean(scores) if scores else None}
        )
    return pa.Table.from_pylist(table)


def _overview(rows: Sequence[Row]) -> pa.Table:
    """A row for each verb."""
    verbs: dict[str, Row] = {}
    for row in rows:
        blank = {"count": row["verb_frequency"], "synsets": row["synsets"]}
        blank |= dict.fromkeys(("good", "good, sense 2", "bad"), "")
        entry = verbs.setdefault(row["verb"], {"verb": row["verb"], **blank})
        column = "good, sense 2" if (row["fit"], row["sense"]) == ("good", 2) else row["fit"]
        entry[column] = f"{entry[column]} / {row['filler']}".removeprefix(" / ")
    return pa.Table.from_pylist(list(verbs.values()))


def build_report(sheet: pa.Table, lists: pa.Table, provenance: Mapping[str, object]) -> Report:
    """The report, with the items and the lists attached."""
    rows = sheet.to_pylist()
    report = Report("Items for a rating study", provenance=provenance)
    report.note(PROPOSALS)
    report.paragraph(
        f"items.tsv has the {len(rows)} items, and lists.tsv puts them in "
        f"{len(set(lists['list'].to_pylist()))} lists. Raters judge each prompt from 1 (never) to "
        "7 (always). Give each rater one list, or lists that share no verb. After editing "
        "items.tsv, make the lists again:"
    )
    report.code("themafit design INDEX --items items.tsv -o NEW_FOLDER")
    report.heading("Frequencies")
    caption = "How well they match. The p-value is of Welch's t-test on log frequencies."
    report.table("matching", matching(rows), caption=caption, digits=2)
    report.heading("Conditions")
    report.table("conditions", _conditions(rows), caption="The model's scores, by condition.")
    report.heading("Verbs")
    report.table("verbs", _overview(rows), caption="Each patient, then its rarer near-synonym.")
    report.attach("items.tsv", sheet)
    report.attach("lists.tsv", lists)
    return report
