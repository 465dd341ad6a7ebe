"""The least chance of passing a limit that a site's own readings allow.

The model learns from one final reading at each position. It cannot see a heave beside a
settlement, or a marker that is still moving, and it may take a last reading for a blunder.
"""

import numpy as np
import pandas as pd

from ringcast.arrays import Floats
from ringcast.drive import Drive
from ringcast.limits import Limits, excesses
from ringcast.quality.status import MEASURED
from ringcast.site import BY_TIME

LEAST_AFTER_ANY = 0.01
DOUBTFUL_READING = 0.5


def least_chances(drive: Drive, limits: Limits, ahead: pd.Index) -> tuple[float, Floats]:
    """The least chance anywhere ahead, and at each position `ahead` (NaN if nothing passed there).

    Whether a place has passed a limit is taken for a two-state Markov chain along the drive, or in
    time, with Jeffreys's prior on its transitions.
    """
    site = drive.as_site()
    held = excesses(site, limits)
    place = held["time" if site.kind in BY_TIME else "position"]
    weight = np.where(held["status"] == MEASURED, 1.0, DOUBTFUL_READING)
    passed = (weight * (held["excess_mm"] >= 0)).groupby(place).max()
    here = passed[passed > 0].reindex(ahead).to_numpy()
    if not passed.any():
        return 0.0, here
    state = passed.sort_index(ascending=not site.decreasing) > 0
    last = drive.settlement.last_valid_index()
    behind, front = state.loc[:last].to_numpy(), state.loc[last:].any()
    followers = behind[1:][behind[:-1] == front]
    return max((followers.sum() + 0.5) / (len(followers) + 1), LEAST_AFTER_ANY), here
