"""The report of a rating study."""

import re
import zlib
from pathlib import PurePath

import pyarrow as pa

from ...outputs.reports.page import Report
from .factors import FactorLayout
from .mixed import MixedModel
from .plots import interaction_plots
from .r_script import r_files
from .results import Analysis, Factorial

ITEM_MEANS = "item-means.tsv"  # TSV keeps every word exact; CSV would guard `=sum` and `-ism`
RATERS_SHOWN = 5
INDEPENDENCE = "It treats all ratings as independent, so its p-values can be much too small."


def build_report(analysis: Analysis) -> Report:
    """The mixed models come first, and the paper's tests last."""
    source = PurePath(str(analysis.provenance["ratings"])).name
    report = Report(f"Rating study: {source}", provenance=analysis.provenance)
    report.paragraph(analysis.summary)
    for note in analysis.notes:
        report.note(note)
    if analysis.main:
        _add_factorial(report, analysis.main, "")
    for name, factorial in analysis.partial.items():
        report.heading(f"Items with {name}")
        report.paragraph(
            f"The same tests on the {len(factorial.layout.values):,} ratings that have it."
        )
        _add_factorial(report, factorial, f"-{name}")
    if analysis.excluded.num_rows:
        report.heading("Excluded raters")
        report.table("excluded", analysis.excluded, caption="No other table has their ratings.")
    _add_agreement(report, analysis)
    report.heading("Item means")
    report.paragraph(
        f"{ITEM_MEANS}, beside this page, has the mean rating of each item. If it names the items' "
        "words and roles, this compares a model with the means:"
    )
    report.code(f"themafit eval INDEX {ITEM_MEANS}")
    report.attach(ITEM_MEANS, analysis.item_means)
    if analysis.main:
        report.heading("The paper's ANOVAs")
        report.note(
            "These tests are those of Greenberg et al. (2015). They treat all ratings "
            "as independent. Ratings of one item, or by one rater, are not, so these tests find "
            "effects that are not there. Rest conclusions on the mixed model."
        )
        _add_papers_tests(report, analysis.main, "")
    for name, factorial in analysis.partial.items():
        _add_papers_tests(report, factorial, f"-{name}")
    return report


def _add_factorial(report: Report, factorial: Factorial, suffix: str) -> None:
    level = 2 if suffix else 1
    if factorial.mixed:
        report.heading("Mixed model", level=level)
        _add_mixed_model(report, factorial.mixed, factorial.tables, suffix)
    report.heading("Means", level=level)
    caption = "Mean ratings by condition. These intervals treat the ratings as independent."
    report.table(f"cells{suffix}", factorial.cells, caption=caption, digits=2)
    _add_plots(report, factorial.layout, factorial.mixed, suffix and f"-for{suffix}")


def _add_plots(report: Report, layout: FactorLayout, model: MixedModel | None, suffix: str) -> None:
    for name, figure in interaction_plots(layout, model):
        caption = f"Means by {name}, pooled over any other factors."
        if model:
            caption = f"The mixed model's means by {name}, with 95% intervals."
        report.figure(f"plot-{name}{suffix}", figure, caption=caption, compact=True)


def _add_mixed_model(
    report: Report, model: MixedModel, tables: dict[str, pa.Table], suffix: str
) -> None:
    doubt = "" if model.converged else " The model did not converge."
    if doubt:
        report.note("The model did not converge, so do not rely on these figures.")
    caption = f"Type III F tests, with Satterthwaite's degrees of freedom.{doubt}"
    report.table(f"tests{suffix}", tables["tests"], caption=caption)
    report.code(model.formula)
    stem = "-".join(["model", *re.findall("[a-z0-9]+", suffix.lower()[:40])])
    if suffix and not suffix.isascii():  # two such names might otherwise share a file
        stem += f"-{zlib.crc32(suffix.encode()):x}"
    report.paragraph(
        f"Fitted to {model.ratings:,} ratings by REML (criterion {model.reml_deviance:.1f}). "
        f"{stem}.R, beside this page, fits the same model with lmerTest."
    )
    script, data = r_files(model, stem)
    report.attach_text(f"{stem}.R", script)
    report.attach(f"{stem}-data.tsv", data)
    if model.simplifications:
        report.paragraph("The design calls for the model below. " + " ".join(model.simplifications))
        report.code(model.maximal_formula)
    caption = f"Level a less level b. Holm's adjustment covers all the tests in this table.{doubt}"
    report.table(f"comparisons{suffix}", tables["comparisons"], caption=caption)
    caption = (
        "Fixed effects, with 95% intervals. A factor's estimate is the difference between the two "
        "levels named, averaged over the other factors. An interaction's is a difference of "
        f"differences.{doubt}"
    )
    report.table(f"fixed-effects{suffix}", tables["fixed-effects"], caption=caption)
    report.table(
        f"random-effects{suffix}", tables["random-effects"], caption=f"Random effects.{doubt}"
    )


def _add_papers_tests(report: Report, factorial: Factorial, suffix: str) -> None:
    report.heading(factorial.layout.name(factorial.layout.terms()[-1]), level=2)
    caption = f"Factorial ANOVA, with Type II tests. {INDEPENDENCE}"
    report.table(f"anova{suffix}", factorial.anova, caption=caption)
    if factorial.follow_ups.num_rows:
        caption = f"The ANOVA with one factor held at one level, not adjusted. {INDEPENDENCE}"
        report.table(f"follow-ups{suffix}", factorial.follow_ups, caption=caption)
    caption = f"Welch's test of level a against level b, with Holm's adjustment. {INDEPENDENCE}"
    report.table(f"welch{suffix}", factorial.welch, caption=caption, digits=2)


def _add_agreement(report: Report, analysis: Analysis) -> None:
    report.heading("Agreement")
    if analysis.agreement.num_rows:
        caption = "Agreement over all items that two or more raters saw, fillers included."
        report.table("agreement", analysis.agreement, caption=caption)
        caption = "The raters who agree least with the others. raters.csv lists them all."
        report.table("least-agreeing", analysis.raters.slice(0, RATERS_SHOWN), caption=caption)
    else:
        report.paragraph("Too few items were rated by more than one rater.")
    report.attach("raters.csv", analysis.raters)
