"""Simulated drives with a known truth, for examples, tests and benchmarks.

Ground and machine vary smoothly along the drive and set the volume loss. Peck's trough turns
that into settlement, and a level reads it.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import gaussian_filter1d

from ringcast.arrays import Floats
from ringcast.datasets import published
from ringcast.drive import Drive

DIAMETER_M = published.B["diameter_m"]
TROUGH_WIDTH = 0.5  # Peck's i over the depth of the axis: the usual value for clay
PLANTED = ("x2 cover depth (m)", "x3 pitching angle (deg)", "x4 rolling angle (deg)")


def peck(volume_loss_pct: ArrayLike, cover_m: ArrayLike) -> Floats:
    """Settlement above the axis in mm, downward negative: S = V / (sqrt(2 pi) i).

    V is the ground lost per metre of tunnel, and i is half the depth of the axis.

    >>> float(peck(1.0, cover_m=16.9).round(1))
    -12.0
    """
    lost_m2 = np.asarray(volume_loss_pct) / 100 * np.pi * DIAMETER_M**2 / 4
    width_m = TROUGH_WIDTH * (np.asarray(cover_m) + DIAMETER_M / 2)
    return -1000 * lost_m2 / (np.sqrt(2 * np.pi) * width_m)


def simulate_markers(seed: int = 0, section: str = "first_section") -> Drive:
    """Paper B's kind of section, `first_section` or `second_section`, one row per marker.

    Only the `PLANTED` inputs move the settlement, each about as much as the others, and with
    little noise. That is the easy case; `markers.draw` gives the sections that fit the paper.
    """
    site = published.B[section]
    rng = np.random.default_rng([seed, site["markers"]])
    ring = published.B["rings_between_markers"] * np.arange(1, site["markers"] + 1)
    slow = wander(rng, ring, 30.0, count=2)
    drift = wander(rng, ring, 4.0, count=12)

    sag = np.sin(np.pi * ring / ring[-1]) + 0.05 * slow[0]  # deepest between the stations
    cover = np.interp(sag, [sag.min(), sag.max()], site["cover_m"])
    advance = 32 + 5 * drift[0] + 2 * slow[1]
    torque = 0.8 * drift[1] + 0.4 * drift[0] + 0.45 * slow[1]
    pitch, roll = drift[2], 0.3 * torque + 0.95 * drift[3]
    pressure = 0.3 + 0.11 * cover + 0.15 * drift[4]
    volume = 37 + 0.8 * drift[5]
    inputs = {
        "x1 advance rate (mm/min)": advance,
        PLANTED[0]: cover,
        PLANTED[1]: 0.3 * pitch,
        PLANTED[2]: 0.2 * roll,
        "x5 horizontal deviation (mm)": 15 * drift[6],
        "x6 vertical deviation (mm)": -10 + 6 * pitch + 12 * drift[7],
        "x7 upper face pressure (bar)": pressure,
        "x8 middle face pressure (bar)": pressure + 0.45 + 0.08 * drift[8],
        "x9 thrust (kN)": 5000 + 3500 * pressure + 300 * drift[0] + 800 * drift[9],
        "x10 torque (kN m)": 1500 + 180 * torque,
        "x11 soil removal rate (m3/min)": volume * advance / 1200 + 0.05 * drift[10],
        "x12 soil removal volume (m3)": volume,
    }
    volume_loss = np.exp(0.15 * pitch + 0.15 * roll + 0.03 * drift[11])
    return _survey(rng, ring, inputs, peck(volume_loss, cover))


def simulate_drive(seed: int = 0, rings: int = 500, every: int = 5, kind: str = "lagged") -> Drive:
    """A site's log of eight settings, with a marker on every few rings and unlogged ground drift.

    Face pressure, grout and advance rate set the volume loss, as `kind` says: `linear`;
    `lagged`, felt over four rings; `nonlinear`, where pressure matters only when it is low and
    speed only when it is far from usual; or `irrelevant`, where the ground alone decides.
    """
    rng = np.random.default_rng([seed, rings])
    ring = np.arange(1, rings + 1)
    z = 0.8 * wander(rng, ring, 4.0, count=8) + 0.6 * rng.standard_normal((8, rings))
    inputs = {
        "face pressure (bar)": 2.0 + 0.15 * z[0],
        "grout volume (m3)": 5.5 + 0.4 * z[1],
        "advance rate (mm/min)": 35 + 5 * z[2],
        "thrust (kN)": 13000 + 600 * z[0] + 300 * z[2] + 800 * z[3],
        "torque (kN m)": 2200 + 120 * z[2] + 200 * z[4],
        "cutter speed (rpm)": 1.1 + 0.05 * z[5],
        "screw speed (rpm)": 8 + 0.6 * z[2] + 0.8 * z[6],
        "foam (L)": 900 + 120 * z[7],
    }
    linear = -0.2 * z[0] - 0.15 * z[1] + 0.1 * z[2]
    effects = {
        "linear": linear,
        "lagged": 1.3 * np.convolve(linear, [0.3, 0.4, 0.2, 0.1])[:rings],
        "nonlinear": 0.35 * np.maximum(-z[0], 0) - 0.15 * z[1] + 0.07 * z[2] ** 2,
        "irrelevant": 0.1 * rng.standard_normal(rings),
    }
    ground = 0.2 * wander(rng, ring, 20.0, count=1)[0] + 0.03 * rng.standard_t(4, rings)
    drive = _survey(rng, ring, inputs, peck(1.1 + effects[kind] + ground, 12.0))
    return replace(drive, settlement=drive.settlement.where(ring % every == 0))


def simulate_marker(seed: int = 0, days: int = 80) -> Drive:
    """One marker read daily: a trough as the shield passes, consolidation, and a few blunders."""
    rng = np.random.default_rng([seed, days])
    day = np.arange(days)
    passing, pace = rng.uniform(0, 0.4) * days, rng.uniform(1, 5)
    since = np.maximum(day - passing, 0)
    trough = rng.uniform(5, 25) / (1 + np.exp((passing - day) / pace))
    creep = rng.uniform(0, 15) * (1 - np.exp(-since / rng.uniform(10, 80)))
    jolts = np.cumsum(0.1 * rng.standard_t(2, days))
    blunders = rng.normal(0, 3, days) * (rng.random(days) < 0.02)
    drive = _survey(rng, day, {}, jolts + blunders - trough - creep)
    dates = pd.date_range("2024-01-01", periods=days, name="date")
    return replace(
        drive, inputs=pd.DataFrame(index=dates), settlement=drive.settlement.set_axis(dates)
    )


def wander(rng: np.random.Generator, ring: NDArray, scale: float, count: int) -> Floats:
    """Independent curves of unit variance that change over about `scale` rings."""
    margin = int(4 * scale)
    noise = rng.standard_normal((count, ring[-1] - ring[0] + 1 + 2 * margin))
    curves = gaussian_filter1d(noise, scale) * np.sqrt(2 * np.sqrt(np.pi) * scale)
    return curves[:, margin + ring - ring[0]]


def _survey(
    rng: np.random.Generator, ring: NDArray, inputs: Mapping[str, Floats], *settlements: Floats
) -> Drive:
    index = pd.Index(ring, name="ring")
    surface, *cutter_head = (
        pd.Series(rng.normal(true, published.A["level_accuracy_mm"]).round(2), index)
        for true in settlements
    )
    logged = pd.DataFrame(inputs, index).map(lambda value: float(f"{value:.5g}"))
    return Drive(logged, surface, next(iter(cutter_head), None), "simulation", simulated=True)


def example_drive() -> Drive:
    """The drive that `ringcast example` gives: its last 15 rings have no reading yet."""
    drive = simulate_drive()
    return replace(drive, settlement=drive.settlement.where(drive.position <= len(drive) - 15))
