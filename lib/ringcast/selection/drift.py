"""What the ground does by itself: a drift along the drive, plus white noise.

The drift is a Gaussian process whose smoothness, range and size are not known, so they span a
grid. For the kernels, see Rasmussen and Williams, Gaussian Processes for Machine Learning, 4.2.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ringcast.arrays import Floats
from ringcast.parallel import spread

NOISE_RATIOS = np.geomspace(1e-5, 1e3, 13)  # the variance of the noise over that of the drift
RANGES = 4  # for each kernel


class Drift(NamedTuple):
    """One kernel and range. Its eigenvectors diagonalise the covariance at every noise ratio."""

    vectors: Floats
    variances: Floats  # along each eigenvector, with a row for each noise ratio

    def covariance(self, ratio: int) -> Floats:
        """The correlation matrix of the errors, at the noise ratio with this index."""
        root = self.vectors * np.sqrt(self.variances[ratio])
        return root @ root.T

    def gram(self, columns: Floats) -> Floats:
        """columns' C^-1 columns, for the covariance C at each noise ratio."""
        rotated = self.vectors.T @ columns
        return (rotated.T / self.variances[:, None, :]) @ rotated


def drifts(position: Floats) -> list[Drift]:
    """The grid of drifts, for readings at these positions."""
    steps, count = position / np.median(np.diff(np.sort(position))), len(position)
    grid = [
        (kernel, steps / reach)
        for kernel, shortest, longest in (
            (_matern_12, 1.5, 2 * count),
            (_matern_32, 2, count),
            (_squared_exponential, 2.5, count / 3),
        )
        for reach in np.geomspace(shortest, longest, RANGES)
    ]
    return spread(_decomposed, grid, "drifts", threads=True)


def _decomposed(kernel: Callable[[Floats], Floats], position: Floats) -> Drift:
    correlation = kernel(np.abs(position[:, None] - position).clip(max=40))
    correlation[correlation < 1e-16] = 0  # subnormal numbers would slow the solver
    values, vectors = np.linalg.eigh(correlation)
    ratios = NOISE_RATIOS[:, None]
    return Drift(vectors, (values + ratios) / (1 + ratios))


def _matern_12(distance: Floats) -> Floats:
    return np.exp(-distance)


def _matern_32(distance: Floats) -> Floats:
    return (1 + distance) * np.exp(-distance)


def _squared_exponential(distance: Floats) -> Floats:
    return np.exp(-(distance**2) / 2)
