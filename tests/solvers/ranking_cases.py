"""Inputs for the tests of the published rankings."""

import numpy as np
import pytest

PLANTED = set(range(40, 46))


def standardised(x):
    x = np.asfortranarray((x - x.mean(axis=0)) / x.std(axis=0))
    x.flags.writeable = False
    return x


def top(scores, count):
    return set(np.argsort(-scores, kind="stable")[:count].tolist())


def planted(classes):
    """Noise, but for the PLANTED features, each raised in one class. Not standardised."""
    labels = np.arange(60) % classes
    raw = np.random.default_rng(classes).normal(size=(60, 300))
    for feature in PLANTED:
        raw[labels == feature % classes, feature] += 4
    return raw, labels


def graded(classes, n=23, p=40):
    """Correlated features, with class effects of many sizes and classes of unequal size."""
    rng = np.random.default_rng(classes)
    labels = rng.permutation(np.arange(n) % (classes + 1) % classes)
    effects = rng.normal(size=(classes, p)) * rng.uniform(0, 2, p)
    shared = np.outer(rng.normal(size=n), rng.normal(size=p))
    return standardised(rng.normal(size=(n, p)) + shared + effects[labels]), labels


def _awkward_cases():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(12, 30))
    halves = np.arange(12) % 2
    binary = rng.permuted(np.tile(halves, (80, 1)), axis=1).T
    cases = {
        "one feature": (noise[:, :1], halves),
        "four samples": (noise[:4], halves[:4]),
        "a class of one": (noise, np.append(halves[:-1], 2)),
        "only classes of one": (noise[:4], np.arange(4)),
        "duplicated": (np.tile(noise, 3), halves),
        "all the same": (np.tile(noise[:, :1], 5), halves),
        "binary": (binary, np.arange(12) % 3),
        "zero-inflated": (np.where(noise >= np.sort(noise, axis=0)[-2], noise, 0), halves),
        "the labels themselves": (np.column_stack([halves, -halves]), halves),
        "equal class means": (np.array([[1, 1, 0, 0, -1, -1]]).T, halves[:6]),
    }
    return [pytest.param(standardised(x), labels, id=name) for name, (x, labels) in cases.items()]


awkward = pytest.mark.parametrize(("x", "labels"), _awkward_cases())
two_and_three_classes = pytest.mark.parametrize("classes", [2, 3])


def assert_one_finite_score_each(scores, x):
    assert scores.shape == (x.shape[1],)
    assert scores.dtype == np.float64
    assert np.isfinite(scores).all()
