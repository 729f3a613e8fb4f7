"""The scale: one decision for a cohort, then steps that read one sample at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omicpanel.arrays import Floats
from omicpanel.errors import InputError
from omicpanel.raw import RawCohort
from omicpanel.settings import Settings

_VALUES_TO_JUDGE = 1_000_000
_LARGEST_VALUE = 1e100
_LEAST_COUNT_FEATURES = 100
NORMALISATIONS = ("none", "counts", "median")


@dataclass(frozen=True)
class Preparation:
    """In this order: zeros become missing; counts become counts per million; with `log`, x becomes
    log2(max(x, 0) + log_offset); the sample's median is subtracted.

    A normalisation reads all of a sample's values, of which there were `table_features`.
    """

    log: bool
    log_offset: float
    zeros_missing: bool = False
    normalise: str = "none"
    table_features: int = 0

    def fits(self, n_features: int) -> bool:
        """Whether a table of this size can be normalised as the training table was."""
        return self.normalise == "none" or 2 * n_features >= self.table_features

    def describe(self) -> str:
        steps = [
            "zeros count as missing" * self.zeros_missing,
            "counts per million" * (self.normalise == "counts"),
            f"log2(max(x, 0) + {self.log_offset:g})" if self.log else "no logarithm is taken",
            "each sample's median is subtracted" * (self.normalise == "median"),
        ]
        return "; ".join(filter(None, steps))

    def logged(self, values: Floats) -> Floats:
        return np.log2(np.maximum(values, 0) + self.log_offset) if self.log else values

    def apply(self, values: Floats, ids: Sequence[str], columns: list[int] | None = None) -> Floats:
        """Raw samples × features on the models' scale; only these `columns`, if they are given."""
        if not self.fits(len(ids)):
            raise InputError(
                f"Each sample is normalised by all its values ({self.describe()}). The training "
                f"table had {self.table_features:,} features and this one has {len(ids):,}: give "
                "the whole table."
            )
        if columns is not None and self.normalise == "none":
            return self.apply(values[:, columns], [ids[j] for j in columns])
        prepared = np.array(values, dtype=np.float64, order="C")
        for sample in prepared:
            # -Inf is the log of a zero: nothing was detected.
            sample[(sample == -np.inf) | ((sample == 0) & self.zeros_missing)] = np.nan
            if (huge := np.abs(sample) > _LARGEST_VALUE).any():
                raise InputError(
                    f"The feature '{ids[huge.argmax()]}' has the value {sample[huge][0]}. "
                    "Write a finite number, or leave the value missing."
                )
            if self.normalise == "counts":
                sample *= 1e6 / (sample[sample > 0].sum() or np.nan)
            detected = sample > (0 if self.log else -np.inf)
            sample[:] = self.logged(sample)
            if self.normalise == "median" and detected.any():
                sample -= np.median(sample[detected])
        return prepared if columns is None else prepared[:, columns]


def average_columns(values: Floats, names: Sequence[str]) -> tuple[Floats, list[str]]:
    """In each row, the mean of the observed values of each name. Blank names are left out."""
    positions = {"": 0}
    merged = np.array([positions.setdefault(name, len(positions)) for name in names])
    if len(positions) > len(names):
        return values, list(names)
    means = np.full((len(values), len(positions) - 1), np.nan)
    for mean, row in zip(means, values, strict=True):
        counts = np.bincount(merged, ~np.isnan(row))[1:]
        np.divide(np.bincount(merged, np.nan_to_num(row))[1:], counts, mean, where=counts > 0)
    return means, list(positions)[1:]


def decide_preparation(raw: RawCohort, settings: Settings) -> Preparation:
    judged = raw.values[:, :: -(-raw.values.size // _VALUES_TO_JUDGE)]
    normalise, log = settings.normalise, settings.log == "yes"
    if settings.log == "auto":
        log = raw.counts or normalise == "counts" or looks_linear(judged)
    if normalise == "auto":
        many = len(raw.features) >= _LEAST_COUNT_FEATURES and not raw.zeros_missing
        normalise = "counts" if log and (raw.counts or (many and looks_counted(judged))) else "none"
    size = 0 if normalise == "none" else len(raw.features)
    return Preparation(log, float(settings.log_offset), raw.zeros_missing, normalise, size)


def looks_counted(values: Floats) -> bool:
    """Whether the values are whole numbers that go down to a few; rounded intensities do not."""
    whole = bool((values == values.round()).all() and values.min() >= 0)
    return whole and bool(((values > 0) & (values <= 5)).any())


def looks_linear(values: Floats) -> bool:
    """Whether the values are too large, or too skewed, to be logarithms."""
    judged = values[np.isfinite(values) & (values != 0)]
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
