"""What analyse reads, writes and prints, and what it says about sheets that it cannot use."""

import json
import subprocess
import sys
from html import escape
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

from themafit.interfaces.cli.main import cli
from themafit.schema.errors import InputError, OptionError
from themafit.stimuli.items import load_items
from themafit.studies.analysis import reml
from themafit.studies.analysis.analysis import analyse
from themafit.studies.analysis.report import build_report

RATINGS = Path(__file__).parent / "data" / "analyse" / "ratings.csv"


@pytest.fixture
def sheet():
    """A Latin square: 12 raters see each of 8 items in one of two conditions."""
    rng = np.random.default_rng(0)
    rows = []
    for rater, item in product(range(12), range(8)):
        typical = (rater + item) % 2
        rows.append(
            {
                "rater": f"r{rater}",
                "item": item,
                "agent": f"agent{item}",
                "verb": f"verb{item}",
                "role": "patient",
                "filler": ["=sum", "o'clock"][typical],
                "condition": ["odd", "typical"][typical],
                "gender": "fmx"[rater % 3],
                "list": rater % 2,
                "rating": round(2 + 2 * typical + item / 4 + rater / 6 + rng.normal(0, 0.5), 1),
            }
        )
    return pd.DataFrame(rows)


def said(result):
    return " ".join(result.notes)


def test_a_latin_square_has_slopes_by_item_and_means_that_eval_reads(sheet, tmp_path):
    result = analyse(sheet, output=tmp_path)
    assert result.mixed.maximal_formula == (
        "rating ~ condition + (1 + condition | rater) + (1 + condition | item)"
    )
    items = load_items(tmp_path / "item-means.tsv")
    keys = zip(items.context["agent"], items.context["verb"], items.role, items.filler, strict=True)
    expected = sheet.groupby(["agent", "verb", "role", "filler"]).rating.mean().to_dict()
    assert dict(zip(keys, items.rating, strict=True)) == pytest.approx(expected)
    assert items.table["condition"].to_pylist()[:2] == ["odd", "typical"]


def test_the_command_prints_the_mixed_model_and_writes_the_report(tmp_path):
    arguments = [str(RATINGS), "-o", str(tmp_path), "--format", "json", "--no-slopes"]
    run = CliRunner().invoke(cli, ["analyse", *arguments], catch_exceptions=False)
    assert [row["term"] for row in json.loads(run.stdout)][:3] == ["polysemy", "fit", "frequency"]
    assert "df_denominator" in run.stdout and "Mixed model" in run.stderr
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.index("table-tests") < page.index("table-anova")
    assert page.count("<img") == 4 and "(1 | rater) + (1 | item)" in page
    for name in ("anova.tex", "anova-sense.csv", "fixed-effects.csv", "plot-polysemy-fit.pdf"):
        assert (tmp_path / name).stat().st_size
    settings = json.loads((tmp_path / "provenance.json").read_text("utf-8"))["settings"]
    assert settings["covariates"] == ["log verb_frequency"] and not settings["slopes"]
    means = load_items(tmp_path / "item-means.tsv")
    assert len(means.rating) == 60 and means.table["fit"].to_pylist().count("") == 20


def test_the_command_takes_other_column_names(sheet, tmp_path):
    path = tmp_path / "ratings.csv"
    sheet.rename(columns={"rater": "Who", "rating": "Answer"}).to_csv(path, sep=";", decimal=",")
    arguments = "--rater who --rating answer --factor gender --table cells --format json"
    run = CliRunner().invoke(
        cli, ["analyse", str(path), *arguments.split()], catch_exceptions=False
    )
    means = {row["gender"]: row["mean"] for row in json.loads(run.stdout)}
    assert means == pytest.approx(sheet.groupby("gender").rating.mean().to_dict())


def test_loading_the_command_imports_no_statistics():
    script = "import sys, themafit.interfaces.cli.analyse; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_names_and_levels_are_only_text(sheet):
    name, levels = "<b> ~ C(x) $\\bad{$", {"odd": "_$\\bad{$", "typical": "<b>"}
    renamed = sheet.replace({"condition": levels}).rename(columns={"condition": name})
    result = analyse(
        renamed.rename(columns={"gender": "mean"}), factors=[name, "mean"], slopes=False
    )
    plain = analyse(sheet, factors=["condition", "gender"], slopes=False)
    assert result.main.anova["F"].to_pylist() == pytest.approx(plain.main.anova["F"].to_pylist())
    assert result.main.cells.column_names[:4] == [name, "mean_", "ratings", "mean"]
    page = build_report(result).html()
    assert escape(name) in page and "<b>" not in page


@pytest.mark.parametrize("mark", [None, "NA", "filler"])
def test_fillers_count_only_toward_means_and_agreement(sheet, mark):
    sheet.loc[sheet.item == 0, "condition"] = mark
    result = analyse(sheet, slopes=False)
    assert result.main.cells["ratings"].to_pylist() == [42, 42]
    assert result.mixed.ratings == 84
    assert sum(result.item_means["rating_count"].to_pylist()) == 96


def test_named_factors_are_crossed_unless_many_rows_lack_them():
    sheet = pd.read_csv(RATINGS, dtype=str)
    sheet.loc[sheet.fit.first_valid_index(), "fit"] = None
    result = analyse(sheet, factors=["sense", "fit", "frequency"], slopes=False)
    assert result.main.anova["term"].to_pylist() == ["fit", "frequency", "fit × frequency"]
    assert list(result.partial) == ["sense"]
    assert "only some of their conditions are left out of the tests: 1." in said(result)


def test_a_cell_without_variation_gets_the_classical_f(sheet):
    sheet.loc[sheet.condition == "odd", "rating"] = 1
    result = analyse(sheet, slopes=False)
    (row,) = result.main.anova.to_pylist()
    typical = sheet.rating[sheet.condition == "typical"]
    assert row["F"] == pytest.approx((typical.mean() - 1) ** 2 / (typical.var() / 48))
    assert row["correction"] == "none" and "HC3 is undefined" in said(result)


def test_a_fit_that_did_not_converge_says_so(sheet, monkeypatch, caplog):
    monkeypatch.setattr(reml, "MOST_ITERATIONS", 1)
    result = analyse(sheet)
    assert not result.mixed.converged
    assert "did not converge" in caplog.text
    assert "do not rely on these figures" in build_report(result).html()


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda s: s.assign(rating=s.rating.mask(s.index == 4)), "left out: 1, from line 5"),
        (lambda s: s.assign(rating=s.rating.mask(s.index == 4, 99)), "99 on line 5 lies far"),
        (lambda s: pd.concat([s, s[:1]]), "line 97, after line 1"),
        (lambda s: s.assign(condition=s.condition.mask(s.index < 2, "oDD")), "only in case"),
        (lambda s: s.drop(columns="condition"), "nothing is tested"),
        (lambda s: s[s.rater == "r0"], "hold only for these raters: 1"),
        (lambda s: s[:2], "no ANOVA"),
        (lambda s: s.assign(rating=(s.condition == "odd") * 1), "leave no variation"),
    ],
)
def test_doubtful_sheets_get_a_note(sheet, change, note):
    assert note in said(analyse(change(sheet), slopes=False))


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        (("rating", "high"), {}, r":5: 'high' in column 'rating' is not a number"),
        (("rater", ""), {}, r":5: a rating has no 'rater'"),
        (("list", "0"), {"log_covariates": "list"}, r":2: 0 in column 'list' has no logarithm"),
        (("list", "3.326"), {"covariates": "list"}, r":5: '3.326' .* or a thousands mark"),
        (None, {"factors": "conditon"}, r":1: no column 'conditon'. Did you mean 'condition'"),
        (None, {"factors": "role"}, r":1: 'role' has fewer than two levels"),
        (None, {"factors": "rater"}, r":1: 'rater' is already the rater"),
        (None, {"rating": "list", "factors": "rating"}, r"levels, .* give it as --covariate"),
        (None, {"item": "rater"}, r":1: the rater, item and rating share a column"),
    ],
)
def test_bad_input_names_the_line_and_the_remedy(sheet, tmp_path, cell, options, message):
    sheet = sheet.astype(str)
    if cell:
        sheet.loc[3, cell[0]] = cell[1]
    sheet.to_csv(tmp_path / "ratings.csv", index=False)
    with pytest.raises(InputError, match=message):
        analyse(tmp_path / "ratings.csv", **options)


def test_a_sheet_of_means_is_not_a_sheet_of_ratings(sheet):
    with pytest.raises(InputError, match=r"no column 'rater'.*one row for each rater and item"):
        analyse(sheet.drop(columns="rater"))


@pytest.fixture
def crossed(sheet):
    return sheet.assign(voice=np.where(sheet["item"] % 4 < 2, "active", "passive"))


def with_fillers(sheet, **cells):
    fillers = sheet[["rater", "gender", "rating"]].assign(item=sheet["item"] + 100, **cells)
    return pd.concat([sheet, fillers], ignore_index=True)


def same_tests(first, second):
    return all(first.tables[name] == second.tables[name] for name in ("anova", "fixed-effects"))


def test_a_column_that_only_restates_the_factors_is_not_one(crossed):
    plain = analyse(crossed)
    for restated in (
        crossed.assign(cell=crossed["condition"] + crossed["voice"]),
        crossed.assign(coded=crossed["voice"].map({"active": -0.5, "passive": 0.5})),
        with_fillers(crossed.assign(type="experimental"), type="filler"),
        with_fillers(crossed.assign(is_filler="no"), is_filler="yes"),
        with_fillers(crossed, condition="Fillers", voice="Fillers"),
    ):
        assert same_tests(analyse(restated), plain)


def test_fillers_that_are_tested_as_a_condition_get_a_note(crossed):
    result = analyse(with_fillers(crossed, condition="filler", voice="active"))
    assert "'filler' is tested as a level of 'condition'" in said(result)


def test_r_writes_na_for_an_empty_cell(sheet, tmp_path):
    gaps = sheet.assign(item=sheet["item"].where(sheet["item"] < 4), verb_frequency=None)
    gaps = gaps.assign(polysemy=gaps["condition"], fit=sheet["item"] % 4 < 2)
    gaps.to_csv(tmp_path / "r.csv", index=False, na_rep="NA")
    assert same_tests(analyse(tmp_path / "r.csv"), analyse(gaps))
    assert "as one rater" in said(analyse(sheet.replace({"rater": {"r0": "NA", "r1": "NA"}})))
    with pytest.raises(InputError, match="'verb_frequency' is empty"):
        analyse(tmp_path / "r.csv", covariates=["verb_frequency"])


def test_a_label_is_the_same_with_and_without_a_decimal_zero(sheet):
    whole = sheet.assign(rater=sheet["rater"].str[1:], condition=sheet["condition"].str.len())
    labels = ["rater", "item", "condition"]
    joined = whole.astype(dict.fromkeys(labels, str))
    joined.loc[joined.index % 3 == 0, labels] += ".0"
    assert same_tests(analyse(joined), analyse(whole))


def test_a_slip_in_letter_case_makes_no_new_level_or_rater(sheet):
    slipped = sheet.copy()
    slipped.loc[:1, ["rater", "condition"]] = [["R0", "Odd"], ["r0", "typical."]]
    total = pd.DataFrame({"rater": ["Total"], "rating": [sheet.rating.sum()]})
    assert same_tests(analyse(pd.concat([slipped, total])), analyse(sheet))


def test_raters_with_one_rating_each_are_no_grouping(sheet):
    model = analyse(sheet.assign(rater=sheet.index)).mixed
    assert model.maximal_formula == "rating ~ condition + (1 + condition | item)"


def test_without_any_grouping_the_test_is_students(sheet):
    single = sheet[sheet.rater == "r0"]
    (row,) = analyse(single).tables["tests"].to_pylist()
    expected = stats.ttest_ind(*(ratings for _, ratings in single.groupby("condition").rating))
    assert (row["df_denominator"], row["p"]) == pytest.approx((6, expected.pvalue))


def test_the_reference_level_changes_the_estimates_and_no_test(sheet):
    plain, turned = analyse(sheet), analyse(sheet, reference={"Condition": "TYPICAL"})
    before, after = (result.mixed.fixed.to_pylist()[1] for result in (plain, turned))
    assert after["term"] == "condition (odd - typical)"
    assert (after["estimate"], after["p"]) == pytest.approx((-before["estimate"], before["p"]))
    with pytest.raises(OptionError, match="Choose from: odd, typical"):
        analyse(sheet, reference={"condition": "usual"})


def test_a_comparison_that_needs_an_empty_cell_is_not_made(crossed):
    gapped = crossed[(crossed.condition != "odd") | (crossed.voice != "active")]
    tested = {row["held"] for row in analyse(gapped).mixed.comparisons.to_pylist() if row["p"]}
    assert tested == {"condition = typical", "voice = passive"}
