"""A broad simulator of paper B's kind of drive: two sections of markers, with 12 inputs.

Only the `PLANTED` inputs move the settlement. `audits.facts` rejects the draws that contradict
something that the paper prints.
"""

import numpy as np
from scipy.special import ndtr

from ringcast.arrays import Floats
from ringcast.datasets.draw import RING, SURFACE, Draw, levelled, log_uniform, mixed
from ringcast.datasets.published import B
from ringcast.datasets.simulator import peck, wander

PLANTED = ("x2 cover depth (m)", "x3 pitching angle (deg)", "x4 rolling angle (deg)")
SITES = (B["first_section"], B["second_section"])
FIRST = slice(SITES[0]["markers"])
SECOND = slice(FIRST.stop, FIRST.stop + SITES[1]["markers"])
MARKERS = np.arange(SECOND.stop)


def draw(seed: int) -> Draw:
    """Inputs and settlement at the 126 and the 50 markers, by one law for both sections.

    The traits are the `noise`, the share of the variance in log volume loss that no input
    explains; the share of that noise that is a `drift` along the drive; the `persistence` of the
    inputs, in markers; the `curvature`, the share of the inputs' effect that is not linear; and
    the share of their effect that the `weakest` of the three has.
    """
    rng = np.random.default_rng([seed, len(MARKERS)])
    strengths = rng.dirichlet([3, 3, 3])
    traits = {
        "noise": log_uniform(rng, 0.02, 0.6),
        "drift": rng.random(),
        "persistence": log_uniform(rng, 0.5, 8),
        "curvature": rng.uniform(0, 0.6),
        "weakest": strengths.min(),
    }
    inputs = _inputs(rng, traits["persistence"])

    causes = np.array([_standardised(inputs[name]) for name in PLANTED])
    signs = np.array([-1, *rng.choice([-1, 1], 2)])  # as in Peck's trough, cover protects
    weights = signs * strengths**0.5
    bends = np.sin(rng.uniform(1, 2.5, (3, 1)) * causes + rng.uniform(0, 2 * np.pi, (3, 1)))
    bent = weights @ bends + rng.normal(0, 0.3) * causes[1] * causes[2]
    effect = mixed(_standardised(bent), _standardised(weights @ causes), traits["curvature"])
    ground = wander(rng, MARKERS, log_uniform(rng, 1, 8), count=1)[0]
    unexplained = mixed(ground, rng.standard_normal(len(MARKERS)), traits["drift"])
    log_loss = rng.uniform(0.25, 0.6) * mixed(unexplained, _standardised(effect), traits["noise"])
    settlement = peck(log_uniform(rng, 1, 3) * np.exp(log_loss), inputs[PLANTED[0]])

    columns = {name: values.round(3) for name, values in inputs.items()}
    columns[SURFACE] = levelled(rng, settlement)
    sections = tuple(
        {RING: B["rings_between_markers"] * (MARKERS[rows] - rows.stop + site["markers"] + 1)}
        | {name: values[rows] for name, values in columns.items()}
        for rows, site in zip((FIRST, SECOND), SITES, strict=True)
    )
    return Draw(sections, traits)


def _inputs(rng: np.random.Generator, persistence: float) -> dict[str, Floats]:
    """The 12 inputs, tied to each other as on a machine, by links of random strength."""
    slow = wander(rng, MARKERS, persistence, count=11)
    own = mixed(rng.standard_normal(slow.shape), slow, log_uniform(rng, 0.01, 0.6))
    cover = np.concatenate([_cover(rng, site["markers"], site["cover_m"]) for site in SITES])
    gradient = _standardised(np.r_[np.gradient(cover[FIRST]), np.gradient(cover[SECOND])])

    advance = own[0]
    torque = mixed(advance, own[1], rng.uniform(0, 0.5))
    # The shield points along its track, and is steered within limits.
    pitch = 2 * ndtr(mixed(gradient, own[2], rng.uniform(0, 0.8))) - 1
    roll = mixed(torque, own[3], rng.uniform(0, 0.5))
    upsets = own[4] * np.abs(own[4]) ** rng.random()  # held steady, with a few excursions
    pressure = mixed(_standardised(cover), _standardised(upsets), rng.uniform(0, 0.8))
    offset = mixed(_standardised(pitch), own[6], rng.uniform(0, 0.5))
    volume = 37 + 0.8 * mixed(advance, own[9], rng.uniform(0.1, 0.8))
    return {
        "x1 advance rate (mm/min)": 32 + 5 * advance,
        PLANTED[0]: cover,
        PLANTED[1]: 1.2 * pitch,
        PLANTED[2]: 0.2 * roll,
        "x5 horizontal deviation (mm)": 15 * own[5],
        "x6 vertical deviation (mm)": -10 + 13 * offset,
        "x7 upper face pressure (bar)": 1.9 + 0.25 * pressure,
        "x8 middle face pressure (bar)": 2.4 + 0.25 * mixed(pressure, own[7], rng.uniform(0.5, 1)),
        "x9 thrust (kN)": 12000 + 1300 * mixed(pressure, own[8], rng.uniform(0.1, 0.7)),
        "x10 torque (kN m)": 1500 + 180 * torque,
        "x11 soil removal rate (m3/min)": volume * (32 + 5 * advance) / 1200 + 0.08 * own[10],
        "x12 soil removal volume (m3)": volume,
    }


def _cover(rng: np.random.Generator, count: int, printed_m: list[float]) -> Floats:
    """A track that dips between two stations, spanning the printed range of cover."""
    along = np.linspace(0, 1, count)
    ends = rng.uniform(0, 0.4, 2)
    depth = np.interp(along, [0, rng.uniform(0.25, 0.75), 1], [ends[0], 1, ends[1]])
    depth += rng.uniform(0, 0.05) * wander(rng, np.arange(count), 5.0, count=1)[0]
    return np.interp(depth, [depth.min(), depth.max()], printed_m)


def _standardised(values: Floats) -> Floats:
    return (values - values[FIRST].mean()) / values[FIRST].std()
