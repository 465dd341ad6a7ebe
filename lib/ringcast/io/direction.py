"""Which way along the chainage the shield drove."""

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io.options import Options
from ringcast.io.source import Source

CLEAR = 0.5  # a rank correlation


def runs_backward(
    source: Source, rings: pd.DataFrame, readings: pd.DataFrame, options: Options, notes: list[str]
) -> bool:
    """Whether positions fall as the shield advances. `source` is the log, or the first survey."""
    if options.decreasing or options.increasing or source.kind != "chainage":
        return options.decreasing
    evidence = {
        "its rings": (rings.index.to_series(), rings.get("ring")),
        "its dates": (rings.index.to_series(), rings.get("time")),
        "the face's positions": (readings["face"], readings["time"]),
    }
    for name, (place, later) in evidence.items():
        if later is not None and min(place.nunique(), later.nunique()) > 1:
            trend = place.rank().corr(later.rank())
            if abs(trend) > CLEAR:
                notes += [f"By {name}, the shield drove toward lower chainages."] * bool(trend < 0)
                return bool(trend < 0)
    steps = np.diff(source.place.drop_duplicates())
    if np.sum(steps < 0) <= 0.75 * len(steps):
        notes.append(
            "The shield is taken to drive toward higher chainages; if not, give --decreasing."
        )
        return False
    read = np.flatnonzero(source.written.notna())
    if len(read) > 1 and read[0] < np.median(np.diff(read)) <= len(source.place) - 1 - read[-1]:
        notes.append("By its unread last rows, the shield drove toward lower chainages.")
        return True
    raise InputError(
        f"Column {source.place_column!r} falls from row to row. Give --decreasing if the shield"
        " drove that way, or --increasing if the newest row comes first."
    )
