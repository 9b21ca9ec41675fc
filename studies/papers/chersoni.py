"""Chersoni et al. (2017): do structured fillers predict arguments better than bags of words?"""

from dataclasses import replace
from itertools import zip_longest

import pyarrow as pa

from ...outputs.reports.page import Report
from ...schema.database import Database
from ...schema.progress import Meter
from ...schema.words import split_word
from ...scoring.engine import Engine
from ...scoring.evaluation.experiments import run
from ...scoring.prototypes.settings import PrototypeSettings
from ...scoring.prototypes.slots import Slots
from ...scoring.roles import VERB, Context
from ...stimuli.items import load_items
from . import chersoni_figures, common, published
from .chersoni_findings import findings
from .common import Row, select

KS = (10, 20, 30, 40, 50)
COMPOSITIONS = ("sum", "product")
_METRICS = {"accuracy1": "Accuracy 1", "accuracy2": "Accuracy 2", "accuracy": "Chow"}


def build_report(engine: Engine) -> Report:
    """Run the paper's experiments, and set the results beside the paper's."""
    db = engine.db
    base = common.paper_settings(db, sum="raw", expected="two-way")
    models = _models(db)
    varied = {"model": models, "compose": COMPOSITIONS, "k": KS}
    results, item_scores = _experiments(engine, base, models)
    rows = [row for table in results for row in table.to_pylist()]
    bicknell, chow = select(rows, dataset="bicknell"), select(rows, dataset="chow")

    report = common.new_report("Chersoni et al. (2017), reproduced", db, base, varied)
    report.paragraph(
        f"The experiments of {published.CHERSONI}, run on {common.describe_corpus(db)}. Each given "
        "word yields a prototype of its k best fillers, found through syntactic relations (DEPS), "
        "a bag of arguments (BOA) or a bag of words (BOW). The prototypes are added or multiplied."
    )
    common.note_coverage(report, rows)
    if "bow" not in models:
        report.note("This index was imported, so the models that it cannot support are left out.")
    common.add_findings(report, findings(bicknell, chow, base.k))
    common.add_differences(report, _differences(db, base, bicknell, chow))
    _add_steal(report, engine, base, models)
    _add_bicknell(report, select(bicknell, k=base.k))
    _add_chow(report, chow)
    _add_figures(report, bicknell, item_scores, base.k)
    _add_tests(report, rows)
    common.attach_results(report, results, item_scores)
    return report


def _models(db: Database) -> list[str]:
    """Imported counts have no window pairs, and imported weights cannot be pooled."""
    return (
        ["deps"] if db.holds_weights else ["bow", "boa", "deps"] if db.tokens else ["boa", "deps"]
    )


def _experiments(
    engine: Engine, base: PrototypeSettings, models: list[str]
) -> tuple[list[pa.Table], list[pa.Table]]:
    """Results and item scores. Settings in one run share the items that all of them cover."""
    bicknell, chow = load_items("bicknell"), load_items("chow")
    on_bicknell = [
        replace(base, model=model, compose=compose, k=k)
        for model in models
        for compose in COMPOSITIONS
        for k in (KS if compose == "sum" else [base.k])
    ]
    on_chow = [replace(base, compose=compose, k=k) for compose in COMPOSITIONS for k in KS]
    bags = [replace(base, model=model) for model in models if model != "deps"]
    plan = [(bicknell, on_bicknell), (chow, on_chow), (chow, bags)]
    meter = Meter(engine.progress, "Scoring", sum(len(grid) for _, grid in plan), "setting")
    runs = []
    for items, grid in plan:
        if grid:
            runs.append(run(engine, [items], grid))
            meter.advance(len(grid))
    return [results for results, _ in runs], [scores for _, scores in runs]


def _differences(
    db: Database, base: PrototypeSettings, bicknell: list[Row], chow: list[Row]
) -> list[tuple[str, str, str]]:
    return [
        ("Corpus", "BNC and WaCky: billions of tokens, by MaltParser", common.describe_corpus(db)),
        ("Bicknell's items", "100 pairs", f"the public copy, of {bicknell[0]['items']} pairs"),
        ("Chow's items", "50 pairs", f"the public copy, of {chow[0]['items']} pairs, lemmatised"),
        ("Vocabulary", "nouns and verbs seen over 1,000 times", common.describe_vocabulary(base)),
        ("Passives", "evidently not folded", "folded: a passive subject counts as an object"),
        ("BOA's weights", "not stated", "counts pooled over argument relations, then weighed"),
        (
            "Weights",
            "three-way PLMI in the text; two-way PLMI vectors, summed raw, in their code",
            "as imported, summed raw"
            if db.holds_weights
            else "three-way PLMI to choose fillers; two-way PLMI vectors, summed raw",
        ),
    ]


def _add_steal(report: Report, engine: Engine, base: PrototypeSettings, models: list[str]) -> None:
    report.heading("The fillers of steal")
    slots = {model.upper(): (model, "patient") for model in models if model != "deps"}
    slots |= {"DEPS agents": ("deps", "agent"), "DEPS patients": ("deps", "patient")}
    columns = []
    for model, role in slots.values():
        context = Context(role, ((VERB, "steal-v"),))
        found = Slots(engine.db, engine.roles, replace(base, model=model), [context], {})
        columns.append([split_word(word)[0] for word in found.candidates(context)[0][: base.k]])
    rows = [
        {"rank": rank, **dict(zip(slots, words, strict=True))}
        for rank, words in enumerate(zip_longest(*columns), 1)
    ]
    if rows:
        caption = f"The top {base.k} nouns in each model, by PLMI."
        report.table("steal", pa.Table.from_pylist(rows), caption=caption)
    else:
        report.note("The verb steal has no fillers in this index.")
    report.paragraph(f"The paper's lists begin: {published.FIRST_FILLERS_OF_STEAL}.")


def _accuracy(row: Row, in_paper: int | None) -> Row:
    return {
        "ours": None if row["value"] is None else 100 * row["value"],
        "95% interval": common.interval(row["ci_low"], row["ci_high"], 1, scale=100),
        "published": in_paper,
        "ties": row.get("ties"),
        "covered": row["covered"],
        "pairs": row["items"],
    }


def _add_bicknell(report: Report, rows: list[Row]) -> None:
    report.heading("Bicknell: predicting the patient")
    compared = {
        "accuracy1": "two patients under one agent and verb",
        "accuracy2": "two agents under one verb and patient",
    }
    for metric, what in compared.items():
        table = [
            {"model": row["model"].upper(), "compose": row["compose"]}
            | _accuracy(row, published.BICKNELL[row["model"], row["compose"]][metric])
            for row in select(rows, metric=metric)
        ]
        caption = f"{_METRICS[metric]}, in percent, at k = {rows[0]['k']}: {what}."
        report.table(metric, pa.Table.from_pylist(table), caption=caption, digits=1)
    report.paragraph("Intervals resample verbs. A tie counts half.")


def _add_chow(report: Report, rows: list[Row]) -> None:
    report.heading("Chow: role reversals")
    table = [
        {"model": row["model"].upper(), "compose": row["compose"], "k": row["k"]}
        | _accuracy(
            row, published.CHOW[row["compose"]][row["k"]] if row["model"] == "deps" else None
        )
        for row in rows
    ]
    caption = (
        "How often the verb fits the normal order better than the reversed one, in percent. "
        "BOA and BOW ignore roles, so they can only tie."
    )
    report.table("chow", pa.Table.from_pylist(table), caption=caption, digits=1)


def _add_tests(report: Report, rows: list[Row]) -> None:
    report.heading("Tests")
    report.paragraph(
        "p_chi2 is the usual goodness-of-fit test of the accuracy against chance. p_chi2_yates "
        "is a 2 × 2 test against an even split, with Yates's correction: it is stricter, and is "
        "the one that fits the paper's verdicts. p_rank_sum is Wilcoxon's rank-sum test between "
        "the scores of the plausible and the implausible items. On Bicknell's items, products "
        "are run for one k only."
    )
    for dataset in ("bicknell", "chow"):
        table = [
            {"task": _METRICS[row["metric"]], "model": row["model"].upper()}
            | {name: row[name] for name in ("compose", "k")}
            | {"accuracy": row["value"]}
            | {name: row.get(name) for name in ("p_chi2", "p_chi2_yates", "p_rank_sum")}
            for row in select(rows, dataset=dataset)
        ]
        caption = f"The tests on {dataset.title()}'s items, not adjusted for their number."
        report.table(f"tests-{dataset}", pa.Table.from_pylist(table), caption=caption)


def _add_figures(report: Report, bicknell: list[Row], scores: list[pa.Table], k: int) -> None:
    report.heading("Figures")
    rows = [row for table in scores for row in table.to_pylist()]
    report.figure(
        "figure1",
        chersoni_figures.scores_by_condition(select(rows, model="deps", compose="sum", k=k)),
        caption=f"Figure 1. The scores of DEPS-sum in each condition, at k = {k}.",
    )
    report.figure(
        "figure2",
        chersoni_figures.accuracy_by_k(select(bicknell, compose="sum")),
        caption="Figure 2. The mean of Accuracy 1 and 2 against k, for the three sum models. "
        "Open marks are the paper's, at k = 20.",
    )
