"""Per-class sums of chosen rows, in one pass and without copying them."""

import numpy as np

from omicpanel.arrays import Floats, Ints
from omicpanel.solvers.compiled import INDICES, MATRIX, kernel

_BLOCK = 2048


@kernel(MATRIX, INDICES, INDICES)
def class_moments(
    values: Floats, rows: Ints, labels: Ints
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each feature's origin, and per class its count, sum and sum of squares about that origin.

    Missing values are left out. The origin is the feature's first value in `rows`, so a constant
    feature has sums of exactly zero.
    """
    shape = (labels.max() + 1, values.shape[1])
    counts, sums, squares = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    origin = np.zeros(shape[1])
    for j in range(shape[1]):
        for row in rows:
            if not np.isnan(values[row, j]):
                origin[j] = values[row, j]
                break
    for start in range(0, shape[1], _BLOCK):
        block = slice(start, start + _BLOCK)
        zero = origin[block]
        for i in range(rows.size):
            sample, k = values[rows[i], block], labels[i]
            count, total, square = counts[k, block], sums[k, block], squares[k, block]
            for j in range(sample.size):
                seen = sample[j] == sample[j]
                offset = sample[j] - zero[j] if seen else 0.0
                count[j] += 1.0 if seen else 0.0
                total[j] += offset
                square[j] += offset * offset
    return origin, counts, sums, squares
