"""Paper A, Eq. 1: Gaussian-weighted smoothing (3.1.1)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.ndimage import convolve1d

from ringcast.arrays import Floats
from ringcast.errors import InputError


def smooth(values: ArrayLike, half_width: int = 2, sigma: float = 1.0) -> pd.Series:
    """Eq. 1: sum_k w_k y_(t+k) / sum_k w_k, over the rows of a centred window that exist.

    Parameters:
        values: The series y, in any unit, without gaps.
        half_width: Rows on each side of the centre.
        sigma: Standard deviation of the weights, in rows.

    Returns:
        The smoothed series, in the same unit and with the same index.

    >>> smooth([0, 0, 0, 0, 1, 0, 0, 0, 0])[2:7].round(3).tolist()
    [0.054, 0.244, 0.403, 0.244, 0.054]
    """
    signal, weights = np.array(values, dtype=float), gaussian_weights(half_width, sigma)
    if not np.isfinite(signal).all():
        raise InputError("A series with gaps cannot be smoothed. Drop them first.")
    weighted_sum = convolve1d(signal, weights, mode="constant")
    sum_of_weights = convolve1d(np.ones_like(signal), weights, mode="constant")
    index = values.index if isinstance(values, pd.Series) else None
    return pd.Series(weighted_sum / sum_of_weights, index)


def gaussian_weights(half_width: int = 2, sigma: float = 1.0) -> Floats:
    """w_k = exp(-k^2 / (2 sigma^2)), scaled to sum to 1.

    Parameters:
        half_width: Rows on each side of the centre.
        sigma: Standard deviation, in rows.

    Returns:
        The weights for k from -half_width to half_width.
    """
    if half_width < 0 or sigma <= 0:
        raise InputError("Smoothing needs a half-width of 0 or more and a positive sigma.")
    weights = np.exp(-(np.arange(-half_width, half_width + 1) ** 2) / (2 * sigma**2))
    return weights / weights.sum()
