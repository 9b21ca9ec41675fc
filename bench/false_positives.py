"""How often the default test of `analyse` finds an effect at 5% where there is none.

python bench/false_positives.py [DESIGN...] [--runs 400] [--first 0]
"""

import argparse
import time

import numpy as np
import pandas as pd
from null_studies import DESIGNS

from themafit.studies.analysis.mixed import mixed_model
from themafit.studies.analysis.plan import make_plan
from themafit.studies.analysis.ratings import read_ratings


def p_values(design: str, seeds: range) -> pd.DataFrame:
    """A row for each simulated study, and a column for each term of its mixed model."""
    rows = []
    for seed in seeds:
        # These are the steps of `analyse`, without the tables that are not tested here.
        ratings = read_ratings(DESIGNS[design](np.random.default_rng(seed)), notes=[])
        model = mixed_model(ratings, make_plan(ratings, notes=[]), slopes=True, notes=[])
        assert model and model.converged, (design, seed)
        rows.append({row["term"]: row["p"] for row in model.tests.to_pylist()})
    return pd.DataFrame(rows)


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", help=", ".join(DESIGNS))
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    print("| design | runs | false positives | processor time |\n| --- | --- | --- | --- |")
    for design in options.designs or DESIGNS:
        start = time.process_time()
        found = p_values(design, range(options.first, options.first + options.runs)) < 0.05
        rates = ", ".join(f"{term} {rate:.1%}" for term, rate in found.mean().items())
        seconds = time.process_time() - start
        print(f"| {design} | {options.runs} | {rates} | {seconds:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
