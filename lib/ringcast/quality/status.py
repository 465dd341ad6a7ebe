"""Give each written value its settlement in mm, a status and a reason."""

import numpy as np
import pandas as pd

from ringcast.arrays import Floats, Mask
from ringcast.quality.interpolation import filled_in
from ringcast.quality.placeholders import blank_zeros, logger_codes, short_codes
from ringcast.quality.rezeroing import lost_totals

MEASURED = "measured"
DOUBTFUL = "doubtful"  # not learnt from, but held against the limits
FILLED = "filled in"
NO_READING = "no reading"

CODE = "a logger's code, so set aside"
SHORT_CODE = "perhaps a logger's code, so only held against the limits"
ZERO = "a zero that stands for no reading, so set aside"
DRAWN = "filled in between surveys, so set aside (--as-written keeps such rows)"
OTHER_COLUMN = "another settlement column"
REZEROED = "the marker starts again from zero, so its total before is added from there on"


def judge(
    readings: pd.DataFrame, place: pd.Series, as_written: bool, every: float | None
) -> pd.DataFrame:
    """The readings with `settlement_mm`, `status` and `reason`.

    Parameters:
        readings: In order of `marker` and `time`, with the number as `written`, its
            `mm_per_unit`, and whether it is of the `main` settlement column.
        place: The position of each reading's marker.
        as_written: Whether to believe every number.
        every: The spacing of the surveys, in positions or days, if the user knows it.
    """
    written, marker = readings["written"], pd.Series(pd.factorize(readings["marker"])[0])
    mm = (written * readings["mm_per_unit"]).round(9)
    status = pd.Series(np.where(readings["main"], MEASURED, DOUBTFUL), dtype=object)
    reason = pd.Series(np.where(readings["main"], "", OTHER_COLUMN), dtype=object)

    def mark(rows: pd.Index | pd.Series, new: str, why: str) -> None:
        if rows.any() if isinstance(rows, pd.Series) else len(rows):
            status[rows], reason[rows] = new, why

    mark(written.isna(), NO_READING, "")
    if not as_written:
        mark(logger_codes(written, readings["mm_per_unit"]), NO_READING, CODE)
        mark(short_codes(written.where(status == MEASURED)), DOUBTFUL, SHORT_CODE)
        read = status == MEASURED
        by_time = bool(marker[read].duplicated().any())
        if by_time and (lost := lost_totals(marker[read], mm[read])).any():
            mm[read] = (mm[read] + lost.groupby(marker).cumsum()).round(9)
            mark(lost.index[lost != 0], MEASURED, REZEROED)
        if by_time:
            zeroed = marker[read & (mm == 0)]
            series = [values for _, values in mm[read & marker.isin(zeroed)].groupby(marker)]
        else:
            series = [mm[place[read].sort_values(kind="stable").index]]
        for values in series:
            mark(values.index[blank_zeros(values.to_numpy())], NO_READING, ZERO)

        read = status == MEASURED
        along = _one_series(readings["time"][read], marker[read], place[read])
        x, y = along.to_numpy(dtype=float), written[along.index].to_numpy()
        drawn = _off_schedule(x, every) if every else filled_in(x, y, by_time)
        mark(along.index[drawn], FILLED, DRAWN)
        mark(along.index[drawn & _beyond_neighbours(y, drawn)], DOUBTFUL, DRAWN)
    return readings.assign(
        settlement_mm=mm.where(status != NO_READING), status=status, reason=reason
    )


def _one_series(time: pd.Series, marker: pd.Series, place: pd.Series) -> pd.Series:
    """Where the readings lie, in order, if they form one series in time or along the drive."""
    if len(time) > 1 and marker.nunique() == 1 and time.notna().all():
        elapsed = time - time.min()
        return elapsed / pd.Timedelta(days=1) if time.dtype.kind == "M" else elapsed
    if place.is_unique and place.notna().all():
        return place.sort_values()
    return place.iloc[:0]


def _off_schedule(x: Floats, every: float) -> Mask:
    """The rows between surveys that start at the first row. The last is taken for a survey."""
    turns = (x - x[:1]) / every
    return (np.abs(turns - turns.round()) > 1e-6) & (x != x[-1:])


def _beyond_neighbours(y: Floats, drawn: Mask) -> Mask:
    """Which values lie further from zero than the readings on either side of them."""
    read = pd.Series(y).mask(drawn)
    sides = [read.ffill().fillna(0), read.bfill().fillna(0), np.zeros(len(y))]
    return (y < np.min(sides, axis=0)) | (y > np.max(sides, axis=0))
