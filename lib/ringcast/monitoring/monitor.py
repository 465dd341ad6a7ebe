"""Which markers will pass a limit, and how far will each go?"""

from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.io import results
from ringcast.io.assemble import read_site
from ringcast.limits import Limits, breaches
from ringcast.monitoring import alerts, replay, troughs
from ringcast.monitoring.mixture import BAND
from ringcast.monitoring.model import SiteModel
from ringcast.monitoring.movement import movement
from ringcast.monitoring.records import days_since
from ringcast.site import Site

MOST_AHEAD = 365
MOST_READINGS = 10_000_000
MOST_OF_ONE_MARKER = 50_000
COLUMNS = ["position", "offset_m", "date", "settlement_mm", "rate_mm_day", "status", *BAND]
COLUMNS += ["p_beyond_limits", "days_to_limit", "alert", "reason"]


@dataclass(frozen=True, eq=False)
class Monitoring:
    """What `monitor` found, in mm and in the files' sign.

    Attributes:
        markers, outlook, sections: The tables of those names; docs/monitoring.md has their columns.
        points: The `position`, `offset_m` and `mm` downward that the troughs were fitted to.
        breaches: Each marker's worst reading past a limit.
        bounds: By marker, its `lower` and `upper` limit; infinite where it has none.
        site: The site, as it was known at the time asked for.
        model: The model fitted to it.
        options: The options that were given.
    """

    markers: pd.DataFrame
    outlook: pd.DataFrame
    sections: pd.DataFrame
    points: pd.DataFrame
    breaches: pd.DataFrame
    bounds: pd.DataFrame
    site: Site
    model: SiteModel
    options: dict[str, Any]

    @property
    def verdict(self) -> str:
        """The worst marker's alert: `red`, `amber` or `green`."""
        return str(self.markers["alert"].iloc[0])

    @property
    def face(self) -> float:
        """The face's position at the latest survey; NaN if nothing shows it."""
        face = self.model.face_
        return float(face.at(0.0) / self.model.records_.metres) if face else np.nan

    @property
    def drive(self) -> Drive:
        """An empty drive that carries the site's labels and checksums to the outputs."""
        labels = ("name", "simulated", "unit_assumed", "source", "notes")
        empty = pd.DataFrame(), pd.Series(dtype=float)
        return Drive(*empty, **{name: getattr(self.site, name) for name in labels})

    @cached_property
    def replayed(self) -> pd.DataFrame:
        """The forecasts of earlier mornings beside what was then read. It refits the model."""
        return replay.replay(self.site, self.options["ahead"], self.options["level"])

    @cached_property
    def before(self) -> "Monitoring | None":
        """The same result on the last day of surveys before the latest, if there is one."""
        times, now = self.site.measured["time"], self.model.records_.now
        earlier = times[days_since(times, now) <= -alerts.LEAST_RATE_DAYS]
        if earlier.empty or self.site.readings["time"].isna().any():
            return None
        past = self.site.as_of(earlier.max())
        options: dict[str, Any] = self.options | {"as_of": None}
        return None if past.measured.empty else monitor(past, **options)

    def write(self, folder: str | Path, report: bool = True) -> None:
        """Write the three tables and, with the report, `replay.csv` and `report.html`."""
        tables = {"markers": self.markers, "outlook": self.outlook, "sections": self.sections}
        replayed = {"replay": self.replayed if report else None}
        results.write(self, tables | replayed, Path(folder), "monitor" if report else None)


def monitor(
    surveys: Any,
    log: Any = None,
    *,
    as_of: Any = None,
    ahead: int = 14,
    level: float = 0.9,
    limits: Any = None,
    rate_limit: float | None = None,
    diameter: float | None = None,
    **reading: Any,
) -> Monitoring:
    """Forecast every marker of a site, from its own readings and from the markers around it.

    Parameters:
        surveys: A path, a DataFrame or a list of them, in any layout; or a `Site`.
        log: The ring log, whose dates tell where the face was.
        as_of: Use only what was known then. A date with no time means the end of that day.
        ahead: How many days after the latest survey to forecast.
        level: The share of readings that a band should hold.
        limits: One or two values in mm, in the files' sign. The files' own limits apply too.
        rate_limit: In mm a day, either way.
        diameter: The bore's, in m, for the volume loss.
        reading: Options of `ringcast.read`.

    >>> table = pd.DataFrame({"Date": pd.date_range("2026-03-01", periods=6)})
    >>> table["Settlement (mm)"] = [-9.0, -9.1, -9.0, -12.1, -15.0, -18.2]
    >>> monitor(table, limits=-20).markers.loc[0, ["status", "days_to_limit"]].tolist()
    ['breaking away', np.float64(1.0)]
    """
    _check(ahead, level, rate_limit, diameter)
    if isinstance(surveys, Site) and (log is not None or reading):
        raise InputError("A Site has been read already, so it takes no log or reading options.")
    site = surveys if isinstance(surveys, Site) else read_site(surveys, log, **reading)
    site = site if as_of is None else _as_of(site, as_of)
    _check_site(site, limits is not None or rate_limit is not None)
    held = Limits.of(limits, site.down)
    model, bounds = SiteModel().fit(site), alerts.bounds(site, held)
    outlook = _outlook(model, bounds, max(ahead, alerts.SOON_DAYS), level)

    likely = outlook[outlook["p_beyond_limits"] >= 0.5].groupby("marker")["day"].min()
    outlook = outlook[outlook["day"] <= ahead].copy()
    parts = [alerts.latest(site), movement(model), outlook[outlook["day"] == ahead]]
    table = site.markers[["position", "offset_m"]].join([bounds, *parts])
    table = table.assign(days_to_limit=likely.astype(float))
    table["rate_limit"] = np.fmin(table["rate_limit"], rate_limit or np.nan)
    passed = breaches(site, held)
    markers = alerts.ranked(table, passed, model.records_.down)[COLUMNS]

    outlook["date"] = model.records_.time(outlook["day"].to_numpy())
    outlook = outlook.loc[markers.index, ["date", *BAND, "p_beyond_limits"]]
    points = _points(site, model)
    sections = _sections(points, model, level, diameter)
    options = {"as_of": as_of, "ahead": ahead, "level": level, "limits": limits}
    options |= {"rate_limit": rate_limit, "diameter": diameter}
    tables = markers.reset_index(), outlook.reset_index(), sections, points, passed, bounds
    return Monitoring(*tables, site, model, options)


def _outlook(model: SiteModel, bounds: pd.DataFrame, ahead: int, level: float) -> pd.DataFrame:
    """Each marker's band on each `day`, and the greatest chance so far of passing a limit."""
    limited = np.isfinite(bounds).any(axis=1)
    days, chance = [], np.zeros(len(bounds))
    for day in range(1, ahead + 1):
        forecast = model.predict(day)
        chance = np.maximum(chance, forecast.outside(*bounds.to_numpy().T))
        band = forecast.band(level).set_axis(bounds.index)
        days.append(band.assign(day=day, p_beyond_limits=np.where(limited, chance, np.nan)))
    return pd.concat(days)


def _points(site: Site, model: SiteModel) -> pd.DataFrame:
    """What this drive has done to each marker that was read, as of the latest survey."""
    records, datum = model.records_, model.shared_.datum_.mean
    today = records.down * model.predict(0).quantile(0.5)
    mm = np.where(records.count > 2, today, records.last(records.mm))
    if model.shared_.has_earlier_tunnel:
        mm = mm - datum
    return site.markers[["position", "offset_m"]].assign(mm=mm).dropna()


def _sections(
    points: pd.DataFrame, model: SiteModel, level: float, diameter: float | None
) -> pd.DataFrame:
    table = troughs.cross_sections(points, model.shared_.noise_mm_, level, diameter)
    depths = ["deepest_mm", "deepest_mm_lower", "deepest_mm_upper"]
    if model.records_.down < 0:
        table[depths] = -table[[depths[0], depths[2], depths[1]]].to_numpy()
    return table.reset_index()


def _as_of(site: Site, given: Any) -> Site:
    times = site.readings["time"]
    by_date = times.dtype.kind == "M"
    try:
        when: Any = datetime.fromisoformat(str(given)) if by_date else float(given)
    except (TypeError, ValueError):
        wanted = "a date such as 2026-04-14" if by_date else "a number, as the file counts days"
        raise InputError(f"--as-of takes {wanted}, not {str(given)!r}.") from None
    if by_date:
        when = datetime.combine(when, time.max if when.time() == time.min else when.time())
    if times.notna().all() and not (times <= when).any():
        raise InputError(f"{site.name}: It has no readings by {given}.")
    return site.as_of(pd.Timestamp(when) if by_date else when)


def _check(ahead: int, level: float, rate_limit: float | None, diameter: float | None) -> None:
    if not isinstance(ahead, Integral) or not 1 <= ahead <= MOST_AHEAD:
        raise InputError(f"--ahead must be a whole number of days from 1 to {MOST_AHEAD}.")
    if not 0 < level < 1:
        raise InputError("--level must lie between 0 and 1, such as 0.9.")
    if rate_limit is not None and not 0 < rate_limit < np.inf:
        raise InputError("--rate-limit takes mm a day as a positive number, such as 3.")
    if diameter is not None and not 0 < diameter <= 30:
        raise InputError("--diameter takes the bore's diameter in metres, up to 30.")


def _check_site(site: Site, has_limits: bool) -> None:
    if has_limits and site.unit_assumed:
        raise InputError(f"{site.name} does not give the settlement's unit, so limits need --unit.")
    counts = site.measured["marker"].value_counts()
    if counts.sum() > MOST_READINGS or counts.max() > MOST_OF_ONE_MARKER:
        raise InputError(
            f"{site.name}: monitor takes {MOST_READINGS:,} readings, and {MOST_OF_ONE_MARKER:,} of"
            " one marker. Give fewer, such as one a day."
        )
