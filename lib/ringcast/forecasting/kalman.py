"""A bank of Kalman filters, each one way that settlement can wander along a drive.

A filter's state is a constant, a level that reverts to it, and the level's slope, which is damped.
That is a Gaussian process in state-space form (Hartikainen and Särkkä 2010, Kalman filtering and
smoothing solutions to temporal Gaussian process regression models). Distances count usual gaps
between readings. Variances are relative, since only their ratios set a filter's gains.
"""

from functools import lru_cache

import numpy as np

from ringcast.arrays import Floats

NEVER = 1e6
# The length scales of the level and of its slope, which must differ; the variance that each gains
# in a step; the variance of a reading; whether an outlier is downweighted.
BANK = np.array(
    [
        (1, 0.5, 0, 0, 1, 0),  # a constant: the mean
        (2, 0.5, 1, 0, 1, 0),  # Matérn 1/2 about it
        (2, 0.5, 1, 0, 0.01, 0),
        (8, 0.5, 1, 0, 0.01, 0),
        (8, 0.5, 0.3, 0, 1, 1),
        (NEVER, 0.5, 1, 0, 1e-4, 0),  # a random walk: the last reading
        (NEVER, 0.5, 1, 0, 1, 1),  # local levels
        (NEVER, 0.5, 0.1, 0, 1, 1),
        (NEVER, 0.5, 0.01, 0, 1, 1),
        (NEVER, 30, 1, 0.003, 0.01, 0),  # damped trends, slow
        (NEVER, 30, 0.5, 0.003, 0.5, 1),
        (NEVER, 30, 0.05, 0.003, 1, 1),
        (NEVER, 8, 0.3, 0.1, 1, 1),  # and quick
        (NEVER, 8, 1, 0.2, 0.1, 0),
        (NEVER, 1e4, 0.01, 3e-4, 1, 0),  # local linear trends: creep, steady or changing
        (NEVER, 1e4, 0.1, 0.1, 1, 0),
        (20, 4, 0, 0.3, 1, 0),  # as smooth as Matérn 3/2, with two length scales
        (20, 4, 0, 1, 0.1, 0),
    ]
)
LEVEL_SCALE, SLOPE_SCALE, LEVEL_VARIANCE, SLOPE_VARIANCE, NOISE, ROBUST = BANK.T
OBSERVATION = np.array([1.0, 1.0, 0.0])  # a reading is the constant plus the level


class Filters:
    """Runs every filter on several columns at once, all with the same gains."""

    def __init__(self, first_row: Floats) -> None:
        self.state = np.zeros((len(BANK), 3, len(first_row)))
        self.state[:, 0] = first_row
        # The first reading fixes the constant plus the level, and no more.
        stationary = LEVEL_VARIANCE * np.where(LEVEL_SCALE < NEVER, LEVEL_SCALE / 2, 0)
        self.covariance = stationary[:, None, None] * np.outer([1, -1, 0], [1, -1, 0])
        self.covariance[:, 0, 0] += NOISE
        self.covariance[:, 2, 2] = SLOPE_VARIANCE * SLOPE_SCALE / 2

    def ahead(self, steps: Floats) -> tuple[Floats, Floats]:
        """For each filter and distance: the weights that read the state, and the variance."""
        transition, process_noise = _discretise(tuple(steps))
        reads = OBSERVATION @ transition
        variance = ((reads @ self.covariance) * reads).sum(axis=-1) + process_noise[..., 1, 1]
        return reads, variance + NOISE[:, None]

    def predict(self, step: float, row: Floats) -> tuple[Floats, Floats]:
        """Move to the next reading. Gives each filter's innovations, and their variance."""
        transition, process_noise = (part[:, 0] for part in _discretise((step,)))
        self.state = transition @ self.state
        self.covariance = transition @ self.covariance @ transition.mT + process_noise
        return row - OBSERVATION @ self.state, OBSERVATION @ self.covariance @ OBSERVATION + NOISE

    def update(self, innovation: Floats, variance: Floats) -> None:
        """Correct the states by an innovation. A larger `variance` trusts it less."""
        shared = self.covariance @ OBSERVATION
        gain = (shared / variance[:, None])[:, :, None]
        self.state += gain * innovation[:, None]
        self.covariance -= gain * shared[:, None]

    def stretch(self, factor: float) -> None:
        """Count distance in gaps that are `factor` times as long, and the slopes likewise."""
        self.state[:, 2] *= factor
        self.covariance[:, 2] *= factor
        self.covariance[:, :, 2] *= factor

    def inflate(self, variance: Floats) -> Floats:
        """Let the level, and any slope, jump. Gives the variance that a reading gains."""
        variance = variance * (LEVEL_VARIANCE + SLOPE_VARIANCE > 0)
        self.covariance[:, 1, 1] += variance
        self.covariance[:, 2, 2] += variance * (SLOPE_VARIANCE > 0) / 4  # as if over two steps
        return variance


@lru_cache(maxsize=16)  # most drives are read at a steady spacing
def _discretise(distances: tuple[float, ...]) -> tuple[Floats, Floats]:
    """The exact transition matrix and process noise of each filter, over each distance.

    They solve d level = (slope - a level) dx + noise, and d slope = -b slope dx + noise.
    """
    steps = np.array(distances)
    a, b = 1 / LEVEL_SCALE[:, None], 1 / SLOPE_SCALE[:, None]

    def integral(rate: Floats) -> Floats:
        return -np.expm1(-rate * steps) / rate

    move, noise = np.zeros((2, len(BANK), len(steps), 3, 3))
    move[..., 0, 0], move[..., 1, 1], move[..., 2, 2] = 1, np.exp(-a * steps), np.exp(-b * steps)
    move[..., 1, 2] = (move[..., 1, 1] - move[..., 2, 2]) / (b - a)
    aa, ab, bb, slope = integral(2 * a), integral(a + b), integral(2 * b), SLOPE_VARIANCE[:, None]
    noise[..., 1, 1] = LEVEL_VARIANCE[:, None] * aa + slope * (aa - 2 * ab + bb) / (b - a) ** 2
    noise[..., 1, 2] = noise[..., 2, 1] = slope * (ab - bb) / (b - a)
    noise[..., 2, 2] = slope * bb
    return move, noise
