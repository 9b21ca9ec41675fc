"""The report of a rating study."""

from pathlib import PurePath

from ...outputs.reports.page import Report
from .mixed import MixedModel
from .plots import interaction_plots
from .results import Analysis, Factorial

ITEM_MEANS = "item-means.tsv"  # TSV keeps every word exact; CSV would guard `=sum` and `-ism`
RATERS_SHOWN = 5


def build_report(analysis: Analysis) -> Report:
    source = PurePath(str(analysis.provenance["ratings"])).name
    report = Report(f"Rating study: {source}", provenance=analysis.provenance)
    report.paragraph(analysis.summary)
    for note in analysis.notes:
        report.note(note)
    if analysis.main:
        _add_factorial(report, analysis.main, None)
    for name, factorial in analysis.partial.items():
        report.heading(f"Items with {name}")
        report.paragraph(
            f"The same tests on the {len(factorial.layout.values):,} ratings that have it."
        )
        _add_factorial(report, factorial, name)
    if analysis.mixed:
        _add_mixed_model(report, analysis.mixed)
    _add_agreement(report, analysis)
    report.heading("Item means")
    report.paragraph(
        f"{ITEM_MEANS}, beside this page, has the mean rating of each item. If it names the items' "
        "words and roles, this compares a model with the means:"
    )
    report.code(f"themafit eval INDEX {ITEM_MEANS}")
    report.attach(ITEM_MEANS, analysis.item_means)
    return report


def _add_factorial(report: Report, factorial: Factorial, partial: str | None) -> None:
    level, suffix = (1, "") if partial is None else (2, f"-{partial}")
    report.heading("Means", level=level)
    caption = "Mean ratings by condition, with 95% intervals."
    report.table(f"cells{suffix}", factorial.cells, caption=caption, digits=2)
    for name, figure in interaction_plots(factorial.layout):
        caption = f"Means by {name}, pooled over any other factors, with 95% intervals."
        report.figure(
            f"plot-{name}{suffix and '-for' + suffix}", figure, caption=caption, compact=True
        )
    report.heading("ANOVA", level=level)
    if partial is None:
        report.paragraph(
            "The ANOVAs, Welch tests and intervals of means treat all ratings as independent. "
            "Ratings of one item, or by one rater, are not, so these p-values can be much too "
            "small. To generalise to new items and raters, use the mixed model."
        )
    report.table(f"anova{suffix}", factorial.anova, caption="Factorial ANOVA, with Type II tests.")
    if factorial.follow_ups.num_rows:
        report.heading("Follow-up ANOVAs", level=level)
        caption = "The ANOVA with one factor held at one level. The p-values are not adjusted."
        report.table(f"follow-ups{suffix}", factorial.follow_ups, caption=caption)
    report.heading("Welch tests", level=level)
    caption = "Level a against level b. Holm's adjustment covers all the tests in this table."
    report.table(f"welch{suffix}", factorial.welch, caption=caption, digits=2)


def _add_mixed_model(report: Report, model: MixedModel) -> None:
    report.heading("Mixed model")
    report.code(model.formula)
    report.paragraph(
        f"Fitted to {model.ratings:,} ratings by REML (criterion {model.reml_deviance:.1f}), with "
        "raters and items crossed. A factor's estimate is the difference between the two levels "
        "named, averaged over the other factors. An interaction's is a difference of differences."
    )
    doubt = "" if model.converged else " The model did not converge."
    if doubt:
        report.note("The model did not converge, so do not rely on these figures.")
    caption = f"Fixed effects, with Wald z tests and 95% intervals.{doubt}"
    report.table("fixed-effects", model.fixed, caption=caption)
    report.table("random-effects", model.random, caption=f"Random effects.{doubt}")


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
