"""The settlement at which each position will end, and whether its markers show it yet."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ringcast.monitoring.mixture import Mixture
from ringcast.monitoring.model import SiteModel
from ringcast.site import Site

SOON, FINAL = 14, 60  # days after the face has passed, or after the latest survey if that is later
TELLING = 0.3  # of the curve
UNSETTLED_MM, UNSETTLED_SHARE = 1.5, 0.1  # a reading is final unless both are soon to come


def shows_movement(site: Site) -> bool:
    """Whether the site holds more than one plain value for each marker, which is taken as final."""
    read = site.measured
    told = read[["rate_mm_day", "face"]].notna().any(axis=None)
    return bool(told or read["marker"].duplicated().any() or site.markers["offset_m"].count())


def finals(site: Site) -> tuple[pd.DataFrame, Mixture]:
    """The marker that will move most at each position.

    Returns:
        By position with a reading: whether it is `moving`, because that marker will soon be well
        past every reading there; and whether it is `telling` of more than the drive as a whole is.
        Then the distribution of each final value, in mm.
    """
    model = SiteModel().fit(site := _with_axis_markers(site))
    records, shared, face = model.records_, model.shared_, model.face_
    passing = np.nan_to_num(face.passed(records.along_m, face.speeds()[1])) if face else 0
    soon, forecast = (model.predict(np.clip(passing, 0, 365) + days) for days in (SOON, FINAL))
    # Where no face is known, a marker that was dropped before it moved says nothing of the end.
    dropped = (records.last(records.day) < -1) & (np.abs(records.last(records.mm)) < UNSETTLED_MM)
    dropped &= face is None
    table = site.markers[["position"]].assign(
        soon_mm=np.where(dropped, records.down * shared.expected_.mean, soon.quantile(0.5)),
        latest_mm=site.latest["settlement_mm"],
        telling=~dropped & ((shared.progress(0) > TELLING) | shared.has_earlier_tunnel),
        column=np.arange(len(records.names)),
    )
    latest = table.sort_values("latest_mm", key=np.abs).groupby("position")["latest_mm"].last()
    table = table.sort_values("soon_mm", key=np.abs, kind="stable").groupby("position").last()
    table["latest_mm"] = latest
    table = table.dropna(subset="latest_mm")
    enough = np.maximum(UNSETTLED_MM, UNSETTLED_SHARE * table["soon_mm"].abs())
    to_come = np.sign(table["soon_mm"]) * (table["soon_mm"] - table["latest_mm"])
    table["moving"] = (to_come > enough) & (table["soon_mm"].abs() > UNSETTLED_MM)
    return table[["moving", "telling"]], forecast.take(table["column"].to_numpy())


def _with_axis_markers(site: Site) -> Site:
    """The site with an unread marker in each section that lacks the usual one nearest the axis."""
    markers = site.markers.dropna(subset=["position", "offset_m"])
    nearest = markers["offset_m"].abs().groupby(markers["position"]).min()
    lacking = nearest.index[nearest > nearest.median() + 1] if len(nearest) else []
    if not len(lacking):
        return site
    usual = markers["offset_m"][(markers["offset_m"].abs() - nearest.median()).abs().idxmin()]
    added = pd.DataFrame({"position": lacking, "offset_m": usual}, [f"\0{at}" for at in lacking])
    return replace(site, markers=pd.concat([site.markers, added]))
