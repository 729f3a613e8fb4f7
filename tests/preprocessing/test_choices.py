import numpy as np
import pytest

from cases import planted, training_set
from omicpanel import InputError, nested_cv
from omicpanel.methods.registry import METHODS

QUICK = {"repeats": 1, "outer_folds": 2, "inner_folds": 3}


@pytest.mark.parametrize("classes", [2, 3])
def test_every_method_honours_the_users_choices(classes):
    X, y = planted(classes=classes, effect=3)
    X["g1"] -= 6
    candidates = [f"G{j}" for j in range(40)]
    features = {"force": ["g100"], "exclude": "g0", "candidates": [*candidates, "unmeasured"]}
    options = {"filter": {"min_abundance": 7, "top": 20}, "tuning": {"max_features": 4}}
    results = nested_cv(X, y, ["all"], features=features, **options, **QUICK)
    assert results.summary.method.tolist() == list(METHODS)
    folds = results.selections.groupby(["method", "fold"]).feature.apply(set).tolist()
    assert len(folds) == 2 * len(METHODS)
    for chosen in folds + [set(panel.features) for panel in results.panels.values()]:
        assert "g100" in chosen
        assert chosen - {"g100"} <= {f"g{j}" for j in range(2, 40)}
        assert len(chosen) <= 4
    assert results.notes.note.str.contains("not in the matrix: unmeasured").any()


@pytest.mark.parametrize("classifier", ["auto", "svm"])
def test_a_forced_feature_stays_on_noise(classifier):
    options = {
        "features": {"force": ["g7"]},
        "tuning": {"max_features": 1, "classifier": classifier},
    }
    assert (
        nested_cv(*planted(effect=0), **options, **QUICK).selections.feature.tolist() == ["g7"] * 2
    )


def test_the_abundance_floor_is_in_the_matrixs_units():
    X, y = planted(p=3, effect=0)
    X = 2**X * [1, 0.01, 0.01]
    X.loc[y == "c1", "g2"] *= 100
    assert training_set(X, y, log="yes", filter={"min_abundance": 50}).filter.columns.tolist() == [
        0,
        2,
    ]


@pytest.mark.parametrize(
    "text", ["g3\ng5\n", "gene,why\r\nG3,known\r\n\r\ng5,new", "g3, g5", "My genes\ng3\ng5\nP1;P2"]
)
def test_a_list_may_be_a_file(tmp_path, text):
    (tmp_path / "list.txt").write_text(text)
    training = training_set(*planted(), features={"candidates": tmp_path / "list.txt"})
    assert training.filter.columns.tolist() == [3, 5]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"features": {"force": "g1,nope"}}, "no feature nope"),
        ({"features": {"exclude": "g1,nope"}}, "no feature nope"),
        ({"features": {"candidates": "nope"}}, "no feature nope"),
        ({"features": {"force": "g1", "exclude": "g1"}}, "Both forced in and excluded: g1"),
        ({"features": {"force": "g1,g2"}, "tuning": {"max_features": 1}}, "max_features is 1"),
    ],
)
def test_contradictory_choices_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        nested_cv(*planted(), **options)


def test_a_method_refuses_more_features_than_its_limit():
    with pytest.raises(InputError, match="fused_lasso takes at most 8,000 features"):
        nested_cv(np.zeros((10, 9000)), np.arange(10) % 2, ["fused_lasso"], filter={"top": None})
