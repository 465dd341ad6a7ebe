"""Scores of predictions and of their bands."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtrit


def scores(observed: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """Score predictions against readings.

    Parameters:
        observed: The readings, in mm.
        predicted: A prediction for each, in mm.

    Returns:
        `n`, `rmse_mm`, `mae_mm`, and `r2`, which is NaN where the readings do not vary.

    >>> scores([0, 2, 4], [1, 1, 5])
    {'n': 3, 'rmse_mm': 1.0, 'mae_mm': 1.0, 'r2': 0.625}
    """
    truth = np.asarray(observed, dtype=float)
    error = np.asarray(predicted, dtype=float) - truth
    mse, variance = float(np.mean(error**2)), float(truth.var())
    return {
        "n": len(truth),
        "rmse_mm": mse**0.5,
        "mae_mm": float(np.abs(error).mean()),
        "r2": 1 - mse / variance if variance > 1e-18 else np.nan,
    }


def score_table(observed: pd.Series, predictions: pd.DataFrame) -> pd.DataFrame:
    """Score several models on the same readings.

    Parameters:
        observed: The readings in mm, by position.
        predictions: A column in mm for each model, at those positions at least.

    Returns:
        A row for each `model`, with its `scores`.
    """
    rows = predictions.loc[observed.index]
    return pd.DataFrame([{"model": name, **scores(observed, rows[name])} for name in rows])


def coverage(observed: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> float:
    """The share of the observations that lie inside their band.

    Parameters:
        observed: The readings, in mm.
        lower: The lower end of each band, in mm.
        upper: The upper end, in mm.

    Returns:
        A share from 0 to 1.

    >>> coverage([0, 5], lower=[-1, -1], upper=[1, 1])
    0.5
    """
    return float(np.mean(np.less_equal(lower, observed) & np.less_equal(observed, upper)))


def interval_score(observed: ArrayLike, lower: ArrayLike, upper: ArrayLike, level: float) -> float:
    """A band's width plus 2 / (1 - level) times its miss (Gneiting and Raftery, 2007).

    Parameters:
        observed: The readings, in mm.
        lower: The lower end of each band, in mm.
        upper: The upper end, in mm.
        level: The share of readings that the band should hold.

    Returns:
        The mean score in mm. Less is better.

    >>> round(interval_score([0, 2], lower=[-1, -1], upper=[1, 1], level=0.9), 6)
    12.0
    """
    miss = np.maximum(np.maximum(np.subtract(lower, observed), np.subtract(observed, upper)), 0)
    return float(np.mean(np.subtract(upper, lower) + 2 / (1 - level) * miss))


def paired_interval(differences: ArrayLike) -> tuple[float, float, float]:
    """Student's 95% interval for the mean of independent paired differences.

    Parameters:
        differences: Two or more, in any one unit.

    Returns:
        Their mean, and the lower and upper ends, in that unit.

    >>> np.round(paired_interval([1, 2, 3]), 2).tolist()
    [2.0, -0.48, 4.48]
    """
    values = np.asarray(differences, dtype=float)
    reach = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / len(values) ** 0.5
    return float(values.mean()), float(values.mean() - reach), float(values.mean() + reach)


def crps(observed: ArrayLike, mean: ArrayLike, deviation: ArrayLike) -> float:
    """The continuous ranked probability score of normal predictions (Gneiting and Raftery, 2007).

    For z = (observed - mean) / s it is s (z (2 Phi(z) - 1) + 2 phi(z) - 1 / sqrt(pi)).

    Parameters:
        observed: The readings, in mm.
        mean: The mean of each prediction, in mm.
        deviation: Its standard deviation s, in mm.

    Returns:
        The mean score in mm. Less is better.

    >>> round(crps([0], [0], [1]), 4), round(crps([3], [0], [0]), 4)
    (0.2337, 3.0)
    """
    s = np.maximum(np.asarray(deviation, dtype=float), 1e-12)
    z = (np.asarray(observed, dtype=float) - np.asarray(mean, dtype=float)) / s
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return float(np.mean(s * (z * (2 * ndtr(z) - 1) + 2 * density - 1 / np.sqrt(np.pi))))
