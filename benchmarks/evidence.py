"""Simulations of the evidence: interval coverage, the permutation test's size, and two methods."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from common import print_table
from omicpanel import nested_cv
from omicpanel.config import parse_settings
from omicpanel.evaluation.permutation import permutation_test
from omicpanel.evaluation.tuning import propose
from omicpanel.preprocessing.build import cohort_from_arrays
from omicpanel.preprocessing.folds import final_split
from omicpanel.preprocessing.training import TrainingSet

P, MARKERS = 300, 5
# The effect of each marker that brings `compact` near a true AUC, by the number of samples.
EFFECTS = {0.5: {60: 0, 200: 0}, 0.8: {60: 0.78, 200: 0.6}, 0.98: {60: 1.4, 200: 1.33}}


def draw(rng, n: int, effect: float, design: str = "single", p: int = P):
    """Pairs share half their variance, and replicates 80% of it."""
    subjects = np.arange(n) if design == "single" else np.arange(n) // 2
    y = subjects % 2 if design == "replicates" else np.arange(n) % 2
    shared = {"single": 0, "pairs": 0.5, "replicates": 0.8}[design]
    X = shared**0.5 * rng.normal(size=(n, p))[subjects] + (1 - shared) ** 0.5 * rng.normal(
        size=(n, p)
    )
    X[:, :MARKERS] += effect * y[:, None]
    return X, y, subjects


def interval_run(n: int, effect: float, design: str, seed: int) -> dict:
    rng = np.random.default_rng([seed, n, len(design)])
    X, y, subjects = draw(rng, n, effect, design)
    results = nested_cv(X, y, ["compact"], subjects, seed=seed, progress=False)
    new, labels, _ = draw(rng, 4000, effect)
    panel, names = results.panels["compact"], [f"x{j}" for j in range(P)]
    ranks = rankdata(panel.predict(new, names).scores[:, 0])
    truth = (ranks[labels == 1].mean() - 1000.5) / 2000
    return {"truth": truth} | results.summary.iloc[0][["auc", "auc_low", "auc_high"]].to_dict()


def coverage(pool, runs: int) -> list[dict]:
    """The procedure's true AUC is the mean, over cohorts, of its final panel's on new samples."""
    rows = []
    for target, n, design in product(EFFECTS, (60, 200), ("single", "pairs")):
        table = pd.DataFrame(
            pool.map(partial(interval_run, n, EFFECTS[target][n], design), range(runs))
        )
        truth = table.truth.mean()
        rows.append(
            {"n": n, "design": design, "true AUC": truth, "mean estimate": table.auc.mean()}
            | {"coverage": ((table.auc_low <= truth) & (truth <= table.auc_high)).mean()}
            | {"mean width": (table.auc_high - table.auc_low).mean()}
        )
    return rows


def permutation_run(design: str, seed: int) -> float:
    settings = parse_settings({"methods": "compact", "seed": seed, "permutations": 19})
    cohort = cohort_from_arrays(*draw(np.random.default_rng(seed), 40, 0, design, 100), settings)
    return permutation_test(cohort, settings)[0]["p_value"]


def permutation(pool, runs: int) -> list[dict]:
    """40 samples × 100 features of noise, 19 permutations."""
    rows = []
    for design in ("single", "pairs", "replicates"):
        rate = np.mean([p <= 0.05 for p in pool.map(partial(permutation_run, design), range(runs))])
        rows.append({"design": design, "rejected": rate, "SE at 5%": (0.05 * 0.95 / runs) ** 0.5})
    return rows


def stability_run(effect: float, seed: int) -> tuple[int, int]:
    X, y, _ = draw(np.random.default_rng(seed), 80, effect, p=2000)
    settings = parse_settings({"seed": seed})
    cohort = cohort_from_arrays(X, y, None, settings)
    training = TrainingSet.of(cohort, final_split(cohort, settings.folds), settings)
    chosen = training.filter.columns[propose("stability_selection", training).columns]
    true = int((chosen < MARKERS).sum()) if effect else 0
    return true, chosen.size - true


def stability(pool, runs: int) -> list[dict]:
    """80 samples × 2,000 features, with a bound of one false selection."""
    means = {
        e: np.mean([*pool.map(partial(stability_run, e), range(runs))], axis=0) for e in (0, 1.2)
    }
    return [{"effect": str(e), "true": true, "false": false} for e, (true, false) in means.items()]


def auto_run(seed: int) -> dict:
    X, y, _ = draw(np.random.default_rng(seed), 60, 0, p=1000)
    methods = ["auto", "compact", "lasso", "stcs", "gini", "relieff", "best_single"]
    aucs = nested_cv(X, y, methods, repeats=1, seed=seed, progress=False).summary.auc
    return {"auto": aucs[0], "best row": aucs[1:].max()}


def auto(pool, runs: int) -> list[dict]:
    """60 samples × 1,000 features of noise, six contenders."""
    table = pd.DataFrame(pool.map(auto_run, range(runs)))
    return [
        {"row": name, "mean AUC": aucs.mean(), "SE": aucs.sem()} for name, aucs in table.items()
    ]


STUDIES = {study.__name__: study for study in (coverage, permutation, stability, auto)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--cores", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.cores) as pool:
        for name in options.studies:
            print(f"\n{name}, {options.runs} runs: {STUDIES[name].__doc__}\n")
            print_table(pd.DataFrame(STUDIES[name](pool, options.runs)))
