"""Find samples whose profiles are nearly the same."""

import numpy as np

from omicpanel.arrays import Floats, Ints

LEAST_FEATURES = 30
_MOST_FEATURES = 4000
_CORRELATION = 0.9
_CROWD = 6


def standardise(values: Floats) -> Floats:
    """Columns with mean 0 and SD 1. Missing values, and constant columns, become 0."""
    seen = ~np.isnan(values)
    counts = np.maximum(seen.sum(axis=0), 1)
    means = np.nansum(values, axis=0) / counts
    centred = np.where(seen, values - means, 0)
    spread = np.sqrt((centred**2).sum(axis=0) / len(values))
    z: Floats = centred / np.where(spread > 1e-9 * np.abs(means), spread, np.inf)
    return z


def profiles(values: Floats, most: int = _MOST_FEATURES) -> Floats:
    """Evenly spaced features that vary and are mostly measured, standardised."""
    chosen = values[:, :: -(-values.shape[1] // most)]
    z = standardise(chosen[:, np.isnan(chosen).mean(axis=0) < 0.5])
    return z[:, z.any(axis=0)]


def find_duplicates(z: Floats) -> list[tuple[int, int, float]]:
    """Pairs of rows and their correlation, among standardised profiles.

    Samples of one tissue can correlate as highly, so a pair must also stand apart from the crowd.
    """
    if z.shape[1] < LEAST_FEATURES or len(z) < _CROWD:
        return []
    centred = z - z.mean(axis=1, keepdims=True)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    distances = 1 - centred @ centred.T
    rank = min(_CROWD, len(z) // 3)
    crowd = np.partition(distances, rank, axis=1)[:, rank]
    near = distances < np.minimum(1 - _CORRELATION, np.minimum.outer(crowd, crowd) / 2 + 1e-9)
    pairs = zip(*np.nonzero(np.triu(near, 1)), strict=True)
    return [(int(a), int(b), round(1 - float(distances[a, b]), 6)) for a, b in pairs]


def join_subjects(subjects: Ints, pairs: list[tuple[int, int, float]]) -> Ints:
    """Subjects, with those that share a pair of duplicates made one."""
    joined = subjects.copy()
    for a, b, _ in pairs:
        joined[joined == max(joined[a], joined[b])] = min(joined[a], joined[b])
    return np.unique(joined, return_inverse=True)[1]
