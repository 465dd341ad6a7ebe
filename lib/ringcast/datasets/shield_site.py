"""Simulated surveys of a shield drive. None of its curves is one that `monitor` fits."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from ringcast.arrays import Floats
from ringcast.site import Site

START = pd.Timestamp("2026-03-02")
RING_M = 1.5
DIAMETER_M = 6.3
OFFSETS_M = (-20.0, -13.0, -8.0, -4.0, 0.0, 4.0, 8.0, 13.0, 20.0)
RINGS_APART = 5  # every second of these sections is a full array, the others one axis marker
FIRST_READ_M = 50  # ahead of the face
DAILY_UNTIL_M = 80  # behind the face; weekly from there on


@dataclass(frozen=True, eq=False)
class ShieldSite:
    """A simulated site, and the truth behind its readings.

    Attributes:
        site: The surveys and the dated ring log. Settlement is negative.
        truth: The ground's movement in mm, free of survey error, as dates by markers.
        face: The ring at the face, by date.
        volume_loss_pct: This drive's trough as a share of the bore, as dates by rings.
        breakaway: The name of the marker that breaks away, if one does.
    """

    site: Site
    truth: pd.DataFrame
    face: pd.Series
    volume_loss_pct: pd.DataFrame
    breakaway: str | None

    def table(self) -> pd.DataFrame:
        """The surveys as a site would file them, one row for each reading."""
        rows = self.site.readings.join(self.site.markers, on="marker")
        headers = {
            "marker": "Marker",
            "position": "Ring",
            "offset_m": "Offset (m)",
            "time": "Date",
            "face": "Face ring",
            "settlement_mm": "Settlement (mm)",
        }
        return rows.sort_values(["time", "position", "offset_m"])[[*headers]].rename(
            columns=headers
        )


def simulate_site(
    seed: int,
    markers: int = 200,
    days: int = 60,
    *,
    breakaway: tuple[int, float] | None = None,
    second_tunnel: bool = False,
    daily: bool = False,
) -> ShieldSite:
    """Survey a drive that passes its last marker at about the last day.

    Along the drive the ground follows Sagaseta's (1987) curve about the face, a step where the
    shield's tail passes, some heave ahead, and consolidation that starts as the root of time.
    Across it, it follows the modified Gaussian of Vorster et al. (2005). Depth, width and the
    share of consolidation wander along the drive, and the shield stops now and then.

    Parameters:
        seed: Draws the site, the drive and the survey errors.
        markers, days: How many of each.
        breakaway: The day on which a marker well behind the face starts to sink, and its mm a day.
        second_tunnel: Whether an earlier tunnel alongside has left a trough in the readings.
        daily: Read every marker every day, and not only those near the face.

    >>> simulate_site(0, markers=20, days=10, daily=True).site.readings.shape[0]
    200
    """
    rng = np.random.default_rng(seed)
    layout = _layout(markers)
    ring, offset = layout["position"].to_numpy(), layout["offset_m"].to_numpy()
    face = _face(rng, days, ring.max())
    rings, section = np.unique(ring, return_inverse=True)
    behind_m = (face[:, None] - rings) * RING_M

    def wander(spread: float) -> Floats:
        smooth = gaussian_filter1d(rng.normal(size=len(rings) + 40), 3)[20:-20] * 3.26
        return np.exp(spread * (0.9 * smooth + 0.45 * rng.normal(size=len(rings))))

    cover_m, ground = rng.uniform(10, 18), wander(0.2)
    depth = rng.uniform(12, 22) * ground * _progress(rng, behind_m, cover_m, wander(0.3))
    width, shape = 0.45 * cover_m * wander(0.06), rng.uniform(0.35, 0.7)
    across = _trough(offset / width[section], shape)
    truth = depth[:, section] * across * rng.normal(1, 0.03, markers)
    if second_tunnel:
        first = 14 * ground * wander(0.08)
        truth += first[section] * _trough((offset + 12) / width[section], shape)
    reach = np.linspace(-8, 8, 801)
    area_m2 = depth / 1000 * width * np.trapezoid(_trough(reach, shape), reach)

    read = (behind_m[:, section] > -FIRST_READ_M) & (rng.random(truth.shape) > 0.02)
    read &= (behind_m[:, section] < DAILY_UNTIL_M) | (np.arange(days)[:, None] % 7 == 0)
    error = _survey_error(rng, truth.shape)
    broken = None
    if breakaway:
        day, rate = breakaway
        broken = rng.choice(np.flatnonzero(behind_m[day, section] > 20))
        truth[:, broken] += rate * np.maximum(np.arange(days) - day, 0)
        read[day:, broken] = True

    dates = pd.date_range(START, periods=days)
    when, which = np.nonzero(read | daily)
    readings = pd.DataFrame({"marker": layout.index[which], "time": dates[when]}).assign(
        face=face[when], settlement_mm=-(truth + error)[when, which].round(2)
    )
    driven = np.arange(face[0], face[-1] + 1, dtype=int)
    log = pd.DataFrame({"time": dates[np.searchsorted(face, driven)]}, driven)
    return ShieldSite(
        Site(layout, readings, log, stated_down="negative", name="shield site", simulated=True),
        pd.DataFrame(-truth, dates, layout.index),
        pd.Series(face, dates),
        pd.DataFrame(100 * area_m2 / (np.pi * DIAMETER_M**2 / 4), dates, rings),
        None if broken is None else layout.index[broken],
    )


def example_site() -> ShieldSite:
    """A site surveyed up to its 46th day, when a marker has been breaking away for three days."""
    simulated = simulate_site(0, breakaway=(42, 2.0))
    return replace(simulated, site=simulated.site.as_of(simulated.truth.index[45]))


def _layout(markers: int) -> pd.DataFrame:
    places = [
        (f"S{section}-{line}", section * RINGS_APART + 20, offset)
        for section in range(1, markers + 1)
        for line, offset in enumerate(OFFSETS_M, 1)
        if section % 2 or offset == 0
    ]
    table = pd.DataFrame(places[:markers], columns=["marker", "position", "offset_m"])
    return table.set_index("marker")


def _face(rng: np.random.Generator, days: int, last_ring: float) -> Floats:
    """The ring at the face each day. The pace drifts, and a stoppage lasts one to five days."""
    pace = rng.gamma(12, size=days) * np.exp(0.6 * gaussian_filter1d(rng.normal(size=days), 4))
    for day in np.flatnonzero(rng.random(days) < 0.04):
        pace[day + 1 : day + 1 + rng.integers(1, 6)] = 0
    return np.ceil(np.cumsum(pace) / pace.sum() * last_ring)


def _progress(rng: np.random.Generator, behind_m: Floats, cover_m: float, clay: Floats) -> Floats:
    """The share of each section's final settlement that has come, as days by sections."""
    reach_m = 0.45 * cover_m
    at_face = (1 + behind_m / np.hypot(behind_m, reach_m)) / 2
    at_tail = expit((behind_m - rng.uniform(7, 11) - rng.normal(size=len(clay))) / 1.5)
    heave = rng.uniform(0, 0.08) * np.exp(-(((behind_m + 6) / 5) ** 2))
    age = np.cumsum(at_tail, axis=0)
    consolidated = np.sqrt(-np.expm1(-age / rng.uniform(10, 40))) * at_tail
    delayed, tail = np.minimum(rng.uniform(0.15, 0.4) * clay, 0.7), rng.uniform(0.3, 0.6)
    return (1 - delayed) * ((1 - tail) * at_face + tail * at_tail) + delayed * consolidated - heave


def _trough(widths_out: Floats, shape: float) -> Floats:
    """The modified Gaussian, which is Peck's curve at a `shape` of one half."""
    n = np.exp(shape) * (2 * shape - 1) / (2 * shape + 1) + 1
    return n / (n - 1 + np.exp(shape * widths_out**2))


def _survey_error(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Heavy-tailed noise, an error common to each day's survey, and a blunder in 300 readings."""
    noise = rng.uniform(0.15, 0.3) * (rng.standard_t(5, shape) + rng.normal(0, 0.7, (shape[0], 1)))
    return noise + (rng.random(shape) < 1 / 300) * rng.normal(0, 6, shape)
