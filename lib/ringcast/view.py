"""A site seen as a drive: one settlement for each position."""

import numpy as np
import pandas as pd

from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.phrases import show, some
from ringcast.site import BY_TIME, Site

MOVING_MM_PER_DAY = 0.1
NOISE_MM = 1.0  # a smaller change over the last readings can be the level's own
DAILY_NOISE_MM = 0.5  # likewise for the rate that a single survey reports
UNREACHED_MM = 2.0


def drive_of(site: Site) -> Drive:
    """One marker's series in time, or else the final settlement along the drive."""
    notes = [*site.notes, *site.doubts]
    if site.kind in BY_TIME:
        settlement, moving = _in_time(site), pd.Series(dtype=float)
        listed = pd.Index(site.readings["time"].dropna().unique())
    else:
        settlement, moving = _along_drive(site, notes)
        listed = pd.Index(site.markers["position"].dropna().unique())
    index = site.rings.index.union(settlement.index) if len(site.rings) else listed.sort_values()
    if index.dtype.kind == "f" and (index == index.round()).all():
        index = index.astype(int)
    index = index.sort_values(ascending=not site.decreasing).rename(site.kind)
    if index.empty:
        raise InputError(f"{site.name}: It holds no readings.")
    settlement = settlement.reindex(index).rename(None)
    return Drive(
        inputs=_filled(site.inputs.reindex(index), settlement, notes),
        settlement=settlement,
        cutter_head=None if site.cutter_head is None else site.cutter_head.reindex(index),
        moving=moving,
        name=site.name,
        simulated=site.simulated,
        unit_assumed=site.unit_assumed,
        down=site.down,
        source=site.source,
        set_aside=site.set_aside,
        notes=tuple(notes),
        site=site,
    )


def still_moving(site: Site) -> pd.Series:
    """For each marker in `site.latest`, whether it has yet to reach its final settlement."""
    latest = site.latest
    if len(site.measured) == len(latest):  # one reading each, so only a stated rate can tell
        return latest["rate_mm_day"].abs() > DAILY_NOISE_MM
    series = site.measured.set_index("time").groupby("marker")["settlement_mm"]
    return (
        series.agg(_has_trend)
        .astype(bool)
        .pipe(lambda moving: moving | _is_unreached(site, moving))
    )


def _in_time(site: Site) -> pd.Series:
    if len(names := site.measured["marker"].unique()) > 1:
        raise InputError(
            f"{site.name}: It holds {len(names):,} markers ({some(names)}), and this takes one."
            " Choose it with --marker, or use `ringcast monitor`."
        )
    return site.measured.set_index("time")["settlement_mm"]


def _along_drive(site: Site, notes: list[str]) -> tuple[pd.Series, pd.Series]:
    """By position: the final readings, and the latest ones where a marker is still moving."""
    latest = site.latest.assign(moving=still_moving(site))
    if site.source.get("options", {}).get("keep_moving"):
        latest["moving"] = False
    if len(left := latest.sort_values("position").query("moving").index):
        notes.append(
            f"Markers that are still moving or not yet reached are not learnt from: {some(left)}."
        )
    if not latest["position"].is_unique:
        notes.append("Where markers share a position, models learn from the one that moved most.")
    by_position = latest.sort_values("settlement_mm", key=np.abs, kind="stable").groupby("position")
    value, moving = by_position["settlement_mm"].last(), by_position["moving"].any()
    final = value[~moving]
    if len(logged := site.rings.index):
        inside = (final.index >= logged.min()) & (final.index <= logged.max())
        if not inside.all():
            beyond = some([*map(show, final.index[~inside])])
            notes.append(f"Readings beyond the log are not learnt from, at {beyond}.")
        final = final[inside]
    return final, value[moving]


def _has_trend(series: pd.Series) -> bool:
    """Whether the last readings, in mm, show a trend. One reading cannot rule that out."""
    if len(series) < 2:
        return True
    age = series.index[-1] - series.index
    age = (age / pd.Timedelta(days=1) if age.dtype.kind == "m" else age).to_numpy()
    count = 2 if age[-2] >= 5 else max(3, min(len(age) // 3, (age <= 14).sum()))
    rate = abs(np.polyfit(age[-count:], series.iloc[-count:], 1)[0])
    return bool(rate > MOVING_MM_PER_DAY and rate * age[-count:][0] > NOISE_MM)


def _is_unreached(site: Site, moving: pd.Series) -> pd.Series:
    """Markers that have not gone down, and were lost early or lie ahead of a moving one."""
    latest = site.latest.sort_values("position", ascending=site.decreasing)  # from the front
    quiet = np.sign(latest["settlement_mm"].sum()) * latest["settlement_mm"] < UNREACHED_MM
    lost = quiet & (latest["time"] < latest["time"].median()) & (quiet.mean() < 0.5)
    waiting = quiet.cummin()
    return lost | (waiting & bool(moving[waiting.index[~waiting][:1]].any()))


def _filled(inputs: pd.DataFrame, settlement: pd.Series, notes: list[str]) -> pd.DataFrame:
    """Fill from earlier rows, up to the last reading if there is one. Later blanks are unknown."""
    behind = settlement.notna()[::-1].cummax()[::-1] | settlement.isna().all()
    filled = inputs.fillna(inputs[behind].ffill())
    if gaps := int((inputs.isna() & filled.notna()).to_numpy().sum()):
        notes.append(f"{gaps:,} missing inputs were filled from earlier rows.")
    return filled
