"""The small interface between the protocols and the models."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ringcast.arrays import Floats, Mask

HELD_OUT = 0.2  # paper A validates on the last fifth of its rows


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows in drive order, some to learn from and some to tune on. A model predicts them all.

    Attributes:
        features: One row per position.
        target: Settlement in mm. Only the `fit` and `tune` rows are looked at.
        fit: Mask of the rows to learn from.
        tune: Mask of the rows that choose the epoch and the settings.
        two_way: Whether a row may draw on the features of later rows.
        seed: For all that is random in a model.
    """

    features: Floats
    target: Floats
    fit: Mask
    tune: Mask
    two_way: bool = False
    seed: int = 0

    @property
    def scaled_target(self) -> Floats:
        """The target, standardised on the `fit` rows, and zero where it must not be seen."""
        mean, spread = self._scale()
        return np.where(self.fit | self.tune, (self.target - mean) / spread, 0.0)

    def to_mm(self, scaled: NDArray) -> Floats:
        """Undo the standardisation."""
        mean, spread = self._scale()
        return mean + spread * scaled.astype(float)

    def _scale(self) -> tuple[float, float]:
        known = self.target[self.fit]
        return float(known.mean()), max(float(known.std()), 1e-6)


def hold_back(rows: int, known: int) -> tuple[Mask, Mask]:
    """Masks to fit and tune on, when only the first `known` rows have a reading.

    >>> [mask.astype(int).tolist() for mask in hold_back(7, known=5)]
    [[1, 1, 1, 1, 0, 0, 0], [0, 0, 0, 0, 1, 0, 0]]
    """
    row, cut = np.arange(rows), known - max(1, round(HELD_OUT * known))
    return row < cut, (row >= cut) & (row < known)


class Model(Protocol):
    """Fits each problem on its own. Taking many at once lets small networks share a batch."""

    predictions_: list[Floats]  # in mm, for every row of each problem

    def fit(self, *problems: Problem) -> Self:
        """Fit and predict each problem."""
        ...

    @property
    def searches(self) -> bool:
        """Whether there are settings to choose between."""
        ...

    def tuned(self) -> Self:
        """An unfitted copy that keeps to the settings that won on the first problem."""
        ...
