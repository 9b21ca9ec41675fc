"""Greenberg et al. (2015): do several prototypes serve polysemous verbs better than one?"""

from dataclasses import replace

import pyarrow as pa

from ...outputs.reports.dendrogram import dendrogram_figure
from ...outputs.reports.page import Report
from ...schema.database import Database
from ...schema.errors import UnknownWordError
from ...schema.words import split_word
from ...scoring import asking
from ...scoring.engine import Engine
from ...scoring.evaluation.experiments import run
from ...scoring.prototypes.settings import PrototypeSettings
from ...scoring.questions import resolve_items
from ...scoring.roles import VERB, Context
from ...stimuli.items import Items, load_items
from . import common, published
from .common import Row, select
from .greenberg_findings import METHODS, findings


def build_report(engine: Engine) -> Report:
    """Run the paper's experiments, and set the results beside the paper's."""
    db = engine.db
    base = common.paper_settings(db, sum="unit", expected="three-way")
    clustering = replace(base, method="kclusters")
    sets = [load_items("greenberg"), load_items("greenberg-all")]
    results, scores = run(engine, sets, [replace(base, method=m) for m in METHODS], ["verb_type"])
    rows = [r | {"group": r["group"].removeprefix("verb_type=")} for r in results.to_pylist()]
    experimental = select(rows, dataset="greenberg", group="all")
    by_type = select(rows, dataset="greenberg-all")

    report = common.new_report(
        "Greenberg et al. (2015), reproduced", db, base, {"method": [*METHODS]}
    )
    report.paragraph(
        f"The modelling experiments of {published.GREENBERG}, run on {common.describe_corpus(db)}. "
        f"A verb's {base.k} best patients make one prototype (Centroid), two (2Clusters), one each "
        "(OneBest), or three to ten (kClusters). A noun's score is its highest cosine with any."
    )
    common.note_coverage(report, rows)
    sizes = _cluster_counts(engine, sets[0], clustering)
    common.add_findings(report, findings(experimental, by_type, sizes))
    common.add_differences(report, _differences(db, base))
    _add_methods(report, experimental)
    _add_verb_types(report, by_type)
    report.heading("Clusters")
    for verb in published.CLUSTERS:
        _add_clusters(report, engine, verb, clustering)
    common.attach_results(report, [results], [scores])
    return report


def _cluster_counts(engine: Engine, items: Items, settings: PrototypeSettings) -> list[int]:
    """How many clusters each verb gets, among those that have all k fillers."""
    contexts = {question.context for question in resolve_items(engine, items)}
    _, lists, build = settings.scorer(engine).prepare({c: [] for c in contexts})
    fillers = (build.recipe(found)[0] for found in lists.values())
    return [len(build.groups(some)) for some in fillers if len(some) == settings.k]


def _differences(db: Database, base: PrototypeSettings) -> list[tuple[str, str, str]]:
    return [
        (
            "Corpus",
            "ukWaC and BNC, with WaCkypedia for TypeDM: about two billion tokens or more",
            common.describe_corpus(db),
        ),
        (
            "Links",
            "TypeDM: syntax. SDDM and SDDMX: semantic roles",
            "as imported" if db.holds_weights else db.manifest.extraction.links,
        ),
        ("Items", "480 experimental items and 240 fillers", "the same, with their mean ratings"),
        ("Vocabulary", "about 30,000 frequent words", common.describe_vocabulary(base)),
        ("Passives", "not known", "folded: a passive subject counts as an object"),
        (
            "Weights",
            "three-way PLMI; vectors of unit length, according to secondary sources",
            "as imported, at unit length" if db.holds_weights else "the same",
        ),
        (
            "Rating study",
            "ANOVAs and a mixed model of each rater's judgements",
            "not repeated: only the means are public. The analyse command runs it on new ratings",
        ),
    ]


def _correlation(row: Row) -> Row:
    return {
        "method": METHODS[row["method"]],
        "ours": row["value"],
        "95% interval": common.interval(row["ci_low"], row["ci_high"], 3),
    }


def _against_centroid(row: Row) -> Row:
    return {
        "less Centroid": row.get("difference"),
        "p_difference": row.get("p_difference"),
        "covered": row["covered"],
        "items": row["items"],
    }


def _add_methods(report: Report, rows: list[Row]) -> None:
    report.heading("The four methods")
    table = [
        _correlation(row) | published.BY_TENSOR[row["method"]] | _against_centroid(row)
        for row in rows
    ]
    caption = (
        "Spearman's rho with the ratings of the experimental items. SDDM, SDDMX and TypeDM are the "
        "paper's. Our intervals, and the paired test against Centroid, resample verbs."
    )
    report.table("methods", pa.Table.from_pylist(table), caption=caption)


def _add_verb_types(report: Report, rows: list[Row]) -> None:
    report.heading("By verb type")
    table = [
        {"verbs": group}
        | _correlation(row)
        | {"TypeDM": in_paper[row["method"]]}
        | _against_centroid(row)
        for group, in_paper in published.BY_VERB_TYPE.items()
        for row in select(rows, group=group)
    ]
    caption = "Spearman's rho for each kind of item. TypeDM is the paper's."
    report.table("verb-types", pa.Table.from_pylist(table), caption=caption)


def _add_clusters(report: Report, engine: Engine, verb: str, settings: PrototypeSettings) -> None:
    report.heading(f"The patients of {verb}", level=2)
    report.paragraph(f"The paper has {published.CLUSTERS[verb]}.")
    try:
        table, gram = asking.clusters(engine, Context("patient", ((VERB, f"{verb}-v"),)), settings)
    except UnknownWordError:
        report.note(f"The verb {verb} has no patients to cluster in this index.")
        return
    members: dict[int, list[str]] = {}
    for row in table.to_pylist():
        members.setdefault(row["cluster"], []).append(split_word(row["filler"])[0])
    listing = pa.table({"cluster": list(members), "fillers": [*map(", ".join, members.values())]})
    report.table(f"clusters-{verb}", listing, caption=f"Our kClusters for {verb}", compact=True)
    report.figure(
        f"dendrogram-{verb}",
        dendrogram_figure(table, gram, f"{verb}: patient"),
        caption="Group-average clustering, with each filler's cluster in brackets.",
        compact=True,
    )
