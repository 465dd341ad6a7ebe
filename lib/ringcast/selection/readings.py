"""The table that `select` works on: each reading, with the inputs of its last few rings."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ringcast.arrays import Floats
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.imputation import fill_missing
from ringcast.selection.terms import LAGS

FEWEST_READINGS = 15
MOST_READINGS = 1_000  # more are thinned evenly


@dataclass(frozen=True, eq=False)
class Readings:
    """One row for each reading.

    Attributes:
        inputs: At the reading's own ring, in the file's units.
        recent: For each input, a column for the own ring and for each of the three rows before.
        settlement: In mm.
        distance: From the start of the drive, in rings, metres or days.
    """

    inputs: pd.DataFrame
    recent: dict[str, Floats]
    settlement: pd.Series
    distance: Floats

    @classmethod
    def of(cls, drive: Drive) -> Self:
        """The readings of a drive, which is refused if nothing could be selected from them."""
        drive.require(FEWEST_READINGS, order=False)
        rows = np.flatnonzero(drive.settlement.notna())
        rows = rows[:: -(-len(rows) // MOST_READINGS)]
        log, settlement = fill_missing(drive.inputs, drive.inputs.iloc[rows]), drive.settlement
        if not (log.iloc[rows].nunique() > 1).any():
            raise InputError(f"{drive.name}: It has no input that varies, so none can be selected.")
        if settlement.iloc[rows].nunique() == 1:
            raise InputError(
                f"{drive.name}: Every reading is the same, so no input can explain it."
            )
        earlier = np.maximum(rows[:, None] - np.arange(LAGS), 0)
        recent = {name: values.to_numpy(float)[earlier] for name, values in log.items()}
        return cls(log.iloc[rows], recent, settlement.iloc[rows], drive.distance[rows])

    def take(self, rows: Any) -> Self:
        """Some of the readings, by row number."""
        recent = {name: values[rows] for name, values in self.recent.items()}
        return type(self)(
            self.inputs.iloc[rows], recent, self.settlement.iloc[rows], self.distance[rows]
        )

    def felt(self, weights: dict[str, Floats]) -> pd.DataFrame:
        """The inputs, where each one that has `weights` is its weighted mean over recent rings."""
        felt = self.inputs.astype(float)
        for name, shares in weights.items():
            felt[name] = self.recent[name] @ shares
        return felt
