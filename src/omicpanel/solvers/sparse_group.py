"""The least-squares sparse group lasso, by accelerated proximal gradient on a working set.

min ½‖y − Xω‖² + λ (1 − share) Σ_g weight_g ‖ω_g‖₂ + λ share ‖ω‖₁
"""

import numpy as np

from omicpanel.arrays import Flags, Floats, Ints
from omicpanel.solvers.compiled import FLOAT, INDICES, INT, MATRIX, VECTOR, helper, kernel
from omicpanel.solvers.path import SparsePath, join_paths
from omicpanel.solvers.products import combine_rows, row_dots, soft_threshold

# Features this near to entering join the working set, which saves most second passes.
_MARGIN = 0.97


class SparseGroupLasso:
    """A design and its groups, ready for any response and penalty.

    `groups` gives each column's group, numbered from 0, and `weights` each group's weight.
    """

    def __init__(self, x: Floats, groups: Ints, weights: Floats) -> None:
        if groups.shape != x.shape[1:] or not 0 <= groups.min() <= groups.max() < weights.size:
            raise ValueError("Each column needs a group, and each group a weight.")
        self._xt = np.ascontiguousarray(x.T, dtype=np.float64)
        self._members = np.argsort(groups, kind="stable")
        self._starts = np.searchsorted(groups[self._members], np.arange(weights.size + 1))
        self._weights = np.ascontiguousarray(weights, dtype=np.float64)

    def largest_lambda(self, y: Floats, share: float) -> float:
        """The least λ at which every coefficient is zero."""
        pull = (self._xt @ y)[self._members]
        return _largest_lambda(pull, self._starts, self._weights, share)

    def relative_paths(self, responses: Floats, fractions: Floats, share: float) -> SparsePath:
        """One output for each row of `responses`, at these fractions of its largest λ."""
        tops = (max(self.largest_lambda(y, share), 1e-8) for y in responses)
        paths = [
            self.path(y, top * fractions, share) for y, top in zip(responses, tops, strict=True)
        ]
        return join_paths(paths, axis=1)

    def path(
        self, y: Floats, lams: Floats, share: float, tol: float = 2e-3, max_steps: int = 20_000
    ) -> SparsePath:
        """Solve for decreasing `lams`, until no optimality condition is off by over tol × λ."""
        if y.shape != self._xt.shape[1:]:
            raise ValueError("The response needs one value for each sample.")
        y, lams = (np.ascontiguousarray(v, dtype=np.float64) for v in (y, lams))
        grouping = self._members, self._starts, self._weights
        solutions, converged = _path(self._xt, y, *grouping, lams, share, tol, max_steps)
        used = np.flatnonzero(solutions.any(axis=0))
        used = used[np.argsort(self._members[used])]
        return SparsePath(self._members[used], solutions[:, None, used], converged)


@helper
def _enters(pull: Floats, start: int, stop: int, l1: float, l2: float) -> bool:
    """Whether a group at zero breaks its optimality condition."""
    total = 0.0
    for m in range(start, stop):
        total += soft_threshold(pull[m], l1) ** 2
    return total > l2 * l2


@kernel(VECTOR, INDICES, VECTOR, FLOAT)
def _largest_lambda(pull: Floats, starts: Ints, weights: Floats, share: float) -> float:
    largest = 0.0
    for g in range(weights.size):
        start, stop, rest = starts[g], starts[g + 1], (1 - share) * weights[g]
        if not _enters(pull, start, stop, largest * share, largest * rest):
            continue
        low, high = largest, 0.0
        for m in range(start, stop):
            high += abs(pull[m]) / (share + rest)
        for _ in range(60):
            middle = (low + high) / 2
            if _enters(pull, start, stop, middle * share, middle * rest):
                low = middle
            else:
                high = middle
        largest = high
    # The slack keeps rounding from letting a feature in at the path's first step.
    return largest * (1 + 1e-10)


@helper
def _admit(
    pull: Floats, omega: Floats, starts: Ints, weights: Floats, l1: float, l2: float, inside: Flags
) -> int:
    """Add to the working set each zero coefficient that would move, and count them."""
    added = 0
    for g in range(weights.size):
        start, stop = starts[g], starts[g + 1]
        live = False
        for m in range(start, stop):
            live |= omega[m] != 0.0
        if live or _enters(pull, start, stop, l1, l2 * weights[g]):
            for m in range(start, stop):
                if not inside[m] and abs(pull[m]) > l1:
                    inside[m] = True
                    added += 1
    return added


@helper
def _prox(values: Floats, ends: Ints, l2: Floats, l1: float, step: float) -> None:
    """Soft-threshold, then shrink each group by the norm of what is left."""
    for m in range(values.size):
        values[m] = soft_threshold(values[m], l1 * step)
    start = 0
    for g in range(ends.size):
        total = 0.0
        for m in range(start, ends[g]):
            total += values[m] * values[m]
        limit = l2[g] * step
        factor = 1 - limit / np.sqrt(total) if total > limit * limit else 0.0
        for m in range(start, ends[g]):
            values[m] *= factor
        start = ends[g]


@helper
def _descend(
    xt: Floats,
    y: Floats,
    rows: Ints,
    omega: Floats,
    penalty: tuple[Ints, Floats, float],
    curvature: float,
    limit: float,
    max_steps: int,
) -> tuple[float, int]:
    """Minimise over the given rows, in place. Returns the last curvature and the steps taken."""
    n, size = y.size, rows.size
    ends, l2, l1 = penalty
    residual, pull, trial = np.empty(n), np.empty(size), np.empty(size)
    combine_rows(xt, rows, size, omega, residual)
    for i in range(n):
        residual[i] = y[i] - residual[i]
    row_dots(xt, rows, size, residual, pull)
    # Residual and gradient are linear in ω, so they are extrapolated with it, at no product.
    ahead, ahead_residual, ahead_pull = omega.copy(), residual.copy(), pull.copy()
    new_residual, new_pull = np.empty(n), np.empty(size)
    age = 0
    for steps in range(1, max_steps + 1):
        step = 1 / curvature
        for m in range(size):
            trial[m] = ahead[m] + step * ahead_pull[m]
        _prox(trial, ends, l2, l1, step)
        combine_rows(xt, rows, size, trial, new_residual)
        bend = length = turn = 0.0
        for i in range(n):
            new_residual[i] = y[i] - new_residual[i]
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


@kernel(MATRIX, VECTOR, INDICES, INDICES, VECTOR, VECTOR, FLOAT, FLOAT, INT)
def _path(
    xt: Floats,
    y: Floats,
    members: Ints,
    starts: Ints,
    weights: Floats,
    lams: Floats,
    share: float,
    tol: float,
    max_steps: int,
) -> tuple[Floats, bool]:
    """Solutions in the order of `members`, where each group is one slice."""
    p, n = xt.shape
    solutions = np.zeros((lams.size, p))
    pull, packed, residual = np.empty(p), np.empty(p), np.empty(n)
    inside, rows = np.empty(p, np.bool_), np.empty(p, np.int64)
    ends, group_l2 = np.empty(weights.size, np.int64), np.empty(weights.size)
    row_dots(xt, members, p, y, pull)
    curvature, converged, earlier_pull = 1e-12, True, pull.copy()
    for t in range(lams.size):
        omega, l1, l2 = solutions[t], lams[t] * share, lams[t] * (1 - share)
        # Solution and gradient are nearly linear in λ: carry both on from the last two steps.
        reach = 0.0
        if t > 1 and lams[t - 2] > lams[t - 1]:
            reach = min(1.0, (lams[t - 1] - lams[t]) / (lams[t - 2] - lams[t - 1]))
        for m in range(p if t > 0 else 0):
            last = solutions[t - 1, m]
            guess = last + reach * (last - solutions[t - 2, m])
            omega[m] = guess if guess * last > 0 else 0.0
            pull[m], earlier_pull[m] = pull[m] + reach * (pull[m] - earlier_pull[m]), pull[m]
        for m in range(p):
            inside[m] = omega[m] != 0.0
        _admit(pull, omega, starts, weights, _MARGIN * l1, _MARGIN * l2, inside)
        steps_left = max_steps
        while True:
            size = n_groups = 0
            for g in range(weights.size):
                before = size
                for m in range(starts[g], starts[g + 1]):
                    if inside[m]:
                        rows[size], packed[size] = members[m], omega[m]
                        size += 1
                if size > before:
                    ends[n_groups], group_l2[n_groups] = size, l2 * weights[g]
                    n_groups += 1
            penalty = (ends[:n_groups], group_l2[:n_groups], l1)
            curvature, steps = _descend(
                xt, y, rows[:size], packed[:size], penalty, curvature, tol * lams[t], steps_left
            )
            steps_left -= steps
            size = 0
            for m in range(p):
                if inside[m]:
                    omega[m] = packed[size]
                    size += 1
            combine_rows(xt, rows, size, packed, residual)
            for i in range(n):
                residual[i] = y[i] - residual[i]
            row_dots(xt, members, p, residual, pull)
            if steps_left <= 0:
                converged = False
                break
            if _admit(pull, omega, starts, weights, l1 * (1 + tol), l2 * (1 + tol), inside) == 0:
                break
    return solutions, converged
