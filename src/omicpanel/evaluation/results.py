"""The tables of a nested cross-validation."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from omicpanel.cohort import Cohort
from omicpanel.evaluation import decisions, metrics
from omicpanel.evaluation.frequencies import selection_frequencies
from omicpanel.evaluation.intervals import holm, paired_difference
from omicpanel.evaluation.metrics import HeldOut
from omicpanel.evaluation.scoring import (
    hold_out,
    overlap_ratio,
    performance,
    pool,
    selection_figures,
)
from omicpanel.panel import FINAL, Panel, Panels
from omicpanel.preprocessing.classes import subject_counts
from omicpanel.preprocessing.folds import Plan, Split
from omicpanel.settings import BASELINE, Settings
from omicpanel.tsv import save_table


@dataclass(frozen=True)
class Results:
    """The tables that the workflow writes as TSV, and each method's final panel.

    `calibration`, `decision` and `thresholds` are of the primary method, the first.
    """

    summary: pd.DataFrame
    folds: pd.DataFrame
    predictions: pd.DataFrame
    selections: pd.DataFrame
    frequencies: pd.DataFrame
    comparisons: pd.DataFrame
    baseline: pd.DataFrame
    roc: pd.DataFrame
    calibration: pd.DataFrame
    decision: pd.DataFrame
    thresholds: pd.DataFrame
    classes: pd.DataFrame
    notes: pd.DataFrame
    panels: dict[str, Panel]
    audit: pd.DataFrame | None = None
    permutation: pd.DataFrame | None = None

    def save_table(self, name: str, path: Path) -> None:
        table: pd.DataFrame = getattr(self, name)
        save_table(path, list(table.columns), table.itertuples(index=False, name=None))


def evaluate(
    cohort: Cohort, plan: Plan, panels: Mapping[str, Panels], settings: Settings
) -> Results:
    """`panels` holds the listed methods, and may hold the best single marker besides."""
    outer, methods = plan.splits[1:], settings.methods
    fitted = {name: [panels[name][s.repeat, s.fold] for s in outer] for name in panels}
    held = {name: hold_out(cohort, outer, fitted[name]) for name in panels}
    rows = {
        name: {"method": name}
        | performance(cohort, outer, held[name])
        | selection_figures(cohort, fitted[name])
        for name in panels
    }
    notes = [("", note) for note in cohort.notes + plan.notes]
    if np.isnan(rows[methods[0]]["auc"]):
        notes.append(("", "Warning: AUC is NA, since no fold holds out samples of two classes."))
    for name in methods:
        times = Counter(note for panel in fitted[name] for note in panel.training.notes)
        notes += [(name, f"In {n} of {len(outer)} folds: {note}") for note, n in times.items()]

    place, primary = ["method", "repeat", "fold"], held[methods[0]]
    subjects = subject_counts(cohort.labels, cohort.subjects)
    sizes = {"class": cohort.classes, "samples": np.bincount(cohort.labels), "subjects": subjects}
    single = (
        [rows[BASELINE] | {"feature": "".join(panels[BASELINE][FINAL].names.genes[:1])}]
        if BASELINE in rows
        else []
    )
    return Results(
        summary=pd.DataFrame([rows[name] for name in methods]),
        folds=pd.DataFrame(
            [(split.repeat, split.fold, cohort.samples[i]) for split in outer for i in split.test],
            columns=["repeat", "fold", "sample"],
        ),
        predictions=pd.DataFrame(
            [(name, *row) for name in methods for row in _predictions(cohort, outer, held[name])],
            columns=[*place, "sample", "label", "predicted", *(f"p_{c}" for c in cohort.classes)],
        ),
        selections=pd.DataFrame(
            [
                (name, split.repeat, split.fold, feature)
                for name in methods
                for split, panel in zip(outer, fitted[name], strict=True)
                for feature in panel.features
            ],
            columns=[*place, "feature"],
        ),
        frequencies=pd.DataFrame(
            [
                (name, *pair)
                for name in methods
                for pair in selection_frequencies(panels[name]).items()
            ],
            columns=["method", "feature", "frequency"],
        ),
        comparisons=_comparisons(held, methods[0], overlap_ratio(outer)),
        baseline=pd.DataFrame(single),
        roc=pd.DataFrame(
            [(name, *point) for name in methods for point in _roc_points(cohort, held[name])],
            columns=["method", "class", "false_positive_rate", "true_positive_rate"],
        ),
        calibration=pd.DataFrame(decisions.calibration(pool(primary))),
        decision=pd.DataFrame(decisions.net_benefit(pool(primary), settings.prevalence)),
        thresholds=pd.DataFrame(decisions.thresholds(primary, fitted[methods[0]], settings)),
        classes=pd.DataFrame(sizes),
        notes=pd.DataFrame(notes, columns=["method", "note"]),
        panels={name: panels[name][FINAL] for name in methods},
    )


def _predictions(
    cohort: Cohort, outer: Sequence[Split], folds: Sequence[HeldOut]
) -> Iterator[tuple[object, ...]]:
    for split, (labels, probabilities) in zip(outer, folds, strict=True):
        for row, label, shares in zip(split.test, labels, probabilities, strict=True):
            classes = cohort.classes[label], cohort.classes[shares.argmax()]
            yield split.repeat, split.fold, cohort.samples[row], *classes, *shares.tolist()


def _comparisons(held: Mapping[str, list[HeldOut]], primary: str, ratio: float) -> pd.DataFrame:
    """Each other method's AUC less the primary one's, on the same folds."""
    rows = [
        {"method": name, "against": primary} | paired_difference(folds, held[primary], ratio)
        for name, folds in held.items()
        if name != primary
    ]
    table = pd.DataFrame(
        rows, columns=["method", "against", "difference", "low", "high", "p_value"]
    )
    return table.assign(p_holm=holm(table.p_value.to_numpy(dtype=np.float64)))


def _roc_points(cohort: Cohort, folds: Sequence[HeldOut]) -> Iterator[tuple[str, float, float]]:
    for k in metrics.scored_classes(len(cohort.classes)):
        if (curve := metrics.roc_curve(folds, k)) is not None:
            yield from ((cohort.classes[k], x, y) for x, y in zip(*curve, strict=True))
