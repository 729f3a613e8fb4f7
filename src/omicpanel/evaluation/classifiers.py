"""Give each of a method's candidates a model: its own, or one refitted on its features."""

from dataclasses import dataclass

import numpy as np

from omicpanel.arrays import Floats, Ints
from omicpanel.methods.candidates import Candidates
from omicpanel.models import LinearModel
from omicpanel.preprocessing.training import TrainingSet
from omicpanel.solvers.newton import ridge_logistic


@dataclass(frozen=True)
class LinearFits:
    """Linear scores of all candidates. With `intercepts` they are logits as they stand."""

    candidates: Candidates
    weights: Floats
    intercepts: Floats | None = None

    @property
    def needs_calibration(self) -> bool:
        return self.intercepts is None

    def scores(self, z: Floats) -> Floats:
        """Candidates × outputs × samples, from standardised values of the candidates' columns."""
        flat = self.weights.reshape(self.weights.shape[0] * self.weights.shape[1], -1)
        scores = (flat @ z.T).reshape(*self.weights.shape[:2], len(z))
        return scores if self.intercepts is None else scores + self.intercepts[:, :, None]

    def model(self, index: int, slopes: Floats) -> tuple[Ints, LinearModel]:
        """A candidate's columns of `x`, strongest first, and its model of them."""
        weights = self.weights[index]
        strength = np.abs(slopes[:, None] * weights).max(axis=0)
        order = np.lexsort((self.candidates.columns, -strength))[: np.count_nonzero(strength)]
        intercepts = np.zeros(len(weights)) if self.intercepts is None else self.intercepts[index]
        return self.candidates.columns[order], LinearModel(weights[:, order], intercepts)


Fits = LinearFits


def fit_models(candidates: Candidates, training: TrainingSet) -> Fits:
    tuning = training.settings.tuning
    candidates = candidates.capped(tuning.max_features)
    if candidates.weights is not None and candidates.intercepts is not None:
        return LinearFits(candidates, candidates.weights, candidates.intercepts)
    z, weights = training.x[:, candidates.columns], candidates.weights
    if weights is None:
        weights = _ridge_weights(candidates, z, training.targets, tuning.ridge)
    # One calibration serves all training sets, so their scores need one scale.
    spread = LinearFits(candidates, weights).scores(z).std(axis=2, keepdims=True)
    return LinearFits(candidates, weights / np.where(spread > 1e-12, spread, np.inf))


def _ridge_weights(candidates: Candidates, z: Floats, targets: Floats, penalty: float) -> Floats:
    """Each class against the rest, each candidate starting from the one before."""
    fits = np.zeros((len(candidates.selected), len(targets), 1 + z.shape[1]))
    for i, selected in enumerate(candidates.selected):
        terms = np.append(True, selected)
        if i > 0 and np.array_equal(selected, candidates.selected[i - 1]):
            fits[i] = fits[i - 1]
        else:
            start = fits[i - 1][:, terms]
            fits[i][:, terms] = ridge_logistic(z[:, selected], targets, penalty, start)
    return fits[:, :, 1:]
