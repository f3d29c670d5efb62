"""How well a rule holds. Descriptions read it strictly, and questions loosely."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array

_NEVER = -1.0
_LEAST_SLACK = 0.01


@dataclass(frozen=True, eq=False)
class Fit:
    """By object for a position, and by (source, target) for a relation. Join conditions with & and |."""

    margin: Array
    """How far the measurements could be off before it stops holding. The graph has an edge where positive."""
    degree: Array
    """1 where a person would say so, falling to 0 where nobody would accept it."""

    @classmethod
    def positive(cls, margin: Array, slack: Array | float) -> "Fit":
        """The condition that `margin` is positive. A question tolerates it down to minus `slack`."""
        return cls(margin, np.minimum(np.maximum(1 + margin / np.maximum(slack, _LEAST_SLACK), 0), 1))

    @property
    def strictly(self) -> Array:
        return self.degree >= 1

    @property
    def loosely(self) -> Array:
        return self.degree > 0

    @property
    def inverted(self) -> "Fit":
        """With source and target swapped."""
        return Fit(self.margin.T, self.degree.T)

    def only(self, possible: Any, otherwise: float = 0.0) -> "Fit":
        """Where not `possible` there is no edge, and the degree is multiplied by `otherwise`."""
        return Fit(np.where(possible, self.margin, _NEVER), self.degree * np.where(possible, 1, otherwise))

    def towards(self, targets: Array) -> "Fit":
        """By source, for a relation to any of the targets in a mask."""
        margin, degree = self.margin[:, targets], self.degree[:, targets]
        return Fit(margin.max(axis=1, initial=_NEVER), degree.max(axis=1, initial=0))

    def __and__(self, other: "Fit") -> "Fit":
        return Fit(np.minimum(self.margin, other.margin), np.minimum(self.degree, other.degree))

    def __or__(self, other: "Fit") -> "Fit":
        return Fit(np.maximum(self.margin, other.margin), np.maximum(self.degree, other.degree))


def below(value: Array, limit: Array | float, slack: Array | float) -> Fit:
    return Fit.positive(limit - value, slack)


def over(value: Array, limit: Array | float, slack: Array | float) -> Fit:
    return Fit.positive(value - limit, slack)
