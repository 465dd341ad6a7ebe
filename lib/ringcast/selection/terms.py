"""The ways in which an input may act on the settlement, each as four columns of a regression."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from ringcast.arrays import Floats

SHAPES = 4  # columns in a term, from the plainest to the most intricate
LAGS = 4  # a reading's own ring and the three before it
KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95)  # quantiles


class Term(NamedTuple):
    """One input or a pair, at a reading's own ring; or one input, `lagged` over recent rings."""

    inputs: tuple[str, ...]
    lagged: bool = False


def spline(x: Floats) -> Floats:
    """A restricted cubic spline in x, as uncorrelated columns of unit variance.

    The first is the straight line. Ties merge knots, and leave the last columns zero. See Harrell,
    Regression Modeling Strategies, section 2.4.

    >>> spline(np.array([0.0, 0, 1, 1])).std(axis=0).round(6).tolist()
    [1.0, 0.0, 0.0, 0.0]
    """
    z = (x - x.mean()) / (x.std() or 1)
    knots = np.unique(np.quantile(z, KNOTS))
    cubes = np.maximum(z[:, None] - knots, 0) ** 3
    cubes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    columns = np.column_stack([z, cubes[:, :-1] - cubes[:, -1:]])
    shapes, count = np.zeros((len(x), SHAPES)), 0
    for column in (columns - columns.mean(axis=0)).T:  # Gram-Schmidt, less the redundant columns
        new = column - shapes @ (column @ shapes) / len(x)
        if new.std() > 1e-7 * column.std():
            shapes[:, count] = new / new.std()
            count += 1
    return shapes


def distributed_lag(recent: Floats) -> Floats:
    """An input's last four values, combined as their mean, slope, bend and twist (Almon, 1965)."""
    return _standardised(recent @ legvander(np.linspace(-1, 1, LAGS), SHAPES - 1), recent.std())


def interaction(first: Floats, second: Floats) -> Floats:
    """The products of the two plainest columns of two splines."""
    return _standardised(first[:, [0, 0, 1, 1]] * second[:, [0, 1, 0, 1]], 1.0)


def _standardised(columns: Floats, scale: float) -> Floats:
    """Columns of unit variance. One whose spread is only the rounding of `scale` becomes zero."""
    spread = columns.std(axis=0)
    return (columns - columns.mean(axis=0)) / np.where(spread > 1e-9 * scale, spread, np.inf)
