"""Bands and probabilities from the errors of real, earlier forecasts."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from ringcast.arrays import Floats

FREEDOM = 4  # of Student's t, whose mean absolute value is then exactly 1
FINEST_MM = 0.02  # no survey can confirm a smaller error
HALF_LIVES = np.array([3, 10])  # in readings: a rough patch counts at once, and calm slowly
HORIZONS = np.arange(1, 13)  # readings ahead at which the band has been tested


class Prediction(NamedTuple):
    """What a model says of some positions, before its band is calibrated.

    Attributes:
        mean: The forecast, in mm.
        spread: The error that the model expects, over that one usual gap ahead.
        disagreement: The standard deviation of its members' forecasts, in mm.
        doubt: What it declined to believe, and the 90% band must still reach, in mm.
    """

    mean: Floats
    spread: Floats = np.ones(1)
    disagreement: Floats = np.zeros(1)
    doubt: Floats = np.zeros(1)


class Calibration:
    """Turns a `Prediction` into the mean absolute error to expect, by one learnt number.

        scale = max(hypot(unit * spread, disagreement), doubt / 2)

    The unit, in mm, is smoothed exponentially so that errors one reading ahead average the first
    term, much as a GARCH model follows volatility.

    >>> calibration, zero = Calibration(), Prediction(np.zeros(1))
    >>> for reading in [2.0, -2.0] * 500:
    ...     calibration.learn(zero, reading)
    >>> calibration.scale(zero._replace(spread=np.array([1, 3]))).round(1).tolist()
    [2.0, 6.0]
    """

    def __init__(self) -> None:
        self.sums, self.weights = np.zeros((2, len(HALF_LIVES)))
        self.count, self.unit = 0, np.nan

    @property
    def counts(self) -> np.ndarray:
        """How many forecasts the readings so far could check, at each of `HORIZONS`."""
        return np.maximum(self.count + 1 - HORIZONS, 0)

    def scale(self, prediction: Prediction) -> Floats:
        """The mean absolute error to expect at each position in mm, NaN before any is learnt."""
        return np.maximum(self._calibrated(prediction), prediction.doubt / 2)

    def learn(self, prediction: Prediction, reading: float) -> None:
        """Take in a reading in mm, with a prediction made a reading earlier that starts there."""
        units = self._calibrated(prediction) / self.unit if self.count else prediction.spread
        keep = 0.5 ** (1 / HALF_LIVES)
        self.sums = keep * self.sums + abs(reading - prediction.mean[0]) / units[0]
        self.weights, self.count = keep * self.weights + 1, self.count + 1
        few = 1 + 1 / self.count  # the mean of a few errors may be too low
        self.unit = max((self.sums / self.weights).mean(), FINEST_MM) * few

    def stretch(self, factor: float) -> None:
        """Expect errors `factor` times as large, since the usual gap has changed its length."""
        self.sums, self.unit = factor * self.sums, factor * self.unit

    def _calibrated(self, prediction: Prediction) -> Floats:
        return np.hypot(self.unit * prediction.spread, prediction.disagreement)


def running_scale(errors: pd.Series) -> pd.Series:
    """The mean absolute error in mm to expect after each of `errors`, from those so far."""
    calibration, zero, scales = Calibration(), Prediction(np.zeros(1)), []
    for error in errors:
        if pd.notna(error):
            calibration.learn(zero, error)
        scales.append(calibration.unit)
    return pd.Series(scales, errors.index)


def band(forecast: pd.Series, scale: pd.Series | Floats, level: float) -> pd.DataFrame:
    """The central interval of Student's t around a forecast.

    Parameters:
        forecast: The centre at each position, in mm.
        scale: The mean absolute error to expect there, in mm.
        level: The share of readings that the band should hold, between 0 and 1.

    Returns:
        `forecast_mm`, `lower_mm` and `upper_mm`, by position.
    """
    reach = stdtrit(FREEDOM, 0.5 + level / 2) * scale
    return pd.DataFrame(
        {"forecast_mm": forecast, "lower_mm": forecast - reach, "upper_mm": forecast + reach}
    )


def beyond(forecast: Floats, scale: Floats, limits: tuple[float, float]) -> Floats:
    """The probability, under that distribution, of a reading outside two limits.

    Parameters:
        forecast: The centre at each position, in mm.
        scale: The mean absolute error to expect there, in mm.
        limits: Two values in mm, in either order.

    Returns:
        A probability for each position.

    >>> float(beyond(np.array([-30.0]), np.ones(1), (-30, 100)).round(3)[0])
    0.5
    """
    return stdtr(FREEDOM, (min(limits) - forecast) / scale) + stdtr(
        FREEDOM, (forecast - max(limits)) / scale
    )
