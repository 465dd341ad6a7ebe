"""Survey noise: its size, the part that is common to a day, and jumps that are no noise."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import spsolve

from ringcast.arrays import Floats, Mask
from ringcast.monitoring.records import Records

USUAL_NOISE_MM = 0.3
LEAST_NOISE_MM = 0.05
FEWEST_FOR_COMMON = 8  # markers, so that a few that really move cannot pass for the day's error
MOST_COMMON_MM = 1.0  # a larger shift of a whole survey may be real, and is left in
JUMP = 3  # standard deviations
NORMAL_MAD = 0.6745


def noise_mm(records: Records, unexplained: Floats) -> float:
    """A reading's standard deviation, from the changes that the curve leaves unexplained."""
    if np.count_nonzero(records.count) == 1:
        return USUAL_NOISE_MM  # the filter learns it, reading by reading
    later = ~records.is_first
    usual = np.full(3, USUAL_NOISE_MM)
    found = np.median(np.r_[np.abs(unexplained[later]) / 2**0.5 / NORMAL_MAD, usual])
    # A steady rate inflates the changes but not their changes, which therefore set a ceiling.
    if len(bends := np.abs(np.diff(unexplained)[later[1:] & later[:-1]])):
        found = min(found, 1.5 * np.median(np.r_[bends / 6**0.5 / NORMAL_MAD, usual]))
    return max(float(found), LEAST_NOISE_MM)


def is_alone(records: Records, surprise: Floats) -> Mask:
    """Whether each reading lacks a witness: another of its section that jumped the same way."""
    rows = np.flatnonzero((np.abs(surprise) > JUMP) & ~records.is_first)
    section, day = records.along_m[records.marker[rows]], np.ceil(records.day[rows])
    jumps = pd.Series(records.marker[rows]).groupby([section, day, surprise[rows] > 0])
    alone = np.ones(len(surprise), bool)
    alone[rows[jumps.transform("nunique") > 1]] = False
    return alone


def common_error(records: Records, unexplained: Floats) -> Floats:
    """The error that each reading shares with the rest of its day's survey, in mm.

    The median change between two days is the difference of their errors plus real movement. Ridge
    regression takes out what comes and goes, and no more than the site's surveys usually jitter.
    """
    days, survey = np.unique(np.ceil(records.day), return_inverse=True)
    pair = np.roll(survey, 1) * len(days) + survey
    later = ~records.is_first & (survey != np.roll(survey, 1))
    pairs = pd.Series(unexplained[later]).groupby(pair[later]).agg(["median", "size"])
    shift = pairs["median"][pairs["size"] >= FEWEST_FOR_COMMON]
    if len(shift) < 3:
        return np.zeros(len(survey))
    jitter = min(shift.diff().abs().median() / NORMAL_MAD / np.sqrt(6), MOST_COMMON_MM / 2)
    shift = (shift - shift.median()).clip(-4 * jitter, 4 * jitter)
    identity = sparse.eye_array(len(days), format="csr")
    before, after = np.divmod(shift.index.to_numpy(), len(days))
    difference = identity[after] - identity[before]
    normal = difference.T @ difference + 0.1 * identity
    errors = spsolve(normal.tocsc(), difference.T @ shift.to_numpy())
    return np.clip(errors, -2 * jitter, 2 * jitter)[survey]
