import cvxpy as cp
import numpy as np
import pytest

from cases import standardised
from omicpanel.solvers.fused import FusedLasso, correlation_order


@pytest.mark.parametrize("share", [0.05, 0.5, 1])
@pytest.mark.parametrize(("n", "p", "copies"), [(30, 120, 1), (30, 20, 3), (50, 6, 1), (8, 1, 1)])
def test_reaches_cvxpys_objective(n, p, copies, share):
    rng = np.random.default_rng(p)
    x = np.tile(rng.normal(size=(n, p)) + rng.normal(size=(n, 1)), copies)
    if copies > 1:
        x[:, 2] = 0
    x, y, order = standardised(x), np.arange(n) % 2 - 0.5, rng.permutation(p * copies)
    solver = FusedLasso(x, order)
    lams = solver.largest_lambda(y, share) * np.geomspace(1, 0.01, 20)
    path = solver.path(y, lams, share)
    assert path.converged
    assert path.coefficients[:2].any(axis=(1, 2)).tolist() == [False, True]
    for step in (0, 4, 11, 19):
        omega = cp.Variable(x.shape[1])
        jumps = cp.norm1(cp.diff(omega[order])) if p > 1 else 0
        penalty = share * cp.norm1(omega) + (1 - share) * jumps
        objective = cp.sum_squares(y - x @ omega) / 2 + lams[step] * penalty
        best = cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
        omega.value = path.dense(x.shape[1])[step, 0]
        assert objective.value == pytest.approx(best, rel=1e-4)


def test_correlated_features_become_neighbours():
    rng = np.random.default_rng(0)
    blocks = np.arange(40) % 4
    x = standardised(rng.normal(size=(60, 4))[:, blocks] + rng.normal(0, 0.5, (60, 40)))
    assert np.count_nonzero(np.diff(blocks[correlation_order(x)])) == 3
