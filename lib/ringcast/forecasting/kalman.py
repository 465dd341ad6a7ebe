"""A bank of Kalman filters, each one way that settlement can wander along a drive.

A filter's state is a constant, a drift that fades, and the drift's slope, which fades too.
Distances count usual gaps between readings. Variances are relative, since only their ratios
set a filter's gains.
"""

from functools import lru_cache

import numpy as np

from ringcast.arrays import Floats

NEVER = 1e6
# Distance over which the drift fades; over which its slope fades, which must differ; variance
# that each gains in a step; variance of a reading; whether a surprising reading is distrusted.
BANK = np.array(
    [
        (1, 0.5, 0, 0, 1, 0),  # the mean
        (2, 0.5, 1, 0, 1, 0),  # drifts that return to it
        (2, 0.5, 1, 0, 0.01, 0),
        (8, 0.5, 1, 0, 0.01, 0),
        (8, 0.5, 0.3, 0, 1, 1),
        (NEVER, 0.5, 1, 0, 1e-4, 0),  # the last reading
        (NEVER, 0.5, 1, 0, 1, 1),  # smoothed levels
        (NEVER, 0.5, 0.1, 0, 1, 1),
        (NEVER, 0.5, 0.01, 0, 1, 1),
        (NEVER, 30, 1, 0.003, 0.01, 0),  # slow trends
        (NEVER, 30, 0.5, 0.003, 0.5, 1),
        (NEVER, 30, 0.05, 0.003, 1, 1),
        (NEVER, 8, 0.3, 0.1, 1, 1),  # quick trends
        (NEVER, 8, 1, 0.2, 0.1, 0),
        (NEVER, 1e4, 0.01, 3e-4, 1, 0),  # creep that does not fade, steady or changing
        (NEVER, 1e4, 0.1, 0.1, 1, 0),
        (20, 4, 0, 0.3, 1, 0),  # smooth curves
        (20, 4, 0, 1, 0.1, 0),
    ]
)
REACH, SLOPE_REACH, DRIFT_GAIN, SLOPE_GAIN, NOISE, ROBUST = BANK.T
SEEN = np.array([1.0, 1.0, 0.0])  # a reading is the constant plus the drift


class Filters:
    """Runs every filter on several columns at once, all with the same gains."""

    def __init__(self, first_row: Floats) -> None:
        self.state = np.zeros((len(BANK), 3, len(first_row)))
        self.state[:, 0] = first_row
        # The first reading fixes the constant plus the drift, and no more.
        drift = DRIFT_GAIN * np.where(REACH < NEVER, REACH / 2, 0)
        self.covariance = drift[:, None, None] * np.outer([1, -1, 0], [1, -1, 0])
        self.covariance[:, 0, 0] += NOISE
        self.covariance[:, 2, 2] = SLOPE_GAIN * SLOPE_REACH / 2

    def ahead(self, steps: Floats) -> tuple[Floats, Floats]:
        """For each filter and distance: the weights that read the state, and the variance."""
        move, gained = _transition(tuple(steps))
        reads = SEEN @ move
        variance = ((reads @ self.covariance) * reads).sum(axis=-1) + gained[..., 1, 1]
        return reads, variance + NOISE[:, None]

    def advance(self, steps: Floats, row: Floats) -> tuple[Floats, Floats]:
        """Move to the next reading. Gives each filter's surprises, and their variance."""
        move, gained = (part[:, 0] for part in _transition(tuple(steps)))
        self.state = move @ self.state
        self.covariance = move @ self.covariance @ move.swapaxes(1, 2) + gained
        return row - SEEN @ self.state, SEEN @ self.covariance @ SEEN + NOISE

    def stretch(self, factor: float) -> None:
        """Count distance in gaps that are `factor` times as long, and the slopes likewise."""
        self.state[:, 2] *= factor
        self.covariance[:, 2] *= factor
        self.covariance[:, :, 2] *= factor

    def loosen(self, variance: Floats) -> Floats:
        """Let the drift, and any slope, jump. Gives the variance that a reading gains."""
        variance = variance * (DRIFT_GAIN + SLOPE_GAIN > 0)
        self.covariance[:, 1, 1] += variance
        self.covariance[:, 2, 2] += variance * (SLOPE_GAIN > 0) / 4  # as if over two steps
        return variance

    def absorb(self, surprise: Floats, variance: Floats) -> None:
        """Correct the states by a surprise. A larger `variance` trusts it less."""
        shared = self.covariance @ SEEN
        gain = (shared / variance[:, None])[:, :, None]
        self.state += gain * surprise[:, None]
        self.covariance -= gain * shared[:, None]


@lru_cache(maxsize=16)  # most drives are read at a steady spacing
def _transition(distances: tuple[float, ...]) -> tuple[Floats, Floats]:
    """How the state moves over each distance, and the covariance that it gains."""
    steps = np.array(distances)
    a, b = 1 / REACH[:, None], 1 / SLOPE_REACH[:, None]

    def fading(rate: Floats) -> Floats:
        return -np.expm1(-rate * steps) / rate

    move, gained = np.zeros((2, len(BANK), len(steps), 3, 3))
    move[..., 0, 0], move[..., 1, 1], move[..., 2, 2] = 1, np.exp(-a * steps), np.exp(-b * steps)
    move[..., 1, 2] = (move[..., 1, 1] - move[..., 2, 2]) / (b - a)
    aa, ab, bb, slope = fading(2 * a), fading(a + b), fading(2 * b), SLOPE_GAIN[:, None]
    gained[..., 1, 1] = DRIFT_GAIN[:, None] * aa + slope * (aa - 2 * ab + bb) / (b - a) ** 2
    gained[..., 1, 2] = gained[..., 2, 1] = slope * (ab - bb) / (b - a)
    gained[..., 2, 2] = slope * bb
    return move, gained
