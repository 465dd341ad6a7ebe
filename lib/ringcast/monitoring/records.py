"""A site's readings as plain arrays: days, metres along the drive, and mm downward."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ringcast.arrays import Floats, Mask, Rows
from ringcast.errors import InputError
from ringcast.site import Site

RING_M = 1.5  # where no chainage gives a ring's width
DAY = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Records:
    """The measured readings, in order of marker and time.

    Attributes:
        names, along_m, offset_m: Of each marker. Distance grows the way that the shield goes.
        marker, day, mm: Of each reading. Day 0 is the latest survey, and settlement is positive.
        now: The latest survey's time in the site's own terms, or None if the readings are undated.
        metres: Metres along the drive per unit of position; negative if positions fall.
        down: The sign of settlement in the site's files.
    """

    names: pd.Index
    along_m: Floats
    offset_m: Floats
    marker: Rows
    day: Floats
    mm: Floats
    now: Any
    metres: float
    down: int

    @classmethod
    def of(cls, site: Site) -> Self:
        """The records of a site. The rate beside a first reading gives the day before's too."""
        if site.measured.empty:
            raise InputError(f"{site.name}: It has no readings.")
        read, times = site.measured, site.credible["time"].dropna()
        now = times.max() if len(times) else None
        down = -1 if site.down == "negative" else 1
        rows = pd.DataFrame(
            {
                "marker": site.markers.index.get_indexer(read["marker"]),
                "day": np.nan_to_num(days_since(read["time"], now)),
                "mm": down * read["settlement_mm"].to_numpy(float),
                "rate": down * read["rate_mm_day"].to_numpy(float),
            }
        )
        first = rows.drop_duplicates("marker").dropna()
        eve = first.assign(day=first["day"] - 1, mm=first["mm"] - first["rate"])
        rows = pd.concat([eve, rows]).sort_values(["marker", "day"], kind="stable")
        metres = _metres_per_position(site)
        along_m = metres * site.markers["position"].to_numpy(float)
        offset_m = site.markers["offset_m"].to_numpy(float)
        marker, day, mm = (rows[name].to_numpy() for name in ("marker", "day", "mm"))
        return cls(site.markers.index, along_m, offset_m, marker, day, mm, now, metres, down)

    @cached_property
    def count(self) -> Rows:
        """How many readings each marker has."""
        return np.bincount(self.marker, minlength=len(self.names))

    @cached_property
    def start(self) -> Rows:
        """The row of each marker's first reading."""
        return np.cumsum(self.count) - self.count

    @cached_property
    def is_first(self) -> Mask:
        """Whether each reading is its marker's first."""
        return np.diff(self.marker, prepend=-1) != 0

    def first(self, values: Floats) -> Floats:
        """Of one value for each reading, each marker's first; NaN if it has none."""
        return np.where(self.count > 0, values.take(self.start, mode="clip"), np.nan)

    def last(self, values: Floats) -> Floats:
        """Of one value for each reading, each marker's last; NaN if it has none."""
        return np.where(self.count > 0, values[self.start + self.count - 1], np.nan)

    def change(self, values: Floats) -> Floats:
        """Each value less the same marker's one before; a first value as it is."""
        return np.where(self.is_first, values, np.diff(values, prepend=0))

    def total(self, values: Floats) -> Floats:
        """The sum of each marker's values."""
        return np.bincount(self.marker, values, len(self.names)).astype(float)

    def time(self, day: Any) -> Any:
        """Days from the latest survey as times in the site's own terms."""
        if isinstance(self.now, pd.Timestamp):
            return self.now + pd.to_timedelta(day, unit="D")
        return (self.now or 0) + day


def days_since(times: pd.Series, now: Any) -> Floats:
    """Dates or counts of days, as days after `now`; NaN where the two cannot be compared."""
    if now is None or (times.dtype.kind == "M") != isinstance(now, pd.Timestamp):
        return np.full(len(times), np.nan)
    elapsed = times - now
    return (elapsed / DAY if times.dtype.kind == "M" else elapsed).to_numpy(float)


def _metres_per_position(site: Site) -> float:
    forward = -1 if site.decreasing else 1
    if site.kind == "chainage":
        return forward
    for chainage in (site.rings["chainage_m"], site.markers.set_index("position")["chainage_m"]):
        known = chainage[chainage.index.notna()].dropna()
        if known.index.nunique() > 1 and known.nunique() > 1:
            return forward * abs(np.polyfit(known.index.to_numpy(float), known, 1)[0])
    return forward * RING_M
