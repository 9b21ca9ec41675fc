"""An R script that fits the same mixed model with lmerTest, and the data that it reads."""

import re
from collections.abc import Iterable

import pyarrow as pa

from .fixed_effects import INTERCEPT
from .mixed import MixedModel

_RESERVED = {"if", "else", "repeat", "while", "function", "for", "next", "break", "in"}
_RESERVED |= {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"}


def r_files(model: MixedModel, stem: str) -> tuple[str, pa.Table]:
    """The script, and the table to save beside it as STEM-data.tsv.

    The table holds only numbers, and the script only names that are made safe for R.
    """
    predictors = dict(model.fixed_effects.predictors)
    for effects in model.random_effects:
        predictors |= effects.predictors
    del predictors[INTERCEPT]
    names = _r_names(["rating", *(each.name for each in model.random_effects), *predictors])
    data: dict[str, object] = {"rating": model.layout.values}
    data |= {names[each.name]: each.codes + 1 for each in model.random_effects}
    data |= {names[name]: column for name, column in predictors.items()}

    fixed = [names[name] for name in model.fixed_effects.predictors if name != INTERCEPT]
    parts = [" + ".join(fixed) or "1"]
    for each in model.random_effects:
        slopes = [names[name] for name in each.predictors if name != INTERCEPT]
        terms = " + ".join(["1" if INTERCEPT in each.predictors else "0", *slopes])
        bar = "|" if each.correlated or len(each.predictors) == 1 else "||"
        parts.append(f"({terms} {bar} {names[each.name]})")
    formula = "rating ~ " + " +\n    ".join(parts)
    lines = [
        "# The report's mixed model. In this folder, run: Rscript " + stem + ".R",
        "# Factors are already coded as centred contrasts, and covariates are centred.",
        f'ratings <- read.delim("{stem}-data.tsv")',
        *(_with_lmer(model, formula) if model.random_effects else _with_lm(formula)),
    ]
    return "\n".join(lines) + "\n", pa.table(data)


def _with_lmer(model: MixedModel, formula: str) -> list[str]:
    fixed = model.fixed_effects
    names = _r_names(term.name for term in fixed.terms)
    terms = []
    for term in fixed.terms:
        rows = [", ".join(f"{weight:.8g}" for weight in row) for row in fixed.contrasts_of(term)]
        if rows:
            terms.append(f"  {names[term.name]} = rbind(c({'), c('.join(rows)}))")
    return [
        "suppressMessages(library(lmerTest))",
        f'model <- lmer(\n  {formula},\n  data = ratings, control = lmerControl("bobyqa"))',
        "summary(model)",
        "",
        "# The F test of each term, from its weights on the coefficients.",
        "terms <- list(\n" + ",\n".join(terms) + ")",
        "tests <- do.call(rbind, lapply(terms, function(weights) contestMD(model, weights)))",
        "tests",
    ]


def _with_lm(formula: str) -> list[str]:
    return [
        "# No random effect is left.",
        f"model <- lm({formula}, ratings)",
        "summary(model)",
    ]


def _r_names(names: Iterable[str]) -> dict[str, str]:
    """Distinct names of ASCII letters, digits and underscores."""
    safe: dict[str, str] = {}
    for name in names:
        words = name.replace(" - ", " vs ").replace("×", "by")
        own = re.sub("[^A-Za-z0-9]+", "_", words)[:80].strip("_")
        if not re.match("[A-Za-z]", own) or own in _RESERVED:
            own = f"x_{own}"
        while own in safe.values():
            own += "_"
        safe[name] = own
    return safe
