"""How the forecasts of earlier mornings fared on this site."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ringcast.monitoring.mixture import BAND
from ringcast.monitoring.model import SiteModel
from ringcast.monitoring.records import days_since
from ringcast.site import Site

MORNINGS = 5
NEAR_M = 30
COLUMNS = ["marker", "made", "date", "within_days", "near_face", "last_mm", "observed_mm"]


def replay(site: Site, ahead: int, level: float) -> pd.DataFrame:
    """Refit the model as of a few earlier surveys, and set its forecasts beside later readings.

    Returns:
        A row for each marker, morning and span (`within_days` 1, 7 and `ahead`), about the marker's
        last reading in that span and after the shorter one. Values are in the file's sign.
    """
    times = site.measured["time"]
    parts = []
    if site.readings["time"].notna().all():
        surveys = times.drop_duplicates().sort_values()
        days = days_since(surveys, times.max())
        apart = max(min(ahead / 2, -days[0] / (MORNINGS + 1)), 1)
        rows = np.searchsorted(days, -apart * np.arange(1, MORNINGS + 1), side="right") - 1
        mornings = surveys.iloc[np.unique(rows[rows > 0])]
        parts = [part for time in mornings for part in _morning(site, time, ahead, level)]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=COLUMNS + BAND)


def score(replayed: pd.DataFrame) -> pd.DataFrame:
    """By span and nearness to the face: the mean error, the last reading's, and the coverage."""
    observed = replayed["observed_mm"]
    rows = replayed[["within_days", "near_face"]].assign(
        error_mm=(replayed["forecast_mm"] - observed).abs(),
        last_error_mm=(replayed["last_mm"] - observed).abs(),
        coverage=observed.between(replayed["lower_mm"], replayed["upper_mm"]),
    )
    groups = rows.groupby(["near_face", "within_days"])
    return groups.mean().assign(n=groups.size()).reset_index()


def _morning(site: Site, time: object, ahead: int, level: float) -> list[pd.DataFrame]:
    past = site.as_of(time)
    if past.measured.empty:
        return []
    model = SiteModel().fit(past)
    records, parts = model.records_, []
    later = site.measured.assign(day=days_since(site.measured["time"], records.now))
    face_m = model.face_.at(0.0) if model.face_ else np.nan
    spans = sorted({0, 1, min(7, ahead), ahead})
    for shorter, span in pairwise(spans):
        due = later[
            (later["time"] > time) & (later["day"].round().clip(1).between(shorter + 1, span))
        ]
        due = due.drop_duplicates("marker", keep="last").set_index("marker").reindex(records.names)
        band = model.predict(due["day"].fillna(0).to_numpy()).band(level)
        band = band.set_axis(records.names).assign(
            made=time,
            date=due["time"],
            within_days=span,
            near_face=np.abs(records.along_m - face_m) <= NEAR_M,
            last_mm=past.latest["settlement_mm"],
            observed_mm=due["settlement_mm"],
        )
        parts.append(band.dropna().reset_index()[COLUMNS + BAND])
    return [part for part in parts if len(part)]
