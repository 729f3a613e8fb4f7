"""The settings of an analysis, and their defaults. `config/README.md` explains each."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class FoldSettings:
    outer_folds: int = 5
    inner_folds: int = 5
    repeats: int = 5
    seed: int = 0


@dataclass(frozen=True)
class FilterSettings:
    min_detected: float = 0.7
    impute: str = "median"
    variance_quantile: float = 0.0
    score: str = "anova"
    top: int | None = 1000


@dataclass(frozen=True)
class GroupSettings:
    clusters: int | None = None
    starts: int = 2


@dataclass(frozen=True)
class TuningSettings:
    tolerance: float = 0.01
    max_features: int | None = None
    ridge: float = 1.0


@dataclass(frozen=True)
class Settings:
    """All that decides the numbers, once the data are given."""

    methods: tuple[str, ...] = ("lasso", "stcs", "htcs", "msgl", "awmsgl", "mcbfs")
    parameters: dict[str, dict[str, Any]] = field(default_factory=dict)
    positive: str | None = None
    log: str = "auto"
    log_offset: float = 1.0
    folds: FoldSettings = FoldSettings()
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
    def chunks(self) -> list[list[int]]:
        """The repeats of each job. Repeat 0 is the final panel's training set, all samples."""
        repeats, size = list(range(self.settings.folds.repeats + 1)), self.repeats_per_job
        return [repeats[start : start + size] for start in range(0, len(repeats), size)]
