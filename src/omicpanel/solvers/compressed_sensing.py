"""One-bit compressed sensing, solved exactly, and the two-medoid split of its weights."""

from collections.abc import Sequence

import numpy as np

from omicpanel.arrays import Flags, Floats


def constrained_weights(c: Floats, lams: Sequence[float]) -> Floats:
    """For each λ, a row w that maximises c·w subject to ‖w‖₁ ≤ √λ and ‖w‖₂ ≤ 1.

    w is c soft-thresholded and scaled to unit length, so one sort serves every λ.
    """
    weights = np.zeros((len(lams), c.size))
    magnitudes = np.abs(c)
    top = magnitudes.max(initial=0.0)
    if top == 0:
        return weights
    # Distances below the top keep their precision when the largest values nearly tie.
    gaps = (top - magnitudes) / top
    ordered = np.append(np.sort(gaps), 1.0)
    tied = int(np.searchsorted(ordered, 0.0, side="right"))
    for row, lam in zip(weights, lams, strict=True):
        if lam <= tied:
            # Only the ℓ1 bound binds. Of its optima, this one treats tied features alike.
            kept = np.flatnonzero(gaps == 0)
            row[kept] = np.sign(c[kept]) * np.sqrt(lam) / tied
        else:
            depth = _threshold_depth(ordered, tied, lam)
            kept = np.flatnonzero(gaps < depth)
            heights = depth - gaps[kept]
            row[kept] = np.sign(c[kept]) * heights / np.linalg.norm(heights)
    return weights


def _threshold_depth(gaps: Floats, tied: int, lam: float) -> float:
    """How far below the top the threshold lies, given sorted gaps that end with that of zero."""
    # Supports are short, so look at a growing head of the list, not at all of it.
    head = tied + 8 * int(min(lam, gaps.size)) + 64
    while True:
        inside, beyond = gaps[:-1][:head], gaps[1:][:head]
        count = np.arange(1, inside.size + 1)
        mean = np.cumsum(inside) / count
        spread = np.cumsum(inside**2) - count * mean**2
        # With the threshold at the next value, is ‖w‖₁² / ‖w‖₂² past λ?
        past = (count * (count - lam) * (beyond - mean) ** 2 >= lam * spread) & (count > lam)
        if past.any():
            k = int(past.argmax())
            return float(mean[k] + np.sqrt(lam * spread[k] / (count[k] * (count[k] - lam))))
        if head >= gaps.size:
            return 1.0
        head *= 8


def upper_cluster(weights: Floats) -> Flags:
    """The features in the upper of two medoid clusters of |w|, started at its extremes."""
    magnitudes = np.abs(weights)
    nonzero = np.sort(magnitudes[magnitudes > 0])
    if nonzero.size == 0:
        return magnitudes > 0
    ordered = np.concatenate([np.zeros(weights.size - nonzero.size), nonzero])
    low, high, split = ordered[0], ordered[-1], 0
    # In one dimension a cluster is a slice of the sorted values, and its medoid is the median.
    while (moved := int(np.searchsorted(ordered, (low + high) / 2))) not in (split, 0):
        split = moved
        low, high = ordered[(split - 1) // 2], ordered[(split + ordered.size) // 2]
    upper: Flags = magnitudes >= ordered[split]
    return upper
