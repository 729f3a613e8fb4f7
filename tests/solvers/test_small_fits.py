import cvxpy as cp
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from omicpanel.solvers.calibration import calibrate
from omicpanel.solvers.ridge import ridge_logistic


@pytest.mark.parametrize("p", [1, 8, 90])
def test_ridge_equals_scikit_learn(p):
    rng = np.random.default_rng(p)
    x = rng.normal(size=(40, p))
    targets = np.array([x[:, 0] > 0, rng.random(40) < 0.2], dtype=float)
    for ours, y in zip(ridge_logistic(x, targets, 0.5), targets, strict=True):
        theirs = LogisticRegression(C=2, solver="newton-cholesky", tol=1e-12).fit(x, y)
        np.testing.assert_allclose(ours, np.append(theirs.intercept_, theirs.coef_), atol=1e-6)


@pytest.mark.parametrize("classes", [2, 4])
def test_calibration_equals_cvxpy_and_never_turns_a_score_round(classes):
    rng = np.random.default_rng(0)
    truth = np.eye(classes)[np.arange(40) % classes]
    targets = truth.T[int(classes == 2) :]
    signal = np.array([0, 1, 30, -2, *rng.normal(0, 0.3, 8)])[:, None, None]
    scores = rng.normal(size=(12, *targets.shape)) + signal * targets
    slopes, intercepts = calibrate(scores, targets, 0.2)
    assert not slopes[3].any()
    for score, ours, offset in zip(scores, slopes, intercepts, strict=True):
        a, b = cp.Variable(len(targets), nonneg=True), cp.Variable(len(targets))
        logits = cp.vstack(
            [np.zeros(40)] * (classes == 2) + [a[k] * s + b[k] for k, s in enumerate(score)]
        )
        loss = cp.sum(cp.log_sum_exp(logits, axis=0)) - cp.sum(cp.multiply(truth.T, logits))
        objective = loss + 0.1 * cp.sum_squares(a)
        best = cp.Problem(cp.Minimize(objective)).solve()
        a.value, b.value = ours, offset
        assert objective.value == pytest.approx(best, abs=1e-4)
