import numpy as np
import pytest
from sklearn.feature_selection import f_classif

from cases import planted, standardised, training_set


@pytest.mark.parametrize("impute", ["median", "minimum"])
@pytest.mark.parametrize("classes", [2, 3])
def test_equals_imputing_scaling_and_ranking_by_hand(classes, impute):
    X, y = planted(classes=classes, missing=0.3)
    training = training_set(X, y, filter={"top": 30, "impute": impute})
    detected = X.loc[:, (X.notna().groupby(y).mean() >= 0.7).any()]
    filled = detected.fillna(detected.median() if impute == "median" else detected.min())
    scores = f_classif(filled, y)[0]
    best = np.sort(np.argsort(-scores)[:30])
    assert X.columns[training.filter.columns].tolist() == filled.columns[best].tolist()
    np.testing.assert_allclose(training.filter.scores, scores[best])
    np.testing.assert_allclose(training.x, standardised(filled.to_numpy()[:, best]), atol=1e-10)


def test_the_awmsgl_papers_f_score():
    X, y = planted(n=45)
    by_class = X.groupby(y)
    expected = ((by_class.mean() - X.mean()) ** 2).sum() / by_class.var().sum()
    np.testing.assert_allclose(
        training_set(X, y, filter={"score": "awmsgl"}).filter.scores, expected
    )


def test_the_variance_filter_keeps_the_upper_quantile():
    X, y = planted()
    kept = training_set(X, y, filter={"variance_quantile": 0.8}).filter.columns
    assert kept.tolist() == sorted(np.argsort(X.var().to_numpy())[-24:])


def test_a_feature_seen_in_one_class_only_is_kept_and_ties_go_by_order():
    X, y = planted(p=6, effect=0)
    X.loc[y == "c0", "g4"] = np.nan
    assert 4 in training_set(X, y).filter.columns
    X["g1"] = X["g3"] = X["g5"] = (y == "c1") * 0.1
    assert training_set(X, y, filter={"top": 2}).filter.columns.tolist() == [1, 3]


def test_a_subset_or_other_labels_learn_anew():
    X, y = planted()
    whole = training_set(X, y, filter={"top": 3})
    assert whole.filter.columns.tolist() == [0, 1, 2]
    assert whole.relabelled(np.arange(48) // 24, "shuffled").filter.columns.tolist() != [0, 1, 2]
    half = whole.subset(np.arange(24), "half")
    np.testing.assert_allclose(half.filter.means, X.iloc[:24, half.filter.columns].mean())
