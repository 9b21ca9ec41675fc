"""Ratings with known effects, in the structure of Greenberg et al.'s study."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from false_positives import p_values as simulated_p_values
from null_studies import triplets

from themafit.studies.analysis.analysis import analyse

POLYSEMY, FIT = "polysemy (polysemous - monosemous)", "fit (good - bad)"
FREQUENCY, LOG_VERB = "frequency (rare - frequent)", "log verb_frequency (centred)"
EFFECTS = {POLYSEMY: -0.15, FIT: 2.6, f"{POLYSEMY} × {FIT}": -1.0, FREQUENCY: -0.3, LOG_VERB: 0.2}
PATIENTS = {
    "monosemous": [("good", ""), ("bad", "")],
    "polysemous": [("good", "1"), ("good", "2"), ("bad", "")],
}


def paper_items(verbs, rng):
    """For each pair of verbs, ten experimental items and five fillers."""
    rows = []
    for number, polysemy in product(range(verbs), PATIENTS):
        verb = {"verb": f"{polysemy[:4]}{number}", "verb_frequency": int(rng.lognormal(8, 1))}
        for (fit, sense), frequency in product(PATIENTS[polysemy], ("frequent", "rare")):
            conditions = {"polysemy": polysemy, "fit": fit, "frequency": frequency, "sense": sense}
            rows.append(verb | conditions)
    rows += [{"verb": f"other{number}"} for number in range(5 * verbs)]
    items = pd.DataFrame(rows)
    items.insert(0, "item", items.index + 1)
    items.insert(2, "role", "patient")
    items.insert(3, "filler", [f"noun{number}" for number in items.index])
    return items.assign(score=rng.random(len(items)).round(3))


def simulate(seed, *, verbs, effects=EFFECTS, sense=-0.4, spread=1.0, raters_per_item=10):
    """Each rater sees 15 items. `spread` scales all differences between raters and items."""
    rng = np.random.default_rng(seed)
    items = paper_items(verbs, rng)
    shown = np.concatenate([rng.permutation(len(items)) for _ in range(raters_per_item)])
    sheet, rater = items.iloc[shown].reset_index(drop=True), np.arange(len(shown)) // 15

    def coded(column, first, second):
        return sheet[column].map({first: -0.5, second: 0.5}).fillna(0).to_numpy()

    x = {
        POLYSEMY: coded("polysemy", "monosemous", "polysemous"),
        FIT: coded("fit", "bad", "good"),
        FREQUENCY: coded("frequency", "frequent", "rare"),
        LOG_VERB: (np.log(sheet.verb_frequency) - 8).fillna(0).to_numpy(),
    }
    x[f"{POLYSEMY} × {FIT}"] = x[POLYSEMY] * x[FIT]
    by_rater = rng.normal(0, [0.5, 0.4, 0.7], (rater.max() + 1, 3))[rater]
    random = by_rater[:, 0] + by_rater[:, 1] * x[POLYSEMY] + by_rater[:, 2] * x[FIT]
    random += rng.normal(0, 0.6, len(items))[shown]
    fixed = sum(size * x[term] for term, size in effects.items()) + sense * coded("sense", "1", "2")
    rating = 3.6 + fixed + spread * random + rng.normal(0, 1, len(shown))
    return sheet.assign(rater=[f"r{number}" for number in rater], rating=rating)


def by(table, column):
    return {row[column]: row for row in table.to_pylist()}


@pytest.fixture(scope="module")
def full_size():
    return analyse(simulate(1, verbs=48))


def test_the_papers_model_needs_no_options(full_size):
    assert full_size.mixed.maximal_formula == (
        "rating ~ polysemy * fit + frequency + log verb_frequency"
        " + (1 + polysemy + fit + frequency + polysemy:fit + log verb_frequency || rater)"
        " + (1 | item) + (1 + fit + frequency | verb)"
    )
    assert full_size.mixed.converged and not full_size.mixed.singular
    assert (full_size.mixed.ratings, full_size.item_means.num_rows) == (4800, 720)
    assert full_size.notes == []


def test_the_mixed_model_recovers_the_effects(full_size):
    fixed = by(full_size.mixed.fixed, "term")
    for term, size in EFFECTS.items():
        assert fixed[term]["se"] < 0.15
        assert fixed[term]["estimate"] == pytest.approx(size, abs=3 * fixed[term]["se"])
    sd = {(row["group"], row["term"]): row["sd"] for row in full_size.mixed.random.to_pylist()}
    simulated = {("rater", "intercept"): 0.5, ("rater", POLYSEMY): 0.4, ("rater", FIT): 0.7}
    simulated |= {("item", "intercept"): 0.6, ("residual", None): 1.0}
    assert {key: sd[key] for key in simulated} == pytest.approx(simulated, abs=0.12)


def test_the_anovas_find_the_effects(full_size):
    anova = by(full_size.tables["anova"], "term")
    assert all(anova[term]["p"] < 1e-4 for term in ("fit", "frequency", "polysemy × fit"))
    assert (
        anova["fit"]["partial_eta_squared"] > 0.4 > 0.05 > anova["frequency"]["partial_eta_squared"]
    )
    senses = by(full_size.tables["anova-sense"], "term")
    assert list(senses) == ["sense", "frequency", "sense × frequency"]
    assert senses["sense"]["p"] < 1e-4 and senses["sense"]["df_residual"] == 48 * 4 * 10 - 4


def test_polysemy_pulls_good_and_bad_fillers_toward_the_middle(full_size):
    tests = [row for row in full_size.tables["welch"].to_pylist() if row["factor"] == "polysemy"]
    d = {row["held"]: row["cohens_d"] for row in tests}
    assert d["fit = good"] > 0.2 and d["fit = bad"] < -0.1


def p_values(table):
    return table["p"].to_pylist()


def test_pure_noise_has_no_effects_and_no_agreement():
    results = [
        analyse(simulate(seed, verbs=6, effects={}, sense=0, spread=0), slopes=False)
        for seed in range(3)
    ]
    anova = np.concatenate([p_values(result.tables["anova"]) for result in results])
    assert np.mean(anova < 0.05) <= 0.15
    assert all(abs(result.agreement["value"][0].as_py()) < 0.06 for result in results)
    assert any("variance of 0" in " ".join(r.mixed.simplifications) for r in results)


@pytest.mark.parametrize(
    ("design", "runs"),
    [("design-16-verbs", 20), ("latin-square", 30), ("triplets", 50), ("between-verbs", 60)],
)
def test_the_default_test_holds_its_level(design, runs):
    """The quick form of bench/false_positives.py. Without verbs or slopes, rates are 19 to 49%."""
    p = simulated_p_values(design, range(runs)).to_numpy()
    assert np.mean(p < 0.05) <= 0.1
    assert 0.4 < p.mean() < 0.6


def test_a_verb_with_one_item_in_each_condition_is_the_item():
    sheet = triplets(np.random.default_rng(0))
    by_words, by_number = analyse(sheet.drop(columns="item")), analyse(sheet)
    assert by_words.mixed.maximal_formula.endswith("| rater) + (1 + condition | verb)")
    assert by_words.mixed.reml_deviance == pytest.approx(by_number.mixed.reml_deviance)


def test_few_verbs_with_a_covariate_have_no_correlations():
    """With them, the covariate's false positives were 7.7% in 1,000 simulations."""
    sheet = simulate(0, verbs=6)
    assert analyse(sheet).mixed.maximal_formula.endswith("(1 + fit + frequency || verb)")
    plain = analyse(sheet.drop(columns="verb_frequency"))
    assert plain.mixed.maximal_formula.endswith("(1 + fit + frequency | verb)")
