"""t and F tests of fixed effects with Satterthwaite's degrees of freedom, as in lmerTest.

See Kuznetsova, Brockhoff and Christensen (2017), and Fai and Cornelius (1996) for the F test.
"""

import numpy as np
from scipy import special

from .arrays import Reals
from .reml import Fit

_FLAT = 1e-3  # the data say nothing of a combination of parameters with less curvature


def degrees_of_freedom(fit: Fit, contrast: Reals) -> float:
    """2 v^2 / Var(v), where v is the estimated variance of the contrast.

    The residual variance is profiled out of the deviance, which gives the term 1 / (n - p).
    """
    hessian, jacobian = fit.derivatives
    curvatures, axes = np.linalg.eigh(hessian)
    slopes = axes.T @ (jacobian @ contrast @ contrast)
    informed = curvatures > _FLAT
    variance = contrast @ fit.solution.covariance @ contrast
    relative = np.sum(slopes[informed] ** 2 / curvatures[informed]) / variance**2
    return float(1 / (relative + 1 / fit.solution.df))


def t_test(fit: Fit, contrast: Reals) -> dict[str, float]:
    """The estimate of a weighted sum of the fixed effects, its 95% interval and its test."""
    estimate = float(contrast @ fit.solution.estimates)
    se = float(np.sqrt(contrast @ fit.solution.covariance @ contrast))
    df = degrees_of_freedom(fit, contrast)
    margin = float(special.stdtrit(df, 0.975)) * se
    return {
        "estimate": estimate,
        "se": se,
        "ci_low": estimate - margin,
        "ci_high": estimate + margin,
        "df": df,
        "t": estimate / se,
        "p": float(2 * special.stdtr(df, -abs(estimate / se))),
    }


def f_test(fit: Fit, contrasts: Reals) -> dict[str, float]:
    """The test that all the contrasts, which are linearly independent rows, are 0."""
    axes = np.linalg.eigh(contrasts @ fit.solution.covariance @ contrasts.T)[1]
    parts = [t_test(fit, contrast) for contrast in axes.T @ contrasts]
    statistic = float(np.mean([part["t"] ** 2 for part in parts]))
    df = _combined(np.array([part["df"] for part in parts]))
    p = float(special.fdtrc(len(parts), df, statistic))
    return {"df": len(parts), "df_denominator": df, "F": statistic, "p": p}


def _combined(dfs: Reals) -> float:
    """The degrees of freedom of an F with the same mean as the mean of the squared t's."""
    if np.ptp(dfs) < 1e-3:
        return float(dfs.mean())
    if dfs.min() <= 2:
        return 2.0
    expected = np.sum(dfs / (dfs - 2))
    return float(2 * expected / (expected - len(dfs)))
