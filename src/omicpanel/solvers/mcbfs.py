"""MCBFS: feature weights from multi-scale distances to the class centres."""

from typing import NamedTuple

import numpy as np

from omicpanel.arrays import Floats, Ints
from omicpanel.solvers.centroids import squared_residuals

_BLOCK_VALUES = 16_384


class McbfsFit(NamedTuple):
    """W and P of the paper, and each feature's Σ_n P_n A_nk. W falls as that distance grows."""

    feature_weights: Floats
    scale_weights: Floats
    distances: Floats


def class_distances(x: Floats, labels: Ints, sigmas: Floats) -> Floats:
    """A, scales × features: the summed bounded distances of samples from their class's mean."""
    ranges = np.ptp(x, axis=0)
    gammas = sigmas * (ranges.max() + ranges.min()) / 2
    n, p = x.shape
    distances = np.empty((sigmas.size, p))
    width = max(1, _BLOCK_VALUES // n)
    for start in range(0, p, width):
        block = slice(start, start + width)
        squared = np.ascontiguousarray(squared_residuals(x[:, block], labels))
        for row, gamma in zip(distances, gammas, strict=True):
            row[block] = n - np.exp(-gamma * squared).sum(axis=0)
    return distances


def fit_mcbfs(
    x: Floats,
    labels: Ints,
    sigmas: Floats,
    alpha: float = 0.5,
    beta: float = 0.5,
    max_rounds: int = 100,
) -> McbfsFit:
    """Alternate the feature and scale weights, from uniform ones. x must be standardised."""
    distances = class_distances(x, labels, sigmas)
    m, p = distances.shape
    scales, features = np.full(m, 1 / m), np.full(p, 1 / p)
    for _ in range(max_rounds):
        mixed = scales @ distances
        compactness = mixed @ features
        if compactness <= 0:
            break
        delta = alpha * compactness / (features @ features)
        entropy = -scales[scales > 0] @ np.log(scales[scales > 0])
        previous = features
        features = _project_to_simplex(1 / p + (mixed.mean() - mixed) / (2 * delta))
        by_scale = distances @ features
        scales = np.exp((by_scale.min() - by_scale) * entropy / (beta * compactness))
        scales /= scales.sum()
        if np.abs(features - previous).sum() < 1e-10:
            break
    return McbfsFit(features, scales, scales @ distances)


def _project_to_simplex(values: Floats) -> Floats:
    values = values - values.max()
    ordered = np.sort(values)[::-1]
    shifts = (np.cumsum(ordered) - 1) / np.arange(1, values.size + 1)
    projected: Floats = np.maximum(values - shifts[np.flatnonzero(ordered > shifts)[-1]], 0)
    return projected
