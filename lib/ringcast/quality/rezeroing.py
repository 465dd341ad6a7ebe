"""Markers that were replaced or re-levelled, and read from zero again."""

import pandas as pd

SMALLEST_JUMP_MM = 4.0
JUMP_IN_STEPS = 6  # of the marker's median step between readings
JUMP_TO_ZERO_IN_STEPS = 2.5  # few real readings are exactly zero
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
    earlier, before = series.shift(2), series.shift(1)
    after = settlement_mm.mask(settlement_mm == 0).groupby(marker).bfill().groupby(marker).shift(-1)
    usual = (settlement_mm - before).abs().groupby(marker).transform("median")
    is_zero = settlement_mm == 0
    steps = is_zero.map({True: JUMP_TO_ZERO_IN_STEPS, False: JUMP_IN_STEPS})
    leaps = before.abs() > (steps * usual).clip(lower=SMALLEST_JUMP_MM)
    reach = (LANDING_IN_STEPS * usual).clip(LANDING_MM, before.abs() / 4)
    lands = settlement_mm.abs() <= reach.where(after.notna(), LANDING_MM)
    steady = earlier / before > 0.5  # or else the value before was the blunder
    # A zero with nothing after it is a blank.
    stays = (after / before <= 0.5) | (after.isna() & ~is_zero)
    return before.where(leaps & lands & steady & stays, 0.0)
