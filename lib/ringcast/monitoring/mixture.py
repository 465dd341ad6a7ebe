"""A forecast as a mixture of Student's t distributions with four degrees of freedom."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ringcast.arrays import Floats, Rows

BAND = ["forecast_mm", "lower_mm", "upper_mm"]
T_SCALE = 0.8  # over a normal's deviation, at which their 90% bands about agree


@dataclass(frozen=True, eq=False)
class Mixture:
    """Components along the first axis, with their `weight`, `centre` and `scale`.

    >>> one = Mixture(np.ones((1, 1)), np.zeros((1, 1)), np.ones((1, 1)))
    >>> one.quantile(0.95).round(2)
    array([2.13])
    """

    weight: Floats
    centre: Floats
    scale: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Several mixtures with as many components each, side by side."""
        return cls(*map(np.hstack, zip(*(vars(part).values() for part in parts), strict=True)))

    def take(self, columns: Rows) -> Self:
        """Some of the distributions."""
        return type(self)(*(values[:, columns] for values in vars(self).values()))

    def below(self, value: Floats | float) -> Floats:
        """The probability of less than `value`."""
        t = np.clip((value - self.centre) / self.scale, -1e9, 1e9)
        u = t / np.sqrt(4 + t * t)
        return np.clip((self.weight * (0.5 + u * (0.75 - 0.25 * u * u))).sum(axis=0), 0, 1)

    def quantile(self, chance: float) -> Floats:
        """The value with that probability below it, by bisection."""
        root = np.sqrt(4 * chance * (1 - chance))
        t = 2 * np.sign(chance - 0.5) * np.sqrt(max(np.cos(np.arccos(root) / 3) / root - 1, 0))
        ends = self.centre + t * self.scale
        low, high = ends.min(axis=0), ends.max(axis=0)
        for _ in range(18):
            middle = (low + high) / 2
            under = self.below(middle) < chance
            low, high = np.where(under, middle, low), np.where(under, high, middle)
        return (low + high) / 2

    def outside(self, lower: Floats | float, upper: Floats | float) -> Floats:
        """The probability of a value outside two limits, either of which may be infinite."""
        return self.below(lower) + 1 - self.below(upper)

    def band(self, level: float) -> pd.DataFrame:
        """The median as `forecast_mm`, and the central band's `lower_mm` and `upper_mm`."""
        chances = 0.5, (1 - level) / 2, (1 + level) / 2
        return pd.DataFrame(dict(zip(BAND, map(self.quantile, chances), strict=True)))
