"""Named features with their training statistics, and how to find them in a new table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from omicpanel.arrays import Flags, Floats
from omicpanel.panel_file import Axes, arrays_from_record, arrays_to_record, names_from_record
from omicpanel.preprocessing.scale import Preparation, average_columns


@dataclass(frozen=True)
class Scaling:
    """Each feature's statistics in the training set, after the preparation."""

    axes: ClassVar[Axes] = dict.fromkeys(
        ("fill", "means", "scales", "lowest", "highest"), ("features",)
    ) | {"class_means": ("classes", "features")}

    fill: Floats
    means: Floats
    scales: Floats
    lowest: Floats
    highest: Floats
    class_means: Floats


@dataclass(frozen=True)
class Names:
    """Features by id and by gene. `probes` has the raw ids of those that were combined."""

    features: list[str]
    genes: list[str]
    probes: dict[str, list[str]]

    def locate(self, ids: Sequence[str], symbols: Mapping[str, str]) -> list[list[int]]:
        """Each feature's columns of a table: all its probes, else its id, else its gene."""
        exact: dict[str, list[int]] = {}
        folded: dict[str, list[int]] = {}
        for column, name in enumerate(ids):
            exact.setdefault(name, []).append(column)
            for key in {name.casefold(), symbols.get(name, name).casefold()}:
                folded.setdefault(key, []).append(column)
        found = []
        for feature, gene in zip(self.features, self.genes, strict=True):
            probes = self.probes.get(feature, [])
            columns = [j for probe in probes for j in exact.get(probe, [])]
            if not probes or not all(probe in exact for probe in probes):
                columns = exact.get(feature) or folded.get(feature.casefold()) or []
            found.append(sorted(columns or folded.get(gene.casefold(), [])))
        return found

    def extract(
        self,
        values: Floats,
        ids: Sequence[str],
        symbols: Mapping[str, str],
        preparation: Preparation,
    ) -> tuple[Floats, Flags]:
        """The features' prepared values, NaN where the table lacks one, and which it lacks."""
        found = self.locate(ids, symbols)
        absent = np.array([not columns for columns in found], dtype=bool)
        prepared = np.full((len(values), absent.size), np.nan)
        if not absent.all():
            chosen = preparation.apply(values, ids, [j for columns in found for j in columns])
            owners = [f for f, columns in zip(self.features, found, strict=True) for _ in columns]
            prepared[:, ~absent] = average_columns(chosen, owners)[0]
        return prepared, absent

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Names":
        features = names_from_record(record, "features")
        genes = names_from_record(record, "genes", distinct=False)
        if len(genes) != len(features):
            raise ValueError("'genes' must have a name for each feature")
        probes = {name: names_from_record(record["probes"], name) for name in record["probes"]}
        return cls(features, genes, probes)


@dataclass(frozen=True)
class Spread:
    """`limit` is the shift past which one sample is unlike any training sample."""

    axes: ClassVar[Axes] = {"means": ("features",), "scales": ("features",), "limit": ()}

    means: Floats
    scales: Floats
    limit: Floats


@dataclass(frozen=True)
class Sentinels:
    """Features from all over the training matrix. A small panel alone cannot show another scale."""

    names: Names
    spread: Spread

    def to_record(self) -> dict[str, Any]:
        return vars(self.names) | arrays_to_record(self.spread)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Sentinels":
        names = Names.from_record(record)
        return cls(names, arrays_from_record(Spread, record, {"features": len(names.features)}))


_LEAST_SENTINELS = 15
_COHORT_SHIFT = 1.5
_FAR_OUTSIDE = 2.0
_LEAST_COHORT_VALUES = 10


def shifts(values: Floats, means: Floats, scales: Floats, least: int = _LEAST_SENTINELS) -> Floats:
    """Each sample's median distance from the training means, in SD; 0 if it has too few values."""
    distances = np.abs(values - means) / scales
    distances[(~np.isnan(distances)).sum(axis=1) < least] = 0
    return np.nanmedian(distances, axis=1) if distances.size else np.zeros(len(values))


def learn_spread(values: Floats) -> Spread:
    means, scales = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    limit = max(_COHORT_SHIFT, 1.25 * shifts(values, means, scales).max())
    return Spread(means, scales, np.array(limit))


def shifted(values: Floats, spread: Spread) -> Flags:
    """The samples whose sentinels show another scale; all of them, if most of a cohort's do."""
    each = shifts(values, spread.means, spread.scales)
    return (each > spread.limit) | bool(len(each) > 2 and np.median(each) > _COHORT_SHIFT)


def out_of_range(values: Floats, scaling: Scaling) -> Flags:
    """The samples with half their markers far outside the training range, or with no value."""
    seen = (~np.isnan(values)).sum(axis=1)
    outside = np.maximum(scaling.lowest - values, values - scaling.highest) / scaling.scales
    # In a cohort like the training set, few values lie outside its range at all.
    most = len(values) > 2 and _LEAST_COHORT_VALUES <= seen.sum() < 2 * (outside > 0).sum()
    unfamiliar: Flags = (2 * (outside > _FAR_OUTSIDE).sum(axis=1) >= seen) | most
    return unfamiliar
