"""Bands and probabilities from the errors of real, earlier forecasts."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from ringcast.arrays import Floats

FREEDOM = 4  # of Student's t, whose mean absolute value is then exactly 1
FINEST_MM = 0.02  # no survey can confirm a smaller error
KEEP = 0.5 ** (1 / np.array([3, 10]))  # by half-life: a rough patch counts at once, calm slowly
KEEP_RATIO = 0.98
PRIOR_RATIOS = 30  # a ratio of 1 counts as this many errors
LARGEST_RATIO = 6


class ErrorScale:
    """The mean absolute error in mm to expect next, at each of several horizons.

    It is the recent one-step error, times how far errors at that horizon have exceeded what the
    one-step error then promised.

    >>> scale = ErrorScale(horizons=1)
    >>> for error in [2.0, -2.0] * 500:
    ...     scale.add([error])
    >>> scale.scales().round(2).tolist()
    [2.0]
    """

    def __init__(self, horizons: int) -> None:
        self.sums, self.weights = np.zeros((2, len(KEEP)))
        self.promised = np.full(horizons, np.nan)  # the one-step error, 1, 2, ... readings ago
        self.ratios, self.ratio_weights, self.counts = np.zeros((3, horizons))

    def add(self, errors: ArrayLike) -> None:
        """Take in the latest error at each horizon, NaN where there is none."""
        sizes = np.abs(errors)
        if np.isnan(sizes[0]):
            return
        ratios = np.minimum(sizes / self.promised, LARGEST_RATIO)
        self.ratios = KEEP_RATIO * self.ratios + np.fmax(ratios, 0)
        self.ratio_weights = KEEP_RATIO * self.ratio_weights + np.isfinite(ratios)
        self.counts += np.isfinite(sizes)
        self.sums, self.weights = KEEP * self.sums + sizes[0], KEEP * self.weights + 1
        self.promised[1:] = self.promised[:-1]
        self.promised[0] = max(np.mean(self.sums / self.weights), FINEST_MM)

    def stretch(self, factor: float) -> None:
        """Expect errors `factor` times as large, since a step has changed its length."""
        self.sums, self.promised = factor * self.sums, factor * self.promised

    def scales(self) -> Floats:
        """NaN until an error has been seen. Few errors say little, so they are widened."""
        ratios = (self.ratios + PRIOR_RATIOS) / (self.ratio_weights + PRIOR_RATIOS)
        return self.promised[0] * ratios * (1 + 0.5 / max(self.counts[0], 1))


def running_scale(errors: pd.Series) -> pd.Series:
    """The mean absolute error in mm to expect after each of `errors`, from those so far."""
    tracker, scales = ErrorScale(horizons=1), []
    for error in errors:
        tracker.add([error])
        scales.append(tracker.scales()[0])
    return pd.Series(scales, errors.index)


def band(forecast: pd.Series, scale: pd.Series | Floats, level: float) -> pd.DataFrame:
    """The forecast in mm, and the central interval of a heavy-tailed distribution around it."""
    reach = stdtrit(FREEDOM, 0.5 + level / 2) * scale
    return pd.DataFrame(
        {"forecast_mm": forecast, "lower_mm": forecast - reach, "upper_mm": forecast + reach}
    )


def beyond(forecast: Floats, scale: Floats, limits: tuple[float, float]) -> Floats:
    """The probability, under that distribution, of a reading outside the two limits in mm.

    >>> float(beyond(np.array([-30.0]), np.ones(1), (-30, 100)).round(3)[0])
    0.5
    """
    return stdtr(FREEDOM, (min(limits) - forecast) / scale) + stdtr(
        FREEDOM, (forecast - max(limits)) / scale
    )
