"""Performance figures from held-out predictions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from omicpanel.arrays import Flags, Floats, Ints

ROC_STEPS = 200


class HeldOut(NamedTuple):
    """One fold's true classes, and its probabilities as samples × classes."""

    labels: Ints
    probabilities: Floats


def scored_classes(n_classes: int) -> range:
    """The classes that are scored against the rest: of two, the positive one alone."""
    return range(n_classes == 2, n_classes)


def log_odds(logits: Floats) -> Floats:
    """Samples × classes: each class against the rest, in the order of its probability."""
    if logits.shape[1] == 1:
        return np.hstack([-logits, logits])
    rest = [np.logaddexp.reduce(np.delete(logits, k, 1), axis=1) for k in range(logits.shape[1])]
    return np.asarray(logits - np.transpose(rest))


def _sides(folds: Sequence[HeldOut], k: int) -> Iterator[tuple[Floats, Floats]]:
    """For each fold, class k's probability in its members and, sorted, in the others."""
    for labels, probabilities in folds:
        yield probabilities[labels == k, k], np.sort(probabilities[labels != k, k])


def _below(members: Floats, others: Floats) -> tuple[Ints, Ints]:
    """For each member, how many others score less, and how many score no more."""
    return np.searchsorted(others, members, "left"), np.searchsorted(others, members, "right")


def ordered_pairs(folds: Sequence[HeldOut]) -> tuple[Floats, Floats]:
    """Scored classes × folds: the pairs in the right order, ties counting half, and all pairs."""
    classes = scored_classes(folds[0].probabilities.shape[1])
    counts = [
        [(np.sum(_below(a, b)) / 2, a.size * b.size) for a, b in _sides(folds, k)] for k in classes
    ]
    right, pairs = np.moveaxis(np.array(counts), 2, 0)
    return right, pairs


def auc(right: Floats, pairs: Floats) -> float:
    """The mean over classes of the share of pairs in the right order; NaN if there are none."""
    paired = pairs.sum(axis=1) > 0
    shares = right[paired].sum(axis=1) / pairs[paired].sum(axis=1)
    return float(shares.mean()) if paired.any() else np.nan


def roc_curve(folds: Sequence[HeldOut], k: int) -> tuple[Floats, Floats] | None:
    """The folds' curves averaged vertically, weighted by their pairs, so its area is the AUC."""
    rates = np.linspace(0, 1, ROC_STEPS + 1)
    found, pairs = np.zeros(rates.size), 0
    for members, others in _sides(folds, k):
        less, no_more = _below(members, others)
        # A member is found once the others above it are called; across ties, gradually.
        called = rates[:, None] * others.size - (others.size - no_more)
        share = np.where(no_more > less, called / np.maximum(no_more - less, 1), called > -1e-9)
        found += others.size * share.clip(0, 1).sum(axis=1)
        pairs += members.size * others.size
    return (rates, found / pairs) if pairs else None


def pooled_metrics(held_out: HeldOut) -> dict[str, float]:
    """The figures of one repeat. With several classes, per-class ones are averaged."""
    labels, probabilities = held_out
    n, n_classes = probabilities.shape
    truth = np.eye(n_classes)[labels]
    confusion = truth.T @ np.eye(n_classes)[probabilities.argmax(axis=1)]
    hits, actual, called = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    everyone = scored_classes(n_classes)
    scored = [k for k in everyone if actual[k] > 0]
    agreement = n * hits.sum() - actual @ called
    spread = np.sqrt((n**2 - actual @ actual) * (n**2 - called @ called))
    return {
        "accuracy": hits.sum() / n,
        "balanced_accuracy": _mean_ratio(hits, actual),
        "sensitivity": _mean_ratio(hits[scored], actual[scored]),
        "specificity": _mean_ratio((n - actual - called + hits)[everyone], n - actual[everyone]),
        "f1": _mean_ratio(2 * hits[scored], (actual + called)[scored]),
        "mcc": agreement / spread if spread else 0.0,
        "kappa": agreement / (n**2 - actual @ called) if actual @ called < n**2 else np.nan,
        "pr_auc": mean([_average_precision(labels == k, probabilities[:, k]) for k in scored]),
        "brier": ((probabilities - truth)[:, everyone] ** 2).sum() / n,
    }


def mean(values: Sequence[float] | Floats) -> float:
    return float(np.mean(values)) if len(values) else np.nan


def _mean_ratio(parts: Floats, wholes: Floats) -> float:
    return mean(parts[wholes > 0] / wholes[wholes > 0])


def _average_precision(members: Flags, scores: Floats) -> float:
    def at_least(among: Floats) -> Ints:
        return among.size - np.searchsorted(np.sort(among), scores[members])

    return float(np.mean(at_least(scores[members]) / at_least(scores)))


def stability(frequencies: Sequence[float], n_folds: int, n_features: int) -> float:
    """Nogueira's index: 1 for the same list in every fold, about 0 for lists drawn at random."""
    shares = np.asarray(frequencies)
    mean_share = shares.sum() / n_features
    if n_folds < 2 or not 0 < mean_share < 1:
        return np.nan
    variance = n_folds / (n_folds - 1) * (shares * (1 - shares)).sum() / n_features
    return float(1 - variance / (mean_share * (1 - mean_share)))
