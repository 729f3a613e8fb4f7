"""Sparse partial least squares discriminant analysis, as R's spls package defines it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from omicpanel.arrays import Floats, Ints

_MAX_ROUNDS = 100


class SplsdaFit(NamedTuple):
    """On the selected `columns`, as outputs × columns: the PLS regression and its LDA."""

    columns: Ints
    regression: Floats
    discriminants: Floats


def splsda_path(x: Floats, targets: Floats, eta: float, components: int) -> Iterator[SplsdaFit]:
    """The fits with 1, 2, … components. x is centred; `targets` are outputs × samples."""
    y = targets - targets.mean(axis=1, keepdims=True)
    covariances = x.T @ y.T
    working, selected = covariances, np.zeros(x.shape[1], dtype=bool)
    for k in range(1, components + 1):
        selected |= _direction(working, eta) != 0
        columns = np.flatnonzero(selected)
        weights, scores = _simpls(x[:, columns], covariances[columns], k)
        loadings = y @ scores.T
        yield SplsdaFit(columns, loadings @ weights, _lda(loadings, targets) @ weights)
        # Deflating the selected columns of x changes its covariances with y in just this way.
        basis = np.linalg.qr(weights.T)[0]
        working = covariances.copy()
        working[columns] -= basis @ (basis.T @ covariances[columns])
        working[np.abs(working) < 1e-10 * np.abs(covariances).max()] = 0


def _sparsen(values: Floats, eta: float) -> Floats:
    limit = eta * np.abs(values).max()
    sparse: Floats = values - values.clip(-limit, limit)
    return sparse


def _direction(z: Floats, eta: float) -> Floats:
    if z.shape[1] == 1:
        return _sparsen(z[:, 0], eta)
    z = z / (np.median(np.abs(z)) or 1.0)
    # A constant start is lost where the covariances cancel; any row of z serves then.
    start = z.sum(axis=0) if z.sum(axis=0).any() else z[np.abs(z).sum(axis=1).argmax()]
    inner, direction = z.T @ z, np.full(len(z), 10.0)
    for _ in range(_MAX_ROUNDS):
        # With M = zzᵀ and start = zᵀc, this is M times the unit vector along Mc.
        length = np.sqrt(max(start @ inner @ start, 0)) or 1.0
        previous, direction = direction, _sparsen(z @ (inner @ start / length), eta)
        if np.abs(direction - previous).max() <= 1e-4:
            break
        start = direction @ z
    return direction


def _simpls(x: Floats, covariances: Floats, components: int) -> tuple[Floats, Floats]:
    """Weights and orthonormal scores, in rows; fewer than asked for where the rank runs out."""
    weights, scores, loadings = (
        np.zeros((components, size)) for size in (*x.shape[::-1], x.shape[1])
    )
    floor = 1e-16 * np.vdot(covariances, covariances)
    for a in range(components):
        if a == x.shape[1] or np.vdot(covariances, covariances) <= floor:
            return weights[:a], scores[:a]
        weight = covariances[:, 0]
        if covariances.shape[1] > 1:
            weight = covariances @ np.linalg.eigh(covariances.T @ covariances)[1][:, -1]
        score = x @ weight
        length = np.sqrt(score @ score)
        weights[a], scores[a] = weight / length, score / length
        loading = scores[a] @ x
        loading -= (loadings[:a] @ loading) @ loadings[:a]
        loadings[a] = loading / np.sqrt(loading @ loading)
        covariances = covariances - loadings[a, :, None] * (loadings[a] @ covariances)
    return weights, scores


def _lda(sums: Floats, targets: Floats) -> Floats:
    """LDA's linear terms, from each class's sum of scores. With two classes, their difference."""
    n, sizes = targets.shape[1], targets.sum(axis=1)
    if two := len(targets) == 1:
        sums, sizes = np.vstack([-sums, sums]), np.append(n - sizes, sizes)
    means = sums / sizes[:, None]
    # The scores are orthonormal, so their total scatter is the identity.
    within = (1 + 1e-12) * np.eye(sums.shape[1]) - means.T @ sums
    terms = np.asarray(np.linalg.solve(within, means.T).T, np.float64) * max(n - len(sizes), 1)
    return terms[1:] - terms[:1] if two else terms
