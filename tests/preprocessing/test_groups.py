import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from cases import planted, training_set
from omicpanel import InputError, nested_cv

MODULES = np.arange(60) % 5


def modular():
    rng = np.random.default_rng(0)
    return rng.normal(size=(40, 5))[:, MODULES] + rng.normal(0, 0.4, (40, 60)), np.arange(40) % 2


@pytest.mark.parametrize(
    "groups", [{"clusters": 5}, {"kind": "silhouette"}, {"kind": "cosine", "neighbours": 4}]
)
def test_planted_modules_are_found(groups):
    assert adjusted_rand_score(training_set(*modular(), groups=groups).groups, MODULES) == 1


def test_a_representative_is_the_feature_nearest_its_clusters_centre():
    x = pd.DataFrame(training_set(*modular()).x.T)
    nearest = (
        ((x - x.groupby(MODULES).transform("mean")) ** 2).sum(axis=1).groupby(MODULES).idxmin()
    )
    kept = training_set(*modular(), filter={"representatives": 5}).filter.columns
    assert kept.tolist() == sorted(nearest)


def test_a_gene_goes_to_its_smallest_set(tmp_path):
    gmt = tmp_path / "sets.gmt"
    gmt.write_text("big\t\tg0\tg1\tg2\tg3\r\n\r\nsmall\turl\tG1,1.0\tg2\t\t\r\ntwin\t\tg2\tg4\r\n")
    groups = training_set(*planted(p=7), groups={"gmt": gmt}).groups
    assert adjusted_rand_score(groups, [0, 1, 1, 0, 2, 3, 4]) == 1
    gmt.write_text("other\t\tTP53\tEGFR\n")
    with pytest.raises(InputError, match="Both must name genes in one way"):
        nested_cv(*planted(), ["msgl"], groups={"gmt": gmt})
