"""Complementary-pairs stability selection, with the lasso as its base selector."""

import numpy as np

from omicpanel.arrays import Ints
from omicpanel.methods.candidates import Candidates
from omicpanel.preprocessing.filters import top_positions
from omicpanel.preprocessing.folds import deal_folds
from omicpanel.preprocessing.training import TrainingSet
from omicpanel.solvers.logistic import largest_lambda, logistic_path

_FRACTIONS = np.geomspace(0.95, 0.1, 12)


def stability_selection(
    training: TrainingSet, false_selections: float, threshold: float, pairs: int
) -> Candidates:
    """The features that at least `threshold` of the half-samples select.

    If each half selects at most q of p features, the expected number of false selections is at
    most q² / ((2 threshold − 1) p). That sets q; where q = 1 is too many, the threshold rises.
    """
    cohort, rng = training.cohort, training.random("stability_selection")
    p = len(cohort.features) - cohort.barred.size
    q = max(int(np.sqrt(false_selections * (2 * threshold - 1) * p)), 1)
    threshold = max(threshold, (1 + q**2 / (false_selections * p)) / 2)
    times = np.zeros(len(cohort.features))
    for pair in range(pairs):
        sides = deal_folds(training.labels, training.subjects, 2, 0, rng)
        for side in (0, 1):
            half = training.subset(np.flatnonzero(sides == side), f"half {pair} {side}")
            times[_first_to_enter(half.unshared(), q)] += 1
    shares = times[training.filter.columns] / (2 * pairs)
    columns = top_positions(shares, int((shares >= threshold - 1e-9).sum()))
    return Candidates({}, columns, np.ones((1, columns.size), dtype=bool), scores=shares)


def _first_to_enter(half: TrainingSet, q: int) -> Ints:
    """The cohort's columns that enter the lasso first. The half learns its own filter."""
    if not half.targets.any(axis=1).all() or half.targets.all() or half.filter.columns.size == 0:
        return np.zeros(0, np.int64)
    largest = max(largest_lambda(half.x, half.targets, 1), 1e-8)
    path, _ = logistic_path(half.x, half.targets, largest * _FRACTIONS, tol=0.03)
    strength = np.abs(path.coefficients).max(axis=1)
    entry = (strength > 0).argmax(axis=0)
    order = np.lexsort((-strength[entry, np.arange(entry.size)], entry))
    return half.filter.columns[path.columns[order[:q]]]
