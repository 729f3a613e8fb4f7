"""`compact`: the features that stand out along an elastic-net path, refitted by ridge."""

import numpy as np

from omicpanel.arrays import Floats
from omicpanel.methods.candidates import Candidates
from omicpanel.preprocessing.filters import top_positions
from omicpanel.preprocessing.training import TrainingSet
from omicpanel.solvers.logistic import largest_lambda, logistic_path

_SHORTLIST = 200
_FRACTIONS = np.geomspace(0.85, 0.1, 10)
_LEADERS = 4
# The sparser and the denser candidate: their cuts and their caps, relative to the usual one's.
_CUTS, _CAPS = np.array([1.6, 1, 0.45]), np.array([1 / 6, 1, 5 / 3])


def compact(
    training: TrainingSet, l1_share: float, cut: float, cap: int, handicap: float, ridge: float
) -> Candidates:
    """Cutting at a share of the leaders' area, not at a count, ends a list at its natural gap."""
    scales, targets = training.filter.scales, training.targets
    # Among many features, one that barely varies owes its score to chance more often.
    trust = 2 * scales / (scales + np.median(scales))
    pulls = np.abs((targets - targets.mean(axis=1, keepdims=True)) @ training.x) * trust
    # With several classes each list has the others' help, so each may be shorter.
    caps = np.ceil(_CAPS * cap * (1 if len(targets) == 1 else 2 / 3)).astype(np.int64)
    selected = np.zeros((caps.size, scales.size), dtype=bool)
    scores, converged = np.full(scales.size, -np.inf), True
    for target, pull in zip(targets, pulls, strict=True):
        shortlist = np.sort(top_positions(pull, _SHORTLIST))
        areas, solved = _areas(training.x[:, shortlist] * trust[shortlist], target, l1_share)
        # Features that never enter the path follow by their pull on it.
        order = np.lexsort((-pull[shortlist], -areas))
        best, areas = shortlist[order], areas[order]
        standing_out = areas >= np.maximum(cut * _CUTS[:, None] * areas[:_LEADERS].mean(), 1e-12)
        for row, size in zip(selected, standing_out.sum(axis=1).clip(1, caps), strict=True):
            row[best[:size]] = True
        scores[best] = np.maximum(scores[best], -np.arange(best.size))
        converged &= solved
    unlisted = np.isinf(scores)
    scores[unlisted] = -_SHORTLIST - 1 / (1 + pulls.max(axis=0)[unlisted])
    columns = np.flatnonzero(selected.any(axis=0))
    columns = columns[top_positions(scores[columns], columns.size)]
    return Candidates(
        {"cut": cut * _CUTS},
        columns,
        selected[:, columns],
        scores=scores,
        converged=converged,
        handicaps=np.array([handicap, 1, handicap]),
        ridge=ridge,
    )


def _areas(x: Floats, target: Floats, l1_share: float) -> tuple[Floats, bool]:
    """Each feature's summed coefficient along the path."""
    lams = max(largest_lambda(x, target[None], l1_share), 1e-8) * _FRACTIONS
    path, _ = logistic_path(x, target[None], lams, l1_share, tol=0.01)
    return np.abs(path.dense(x.shape[1])[:, 0]).sum(axis=0), path.converged


def best_single(training: TrainingSet) -> Candidates:
    return Candidates.from_ranking(training.filter.scores, [1])
