"""Refuse dates and positions that leap away from their rows' order, since they are mistyped."""

from bisect import bisect_right

import numpy as np
import pandas as pd

from ringcast.arrays import Floats, Mask
from ringcast.errors import InputError
from ringcast.phrases import show

FEW = 0.25  # of the rows; if more are out of order, the file was never in order
MOST_APART = 5  # positions in a group that lies far from the rest
MOST_DAYS_LATE = 330  # any more may be a mistyped year
NEAR_ROWS = 3  # a row this near its right place has not leapt


def check_far(place: pd.Series) -> None:
    """Refuse a few positions that lie much further from the rest than the rest span.

    A first reading may well come long before the rest, and a close-out survey long after.
    """
    distinct = place.drop_duplicates().sort_values()
    if len(distinct) <= 5:
        return
    gaps = np.diff(_numbers(distinct))
    cut = int(gaps.argmax()) + 1
    is_early = cut < len(distinct) / 2
    apart, rest = (
        (distinct.iloc[:cut], gaps[cut:]) if is_early else (distinct.iloc[cut:], gaps[: cut - 1])
    )
    if len(apart) > min(MOST_APART, max(1, FEW * len(distinct))) or gaps.max() <= 2 * rest.sum():
        return
    rows = np.flatnonzero(place.isin(apart))
    in_order = rows[-1] == len(rows) - 1 or rows[0] == len(place) - len(rows)
    is_date = place.name in ("date", "day")
    plausible = (
        gaps.max() < MOST_DAYS_LATE or (is_early and len(apart) == 1) if is_date else is_early
    )
    if not (in_order and plausible):
        raise _mistyped(place, apart.index[0], "lies far from all the others")


def misplaced(place: pd.Series, readings: pd.Series) -> pd.Index:
    """The few rows that are out of order with a right position. A mistyped one is refused.

    A misplaced row fills a hole in the others. A mistyped one falls outside them, or leaves a hole
    where it stands and crowds in elsewhere, or has a reading that belongs where it stands.
    """
    if place.is_monotonic_increasing or place.is_monotonic_decreasing:
        return place.index[:0]
    place = place[place.ne(place.shift())]
    x, y = _numbers(place), readings[place.index].to_numpy()
    x, kept = max(((way, _longest_run(way)) for way in (x, -x)), key=lambda each: each[1].sum())
    if (~kept).sum() > max(1, FEW * len(x)) or len(np.unique(x[kept])) < 4:
        return place.index[:0]
    order, values = x[kept], y[kept]
    gaps = pd.Series(np.r_[np.nan, np.diff(order), np.nan])  # before each kept row
    usual = gaps.rolling(9, center=True, min_periods=1).median().to_numpy()
    has_hole = (gaps > 1.5 * usual).to_numpy()
    step, behind = pd.Series(values).diff().abs().median(), np.cumsum(kept)
    for row in np.flatnonzero(~kept):
        here, there = behind[row], np.searchsorted(order, x[row])
        beyond = max(order[0] - x[row], x[row] - order[-1]) > 2 * (~kept).sum() * usual[there]
        is_repeat = there < len(order) and order[there] == x[row]
        crowds = 0 < there < len(order) and not has_hole[there] and not is_repeat
        miss_here, miss_there = (
            np.abs(values[max(k - 1, 0) : k + 1] - y[row]) for k in (here, there)
        )
        belongs = (
            place.name in ("date", "day") and miss_there.min() > 3 * miss_here.min() + 4 * step
        )
        left_hole = has_hole[here] or here in (0, len(order))
        if beyond or (abs(here - there) > NEAR_ROWS and (belongs or (crowds and left_hole))):
            raise _mistyped(place, place.index[row], "leaps away from the rows around it")
    return place.index[~kept]


def _longest_run(values: Floats) -> Mask:
    """A longest subsequence that never falls, by patience sorting (Aldous and Diaconis, 1999)."""
    tops: list[float] = []
    lengths = []
    for value in values.tolist():
        lengths.append(pile := bisect_right(tops, value))
        tops[pile : pile + 1] = [value]
    kept, wanted = np.zeros(len(values), dtype=bool), len(tops) - 1
    for row in reversed(range(len(values))):
        kept[row] = lengths[row] == wanted
        wanted -= int(kept[row])
    return kept


def _numbers(place: pd.Series) -> Floats:
    if place.dtype.kind == "M":
        return ((place - place.min()) / pd.Timedelta(days=1)).to_numpy()
    return place.to_numpy(dtype=float)


def _mistyped(place: pd.Series, row: object, how: str) -> InputError:
    where = f"Column {row!r}" if isinstance(row, str) else f"Row {row}"
    remedy = "Correct it if it is mistyped" + (", or else sort the rows" if "leaps" in how else "")
    return InputError(f"{where}: {place.name} {show(place[row])} {how}. {remedy}.")
