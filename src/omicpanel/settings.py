"""The settings of an analysis, and their defaults. `config/README.md` explains each."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class FoldSettings:
    outer_folds: int = 5
    inner_folds: int = 5
    repeats: int = 5
    seed: int = 0


def is_list_file(name: str) -> bool:
    """In a list of features, such a name is a file of further names."""
    return name.lower().endswith((".txt", ".csv", ".tsv"))


@dataclass(frozen=True)
class FeatureSettings:
    force: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    candidates: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class FilterSettings:
    min_detected: float = 0.7
    impute: str = "median"
    min_abundance: float | None = None
    variance_quantile: float = 0.0
    score: str = "anova"
    top: int | None = 1000
    representatives: int | None = None


@dataclass(frozen=True)
class GroupSettings:
    kind: str = "kmeans"
    clusters: int | None = None
    starts: int = 2
    neighbours: int = 1
    gmt: str | None = None


@dataclass(frozen=True)
class TuningSettings:
    tolerance: float = 0.01
    max_features: int | None = None
    classifier: str = "auto"
    ridge: float = 1.0
    svm_cost: float = 1.0
    svm_gamma: float = 1.0
    knn_neighbours: int = 5


@dataclass(frozen=True)
class Settings:
    """All that decides the numbers, once the data are given."""

    methods: tuple[str, ...] = ("lasso", "stcs", "htcs", "msgl", "awmsgl", "mcbfs")
    parameters: dict[str, dict[str, Any]] = field(default_factory=dict)
    positive: str | None = None
    log: str = "auto"
    log_offset: float = 1.0
    folds: FoldSettings = FoldSettings()
    features: FeatureSettings = field(default_factory=FeatureSettings)
    filter: FilterSettings = FilterSettings()
    groups: GroupSettings = GroupSettings()
    tuning: TuningSettings = TuningSettings()


@dataclass(frozen=True)
class Source:
    """Where an analysis finds its data."""

    matrix: str
    samples: str
    label: str
    subject: str = "auto"


@dataclass(frozen=True)
class Analysis:
    source: Source
    settings: Settings
    repeats_per_job: int = 3

    @property
    def data_files(self) -> list[str]:
        """The user's files that the cohort is made from."""
        lists = [name for names in vars(self.settings.features).values() for name in names]
        return [self.source.matrix, self.source.samples, *filter(is_list_file, lists)]

    @property
    def chunks(self) -> list[list[int]]:
        """The repeats of each job. Repeat 0 is the final panel's training set, all samples."""
        repeats, size = list(range(self.settings.folds.repeats + 1)), self.repeats_per_job
        return [repeats[start : start + size] for start in range(0, len(repeats), size)]
