"""Score the outer folds' panels on their held-out samples, and tabulate the outcome."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from omicpanel.cohort import Cohort
from omicpanel.evaluation import metrics
from omicpanel.evaluation.frequencies import selection_frequencies
from omicpanel.evaluation.intervals import held_out_auc
from omicpanel.evaluation.metrics import HeldOut
from omicpanel.panel import FINAL, Panel, Panels
from omicpanel.preprocessing.classes import class_membership
from omicpanel.preprocessing.folds import Plan, Split
from omicpanel.tsv import save_table


@dataclass(frozen=True)
class Results:
    """The tables that the workflow writes as TSV, and each method's final panel."""

    summary: pd.DataFrame
    folds: pd.DataFrame
    predictions: pd.DataFrame
    selections: pd.DataFrame
    frequencies: pd.DataFrame
    roc: pd.DataFrame
    classes: pd.DataFrame
    notes: pd.DataFrame
    panels: dict[str, Panel]

    def save_table(self, name: str, path: Path) -> None:
        table: pd.DataFrame = getattr(self, name)
        save_table(path, list(table.columns), table.itertuples(index=False, name=None))


def evaluate(cohort: Cohort, plan: Plan, panels: Mapping[str, Panels]) -> Results:
    outer = plan.splits[1:]
    columns = {name: column for column, name in enumerate(cohort.features)}
    summary, predictions, selections, frequencies, curves = [], [], [], [], []
    notes = [("", note) for note in cohort.notes + plan.notes]
    for method, by_place in panels.items():
        fitted, held_out = [by_place[split.repeat, split.fold] for split in outer], []
        for split, panel in zip(outer, fitted, strict=True):
            where = method, split.repeat, split.fold
            wanted = np.array([columns[name] for name in panel.features], dtype=np.int64)
            values = cohort.values[np.ix_(split.test, wanted)]
            if panel.batches:
                unseen = [0.0] * wanted.size
                values -= [panel.batches.get(cohort.batch_names[row], unseen) for row in split.test]
            result = panel.predict_prepared(values)
            held_out.append(HeldOut(cohort.labels[split.test], result.probabilities))
            selections += [(*where, feature) for feature in panel.features]
            predictions += [
                (*where, cohort.samples[row], cohort.classes[cohort.labels[row]], called, *p)
                for row, called, p in zip(
                    split.test, result.predicted, result.probabilities.tolist(), strict=True
                )
            ]
        shares = selection_frequencies(by_place)
        frequencies += [(method, feature, share) for feature, share in shares.items()]
        summary.append({"method": method} | _summarise(cohort, outer, held_out, [*shares.values()]))
        curves += [(method, *point) for point in _roc_points(cohort, held_out)]
        times = Counter(note for panel in fitted for note in panel.training.notes)
        notes += [(method, f"In {n} of {len(outer)} folds: {note}") for note, n in times.items()]
    if np.isnan(summary[0]["auc"]):
        notes.append(("", "Warning: AUC is NA, since no fold holds out samples of two classes."))

    place = ["method", "repeat", "fold"]
    held = [
        (split.repeat, split.fold, cohort.samples[row]) for split in outer for row in split.test
    ]
    called = ["sample", "label", "predicted", *(f"p_{name}" for name in cohort.classes)]
    curve = ["method", "class", "false_positive_rate", "true_positive_rate"]
    subjects = class_membership(cohort.labels, cohort.subjects).sum(axis=0)
    sizes = {"class": cohort.classes, "samples": np.bincount(cohort.labels), "subjects": subjects}
    return Results(
        summary=pd.DataFrame(summary),
        folds=pd.DataFrame(held, columns=["repeat", "fold", "sample"]),
        predictions=pd.DataFrame(predictions, columns=place + called),
        selections=pd.DataFrame(selections, columns=[*place, "feature"]),
        frequencies=pd.DataFrame(frequencies, columns=["method", "feature", "frequency"]),
        roc=pd.DataFrame(curves, columns=curve),
        classes=pd.DataFrame(sizes),
        notes=pd.DataFrame(notes, columns=["method", "note"]),
        panels={method: by_place[FINAL] for method, by_place in panels.items()},
    )


def _summarise(
    cohort: Cohort, outer: Sequence[Split], held_out: Sequence[HeldOut], shares: Sequence[float]
) -> dict[str, float]:
    tested = np.unique(np.concatenate([split.test for split in outer]))
    ratio = sum(split.test.size for split in outer) / sum(split.train.size for split in outer)
    repeats: dict[int, list[HeldOut]] = {}
    for split, fold in zip(outer, held_out, strict=True):
        repeats.setdefault(split.repeat, []).append(fold)
    pooled = [HeldOut(*map(np.concatenate, zip(*folds, strict=True))) for folds in repeats.values()]
    figures = pd.DataFrame(map(metrics.pooled_metrics, pooled)).mean()
    return {
        **held_out_auc(held_out, cohort.labels[tested], cohort.subjects[tested], ratio),
        **{str(name): value for name, value in figures.items()},
        "n_features": round(sum(shares) * len(outer)) / len(outer),
        "stability": metrics.stability(shares, len(outer), len(cohort.features)),
    }


def _roc_points(cohort: Cohort, held_out: Sequence[HeldOut]) -> Iterator[tuple[str, float, float]]:
    for k in metrics.scored_classes(len(cohort.classes)):
        if (curve := metrics.roc_curve(held_out, k)) is not None:
            yield from ((cohort.classes[k], x, y) for x, y in zip(*curve, strict=True))
