"""Where the face was on each day, and how fast it may go on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ringcast.arrays import Floats
from ringcast.monitoring.records import Records, days_since
from ringcast.site import Site

USUAL_SPEED = 8.0  # m a day, where one date cannot show it
FUTURES = (0.1, 0.3, 0.5, 0.7, 0.9)  # the quantiles that stand for what may come
SPEED_DOUBT = np.array([0.6, 0.9, 1.0, 1.1, 1.3])  # a few weeks understate how the pace varies
LEAST_STEP_MM = 3.0  # a smaller step in the long section is no evidence of a face
HALF_SETTLED_M = 6.0  # behind the face, on the curve that is assumed before any is learnt


@dataclass(frozen=True, eq=False)
class Face:
    """The face's track, which never goes back.

    Attributes:
        day, along_m: The points of the track.
        inferred: Whether it comes from the markers' movement, because no file gave it.

    >>> Face(np.array([-10.0, 0.0]), np.array([0.0, 50.0])).passed(np.array([25.0, 60.0]))
    array([-5.,  2.])
    """

    day: Floats
    along_m: Floats
    inferred: bool = False

    @property
    def speed(self) -> float:
        """The mean advance in m a day."""
        advance = np.ptp(self.along_m)
        return float(advance / np.ptp(self.day)) if advance else USUAL_SPEED

    def speeds(self) -> Floats:
        """Five equally likely speeds for the days to come, from the last eight weeks'."""
        ends = np.arange(self.day[-1], max(self.day[0] + 7, self.day[-1] - 56), -1.0)
        weekly = (self.at(ends) - self.at(ends - 7)) / 7 if len(ends) else [self.speed]
        speeds = np.quantile(weekly, FUTURES) * SPEED_DOUBT
        # A shield that has stood still may start again, at the pace it kept while it moved.
        advance, days = np.diff(self.along_m), np.diff(self.day)
        moving = (advance > 0) & (days > 0)
        if moving.any():
            speeds[-1] = max(speeds[-1], advance[moving].sum() / days[moving].sum())
        return speeds

    def at(self, day: Floats | float, speed: float | None = None) -> Floats:
        """Where the face is, if it goes on at `speed` from the end of its track."""
        before = np.minimum(day - self.day[0], 0) * self.speed
        after = np.maximum(day - self.day[-1], 0) * (self.speed if speed is None else speed)
        return np.interp(day, self.day, self.along_m) + before + after

    def passed(self, along_m: Floats, speed: float | None = None) -> Floats:
        """The day on which the face passes each place."""
        before = np.minimum(along_m - self.along_m[0], 0) / self.speed
        onward = self.speed if speed is None else max(speed, 1e-6)
        after = np.maximum(along_m - self.along_m[-1], 0) / onward
        return np.interp(along_m, self.along_m, self.day) + before + after


def possible_tracks(site: Site, records: Records) -> list[Face | None]:
    """The track from the surveys' face column, or the dated log, or else the markers' movement.

    A log gives two, since a survey may come before or after the rings that bear its date.
    """
    if np.isnan(records.along_m).all():
        return [None]
    stated = site.readings[["time", "face"]].dropna(subset="face").drop_duplicates()
    day = days_since(stated["time"], records.now) if records.now is not None else 0.0
    track = pd.DataFrame({"day": day, "at": stated["face"].astype(float)}).dropna()
    if len(track):
        along = (records.metres * track["at"]).groupby(track["day"]).median()
        # The median of three keeps one mistyped face from carrying the track forward.
        return [_track(along.rolling(3, center=True).median().fillna(along))]
    day = days_since(site.rings["time"], records.now)
    if np.isnan(day).all():
        return [_inferred(records)]
    rings = pd.Series(records.metres * site.rings.index.to_numpy(float)).groupby(day)
    return [_track(rings.max()), _track(rings.min())]


def _track(along_m: pd.Series) -> Face:
    """The track through places by day."""
    return Face(along_m.index.to_numpy(float), along_m.cummax().to_numpy(float))


def _inferred(records: Records) -> Face | None:
    """The track through the days on which sections half settled, and the step in the profile."""
    table = pd.DataFrame(
        {
            "along": records.along_m,
            "first": records.first(records.mm),
            "last": records.last(records.mm),
        }
    ).dropna()
    sections = table.loc[table.groupby("along")["last"].idxmax()]
    along, first, last = sections.to_numpy().T
    front = _front(along, first, last)
    moved = sections[(last - first > np.maximum(LEAST_STEP_MM, last / 3))]
    if front:
        moved = moved[moved["along"] < front[0]]
    days = pd.Series([_half_settled(records, marker) for marker in moved.index], moved.index, float)
    if len(days) >= 3 and days.nunique() > 1 and days.rank().corr(moved["along"].rank()) > 0.7:
        day, place = np.sort(days), moved["along"].to_numpy()
        if front:
            day, place = np.r_[day, 0], np.r_[place, front[0]]
    elif front:
        # The area that the long section gained is the step's height times the advance.
        near = np.abs(along - front[0]) < 40
        advance = np.trapezoid((last - first)[near], along[near]) / front[1]
        day = np.array([min(records.day.min(), -1e-3), 0])
        place = front[0] - np.array([advance if advance > 1 else 0, 0])
    else:
        return None
    return Face(day, place + HALF_SETTLED_M, inferred=True)


def _front(along: Floats, first: Floats, last: Floats) -> tuple[float, float] | None:
    """The middle and the height of the foremost step down to ground that the face has not reached.

    Such ground has hardly settled, or else (over an earlier tunnel) the step is seen to move.
    """
    for k in range(len(along) - 1, 0, -1):
        behind, ahead = np.median(last[max(k - 6, 0) : k]), np.median(first[k : k + 6])
        ahead = min(ahead, np.median(last[k : k + 6]), first[k:].min() + LEAST_STEP_MM)
        height, middle = behind - ahead, (behind + ahead) / 2
        if height < max(LEAST_STEP_MM, behind / 4) or not last[k - 1] >= middle > last[k:].max():
            continue
        step = slice(k - 1, k + 1)
        moving = ((last - first)[step] > height / 5) & (first[step] < middle)
        if moving.any() or abs(ahead) < min(LEAST_STEP_MM / 2, behind / 5):
            return float(np.interp(-middle, -last[step], along[step])), float(height)
    return None


def _half_settled(records: Records, marker: int) -> float:
    rows = slice(records.start[marker], records.start[marker] + records.count[marker])
    mm = np.sort(records.mm[rows])  # sorted, so that a blunder shifts the day by one at most
    return float(np.interp((records.mm[rows][0] + records.mm[rows][-1]) / 2, mm, records.day[rows]))
