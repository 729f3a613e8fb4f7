"""ReliefF: features that differ between near samples of other classes, but not of the same."""

import numpy as np

from omicpanel.arrays import Floats, Ints
from omicpanel.solvers.compiled import INDICES, MATRIX, VECTOR, kernel

# Features in a block, so that all samples' values of them stay in the processor's cache.
_BLOCK = 256


def relieff_scores(x: Floats, labels: Ints, neighbours: int) -> Floats:
    """Every sample takes a turn. Differences are relative to a feature's range."""
    scaled = np.divide(x, np.ptp(x, axis=0), order="C")
    distances, n = _manhattan(scaled), len(x)
    np.fill_diagonal(distances, np.inf)
    priors, weights = np.bincount(labels) / n, np.zeros((n, n))
    for k, prior in enumerate(priors):
        members = np.flatnonzero(labels == k)
        nearest = members[np.argsort(distances[:, members], axis=1, kind="stable")]
        for rows, most, weight in (
            (members, members.size - 1, np.full(n, -1.0)),
            (np.flatnonzero(labels != k), members.size, prior / (1 - priors[labels])),
        ):
            used = min(neighbours, most)
            weights[rows[:, None], nearest[rows, :used]] = weight[rows, None] / max(used, 1) / n
    pairs = np.triu(weights + weights.T)
    first, second = (np.ascontiguousarray(side) for side in np.nonzero(pairs))
    return _weighted_differences(scaled, first, second, pairs[first, second])


@kernel(MATRIX)
def _manhattan(x: Floats) -> Floats:
    n, p = x.shape
    distances = np.zeros((n, n))
    for start in range(0, p, _BLOCK):
        for a in range(n):
            one = x[a, start : start + _BLOCK]
            for b in range(a):
                other, total = x[b, start : start + _BLOCK], 0.0
                for j in range(one.size):
                    total += abs(one[j] - other[j])
                distances[a, b] += total
    return distances + distances.T


@kernel(MATRIX, INDICES, INDICES, VECTOR)
def _weighted_differences(x: Floats, first: Ints, second: Ints, weights: Floats) -> Floats:
    scores = np.zeros(x.shape[1])
    for start in range(0, scores.size, _BLOCK):
        block = slice(start, start + _BLOCK)
        part = scores[block]
        for pair in range(weights.size):
            one, other, weight = x[first[pair], block], x[second[pair], block], weights[pair]
            for j in range(part.size):
                part[j] += weight * abs(one[j] - other[j])
    return scores
