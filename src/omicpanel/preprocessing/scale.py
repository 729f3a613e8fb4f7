"""The log scale: one decision for a cohort, then a step that reads one sample at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omicpanel.arrays import Floats
from omicpanel.errors import InputError

_VALUES_TO_JUDGE = 1_000_000
_LARGEST_VALUE = 1e100


@dataclass(frozen=True)
class Preparation:
    """With `log`, a value x becomes log2(max(x, 0) + log_offset)."""

    log: bool
    log_offset: float

    def apply(self, values: Floats, features: Sequence[str]) -> tuple[Floats, list[str]]:
        """Samples × features on the model's scale, with features of one id averaged."""
        prepared = np.array(values, dtype=np.float64, order="C")
        for sample in prepared:
            # -Inf is the log of a zero: nothing was detected.
            sample[sample == -np.inf] = np.nan
            if (huge := np.abs(sample) > _LARGEST_VALUE).any():
                raise InputError(
                    f"The feature '{features[huge.argmax()]}' has the value {sample[huge][0]}. "
                    "Write a finite number, or leave the value missing."
                )
            if self.log:
                np.log2(np.maximum(sample, 0) + self.log_offset, out=sample)
        positions: dict[str, int] = {}
        merged = np.array([positions.setdefault(name, len(positions)) for name in features])
        if len(positions) == len(features):
            return prepared, list(features)
        means = np.full((len(prepared), len(positions)), np.nan)
        for mean, sample in zip(means, prepared, strict=True):
            counts = np.bincount(merged, ~np.isnan(sample))
            np.divide(np.bincount(merged, np.nan_to_num(sample)), counts, mean, where=counts > 0)
        return means, list(positions)


def looks_linear(values: Floats) -> bool:
    """Whether the values are too large, or too skewed, to be logarithms."""
    judged = values[:, :: -(-values.size // _VALUES_TO_JUDGE)]
    judged = judged[np.isfinite(judged) & (judged != 0)]
    positive = judged[judged > 0]
    if positive.size == 0:
        return False
    negative_share = 1 - positive.size / judged.size
    low, median, high, higher, highest = np.quantile(positive, [0.01, 0.5, 0.9, 0.99, 0.999])
    if higher > 100:
        # Subtracting background leaves up to a third of intensities negative; centring leaves half.
        return bool(negative_share < 0.45)
    # Logs of counts can be skewed too, but their tail ends quickly.
    skewed = higher - median > 6 * (median - low)
    return bool(negative_share < 0.01 and skewed and highest - higher > 1.3 * (higher - high))
