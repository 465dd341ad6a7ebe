"""Simulated drives, shaped by what the papers say of their sites.

Ground and machine vary smoothly along the drive and set the volume loss. Peck's trough turns
that into settlement, and a level reads it. `python -m ringcast.simulator` writes the stand-ins.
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
from ringcast.io.output import write_csv
from ringcast.resources import DATA
from ringcast.site import SIMULATED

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


def simulate_rings(seed: int = 0) -> Drive:
    """Paper A's kind of drive: a steady decline, then swings as stiff clay enters the face."""
    rng = np.random.default_rng(seed)
    ring = np.arange(published.A["first_ring"], published.A["last_ring"] + 1)
    drift = wander(rng, ring, 2.0, count=7)
    jolt = rng.standard_normal((3, len(ring)))

    stiff = 0.05 + 0.45 / (1 + np.exp(-(ring - 315.5) / 1.5))
    clay = (1 - stiff) * (0.5 + 0.1 * drift[0])
    shares = np.column_stack([clay, 1 - stiff - clay, stiff])
    strata = published.A["table1"].iloc[1:, 1:-1].astype(float)  # the face lies below the fill
    soil = dict(zip(strata.columns, (shares @ strata.to_numpy()).T, strict=True))

    shortfall = np.clip((ring - ring[0]) / (314 - ring[0]), 0, 1) + 0.08 * drift[1]
    mixed_face = (ring >= 313) & (ring <= 318)
    advance = 38 - 15 * stiff + 2.5 * drift[2]
    machine = {
        "thrust (kN)": 14000 - 600 * shortfall + 3000 * stiff + 300 * drift[3],
        "torque (kN m)": 2100 + 1200 * stiff + 90 * drift[4] + 450 * mixed_face * jolt[0],
        "cutter speed (rpm)": 1.1 + 0.3 * stiff + 0.04 * drift[5],
        "advance rate (mm/min)": advance,
        "face pressure (bar)": 2.2 - 0.4 * shortfall,
    }
    face_loss = 0.1 + 0.35 * shortfall + 0.02 * jolt[1]
    tail_loss = (0.3 + 0.45 * shortfall + 0.01 * (advance - 38)) * np.exp(
        0.05 * drift[6] + 0.3 * (ring > 314) * jolt[2]
    )
    cover = 12.0  # not printed; usual for a metro
    surface, cutter_head = peck(face_loss + tail_loss, cover), peck(face_loss, cover)
    return _survey(rng, ring, machine | soil, surface, cutter_head)


def simulate_markers(seed: int = 0, section: str = "first_section") -> Drive:
    """Paper B's kind of section, `first_section` or `second_section`, one row per marker.

    Only the `PLANTED` inputs move the settlement, and each about as much as the others.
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


def _with_last_rings_unread(drive: Drive) -> Drive:
    return replace(drive, settlement=drive.settlement.where(drive.position <= len(drive) - 15))


def stand_ins() -> dict[str, pd.DataFrame]:
    """The tables that `data/` holds, by file name."""
    drives = {
        "simulated_rings.csv": simulate_rings(),
        "simulated_markers.csv": simulate_markers(),
        "simulated_new_section.csv": simulate_markers(section="second_section"),
        "example_drive.csv": _with_last_rings_unread(simulate_drive()),
    }
    return {
        name: drive.inputs.assign(
            **{f"{kind} settlement (mm)": values for kind, values in drive.series.items()},
            data=SIMULATED,
        ).reset_index()
        for name, drive in drives.items()
    }


if __name__ == "__main__":
    for name, table in stand_ins().items():
        write_csv(table, DATA / name)
