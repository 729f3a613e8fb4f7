"""What a panel's probabilities are worth for decisions: calibration, thresholds, net benefit."""

from collections.abc import Sequence

import numpy as np

from omicpanel.arrays import Flags
from omicpanel.evaluation.metrics import HeldOut, scored_classes
from omicpanel.evaluation.scoring import pool
from omicpanel.panel import Panel
from omicpanel.settings import Settings
from omicpanel.tsv import Row

_BINS = 6


def calibration(held_out: HeldOut) -> list[Row]:
    """Predicted against observed shares, by range of probability, over the scored classes."""
    classes = scored_classes(held_out.probabilities.shape[1])
    predicted = held_out.probabilities[:, classes].ravel()
    observed = (held_out.labels[:, None] == classes).ravel()
    bins = np.minimum(predicted * _BINS, _BINS - 1).astype(int)
    return [
        {
            "predicted": predicted[rows].mean(),
            "observed": observed[rows].mean(),
            "count": rows.sum(),
        }
        for rows in (bins == k for k in np.unique(bins))
    ]


def _rates(called: Flags, positive: Flags) -> tuple[float, float]:
    """Sensitivity and specificity."""
    return float(called[positive].mean()), float(1 - called[~positive].mean())


def _two_classes(held_out: HeldOut) -> bool:
    return held_out.probabilities.shape[1] == np.unique(held_out.labels).size == 2


def net_benefit(held_out: HeldOut, prevalence: float | None) -> list[Row]:
    """Vickers and Elkin's decision curve. At another prevalence the odds are moved to it."""
    if not _two_classes(held_out):
        return []
    positive, (against, p) = held_out.labels == 1, held_out.probabilities.T
    share = prevalence or positive.mean()
    shift = share / (1 - share) * (1 - positive.mean()) / positive.mean()
    rows = []
    for threshold in np.arange(1, 96) / 100:
        odds = threshold / (1 - threshold)
        sensitivity, specificity = _rates(p * shift >= odds * against, positive)
        panel = share * sensitivity - (1 - share) * (1 - specificity) * odds
        rows.append(
            {"threshold": threshold, "panel": panel, "treat_all": share - (1 - share) * odds}
        )
    return rows


def thresholds(folds: Sequence[HeldOut], panels: Sequence[Panel], settings: Settings) -> list[Row]:
    """Held-out rates at a probability of one half, and at each fold's own inner threshold."""
    if not _two_classes(pooled := pool(folds)):
        return []
    positive, rows = pooled.labels == 1, []
    share = settings.prevalence or positive.mean()
    own = [
        1.0 if panel.training.threshold is None else panel.training.threshold for panel in panels
    ]
    cuts = np.repeat(own, [fold.labels.size for fold in folds])
    for target, cut in ((None, 0.5), (settings.tuning.specificity, cuts)):
        sensitivity, specificity = _rates(pooled.probabilities[:, 1] > cut, positive)
        hits, passes = share * sensitivity, (1 - share) * specificity
        rows.append(
            {
                "target_specificity": target,
                "sensitivity": sensitivity,
                "specificity": specificity,
                "prevalence": share,
                "ppv": hits / ((hits + (1 - share) * (1 - specificity)) or np.nan),
                "npv": passes / ((passes + share * (1 - sensitivity)) or np.nan),
            }
        )
    return rows
