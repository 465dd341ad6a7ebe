"""Give each written value its settlement in mm, a status and a reason."""

import pandas as pd

MEASURED = "measured"
DOUBTFUL = "doubtful"  # not learnt from, but held against the limits
FILLED = "filled in"
NO_READING = "no reading"


def judge(
    readings: pd.DataFrame, place: pd.Series, as_written: bool, every: float | None
) -> pd.DataFrame:
    """The readings with `settlement_mm`, `status` and `reason`."""
    return readings.assign(settlement_mm=readings["written"] * readings["mm_per_unit"])
