"""Nested CV on pure noise, 60 subjects × 5,000 features. Exits with 1 if any method is fooled."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

from common import print_table
from omicpanel import nested_cv

DESIGNS = ["once", "twice", "twice-ungrouped"]
PRIOR_BRIER = 0.25


def run(design: str, methods: str, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    X, subjects = rng.normal(size=(60, 5000)), np.arange(60)
    if design != "once":
        subjects = subjects.repeat(2)
        X = X[subjects] + rng.normal(0, 0.5, (120, 5000))
    known = None if design == "twice-ungrouped" else subjects
    return nested_cv(X, subjects % 2, methods, known, repeats=1, seed=seed, progress=False).summary


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", default="all")
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=DESIGNS)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--cores", type=int)
    options, passed = parser.parse_args(), True
    for design in options.designs:
        with ProcessPoolExecutor(options.cores) as pool:
            runs = pool.map(partial(run, design, options.methods), range(options.seeds))
            by_method = pd.concat(runs).groupby("method", sort=False)
        table = by_method.agg(auc=("auc", "mean"), se=("auc", "sem"), brier=("brier", "mean"))
        honest = (table.auc <= 0.5 + 3.5 * table.se) & (abs(table.brier - PRIOR_BRIER) < 0.03)
        table["passes"] = table.auc > 0.7 if design == "twice-ungrouped" else honest
        passed &= table.passes.all()
        print(f"\n{design}, {options.seeds} seeds\n")
        print_table(table.reset_index())
    sys.exit(not passed)
