"""A cohort: the prepared matrix, its samples' classes and subjects, and what was done to it."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from omicpanel.arrays import Floats, Ints
from omicpanel.errors import InputError, listing
from omicpanel.inputs import as_column, as_matrix
from omicpanel.limits import check_size
from omicpanel.names import repeated, unify_case
from omicpanel.preprocessing.choices import resolve_choices
from omicpanel.preprocessing.classes import order_classes
from omicpanel.preprocessing.scale import Preparation, looks_linear
from omicpanel.preprocessing.subjects import subject_codes
from omicpanel.settings import Settings

_DATE = re.compile(r"\d\d?-(Mar|Sep|Oct|Dec|Feb|Nov|Apr)(\.\d)?|\d{4}-\d\d-\d\d( 00:00:00)?")


@dataclass(frozen=True)
class Cohort:
    """`values` is samples × features; `labels` are positions in `classes`.

    `genes` has each feature's gene, or else its id. `forced` and `barred` are columns.
    """

    values: Floats
    samples: list[str]
    features: list[str]
    genes: list[str]
    forced: Ints
    barred: Ints
    classes: list[str]
    labels: Ints
    subjects: Ints
    preparation: Preparation
    notes: list[str]

    def save(self, path: Path) -> None:
        """Write a JSON file, and the values beside it as .npy."""
        np.save(path.with_suffix(".npy"), self.values)
        record = {key: value for key, value in vars(self).items() if key != "values"}
        record["preparation"] = asdict(self.preparation)
        path.write_text(json.dumps(record, default=np.ndarray.tolist))

    @classmethod
    def load(cls, path: Path) -> "Cohort":
        record = json.loads(path.read_text())
        record["preparation"] = Preparation(**record["preparation"])
        record |= {
            key: np.array(record[key], np.int64)
            for key in ("forced", "barred", "labels", "subjects")
        }
        return cls(np.asarray(np.load(path.with_suffix(".npy"), mmap_mode="r")), **record)


def build_cohort(
    values: Floats,
    names: tuple[Sequence[str], Sequence[str]],
    labels: Sequence[str],
    subjects: Sequence[str] | None,
    settings: Settings,
) -> Cohort:
    """Prepare raw values, samples × features, whose `names` are those of both axes."""
    check_size(*values.shape)
    (samples, raw_features), notes = names, []
    unified = unify_case(labels)
    if respelled := {f"'{a}' as '{b}'" for a, b in zip(labels, unified, strict=True) if a != b}:
        notes.append(f"Labels read as one class: {listing(sorted(respelled))}.")
    classes = order_classes(unified, settings.positive)
    if len(classes) == 2:
        notes.append(f"The positive class is '{classes[1]}', against '{classes[0]}'.")

    log = looks_linear(values) if settings.log == "auto" else settings.log == "yes"
    preparation = Preparation(log, float(settings.log_offset))
    why = f"log is '{settings.log}'"
    if settings.log == "auto":
        why = "the values look linear" if log else "they look logged or standardised"
    formula = f"log2(max(x, 0) + {settings.log_offset:g})"
    notes.append(f"Values are {f'put on a log scale, {formula}' if log else 'kept'}, as {why}.")
    prepared, features = preparation.apply(values, raw_features)
    if twice := repeated(raw_features):
        notes.append(f"Features of one id are averaged ({len(twice)} ids): {listing(twice)}.")
    if dates := [name for name in features if _DATE.fullmatch(name)]:
        notes.append(
            f"Warning: these feature ids look like dates from a spreadsheet: {listing(dates)}."
        )
    if missing := sum(int(np.isnan(sample).sum()) for sample in prepared):
        notes.append(
            f"{missing:,} values ({missing / prepared.size:.1%}) are missing. They are imputed "
            "from each training set."
        )
    codes = np.array([classes.index(label) for label in unified])
    owners = subject_codes([""] * len(samples) if subjects is None else subjects)
    choices = resolve_choices(features, features, settings.features, notes)
    return Cohort(
        prepared,
        list(samples),
        features,
        features,
        *choices,
        classes,
        codes,
        owners,
        preparation,
        notes,
    )


def cohort_from_arrays(X: object, y: object, subjects: object, settings: Settings) -> Cohort:
    """The cohort of a Python caller's samples × features, classes and, if not None, subjects."""
    values, samples, features = as_matrix(X)
    labels = as_column(y, X, "y")
    if unlabelled := [name for name, label in zip(samples, labels, strict=True) if not label]:
        raise InputError(
            f"These samples have no class in y: {listing(unlabelled)}. Leave them out."
        )
    owners = None if subjects is None else as_column(subjects, X, "subjects")
    return build_cohort(values, (samples, features), labels, owners, settings)
