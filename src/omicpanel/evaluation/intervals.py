"""A 95% interval for a cross-validated AUC."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from omicpanel.arrays import Floats, Ints
from omicpanel.evaluation.metrics import HeldOut, auc, ordered_pairs, scored_classes

_STEPS = 10_000


def held_out_auc(
    folds: Sequence[HeldOut], labels: Ints, subjects: Ints, test_to_train: float
) -> dict[str, float]:
    """The AUC and its interval. `labels` and `subjects` are of the samples held out in any fold."""
    right, pairs = ordered_pairs(folds)
    inside, outside = np.transpose(
        [
            [np.unique(subjects[side]).size for side in (labels == k, labels != k)]
            for k in scored_classes(folds[0].probabilities.shape[1])
        ]
    )
    low, high = auc_interval(right, pairs, (inside, outside), test_to_train)
    return {"auc": auc(right, pairs), "auc_low": low, "auc_high": high}


def auc_interval(
    right: Floats, pairs: Floats, subjects: tuple[Floats, Floats], test_to_train: float
) -> tuple[float, float]:
    """The true AUCs that the observed one does not contradict: a score interval, never of width 0.

    `right` and `pairs` are classes × folds; `subjects` counts those in and outside each class.
    The variance is Hanley and McNeil's for that many subjects. Where the folds' own scatter,
    corrected for their overlap as by Nadeau and Bengio, is greater, it is scaled up to that.
    """
    observed, paired = auc(right, pairs), pairs.sum(axis=1) > 0
    if np.isnan(observed):
        return np.nan, np.nan
    inside, outside = (counts[paired, None] for counts in subjects)

    def variance(theta: Floats) -> Floats:
        shape = (1 - theta) / (2 - theta) + theta / (1 + theta)
        by_class = theta * (1 - theta) * (1 + ((inside + outside) / 2 - 1) * shape)
        total: Floats = (by_class / (inside * outside)).sum(axis=0) / paired.sum() ** 2
        return total

    # Each fold's share of the deviation of the pooled figure.
    right, pairs = right[paired], pairs[paired]
    totals = pairs.sum(axis=1, keepdims=True)
    deviations = ((right - pairs * right.sum(axis=1, keepdims=True) / totals) / totals).mean(axis=0)
    n_folds, inflation = int(pairs.any(axis=0).sum()), 1.0
    if n_folds > 1 and 0 < observed < 1:
        scatter = n_folds**2 * (deviations @ deviations) / (n_folds - 1)
        corrected = scatter * (1 / n_folds + test_to_train)
        inflation = max(1.0, corrected / variance(np.array([observed]))[0])

    quantile = stdtrit(max((inside + outside).min() - 2, 1), 0.975)
    theta = np.arange(_STEPS + 1) / _STEPS
    plausible = theta[(theta - observed) ** 2 <= quantile**2 * inflation * variance(theta)]
    return float(plausible.min(initial=observed)), float(plausible.max(initial=observed))
