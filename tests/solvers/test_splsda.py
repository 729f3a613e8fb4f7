import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from omicpanel.solvers.splsda import splsda_path


def reference(shared, name):
    return pd.read_csv(shared / "reference" / f"{name}.tsv", sep="\t")


@pytest.mark.parametrize("eta", [0.3, 0.5, 0.7, 0.9])
def test_two_classes_match_r(shared, eta):
    X, y = reference(shared, "X"), reference(shared, "y").y.to_numpy(float)
    x = ((X - X.mean()) / X.std()).to_numpy()
    coefficients, fitted = (reference(shared, f"splsda_{name}") for name in ("coef", "fitted"))
    for k, fit in enumerate(splsda_path(x, y[None], eta, 3), 1):
        expected = coefficients.query(f"eta == {eta} and K == {k}")
        assert X.columns[fit.columns].tolist() == expected.feature.tolist()
        np.testing.assert_allclose(fit.regression[0], expected.beta_pls, atol=1e-10)
        ratios = fit.discriminants[0] / expected.coef_lda
        np.testing.assert_allclose(ratios, ratios.mean(), rtol=1e-6)
        scores = x[:, fit.columns] @ fit.discriminants[0]
        middle = (scores[y == 1].mean() + scores[y == 0].mean()) / 2
        posterior = expit(scores - middle + np.log(y.mean() / (1 - y.mean())))
        expected = fitted.query(f"eta == {eta} and K == {k}").posterior_1
        np.testing.assert_allclose(posterior, expected, atol=1e-8)


@pytest.mark.parametrize("eta", [0.3, 0.5, 0.7, 0.9])
def test_three_classes_match_r(shared, eta):
    X, y = reference(shared, "X"), reference(shared, "y").y_3class
    x, coefficients = ((X - X.mean()) / X.std()).to_numpy(), reference(shared, "splsda_3class_coef")
    for k, fit in enumerate(splsda_path(x, np.eye(3)[y].T, eta, 3), 1):
        expected = coefficients.query(f"eta == {eta} and K == {k}")
        assert X.columns[fit.columns].tolist() == expected.feature.tolist()
        np.testing.assert_allclose(fit.regression.T, expected.filter(like="beta"), atol=1e-10)
