import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omicpanel.solvers.compressed_sensing import constrained_weights, upper_cluster

RNG = np.random.default_rng(0)
PROBLEMS = {
    "random": RNG.normal(size=300),
    "heavy tails": RNG.standard_cauchy(200),
    "tied at the top": np.array([3.0, -3, 3, 1, 0.5, 0]),
    "nearly tied": np.array([1.0, 1 - 1e-13, 1 - 2e-13, 0.2]),
    "all equal": np.full(7, -2.0),
    "many ties": RNG.integers(-3, 4, 100).astype(float),
    "one feature": np.array([-0.1]),
    "one far above": np.append(1e3, RNG.normal(size=2000)),
    "zero": np.zeros(4),
}
LAMS = [0.3, 1, 1.0001, 2, 3, 6.5, 20, 100, 1e4]


@pytest.mark.parametrize("name", PROBLEMS)
def test_reaches_cvxpys_objective(name):
    c = PROBLEMS[name]
    for lam, ours in zip(LAMS, constrained_weights(c, LAMS), strict=True):
        w = cp.Variable(c.size)
        best = cp.Problem(cp.Maximize(c @ w), [cp.norm1(w) <= lam**0.5, cp.norm2(w) <= 1]).solve()
        assert np.abs(ours).sum() <= lam**0.5 * (1 + 1e-9)
        assert np.linalg.norm(ours) <= 1 + 1e-9
        assert c @ ours == pytest.approx(best, rel=1e-6, abs=1e-7)


def test_lambda_one_keeps_a_single_feature():
    assert np.count_nonzero(constrained_weights(PROBLEMS["random"], [1])) == 1


def literal_two_medoids(values):
    def medoid(cluster, pick):
        costs = np.abs(cluster[:, None] - cluster).sum(axis=1)
        return pick(cluster[costs == costs.min()])

    high, low = values.max(), values.min()
    for _ in range(100):
        upper = np.abs(values - high) <= np.abs(values - low)
        if not upper.all():
            high, low = medoid(values[upper], max), medoid(values[~upper], min)
    return upper & (values > 0)


@given(st.lists(st.integers(-50, 50) | st.just(0), min_size=1, max_size=40))
def test_clustering_equals_literal_two_medoids(numbers):
    weights = np.array(numbers, dtype=float)
    assert upper_cluster(weights).tolist() == literal_two_medoids(np.abs(weights)).tolist()
