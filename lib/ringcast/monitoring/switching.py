"""Follow each marker with a Kalman filter that can switch between four regimes.

This is the multi-process model of Harrison and Stevens (1976). A marker's state is its level, a
rate of its own that dies away, its size, by which it follows the site's curve, and a slow creep.
Each reading is steady, a blunder, a step or a change of rate. One state is kept for each, so the
next reading can still tell which the last one was.

Every array has the markers along its last axis.
"""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy.special import betaln

from ringcast.arrays import Floats, Mask
from ringcast.monitoring.noise import LEAST_NOISE_MM

LEVEL, RATE, SIZE, CREEP = range(4)
STEADY, BLUNDER, STEP, BREAKAWAY = range(4)
# The chance of each regime (columns) after each (rows).
TRANSITIONS = np.array(
    [
        [0.950, 0.010, 0.030, 0.010],
        [0.900, 0.060, 0.020, 0.020],
        [0.700, 0.020, 0.200, 0.080],
        [0.360, 0.020, 0.020, 0.600],
    ]
)
# The scale of each regime's jump, in deviations of a steady reading's surprise.
JUMPS = np.array([[0, 8, 3, 2], [0, 8, 3, 2], [0, 8, 3, 2], [0, 8, 3, 0.3]])
FREEDOM = np.array([8.0, 2, 2, 2])[:, None]  # of each regime's Student's t
LOG_T_PEAK = -betaln(0.5, FREEDOM / 2) - 0.5 * np.log(FREEDOM)
WITNESSED = 0.05  # the factor on a blunder's chance when a neighbour jumps too
ONSET = 0.75  # the share of the gap between two readings for which a new rate has acted
GROWTH = 0.5  # by which a breakaway's rate is expected to grow from one reading to the next
RATE_READINGS = 5  # a rate's time constant; a marker is read seldom when it changes slowly
BREAKAWAY_DAYS = 20.0  # that of a breakaway's rate
LASTING_MM_DAY = 1.0  # a smaller steady rate dies away like any drift
UNUSUAL = 4  # standard deviations
RATE_WANDER = 0.3  # a rate is the less steady the greater it is, by this share of it
RATE_DOUBT = 0.2  # of the log of a forecast's rate, after one day; it grows for a week
CREEP_WANDER = 0.03  # in a day, as a share of the creep
SIZE_WANDER = 0.1  # over the whole curve, as a share of the size
NOISE_MEMORY = 0.9  # for each reading
MOST_SURPRISE = 5.0  # in variances, that one reading adds to the noise


class _Arrays:
    def take(self, columns: Any) -> Self:
        """Some of the markers."""
        return type(self)(*(getattr(self, f.name)[..., columns] for f in fields(self)))  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Dynamics(_Arrays):
    """How freely markers stray from the site's curve.

    Attributes:
        walk: The level's random walk in a day, in noise deviations.
        drift: The standard deviation of a marker's own rate, in noise deviations a day.
        misfit: The level's random walk over the whole curve, as a share of the size.
        creep, creep_days: The standard deviation in mm a day of a second, steadier rate at the
            first reading, and its time constant.
    """

    walk: Floats
    drift: Floats
    misfit: Floats
    creep: Floats
    creep_days: Floats


@dataclass(frozen=True, eq=False)
class Belief(_Arrays):
    """The state after a reading, under each regime that the reading may have been in.

    Attributes:
        chance: Of each regime.
        mean, covariance: Of level, rate, size and creep, with the regimes on the last axis but one.
        noise: The variance of the marker's recent readings, in mm2.
        seen: How many readings lie behind that.
        gap: The days between its last two readings, and at least one.
    """

    chance: Floats
    mean: Floats
    covariance: Floats
    noise: Floats
    seen: Floats
    gap: Floats

    @classmethod
    def start(cls, mean: Floats, covariance: Floats, noise: Floats, seen: Floats) -> Self:
        """A belief with one state for all regimes."""
        chance = np.repeat(np.eye(4)[STEADY][:, None], len(noise), axis=1)
        mean, covariance = (np.repeat(a[..., None, :], 4, axis=-2) for a in (mean, covariance))
        return cls(chance, mean, covariance, noise, seen, np.ones_like(noise))

    def put(self, columns: Any, other: Self) -> None:
        """Overwrite some of the markers."""
        for f in fields(self):
            getattr(self, f.name)[..., columns] = getattr(other, f.name)


def _advance(
    belief: Belief,
    dynamics: Dynamics,
    days: Floats,
    progress: Floats,
    drift: Floats,
    pace: Floats | float = 1,
) -> tuple[Floats, Floats]:
    """The state's mean and covariance after `days`, in which the curve rises by `progress`.

    The marker's own rates act at `pace` times their strength.
    """
    # A rate far above the usual drift is a breakaway's, however steadily it goes on.
    usual = (UNUSUAL * dynamics.drift) ** 2 * belief.noise + LASTING_MM_DAY**2
    broken = 1 - 1 / (1 + (belief.mean[RATE] ** 2 / usual) ** 2)
    broken[BREAKAWAY] = 1
    fading = RATE_READINGS * belief.gap
    lasts = fading + broken * np.maximum(BREAKAWAY_DAYS - fading, 0)
    kept, reach = np.exp(-days / lasts), -lasts * np.expm1(-days / lasts)
    creeping = -np.expm1(-days / dynamics.creep_days)

    def moved(state: Floats) -> Floats:
        own = reach * state[RATE] + creeping * dynamics.creep_days * state[CREEP]
        level = state[LEVEL] + pace * own + progress * state[SIZE]
        return np.stack([level, kept * state[RATE], state[SIZE], (1 - creeping) * state[CREEP]])

    covariance = moved(moved(belief.covariance).swapaxes(0, 1))
    # The rate is an Ornstein-Uhlenbeck process of variance `drift`, and the level its integral.
    lost = -np.expm1(-days / fading)
    integral = np.maximum(2 * days / fading - 2 * lost - lost**2, 0) * fading**2
    following = (belief.mean[SIZE] ** 2 + belief.covariance[SIZE, SIZE]) * np.abs(progress)
    covariance[LEVEL, LEVEL] += drift * integral + belief.noise * dynamics.walk**2 * days
    covariance[LEVEL, LEVEL] += following * dynamics.misfit**2
    covariance[[LEVEL, RATE], [RATE, LEVEL]] += drift * fading * lost**2
    covariance[RATE, RATE] += drift * lost * (2 - lost)
    covariance[SIZE, SIZE] += following * SIZE_WANDER**2
    covariance[CREEP, CREEP] += (CREEP_WANDER * belief.mean[CREEP]) ** 2 * days
    return moved(belief.mean), covariance


def update(
    belief: Belief, dynamics: Dynamics, days: Floats, progress: Floats, mm: Floats, alone: Mask
) -> tuple[Belief, Floats]:
    """The belief after one more reading of each marker, and the reading's log likelihood.

    A jump that is not `alone` in its section is seldom a blunder.
    """
    drift = belief.noise * dynamics.drift**2 + (RATE_WANDER * belief.mean[RATE]) ** 2
    mean, covariance = _advance(belief, dynamics, days, progress, drift)

    # Axes from here on: the state's part (a, b), the last regime (i), this one (j), the marker (n).
    direction = np.zeros((4, 4, len(mm)))
    direction[LEVEL, [STEP, BREAKAWAY]] = 1
    direction[RATE, BREAKAWAY] = 1 / (ONSET * np.maximum(days, 0.5))
    means = np.repeat(mean[:, :, None], 4, axis=2)
    means[:, :, BREAKAWAY] += direction[:, None, BREAKAWAY] * GROWTH * ONSET * mean[RATE] * days
    error = mm - means[LEVEL]
    usual = covariance[LEVEL, LEVEL] + belief.noise
    variance = usual[:, None] * (1 + JUMPS[..., None] ** 2)
    surprise = error**2 / variance
    density = LOG_T_PEAK - 0.5 * np.log(variance) - (FREEDOM + 1) / 2 * np.log1p(surprise / FREEDOM)
    joint = belief.chance[:, None] * TRANSITIONS[..., None] * np.exp(density) + 1e-300
    joint[:, BLUNDER] *= np.where(alone, 1, WITNESSED)
    chance = joint.sum(axis=0)
    origin, likelihood = joint / chance, chance.sum(axis=0)

    # A jump has heavy tails, so its variance grows to fit the surprise.
    jump = (variance - usual[:, None]) * np.maximum((FREEDOM + surprise) / (FREEDOM + 1), 1)
    cross = covariance[LEVEL][:, :, None] + direction[:, None] * jump
    gain = cross / (usual[:, None] + jump)
    means += gain * error
    merged = (origin * means).sum(axis=1)
    apart = means - merged[:, None]
    spread = np.einsum("ijn,abin->abjn", origin, covariance)
    spread += direction[:, None] * direction * (origin * jump).sum(axis=0)
    spread += np.einsum("aijn,bijn->abjn", origin * apart, apart)
    spread -= np.einsum("aijn,bijn->abjn", origin * gain, cross)

    # Only a steady reading tells of the noise, and not while the face is moving the marker.
    following = belief.mean[SIZE] ** 2 * np.abs(progress) * dynamics.misfit**2
    following += covariance[SIZE, SIZE] * progress**2
    telling = joint[:, STEADY] / likelihood * np.maximum(1 - following / usual, 0)
    excess = (telling * (np.minimum(surprise[:, STEADY], MOST_SURPRISE) - 1)).sum(axis=0)
    seen = belief.seen + 1
    noise = belief.noise * (1 + excess * np.maximum(1 / seen, 1 - NOISE_MEMORY))
    noise = np.maximum(noise, LEAST_NOISE_MM**2)
    gap = np.maximum(days, 1)
    return Belief(chance / likelihood, merged, spread, noise, seen, gap), np.log(likelihood)


def predict(
    belief: Belief, dynamics: Dynamics, days: Floats, progress: Floats, vigour: float
) -> tuple[Floats, Floats]:
    """The mean and the variance of a reading after `days`, under each regime.

    A marker's own rate may fade or grow, but seldom turns round. So it is scaled by a lognormal
    factor, of which `vigour` is the normal deviate.
    """
    pace = np.exp(vigour * RATE_DOUBT * np.sqrt(np.minimum(days, 7)))
    pace = pace * (1 + TRANSITIONS[:, BREAKAWAY, None] * GROWTH * ONSET)
    drift = belief.noise * dynamics.drift**2
    mean, covariance = _advance(belief, dynamics, days, progress, drift, pace)
    return mean[LEVEL], covariance[LEVEL, LEVEL] + belief.noise
