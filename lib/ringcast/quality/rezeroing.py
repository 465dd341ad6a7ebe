"""Markers that were replaced or re-levelled, and read from zero again."""

import pandas as pd

SMALLEST_JUMP_MM = 4.0
JUMP_IN_STEPS = 6  # of the marker's median step between readings
LANDING_IN_STEPS = 3
LANDING_MM = 1.0


def lost_totals(marker: pd.Series, settlement_mm: pd.Series) -> pd.Series:
    """At each reading that starts again from zero, the total in mm before it; elsewhere 0.

    The series must leap from a steady value to near zero, and not leap back at its next reading.

    >>> readings = pd.Series([-19.0, -19.5, -20.0, 0.1, -0.6])
    >>> lost_totals(pd.Series("A", range(5)), readings).tolist()
    [0.0, 0.0, 0.0, -20.0, 0.0]
    """
    series = settlement_mm.groupby(marker)
    earlier, before, after = series.shift(2), series.shift(1), series.shift(-1)
    usual = (settlement_mm - before).abs().groupby(marker).transform("median")
    leaps = before.abs() > (JUMP_IN_STEPS * usual).clip(lower=SMALLEST_JUMP_MM)
    lands = settlement_mm.abs() <= (LANDING_IN_STEPS * usual).clip(LANDING_MM, before.abs() / 4)
    steady = earlier / before > 0.5  # or else the value before was the blunder
    return before.where(leaps & lands & steady & ~(after / before > 0.5), 0.0)
