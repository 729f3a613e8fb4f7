"""sPLS-DA, scored by its own linear discriminants."""

from collections.abc import Sequence

from omicpanel.methods.candidates import Candidates, grid_points
from omicpanel.preprocessing.training import TrainingSet
from omicpanel.solvers.path import SparsePath, join_paths
from omicpanel.solvers.splsda import splsda_path


def splsda(training: TrainingSet, eta: Sequence[float], components: Sequence[int]) -> Candidates:
    paths = []
    for threshold in eta:
        fits = list(splsda_path(training.x, training.targets, threshold, max(components)))
        paths += [
            SparsePath(fits[k - 1].columns, fits[k - 1].discriminants[None]) for k in components
        ]
    grid = grid_points(eta=eta, components=components)
    return Candidates.from_path(grid, join_paths(paths, axis=0))
