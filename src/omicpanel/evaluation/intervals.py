"""95% intervals for a cross-validated AUC, and for the difference of two."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr, stdtrit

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

    inflation = 1.0
    if 0 < observed < 1:
        inflation = max(
            1.0,
            _corrected_variance(right, pairs, test_to_train) / variance(np.array([observed]))[0],
        )

    quantile = stdtrit(max((inside + outside).min() - 2, 1), 0.975)
    theta = np.arange(_STEPS + 1) / _STEPS
    plausible = theta[(theta - observed) ** 2 <= quantile**2 * inflation * variance(theta)]
    return float(plausible.min(initial=observed)), float(plausible.max(initial=observed))


def _corrected_variance(right: Floats, pairs: Floats, test_to_train: float) -> float:
    """A pooled share's variance, from the folds' scatter with Nadeau and Bengio's correction."""
    paired, n_folds = pairs.sum(axis=1) > 0, int(pairs.any(axis=0).sum())
    if n_folds < 2:
        return 0.0
    right, pairs = right[paired], pairs[paired]
    totals = pairs.sum(axis=1, keepdims=True)
    # Each fold's share of the deviation of the pooled figure.
    deviations = ((right - pairs * right.sum(axis=1, keepdims=True) / totals) / totals).mean(axis=0)
    scatter = n_folds**2 * (deviations @ deviations) / (n_folds - 1)
    return float(scatter * (1 / n_folds + test_to_train))


def paired_difference(
    folds: Sequence[HeldOut], others: Sequence[HeldOut], test_to_train: float
) -> dict[str, float]:
    """One AUC less another on the same folds, by the corrected resampled t-test."""
    (right, pairs), (other_right, _) = ordered_pairs(folds), ordered_pairs(others)
    difference, n_folds = auc(right - other_right, pairs), int(pairs.any(axis=0).sum())
    if n_folds < 2:
        return {"difference": difference, "low": np.nan, "high": np.nan, "p_value": np.nan}
    # Folds that agree exactly do not prove a difference of less than one pair in a fold.
    floor = 0.5 / pairs.max() * np.sqrt(1 / n_folds + test_to_train)
    error = max(np.sqrt(_corrected_variance(right - other_right, pairs, test_to_train)), floor)
    reach = float(stdtrit(n_folds - 1, 0.975) * error)
    p_value = float(2 * stdtr(n_folds - 1, -abs(difference) / error))
    return {
        "difference": difference,
        "low": difference - reach,
        "high": difference + reach,
        "p_value": p_value,
    }


def holm(p_values: Floats) -> Floats:
    order, adjusted = np.argsort(p_values), np.empty(p_values.size)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(order.size, 0, -1))
    return np.minimum(adjusted, 1)
