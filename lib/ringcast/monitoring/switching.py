"""Follow each marker with a Kalman filter that can switch between four regimes.

This is the multi-process model of Harrison and Stevens (1976). A marker's state is its level, a
rate of its own that dies away, and its size, by which it follows the site's curve. Each reading is
steady, a blunder, a step or a change of rate. One state is kept for each, so the next reading can
still tell which the last one was. Every array has the markers along its last axis.
"""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from ringcast.arrays import Floats
from ringcast.monitoring.mixture import Mixture
from ringcast.monitoring.noise import LEAST_NOISE_MM

LEVEL, RATE, SIZE = range(3)
STEADY, BLUNDER, STEP, BREAKAWAY = range(4)
# The chance of each regime (columns) after each (rows).
TRANSITIONS = np.array(
    [
        [0.980, 0.010, 0.005, 0.005],
        [0.900, 0.060, 0.020, 0.020],
        [0.800, 0.030, 0.070, 0.100],
        [0.550, 0.020, 0.030, 0.400],
    ]
)
JUMP = np.array([0.0, 6, 5, 3])  # the scale of each regime's jump, in noise deviations
FREEDOM = np.array([8.0, 2, 2, 2])  # of each regime's Student's t
LOG_T_PEAK = np.log([0.3867, 0.3536, 0.3536, 0.3536])
ONSET = 0.75  # the share of the gap between two readings for which a new rate has acted
BREAKAWAY_DAYS = 20.0  # the time constant of a rate that has only just changed
NOISE_MEMORY = 0.9
SIZE_WANDER = 0.1  # over the whole curve, as a share of the size
RATE_DOUBT = 0.35
JUMPS_AHEAD = 0.0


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
        days: The time constant with which that rate dies away.
        misfit: The level's random walk over the whole curve, as a share of the size.
    """

    walk: Floats
    drift: Floats
    days: Floats
    misfit: Floats


@dataclass(frozen=True, eq=False)
class Belief(_Arrays):
    """The state after a reading, under each regime that the reading may have been in.

    Attributes:
        chance: Of each regime.
        mean, covariance: Of level, rate and size, with the regimes on the last axis but one.
        noise: The variance of the marker's recent readings, in mm2.
        lasting_noise: The same over its whole history.
        seen: How many readings lie behind that.
    """

    chance: Floats
    mean: Floats
    covariance: Floats
    noise: Floats
    lasting_noise: Floats
    seen: Floats

    @classmethod
    def start(cls, mean: Floats, covariance: Floats, noise: Floats, seen: Floats) -> Self:
        """A belief with one state for all regimes."""
        chance = np.repeat(np.eye(4)[STEADY][:, None], len(noise), axis=1)
        mean, covariance = (np.repeat(a[..., None, :], 4, axis=-2) for a in (mean, covariance))
        return cls(chance, mean, covariance, noise, noise.copy(), seen)

    def put(self, columns: Any, other: Self) -> None:
        """Overwrite some of the markers."""
        for f in fields(self):
            getattr(self, f.name)[..., columns] = getattr(other, f.name)

    def moments(self, part: int) -> tuple[Floats, Floats]:
        """The mean and the variance of level, rate or size, over all regimes."""
        mean = (self.chance * self.mean[part]).sum(axis=0)
        spread = self.covariance[part, part] + (self.mean[part] - mean) ** 2
        return mean, (self.chance * spread).sum(axis=0)


def _advance(
    belief: Belief, dynamics: Dynamics, days: Floats, progress: Floats, noise: Floats
) -> tuple[Floats, Floats]:
    """The state's mean and covariance after `days`, in which the curve rises by `progress`."""
    lasts = np.where(np.arange(4)[:, None] == BREAKAWAY, BREAKAWAY_DAYS, dynamics.days)
    kept, reach = np.exp(-days / lasts), -lasts * np.expm1(-days / lasts)

    def moved(state: Floats) -> Floats:
        level = state[LEVEL] + reach * state[RATE] + progress * state[SIZE]
        return np.stack([level, kept * state[RATE], state[SIZE]])

    covariance = moved(moved(belief.covariance).swapaxes(0, 1))
    # The rate is an Ornstein-Uhlenbeck process, and the level its integral.
    drift, lost = noise * dynamics.drift**2, -np.expm1(-days / dynamics.days)
    integral = 2 * days / dynamics.days - 2 * lost - lost**2
    following = (belief.mean[SIZE] ** 2 + belief.covariance[SIZE, SIZE]) * np.abs(progress)
    covariance[LEVEL, LEVEL] += drift * dynamics.days**2 * np.maximum(integral, 0)
    covariance[LEVEL, LEVEL] += noise * dynamics.walk**2 * days + following * dynamics.misfit**2
    covariance[[LEVEL, RATE], [RATE, LEVEL]] += drift * dynamics.days * lost**2
    covariance[RATE, RATE] += drift * lost * (2 - lost)
    covariance[SIZE, SIZE] += following * SIZE_WANDER**2
    return moved(belief.mean), covariance


def update(
    belief: Belief, dynamics: Dynamics, days: Floats, progress: Floats, mm: Floats
) -> tuple[Belief, Floats]:
    """The belief after one more reading of each marker, and the reading's log likelihood."""
    mean, covariance = _advance(belief, dynamics, days, progress, belief.noise)
    # Axes from here on: the state's part, the last regime (i), this regime (j), the marker (n).
    error = (mm - mean[LEVEL])[:, None]
    usual = (covariance[LEVEL, LEVEL] + belief.noise)[:, None]
    freedom = FREEDOM[:, None]
    jump = JUMP[:, None] ** 2 * usual
    surprise = error**2 / (usual + jump)
    density = LOG_T_PEAK[:, None] - 0.5 * np.log(usual + jump)
    density = density - (freedom + 1) / 2 * np.log1p(surprise / freedom)
    joint = belief.chance[:, None] * TRANSITIONS[..., None] * np.exp(density) + 1e-300
    chance = joint.sum(axis=0)
    origin, likelihood = joint / chance, chance.sum(axis=0)

    jump = jump * np.maximum((freedom + surprise) / (freedom + 1), 1)
    direction = np.zeros((3, 4, len(mm)))
    direction[LEVEL, [STEP, BREAKAWAY]] = 1
    direction[RATE, BREAKAWAY] = 1 / (ONSET * np.maximum(days, 0.5))
    cross = covariance[LEVEL][:, :, None] + direction[:, None] * jump
    gain = cross / (usual + jump)
    means = mean[:, :, None] + gain * error
    merged = (origin * means).sum(axis=1)
    apart = means - merged[:, None]
    spread = np.einsum("ijn,abin->abjn", origin, covariance)
    spread += direction[:, None] * direction * (origin * jump).sum(axis=0)
    spread += np.einsum("aijn,bijn->abjn", origin * apart, apart)
    spread -= np.einsum("aijn,bijn->abjn", origin * gain, cross)

    # A reading tells of the noise only as far as the curve was not expected to move the marker.
    curving = (belief.mean[SIZE] ** 2 * np.abs(progress) * dynamics.misfit**2)[:, None]
    telling = 1 - np.minimum(curving / usual + covariance[SIZE, SIZE][:, None] * progress**2 / usual, 1)
    excess = (joint / likelihood * telling * (np.minimum(error**2 / usual, 9) - 1)).sum(axis=(0, 1))
    seen = belief.seen + 1
    noise = belief.noise * (1 + excess * np.maximum(1 / seen, 1 - NOISE_MEMORY))
    noise = np.maximum(noise, LEAST_NOISE_MM**2)
    lasting = belief.lasting_noise + (noise - belief.lasting_noise) / seen
    return Belief(chance / likelihood, merged, spread, noise, lasting, seen), np.log(likelihood)


def predict(
    belief: Belief, dynamics: Dynamics, days: Floats, progress: Floats, common: float = 0.0
) -> Mixture:
    """The distribution of a reading after `days`; `common` is the variance of a day's error."""
    recent = NOISE_MEMORY**days
    noise = recent * belief.noise + (1 - recent) * np.maximum(belief.lasting_noise, belief.noise)
    mean, covariance = _advance(belief, dynamics, days, progress, noise)
    # A rate of the marker's own may as well stop as grow.
    carried = mean[LEVEL] - belief.mean[LEVEL] - progress * belief.mean[SIZE]
    variance = covariance[LEVEL, LEVEL] + noise + common + (RATE_DOUBT * carried) ** 2
    return Mixture(belief.chance, mean[LEVEL], T_SCALE * np.sqrt(variance))


T_SCALE = 0.85
