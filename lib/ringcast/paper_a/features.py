"""Paper A's table of features (3.1.5): the inputs, with the modes and lags of each series."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from ringcast.arrays import Floats
from ringcast.drive import Drive
from ringcast.paper_a.emd import decompose, modes_of
from ringcast.paper_a.lags import lagged
from ringcast.paper_a.smoothing import smooth


@dataclass(frozen=True)
class Preprocessing:
    """The settings of paper A's preprocessing. The defaults are our reading of it.

    Attributes:
        half_width: Rows on each side of the smoothing window.
        sigma: Width of the smoothing weights, in rows.
        imfs: How many intrinsic mode functions of each series become features.
        lags: How many earlier values of each series become features.
        components: Principal components to keep: a count, a share of the variance, or None
            for no PCA.
        separately: Whether training and test rows are smoothed and decomposed apart.
        residue: Whether the residue of each decomposition is a feature too.
        ring_number: Whether the position is a feature too.
        drop_unlagged: Whether the first rows, which lack some lags, are dropped. If not, their
            gaps are filled with the training median.
    """

    half_width: int = 2
    sigma: float = 1.0
    imfs: int = 3
    lags: int = 3
    components: int | float | None = 3
    separately: bool = False
    residue: bool = False
    ring_number: bool = False
    drop_unlagged: bool = True


def in_hindsight(smoothed: Sequence[pd.Series], steps: Preprocessing) -> pd.DataFrame:
    """The modes at each row and the lags before it, as the hindcast protocol has them.

    Parameters:
        smoothed: The consecutive parts of a smoothed series in mm, each decomposed on its own.
        steps: How many modes and lags.

    Returns:
        Columns `IMF k`, `residue` and `lag k`, in mm.
    """
    modes = pd.concat(modes_of(part, steps.imfs) for part in smoothed)
    return modes.join(lagged(pd.concat(smoothed), steps.lags))


def in_real_time(series: pd.Series, steps: Preprocessing, lead: int = 1) -> pd.DataFrame:
    """The same columns as they could be known: smoothing and EMD are redone on each prefix.

    Parameters:
        series: The readings, in mm.
        steps: The smoothing, and how many modes and lags.
        lead: A row's prefix ends this many readings before it.

    Returns:
        Columns `IMF k`, `residue` and `lag k`, in mm, from the end of each row's prefix.

    >>> known = in_real_time(pd.Series([3.0, 3.0, 3.0, 90.0]), Preprocessing(imfs=0, lags=2))
    >>> known.iloc[-1].round(6).to_dict()
    {'residue': 3.0, 'lag 1': 3.0, 'lag 2': 3.0}
    """
    modes = [f"IMF {k + 1}" for k in range(steps.imfs)]
    lags = [f"lag {k + 1}" for k in range(steps.lags)]
    ends = _prefix_ends(tuple(series), steps.half_width, steps.sigma, steps.imfs, steps.lags)
    return pd.DataFrame(ends, series.index, [*modes, "residue", *lags]).shift(lead)


@lru_cache(maxsize=512)  # several models and audit cases ask for the same series
def _prefix_ends(values: tuple, half_width: int, sigma: float, imfs: int, lags: int) -> Floats:
    rows = []
    for count in range(1, len(values) + 1):
        smoothed = smooth(values[:count], half_width, sigma).to_numpy()
        modes, residue = decompose(smoothed, imfs)
        latest = smoothed[np.maximum(count - 1 - np.arange(lags), 0)]
        rows.append(np.r_[modes[:, -1], residue[-1], latest])
    return np.array(rows)


def feature_table(
    rings: Drive, steps: Preprocessing, columns_of: Callable[[pd.Series], pd.DataFrame]
) -> pd.DataFrame:
    """The inputs, beside the columns made from each settlement series.

    Parameters:
        rings: The surveyed rings.
        steps: Which of the optional features to keep.
        columns_of: Makes the modes and lags of one series of readings.

    Returns:
        A row for each ring. Inputs keep their units, and modes and lags are in mm.
    """
    parts = [rings.inputs]
    if steps.ring_number:
        parts.append(pd.DataFrame({"position": pd.to_numeric(rings.position)}, rings.position))
    for name, series in rings.series.items():
        columns = columns_of(series.dropna())
        if not steps.residue:
            columns = columns.drop(columns="residue")
        parts.append(columns.add_prefix(f"{name} ").reindex(rings.position))
    return pd.concat(parts, axis=1)
