"""Apply the outer folds' panels to their held-out samples, and sum up the outcome."""

from collections.abc import Sequence

import numpy as np

from omicpanel.cohort import Cohort
from omicpanel.evaluation import metrics
from omicpanel.evaluation.intervals import held_out_auc
from omicpanel.evaluation.metrics import HeldOut
from omicpanel.panel import Panel
from omicpanel.preprocessing.folds import Split


def hold_out(cohort: Cohort, splits: Sequence[Split], panels: Sequence[Panel]) -> list[HeldOut]:
    folds = []
    for split, panel in zip(splits, panels, strict=True):
        wanted = np.array([cohort.columns[name] for name in panel.features], dtype=np.int64)
        values = cohort.values[np.ix_(split.test, wanted)]
        if panel.batches:
            unseen = [0.0] * wanted.size
            values -= [panel.batches.get(cohort.batch_names[row], unseen) for row in split.test]
        folds.append(
            HeldOut(cohort.labels[split.test], panel.predict_prepared(values).probabilities)
        )
    return folds


def pool(folds: Sequence[HeldOut]) -> HeldOut:
    return HeldOut(*map(np.concatenate, zip(*folds, strict=True)))


def overlap_ratio(splits: Sequence[Split]) -> float:
    """Held-out samples over training samples, on which the folds' dependence rests."""
    return sum(split.test.size for split in splits) / sum(split.train.size for split in splits)


def cohort_auc(
    cohort: Cohort, splits: Sequence[Split], folds: Sequence[HeldOut]
) -> dict[str, float]:
    tested = np.unique(np.concatenate([split.test for split in splits]))
    return held_out_auc(
        folds, cohort.labels[tested], cohort.subjects[tested], overlap_ratio(splits)
    )


def performance(
    cohort: Cohort, splits: Sequence[Split], folds: Sequence[HeldOut]
) -> dict[str, float]:
    """The AUC with its interval, and the other figures as means over repeats."""
    repeats: dict[int, list[HeldOut]] = {}
    for split, fold in zip(splits, folds, strict=True):
        repeats.setdefault(split.repeat, []).append(fold)
    figures = [metrics.pooled_metrics(pool(repeat)) for repeat in repeats.values()]
    known = {key: [row[key] for row in figures if not np.isnan(row[key])] for key in figures[0]}
    return cohort_auc(cohort, splits, folds) | {key: metrics.mean(v) for key, v in known.items()}


def selection_figures(cohort: Cohort, panels: Sequence[Panel]) -> dict[str, float]:
    chosen = [feature for panel in panels for feature in panel.features]
    shares = (np.unique(chosen, return_counts=True)[1] / len(panels)).tolist()
    stability = metrics.stability(shares, len(panels), len(cohort.features))
    return {"n_features": len(chosen) / len(panels), "stability": stability}
