"""Accelerated proximal gradient for least squares, on a working set of features."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from omicpanel.arrays import Floats, Ints
from omicpanel.solvers.compiled import helper
from omicpanel.solvers.path import SparsePath, join_paths
from omicpanel.solvers.products import combine_rows, row_dots, soft_threshold


class LeastSquares(ABC):
    """A design, ready for any response. `share` is the part of λ that goes to the ℓ1 term."""

    def __init__(self, x: Floats, order: Ints) -> None:
        self._xt = np.ascontiguousarray(x.T, dtype=np.float64)
        self._order = order

    @abstractmethod
    def largest_lambda(self, y: Floats, share: float) -> float:
        """The least λ at which every coefficient is zero."""

    @abstractmethod
    def _solve(
        self, y: Floats, lams: Floats, share: float, tol: float, max_steps: int
    ) -> tuple[Floats, bool]:
        """Steps × features, in this solver's order, and whether every step converged."""

    def path(
        self, y: Floats, lams: Floats, share: float, tol: float = 2e-3, max_steps: int = 20_000
    ) -> SparsePath:
        """Solve for decreasing `lams`, until no optimality condition is off by over tol × λ."""
        if y.shape != self._xt.shape[1:]:
            raise ValueError("The response needs one value for each sample.")
        y, lams = (np.ascontiguousarray(v, dtype=np.float64) for v in (y, lams))
        solutions, converged = self._solve(y, lams, share, tol, max_steps)
        used = np.flatnonzero(solutions.any(axis=0))
        used = used[np.argsort(self._order[used])]
        return SparsePath(self._order[used], solutions[:, None, used], converged)

    def relative_paths(self, responses: Floats, fractions: Floats, share: float) -> SparsePath:
        """One output for each row of `responses`, at these fractions of its largest λ."""
        paths = [
            self.path(y, max(self.largest_lambda(y, share), 1e-8) * fractions, share)
            for y in responses
        ]
        return join_paths(paths, axis=1)


class Penalty(NamedTuple):
    """l1 ‖ω‖₁, plus fusion Σ |ω_j − ω_j−1| or else Σ l2[g] ‖ω_g‖₂, where g stops at ends[g]."""

    l1: float
    fusion: float
    ends: Ints
    l2: Floats


@helper
def _fuse(values: Floats, lam: float) -> None:
    """The prox of total variation, in place, by Johnson's dynamic programme.

    The derivative of the best cost up to each position is piecewise linear. Its knots lie in a
    double-ended queue, with the jumps of slope and offset at each.
    """
    n = values.size
    knots, slopes, offsets = np.empty(2 * n), np.empty(2 * n), np.empty(2 * n)
    lower, upper = np.empty(n), np.empty(n)
    first, last = n, n - 1
    for k in range(n):
        edge, level = lam if k > 0 else 0.0, -lam if k < n - 1 else 0.0
        slope, offset = 1.0, -values[k] - edge
        while first <= last and slope * knots[first] + offset < level:
            slope, offset, first = slope + slopes[first], offset + offsets[first], first + 1
        lower[k] = (level - offset) / slope
        if k == n - 1:
            break
        far_slope, far_offset = 1.0, -values[k] + edge
        while first <= last and far_slope * knots[last] + far_offset > lam:
            far_slope, far_offset = far_slope - slopes[last], far_offset - offsets[last]
            last -= 1
        upper[k] = (lam - far_offset) / far_slope
        first, last = first - 1, last + 1
        knots[first], slopes[first], offsets[first] = lower[k], slope, offset + lam
        knots[last], slopes[last], offsets[last] = upper[k], -far_slope, lam - far_offset
    for k in range(n - 1, -1, -1):
        values[k] = lower[k] if k == n - 1 else min(max(values[k + 1], lower[k]), upper[k])


@helper
def prox(values: Floats, penalty: Penalty, step: float) -> None:
    """Fuse, soft-threshold, then shrink each group by the norm of what is left."""
    if penalty.fusion > 0:
        _fuse(values, penalty.fusion * step)
    for m in range(values.size):
        values[m] = soft_threshold(values[m], penalty.l1 * step)
    start, ends = 0, penalty.ends
    for g in range(ends.size):
        total = 0.0
        for m in range(start, ends[g]):
            total += values[m] * values[m]
        limit = penalty.l2[g] * step
        factor = 1 - limit / np.sqrt(total) if total > limit * limit else 0.0
        for m in range(start, ends[g]):
            values[m] *= factor
        start = ends[g]


@helper
def residual_of(xt: Floats, y: Floats, rows: Ints, omega: Floats, out: Floats) -> None:
    combine_rows(xt, rows, rows.size, omega, out)
    for i in range(y.size):
        out[i] = y[i] - out[i]


@helper
def carry_on(solutions: Floats, lams: Floats, t: int) -> float:
    """Start step t from the last two solutions, which are nearly linear in λ. Returns the reach."""
    reach = 0.0
    if t > 1 and lams[t - 2] > lams[t - 1]:
        reach = min(1.0, (lams[t - 1] - lams[t]) / (lams[t - 2] - lams[t - 1]))
    for m in range(solutions.shape[1] if t > 0 else 0):
        last = solutions[t - 1, m]
        guess = last + reach * (last - solutions[t - 2, m])
        solutions[t, m] = guess if guess * last > 0 else 0.0
    return reach


@helper
def descend(
    xt: Floats,
    y: Floats,
    rows: Ints,
    omega: Floats,
    penalty: Penalty,
    curvature: float,
    limit: float,
    max_steps: int,
) -> tuple[float, int]:
    """Minimise over the given rows, in place. Returns the last curvature and the steps taken."""
    n, size = y.size, rows.size
    residual, pull, trial = np.empty(n), np.empty(size), np.empty(size)
    residual_of(xt, y, rows, omega, residual)
    row_dots(xt, rows, size, residual, pull)
    # Residual and gradient are linear in ω, so they are extrapolated with it, at no product.
    ahead, ahead_residual, ahead_pull = omega.copy(), residual.copy(), pull.copy()
    new_residual, new_pull = np.empty(n), np.empty(size)
    age = 0
    for steps in range(1, max_steps + 1):
        step = 1 / curvature
        for m in range(size):
            trial[m] = ahead[m] + step * ahead_pull[m]
        prox(trial, penalty, step)
        residual_of(xt, y, rows, trial, new_residual)
        bend = length = turn = 0.0
        for i in range(n):
            bend += (new_residual[i] - ahead_residual[i]) ** 2
        for m in range(size):
            length += (trial[m] - ahead[m]) ** 2
            turn += (ahead[m] - trial[m]) * (trial[m] - omega[m])
        if length > 0 and bend > curvature * length:
            curvature = max(1.5 * curvature, bend / length)
            continue
        row_dots(xt, rows, size, new_residual, new_pull)
        age = 0 if turn > 0 else age + 1
        momentum = age / (age + 3)
        broken = 0
        for m in range(size):
            subgradient = curvature * (ahead[m] - trial[m]) + ahead_pull[m] - new_pull[m]
            broken += abs(subgradient) > limit
        for m in range(size):
            ahead[m] = trial[m] + momentum * (trial[m] - omega[m])
            omega[m] = trial[m]
        if broken == 0:
            return curvature, steps
        for m in range(size):
            ahead_pull[m] = new_pull[m] + momentum * (new_pull[m] - pull[m])
            pull[m] = new_pull[m]
        for i in range(n):
            ahead_residual[i] = new_residual[i] + momentum * (new_residual[i] - residual[i])
            residual[i] = new_residual[i]
        curvature *= 0.93
    return curvature, max_steps
