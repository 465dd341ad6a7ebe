"""A broad simulator of paper A's kind of drive: 31 rings, with two settlement series.

Most draws contradict something that the paper prints. `audits.facts` rejects those.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from ringcast.arrays import Floats
from ringcast.datasets.draw import CUTTER_HEAD, RING, SURFACE, Draw, levelled, log_uniform, mixed
from ringcast.datasets.published import A
from ringcast.datasets.simulator import wander

RINGS = np.arange(A["first_ring"], A["last_ring"] + 1)
STRATA = A["table1"].iloc[1:, 1:-1].astype(float)  # the face lies below the fill
PROPERTIES = dict(zip(STRATA.columns, STRATA.to_numpy().T, strict=True))
# R² = 1 - (RMSE / deviation)², so Table 3 gives the deviation of the test target. Its unit is cm.
SPREAD_MM = 10 * A["table3"].rmse[0] / (1 - A["table3"].r2[0]) ** 0.5
DEEPEST_DECLINE_MM = 30.0


def draw(seed: int) -> Draw:
    """Ground, machine and settlement along rings 295 to 325.

    The traits are the share of the decline that the surface's `recovery` wins back; the late
    `swings`, as a share of the decline; the `roughness` of those swings, from slow waves (0) to
    independent rings (1); and the share of their variance that the machine's settings explain.
    """
    rng = np.random.default_rng([seed, len(RINGS)])
    traits = {
        "recovery": rng.uniform(0.2, 1.3),
        "swings": log_uniform(rng, 0.15, 0.9),
        "roughness": rng.random(),
        "machine_share": rng.uniform(0, 0.9),
    }
    machine, disturbance = _machine(rng)
    soil = _soil(rng)

    late = expit(RINGS - rng.uniform(310, A["last_calm_ring"] + 2))
    waves = wander(rng, RINGS, rng.uniform(0.7, 1.5), count=1)[0]
    unlogged = mixed(rng.standard_normal(len(RINGS)), waves, traits["roughness"])
    swings = traits["swings"] * late * mixed(disturbance, unlogged, traits["machine_share"])
    surface = _trend(rng, traits["recovery"]) + swings + _ripples(rng, 7, (0.04, 0.22))
    # The paper finds the cutter head's modes faster and larger than the surface's.
    cutter_head = _trend(rng, rng.uniform(0.3, 1.3)) + _ripples(rng, 5, (0.12, 0.35))
    cutter_head *= rng.uniform(0.8, 1.6)

    # The paper prints no settlement, so the size comes from the spread that its scores imply.
    spread = gaussian_filter1d(surface, 1.0)[A["first_test_ring"] <= RINGS].std()
    decline_mm = min(rng.uniform(0.8, 1.2) * SPREAD_MM / spread, DEEPEST_DECLINE_MM)
    series = {SURFACE: surface - rng.uniform(0.5, 1.5), CUTTER_HEAD: cutter_head - rng.random()}
    readings = {name: levelled(rng, decline_mm * y) for name, y in series.items()}
    return Draw(({RING: RINGS, **machine, **soil, **readings},), traits)


def _trend(rng: np.random.Generator, recovery: float) -> Floats:
    """A fall from 0 to -1 at about ring 314, and then a rise by `recovery`."""
    turn = A["last_calm_ring"] + rng.uniform(-3, 2)
    fallen = np.minimum((RINGS - RINGS[0]) / (turn - RINGS[0]), 1) ** log_uniform(rng, 0.5, 2)
    return recovery * np.clip((RINGS - turn) / rng.uniform(2, 11), 0, 1) - fallen


def _ripples(rng: np.random.Generator, period: float, heights: tuple[float, float]) -> Floats:
    """A wave of about `period` rings and a longer one, both wavering, with heights in a range."""
    periods = period * np.array([[rng.uniform(0.75, 1.3)], [rng.uniform(1.6, 3)]])
    phases = 2 * np.pi * (RINGS / periods + rng.random((2, 1))) + wander(rng, RINGS, 4.0, count=2)
    return rng.uniform(*heights, 2) @ np.sin(phases)


def _soil(rng: np.random.Generator) -> dict[str, Floats]:
    """Table 1's properties, weighted by each stratum's share of a face that meets a stiff lens."""
    drift = wander(rng, RINGS, rng.uniform(1, 4), count=2)
    lens = np.exp(-(((RINGS - rng.uniform(308, 318)) / rng.uniform(3, 10)) ** 2))
    stiff = expit(rng.uniform(1, 4) * lens + rng.uniform(0, 0.8) * drift[0] - 3)
    clay = (1 - stiff) * expit(rng.uniform(0.2, 1.5) * drift[1])
    shares = np.column_stack([clay, 1 - stiff - clay, stiff])
    return {name: (shares @ values).round(2) for name, values in PROPERTIES.items()}


def _machine(rng: np.random.Generator) -> tuple[dict[str, Floats], Floats]:
    """The four settings that the paper names and two more, with their effect on the ground."""
    slow = wander(rng, RINGS, rng.uniform(1, 4), count=7)
    own = mixed(rng.standard_normal(slow.shape), slow, rng.uniform(0, 0.6))
    own = np.linalg.qr((own - own.mean(axis=1, keepdims=True)).T)[0].T * len(RINGS) ** 0.5
    thrust, torque, speed = mixed(own[0], own[1:4], rng.uniform(0.35, 0.75))
    first, last = A["torque_swings"]
    jolts = rng.uniform(0.8, 2) * rng.standard_normal(len(RINGS))
    torque = torque + jolts * ((first <= RINGS) & (last >= RINGS))
    advance = mixed(-thrust, own[4], rng.uniform(0, 0.6))
    pressure = mixed(thrust, own[5], rng.uniform(0, 0.8))
    effect = rng.standard_normal(6) @ np.array([thrust, torque, speed, advance, pressure, own[6]])
    settings = {
        "thrust (kN)": (14000 + 600 * thrust).round(),
        "torque (kN m)": (2400 + 220 * torque).round(),
        "cutter speed (rpm)": (1.2 + 0.06 * speed).round(3),
        "advance rate (mm/min)": (34 + 4 * advance).round(1),
        "face pressure (bar)": (2 + 0.12 * pressure).round(2),
        "grout volume (m3)": (5.5 + 0.3 * own[6]).round(2),
    }
    return settings, (effect - effect.mean()) / effect.std()
