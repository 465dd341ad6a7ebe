"""How each marker is moving, and whether its neighbours and the face explain it."""

import numpy as np
import pandas as pd

from ringcast.arrays import Floats, Mask
from ringcast.monitoring.model import SiteModel
from ringcast.monitoring.shared import FAR
from ringcast.monitoring.straying import LEAST_ODD_MM
from ringcast.monitoring.switching import CREEP, RATE, SIZE, STEADY, UNUSUAL

BREAKING_AWAY, CHECK, MOVING, SETTLED = "breaking away", "check", "moving", "steady"
NOT_REACHED, READ_ONCE, NOT_READ = "not reached", "read once", "not read"
BREAKAWAY_MM_DAY = 0.5  # the least rate of a marker's own that is called a breakaway
MOVING_MM_DAY = 0.1
FEWEST_NEIGHBOURS = 5
STARTED = 0.15  # of the curve


def movement(model: SiteModel) -> pd.DataFrame:
    """By marker: its `status`, and the `reason` for any that needs a look."""
    records, shared = model.records_, model.shared_
    rate, size = model.state(RATE, CREEP), model.state(SIZE).quantile(0.5)
    own = rate.quantile(0.5)
    is_sure = np.maximum(rate.quantile(0.25), -rate.quantile(0.75)) > np.abs(own) / 3
    has_neighbours = (records.count > 1).sum() >= FEWEST_NEIGHBOURS
    if has_neighbours:
        usual = 3 * np.median(np.abs(own[records.count > 1]))
    else:
        span = np.maximum(records.last(records.day) - records.first(records.day), 1)
        usual = 1.5 * np.abs(records.last(records.mm) - records.first(records.mm)) / span
    strayed, has_strayed = model.strayed_mm_, model.has_strayed_
    jump = records.last(records.change(shared.mm_) - size[records.marker] * _rises(model))
    excess = size - shared.expected_.mean

    breaks = is_sure & has_strayed & (np.abs(own) > np.maximum(BREAKAWAY_MM_DAY, usual))
    jumped = (model.regimes()[STEADY] < 0.5) & (np.abs(jump) > LEAST_ODD_MM)
    deep = excess > np.maximum(UNUSUAL * np.sqrt(shared.expected_.variance), 2 * LEAST_ODD_MM)
    is_quick = is_sure & (np.abs(own) > LEAST_ODD_MM)  # in one day
    by_face = np.abs(size * (shared.progress(1) - shared.progress(0)))
    has_face = shared.progress(0) < shared.progress(FAR)
    mm = records.down * np.array([own, jump, strayed])
    cases: list[tuple[Mask, str, str]] = [
        (records.count == 0, NOT_READ, ""),
        (breaks, BREAKING_AWAY, "moves by {0:+.1f} mm a day on its own"),
        (jumped, CHECK, "jumped by {1:+.1f} mm: a blunder, or the start of a breakaway"),
        (has_strayed & has_neighbours, CHECK, "lately moved {2:+.1f} mm that nothing explains"),
        (deep & has_neighbours, CHECK, "is settling much further than its neighbours"),
        (is_quick & ~has_neighbours, CHECK, "moves by {0:+.1f} mm a day"),
        (has_face & (shared.progress(0) < STARTED), NOT_REACHED, ""),
        (by_face + is_sure * np.abs(own) > MOVING_MM_DAY, MOVING, ""),
        (records.count == 1, READ_ONCE, ""),
        (records.count > 1, SETTLED, ""),
    ]
    found = [cases[k] for k in np.argmax([holds for holds, _, _ in cases], axis=0)]
    rows = [(name, why.format(*each)) for (_, name, why), each in zip(found, mm.T, strict=True)]
    return pd.DataFrame(rows, records.names, ["status", "reason"])


def _rises(model: SiteModel) -> Floats:
    return model.records_.change(model.shared_.progress_)
