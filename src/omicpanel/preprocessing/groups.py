"""Groups of features, for the methods that select by group."""

import numpy as np

from omicpanel.arrays import Floats, Ints
from omicpanel.settings import GroupSettings

_PAPER_CLUSTERS = 154


def fit_groups(x: Floats, settings: GroupSettings, rng: np.random.Generator) -> Ints:
    """Each standardised column's KMeans module, numbered from 0."""
    from omicpanel.solvers.kmeans import kmeans

    p = x.shape[1]
    if p == 0:
        return np.zeros(0, np.int64)
    k = settings.clusters or min(_PAPER_CLUSTERS, max(p // 3, 1))
    return kmeans(x.T, min(k, p), settings.starts, rng)[0]
