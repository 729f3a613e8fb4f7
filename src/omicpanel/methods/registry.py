"""Every method by name. The config, the workflow, the CLI and the Python API all read this.

It imports no method, so that each job loads only the one it runs.
"""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from omicpanel.methods.parameters import (
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_SHARE,
    SHARE,
    Parameter,
    Schema,
    count,
    geometric,
    grid,
    or_null,
)

if TYPE_CHECKING:
    from omicpanel.methods.candidates import Candidates


@dataclass(frozen=True)
class Method:
    """`function` is `module:name`; it takes a training set, and the parameters by keyword."""

    title: str
    function: str
    parameters: Mapping[str, Parameter]
    uses_groups: bool = False

    @property
    def module(self) -> str:
        return self.function.partition(":")[0]

    def load(self) -> Callable[..., "Candidates"]:
        function: Callable[..., Candidates] = pkgutil.resolve_name(self.function)
        return function

    def schemas(self) -> dict[str, Schema]:
        return {name: parameter.schema for name, parameter in self.parameters.items()}

    def arguments(self, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Every parameter's value: the one given, or else its default."""
        defaults = {name: parameter.default for name, parameter in self.parameters.items()}
        return defaults | dict(given or {})


_SENSING = {"lam": grid([2, 3, 4.5, 7, 10, 15, 22, 32, 47, 68, 100], POSITIVE)}
_MANIFOLD = {
    "lam": grid(geometric(1, 0.01, 20), POSITIVE_SHARE),
    "l1_share": grid([0.5, 0.95], SHARE),
    "manifold": grid([0.01, 0.1, 1], NON_NEGATIVE | {"maximum": 1e6}),
    "neighbours": Parameter(5, count()),
    "bandwidth": Parameter(None, or_null(POSITIVE)),
}
_RANKING = {"k": grid([1, 2, 3, 5, 8, 12, 20, 30, 50, 100], count(most=2000))}

METHODS: dict[str, Method] = {
    "lasso": Method(
        "Lasso",
        "omicpanel.methods.logistic:elastic_net",
        {"lam": grid(geometric(1, 0.01, 100), POSITIVE_SHARE)},
    ),
    "stcs": Method("ST-CS", "omicpanel.methods.sensing:stcs", _SENSING),
    "htcs": Method(
        "HT-CS",
        "omicpanel.methods.sensing:htcs",
        _SENSING | {"threshold": Parameter(0.001, POSITIVE_SHARE)},
    ),
    "msgl": Method("MSGL", "omicpanel.methods.manifold:msgl", _MANIFOLD, uses_groups=True),
    "awmsgl": Method(
        "AW-MSGL",
        "omicpanel.methods.manifold:msgl",
        _MANIFOLD | {"eta": Parameter(0.5, SHARE)},
        uses_groups=True,
    ),
    "mcbfs": Method(
        "MCBFS",
        "omicpanel.methods.mcbfs:mcbfs",
        _RANKING
        | {
            "n_scales": Parameter(50, count(most=1000)),
            "sigma_min": Parameter(0.0005, POSITIVE),
            "sigma_max": Parameter(0.05, POSITIVE),
        },
    ),
}
