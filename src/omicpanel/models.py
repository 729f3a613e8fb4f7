"""The models that a panel can hold. Each maps standardised features to logits."""

from dataclasses import dataclass
from typing import ClassVar

from omicpanel.arrays import Floats


@dataclass(frozen=True)
class LinearModel:
    kind: ClassVar[str] = "linear"
    # The stored arrays, and what their axes run over.
    axes: ClassVar[dict[str, tuple[str, ...]]] = {
        "coefficients": ("outputs", "features"),
        "intercepts": ("outputs",),
    }

    coefficients: Floats
    intercepts: Floats

    def logits(self, z: Floats) -> Floats:
        """Samples × outputs. No matrix product: a sample's result must not depend on its batch."""
        logits: Floats = (z[:, None, :] * self.coefficients).sum(axis=2) + self.intercepts
        return logits

    def calibrated(self, slopes: Floats, intercepts: Floats) -> "LinearModel":
        """The model whose logits are slopes × these logits + intercepts."""
        return LinearModel(
            slopes[:, None] * self.coefficients, slopes * self.intercepts + intercepts
        )


Model = LinearModel
MODELS: dict[str, type[Model]] = {model.kind: model for model in (LinearModel,)}
