"""How finely a column was written."""

import numpy as np

from ringcast.arrays import Floats, Rows


def decimal_places(values: Floats) -> Rows:
    """How many decimals each value needs, up to 9."""
    scaled = values * 10.0 ** np.arange(10)[:, None]
    exact = np.abs(scaled - scaled.round()) <= 1e-12 * np.abs(scaled)
    exact[-1] = True
    return exact.argmax(axis=0)


def resolution(values: Floats) -> float:
    """The step to which the values were rounded, in their own unit.

    >>> resolution(np.array([-3.0, -4.5, -4.7]))
    0.1
    """
    places = np.sort(decimal_places(values))[int(np.ceil(0.9 * (len(values) - 1)))]
    # Programs often print six significant digits, whatever the number of decimals.
    return float(max(10.0**-places, 1e-5 * np.abs(values).max()))
