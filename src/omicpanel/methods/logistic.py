"""The logistic lasso and elastic net."""

from collections.abc import Sequence

import numpy as np

from omicpanel.methods.candidates import Candidates, descending, grid_points
from omicpanel.preprocessing.training import TrainingSet
from omicpanel.solvers.logistic import largest_lambda, logistic_path
from omicpanel.solvers.path import join_paths


def elastic_net(
    training: TrainingSet, lam: Sequence[float], l1_share: Sequence[float] = (1.0,)
) -> Candidates:
    """`lam` is relative to this training set's largest λ, so no other sample shapes the path."""
    x, targets, fractions = training.x, training.targets, descending(lam)
    paths, intercepts = [], []
    for share in l1_share:
        largest = max(largest_lambda(x, targets, share), 1e-8)
        path, offsets = logistic_path(x, targets, largest * fractions, share)
        paths.append(path)
        intercepts.append(offsets)
    grid = grid_points(l1_share=l1_share, lam=fractions)
    return Candidates.from_path(grid, join_paths(paths, axis=0), np.concatenate(intercepts))
