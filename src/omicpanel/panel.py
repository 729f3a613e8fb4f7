"""A panel: a few features, and all that it takes to classify new samples by them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from omicpanel import __version__
from omicpanel.arrays import Flags, Floats
from omicpanel.errors import InputError, listing
from omicpanel.inputs import as_matrix
from omicpanel.link import log_probabilities
from omicpanel.models import MODELS, Model
from omicpanel.names import match_names
from omicpanel.preprocessing.scale import Preparation

FORMAT_VERSION = 1

# A sample is on another scale if half of its values lie this many SD outside the training range.
_FAR_OUTSIDE = 2.0
_VALUES_TO_JUDGE_A_COHORT = 10


@dataclass(frozen=True)
class Scaling:
    """Each feature's statistics in the training set, after the preparation."""

    axes: ClassVar[dict[str, tuple[str, ...]]] = dict.fromkeys(
        ("fill", "means", "scales", "lowest", "highest"), ("features",)
    )

    fill: Floats
    means: Floats
    scales: Floats
    lowest: Floats
    highest: Floats


@dataclass(frozen=True)
class Training:
    """How the panel came about. Prediction needs none of it."""

    class_counts: list[int]
    parameters: dict[str, float]
    inner_loss: float | None
    notes: list[str]


@dataclass(frozen=True)
class Prediction:
    """Rows are samples. One that is `withheld` has no class, and NaN for its probabilities.

    `scores` are logits: one column, for the second class, or one for each of several classes.
    """

    predicted: list[str | None]
    probabilities: Floats
    scores: Floats
    imputed: Flags
    withheld: Flags


@dataclass(frozen=True)
class Panel:
    """Of two `classes`, the second is the positive one."""

    method: str
    classes: list[str]
    features: list[str]
    preparation: Preparation
    scaling: Scaling
    model: Model
    training: Training

    def predict(self, X: ArrayLike, features: Sequence[str] | None = None) -> Prediction:
        """Classify raw samples × features, named by `features` or by a DataFrame's columns.

        Samples on another scale than the training set's, or with no value at all, are withheld.
        """
        values, _, names = as_matrix(X)
        prepared = self.prepare(values, names if features is None else features)
        return self.predict_prepared(prepared, self._unfamiliar(prepared))

    def prepare(self, values: Floats, features: Sequence[str]) -> Floats:
        """The panel's features, in its order and on its scale, from raw values."""
        known = list(dict.fromkeys(features))
        found = match_names(self.features, known, loosely=False)
        if absent := [name for i, name in enumerate(self.features) if i not in found]:
            raise InputError(
                f"The matrix lacks {len(absent)} of the panel's {len(self.features)} features: "
                f"{listing(absent, 50)}. To have a feature imputed, add it with empty values."
            )
        wanted = {known[position]: i for i, position in found.items()}
        columns = sorted(
            (j for j, name in enumerate(features) if name in wanted),
            key=lambda j: wanted[features[j]],
        )
        return self.preparation.apply(values[:, columns], [features[j] for j in columns])[0]

    def predict_prepared(self, values: Floats, withheld: Flags | None = None) -> Prediction:
        """Classify samples whose values have been through `prepare`."""
        imputed = np.isnan(values)
        z = (
            np.where(imputed, self.scaling.fill, values) - self.scaling.means
        ) / self.scaling.scales
        scores = self.model.logits(np.ascontiguousarray(z))
        probabilities = np.exp(log_probabilities(scores, axis=1))
        predicted: list[str | None] = [self.classes[k] for k in probabilities.argmax(axis=1)]
        withheld = np.zeros(len(values), dtype=bool) if withheld is None else withheld
        for row in np.flatnonzero(withheld):
            predicted[row], probabilities[row] = None, np.nan
        return Prediction(predicted, probabilities, scores, imputed, withheld)

    def _unfamiliar(self, values: Floats) -> Flags:
        if not self.features:
            return np.zeros(len(values), dtype=bool)
        scaling, seen = self.scaling, (~np.isnan(values)).sum(axis=1)
        outside = np.maximum(scaling.lowest - values, values - scaling.highest) / scaling.scales
        # In a cohort like the training set, few values lie outside its range at all.
        if len(values) > 2 and _VALUES_TO_JUDGE_A_COHORT <= seen.sum() < 2 * (outside > 0).sum():
            return np.ones(len(values), dtype=bool)
        unfamiliar: Flags = 2 * (outside > _FAR_OUTSIDE).sum(axis=1) >= seen
        return unfamiliar

    def to_record(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "omicpanel_version": __version__,
            "method": self.method,
            "classes": self.classes,
            "features": self.features,
            "preparation": asdict(self.preparation),
            "scaling": _arrays_to_record(self.scaling),
            "model": {"kind": self.model.kind} | _arrays_to_record(self.model),
            "training": asdict(self.training),
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Panel":
        classes, features = (_distinct_names(record, key) for key in ("classes", "features"))
        sizes = {"features": len(features), "outputs": 1 if len(classes) == 2 else len(classes)}
        scaling = Scaling(**_arrays_from_record(record["scaling"], Scaling.axes, sizes))
        preparation = Preparation(**record["preparation"])
        if len(classes) < 2 or (scaling.scales <= 0).any() or not preparation.log_offset > 0:
            raise ValueError("it needs two classes, and scales and a log offset above zero")
        kind = MODELS[record["model"]["kind"]]
        model = kind(**_arrays_from_record(record["model"], kind.axes, sizes))
        training = Training(**record["training"])
        return cls(record["method"], classes, features, preparation, scaling, model, training)

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_text(json.dumps(self.to_record(), indent=1, allow_nan=False) + "\n")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Panel":
        try:
            record = json.loads(Path(path).read_bytes())
            if (version := record["format_version"]) == FORMAT_VERSION:
                return cls.from_record(record)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        except KeyError as error:
            raise InputError(f"{path} is not a whole panel file: it lacks {error}.") from None
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(
                f"{path} is not a panel's JSON file, or is damaged: {error}."
            ) from None
        raise InputError(
            f"{path} has format version {version}, and omicpanel {__version__} reads version "
            f"{FORMAT_VERSION}. Upgrade omicpanel."
        )


# A method's panels by (repeat, fold).
Panels = dict[tuple[int, int], Panel]
FINAL = (0, 0)


def save_panels(panels: Panels, path: Path) -> None:
    records = [[*place, panel.to_record()] for place, panel in panels.items()]
    path.write_text(json.dumps(records, allow_nan=False))


def load_panels(paths: Iterable[str | Path]) -> Panels:
    records = (record for path in paths for record in json.loads(Path(path).read_text()))
    return {(repeat, fold): Panel.from_record(record) for repeat, fold, record in records}


def _distinct_names(record: dict[str, Any], key: str) -> list[str]:
    names = record[key]
    if not isinstance(names, list) or len({n for n in names if isinstance(n, str)}) < len(names):
        raise ValueError(f"'{key}' must be a list of distinct names")
    return names


def _arrays_to_record(part: Scaling | Model) -> dict[str, Any]:
    return {name: getattr(part, name).tolist() for name in part.axes}


def _arrays_from_record(
    record: dict[str, Any], axes: dict[str, tuple[str, ...]], sizes: dict[str, int]
) -> dict[str, Any]:
    arrays, sizes = {name: np.array(record[name], dtype=np.float64) for name in axes}, dict(sizes)
    for name, array in arrays.items():
        expected = [sizes.setdefault(a, n) for a, n in zip(axes[name], array.shape, strict=False)]
        if array.ndim != len(axes[name]) or list(array.shape) != expected:
            raise ValueError(f"'{name}' must be {' × '.join(axes[name]) or 'one number'}")
        if not np.isfinite(array).all():
            raise ValueError(f"'{name}' must hold finite numbers")
    return arrays
