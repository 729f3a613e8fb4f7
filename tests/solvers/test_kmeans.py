import numpy as np
import pytest
from sklearn.cluster import KMeans

from omicpanel.solvers.kmeans import kmeans


@pytest.mark.parametrize("k", [5, 60])
def test_is_as_tight_as_scikit_learns_ten_starts(k):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(300, 30)) + rng.normal(size=(10, 30))[np.arange(300) % 10]
    clusters, inertia = kmeans(points, k, 2, rng)
    centres = np.array([points[clusters == c].mean(axis=0) for c in range(k)])
    assert inertia == pytest.approx(((points - centres[clusters]) ** 2).sum())
    assert inertia <= 1.02 * KMeans(k, n_init=10, random_state=0).fit(points).inertia_


def test_copies_stay_together_when_there_are_more_clusters_than_distinct_points():
    rng = np.random.default_rng(0)
    clusters, _ = kmeans(np.tile(rng.normal(size=(4, 9)), (5, 1)), 10, 2, rng)
    assert sorted(clusters[:4]) == [0, 1, 2, 3]
    assert clusters.tolist() == clusters[:4].tolist() * 5
