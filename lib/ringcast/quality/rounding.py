"""How finely a column was written."""

import numpy as np

from ringcast.arrays import Floats, Rows


def decimal_places(values: Floats) -> Rows:
    """How many decimals each value needs, up to 9."""
    exact = [np.isclose(values, values.round(places), rtol=1e-12, atol=0) for places in range(9)]
    return np.argmax([*exact, np.ones(len(values), dtype=bool)], axis=0)


def resolution(values: Floats) -> float:
    """The step to which the values were rounded, in their own unit.

    >>> resolution(np.array([-3.0, -4.5, -4.7]))
    0.1
    """
    places = np.quantile(decimal_places(values), 0.9, method="higher")
    # Programs often print six significant digits, whatever the number of decimals.
    return float(max(10.0**-places, 1e-5 * np.abs(values).max()))
