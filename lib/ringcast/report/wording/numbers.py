"""Numbers in words, as every report gives them."""

import pandas as pd


def chance(probability: float) -> str:
    """A probability, with no more precision than a drive's past can back.

    >>> [chance(p) for p in (1e-9, 0.234, float("nan"))]
    ['under 1%', '23%', 'not checked']
    """
    if pd.isna(probability):
        return "not checked"
    if not 0.01 <= probability <= 0.99:
        return "under 1%" if probability < 0.01 else "over 99%"
    return f"{probability:.0%}"
