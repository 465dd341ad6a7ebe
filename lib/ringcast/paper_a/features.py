"""Paper A's preprocessing (3.1): smoothing, EMD, lags and PCA."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.ndimage import convolve1d
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from ringcast.arrays import Floats
from ringcast.drive import Drive
from ringcast.errors import InputError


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
    """

    half_width: int = 2
    sigma: float = 1.0
    imfs: int = 3
    lags: int = 3
    components: int | float | None = 3
    separately: bool = False


def gaussian_weights(half_width: int = 2, sigma: float = 1.0) -> Floats:
    """exp(-k^2 / (2 sigma^2)) for k from -half_width to half_width, scaled to sum to 1."""
    if half_width < 0 or sigma <= 0:
        raise InputError("Smoothing needs a half-width of 0 or more and a positive sigma.")
    weights = np.exp(-(np.arange(-half_width, half_width + 1) ** 2) / (2 * sigma**2))
    return weights / weights.sum()


def smooth(values: ArrayLike, half_width: int = 2, sigma: float = 1.0) -> pd.Series:
    """The centred Gaussian-weighted mean of Eq. 1, renormalised at the ends, in the same unit.

    >>> smooth([0, 0, 0, 0, 1, 0, 0, 0, 0])[2:7].round(3).tolist()
    [0.054, 0.244, 0.403, 0.244, 0.054]
    """
    signal, weights = _complete(values), gaussian_weights(half_width, sigma)
    present = convolve1d(np.ones_like(signal), weights, mode="constant")
    index = values.index if isinstance(values, pd.Series) else None
    return pd.Series(convolve1d(signal, weights, mode="constant") / present, index)


def decompose(values: ArrayLike, imfs: int = 3) -> tuple[Floats, Floats]:
    """Eq. 2: the first `imfs` intrinsic mode functions as rows, and the residue, in the same unit.

    Sifting stops at SD = 0.2 or after 200 sifts. Modes that a short series lacks are zero.

    >>> t = np.arange(60)
    >>> modes, residue = decompose(np.sin(t) + t / 10)
    >>> bool(np.abs(modes[0] - np.sin(t))[10:-10].max() < 0.1)
    True
    """
    from PyEMD import EMD  # slow to import

    signal = _complete(values)
    modes = np.zeros((imfs, len(signal)))
    if imfs and len(signal) >= 5:  # sifting needs three turning points
        # PyEMD's energy ratio is the usual SD. Its other two tests are switched off.
        emd = EMD(energy_ratio_thr=0.2, std_thr=0, svar_thr=0, MAX_ITERATION=201)
        with np.errstate(divide="ignore", invalid="ignore"):  # one of those divides by the mode
            emd.emd(signal, max_imf=imfs)
        found, _ = emd.get_imfs_and_residue()
        modes[: len(found)] = found
    return modes, signal - modes.sum(axis=0)


def lagged(series: pd.Series, lags: int = 3) -> pd.DataFrame:
    """Eq. 3: column `lag k` holds the value k rows earlier.

    >>> lagged(pd.Series([5.0, 6.0, 7.0]), 2).iloc[-1].tolist()
    [6.0, 5.0]
    """
    return pd.DataFrame({f"lag {k}": series.shift(k) for k in range(1, lags + 1)}, series.index)


def modes_of(series: pd.Series, imfs: int = 3) -> pd.DataFrame:
    """The decomposition of a series as a table, with columns `IMF k` and `residue`."""
    modes, residue = decompose(series, imfs)
    names = [f"IMF {k + 1}" for k in range(imfs)]
    return pd.DataFrame(modes.T, series.index, names).assign(residue=residue)


def in_hindsight(smoothed: Sequence[pd.Series], steps: Preprocessing) -> pd.DataFrame:
    """The modes at each row and the lags before it, from the parts of a smoothed series."""
    modes = pd.concat(modes_of(part, steps.imfs) for part in smoothed).drop(columns="residue")
    return modes.join(lagged(pd.concat(smoothed), steps.lags))


def in_real_time(series: pd.Series, steps: Preprocessing, lead: int = 1) -> pd.DataFrame:
    """The same columns as they could be known: from the readings `lead` or more rows back.

    Smoothing and EMD are redone on each prefix. The modes are those at its last row.

    >>> known = in_real_time(pd.Series([3.0, 3.0, 3.0, 90.0]), Preprocessing(imfs=0, lags=2))
    >>> known.iloc[-1].round(6).to_dict()
    {'lag 1': 3.0, 'lag 2': 3.0}
    """
    names = [f"IMF {k + 1}" for k in range(steps.imfs)]
    names += [f"lag {k + 1}" for k in range(steps.lags)]
    ends = _prefix_ends(tuple(series), steps.half_width, steps.sigma, steps.imfs, steps.lags)
    return pd.DataFrame(ends, series.index, names).shift(lead)


@lru_cache(maxsize=512)  # several models and audit cases ask for the same series
def _prefix_ends(values: tuple, half_width: int, sigma: float, imfs: int, lags: int) -> Floats:
    rows = []
    for count in range(1, len(values) + 1):
        smoothed = smooth(values[:count], half_width, sigma).to_numpy()
        latest = smoothed[np.maximum(count - 1 - np.arange(lags), 0)]
        rows.append(np.r_[decompose(smoothed, imfs)[0][:, -1], latest])
    return np.array(rows)


def feature_table(rings: Drive, columns_of: Callable[[pd.Series], pd.DataFrame]) -> pd.DataFrame:
    """The inputs of the surveyed rings, beside the columns made from each settlement series."""
    made = [columns_of(y.dropna()).add_prefix(f"{name} ") for name, y in rings.series.items()]
    return pd.concat([rings.inputs, *(part.reindex(rings.position) for part in made)], axis=1)


def reducer(components: int | float | None = 3) -> Pipeline:
    """Eq. 4-6, unfitted: standardise, then keep a count or a variance share of the components.

    A column that starts late is given its training mean before its first value.
    """
    pca = "passthrough" if components is None else PCA(components, svd_solver="full")
    fill = SimpleImputer(keep_empty_features=True)
    return Pipeline([("fill", fill), ("scale", StandardScaler()), ("pca", pca)])


def _complete(values: ArrayLike) -> Floats:
    signal = np.array(values, dtype=float)
    if not np.isfinite(signal).all():
        raise InputError("A series with gaps cannot be smoothed or decomposed. Drop them first.")
    return signal
