"""Markers that have lately moved as their neighbours did not."""

import numpy as np
import pandas as pd

from ringcast.arrays import Floats, Mask
from ringcast.monitoring.records import Records
from ringcast.monitoring.shared import MISFIT, SharedFit
from ringcast.monitoring.switching import UNUSUAL

LEAST_ODD_MM = 2.0  # nobody is sent to check less
RECENT_DAYS = 7
SPENT = 0.1  # of the curve, in those days


def strays(records: Records, shared: SharedFit) -> tuple[Floats, Mask, Mask]:
    """How far each marker has left its neighbours' course in a week, and whether that is odd.

    The third array says whether that is creep, because the curve had little left to give.
    """
    expected = shared.expected_
    residual = shared.mm_ - expected.mean[records.marker] * shared.progress_
    ago = records.last(records.day)[records.marker] - records.day
    rows = pd.DataFrame({"residual": residual, "progress": shared.progress_, "ago": ago})
    # The median of three readings, so that an old blunder is no movement.
    old = (ago >= RECENT_DAYS) | records.is_first
    before = rows[old].groupby(records.marker[old]).tail(3)
    before = (
        before.groupby(records.marker[before.index]).median().reindex(range(len(records.names)))
    )
    strayed = records.last(residual) - before["residual"].to_numpy()
    rise = np.abs(records.last(shared.progress_) - before["progress"].to_numpy())
    variance = 2 * shared.noise_mm_**2 + expected.variance * rise**2
    variance += (MISFIT * expected.mean) ** 2 * rise
    is_odd = np.abs(strayed) > np.maximum(UNUSUAL * np.sqrt(variance), LEAST_ODD_MM)
    return strayed, is_odd, is_odd & (rise < SPENT)
