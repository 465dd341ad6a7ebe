"""Numbers that stand for no reading: a logger's code, or a zero."""

import numpy as np
import pandas as pd

from ringcast.arrays import Floats, Mask
from ringcast.quality.rounding import resolution

CODES = (999, 999.9, 999.99, 999.999, 6999, 7999, 9999, 9999.9, 9999.99, 32767, 32768, 65535, 99999)
SHORT_CODES = (88.88, 99, 99.9, 99.99, 99.999, 777, 888, 888.8, 888.88)  # which ground could reach
IMPOSSIBLE_MM = 5_000
APART = 3  # times the largest reading
ZERO_LOG_ODDS = 4.0


def logger_codes(written: pd.Series, mm_per_unit: pd.Series | float) -> pd.Series:
    """Which values look like a code, or are impossible, and also stand far from all the rest.

    >>> [logger_codes(pd.Series([last, 999]), 1.0).tolist() for last in (-12, 987)]
    [[False, True], [False, False]]
    """
    size = written.abs() * mm_per_unit
    listed = written.abs().isin(CODES)
    impossible = size > max(IMPOSSIBLE_MM, APART * np.nan_to_num(size[~listed].median()))
    largest = size[~listed & ~impossible].max()
    return (listed | impossible) & ~(size <= APART * largest)


def short_codes(written: pd.Series) -> pd.Series:
    """Which values could be real, but look like a code and stand far from all the rest."""
    listed = written.abs().isin(SHORT_CODES)
    return listed & (written.abs() > APART * written[~listed].abs().max())


def blank_zeros(values: Floats) -> Mask:
    """Which exact zeros of a series are too sudden, or too many, for a real walk to have hit."""
    zero = values == 0
    others = values[~zero]
    if not zero.any() or len(others) < 2:
        return np.zeros(len(values), dtype=bool)
    step = resolution(others)
    nonzero = pd.Series(np.abs(values)).mask(zero)
    before, after = nonzero.ffill().to_numpy(), nonzero.bfill().to_numpy()
    near = max(3 * step, np.mean(np.abs(others)) / 4)
    sudden = zero & (before > near) & ~(after <= near)
    # A normal step from each earlier reading lands on zero this often, in all.
    spread = max(np.sqrt(np.mean(np.diff(others) ** 2)), step)
    density = np.exp(-0.5 * (before[~np.isnan(before)] / spread) ** 2) / (2.5 * spread)
    count, expected = sudden.sum(), step * density.sum() + 1e-300
    # Chernoff's bound on the tail of a Poisson count.
    if count <= expected or count * np.log(count / expected) - count + expected < ZERO_LOG_ODDS:
        return np.zeros(len(values), dtype=bool)
    leading = zero & np.isnan(before) & (count >= len(others))  # if zeros part all the readings
    return sudden | leading
