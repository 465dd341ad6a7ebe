"""Paper A, Eq. 2: empirical mode decomposition (3.1.2), after Huang et al. (1998)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ringcast.arrays import Floats
from ringcast.errors import InputError

SD_THRESHOLD = 0.2
MOST_SIFTS = 200


def decompose(values: ArrayLike, imfs: int = 3) -> tuple[Floats, Floats]:
    """Eq. 2: a series as the sum of its intrinsic mode functions (IMFs) and a residue.

    PyEMD sifts until SD is below 0.2 and the result is also a proper mode, which can take longer
    than SD alone. docs/methods.md gives the exact rule.

    Parameters:
        values: The series, in any unit, without gaps.
        imfs: How many modes to extract, fastest first.

    Returns:
        The modes as rows, and the residue, in the same unit. Modes that the series lacks are zero.

    >>> t = np.arange(60)
    >>> modes, residue = decompose(np.sin(t) + t / 10)
    >>> bool(np.abs(modes[0] - np.sin(t))[10:-10].max() < 0.1)
    True
    """
    from PyEMD import EMD  # slow to import

    signal = np.array(values, dtype=float)
    if not np.isfinite(signal).all():
        raise InputError("A series with gaps cannot be decomposed. Drop them first.")
    modes = np.zeros((imfs, len(signal)))
    if imfs and len(signal) >= 5:  # sifting needs three turning points
        # PyEMD's energy ratio is SD. Its two other tests of convergence are switched off.
        emd = EMD(
            energy_ratio_thr=SD_THRESHOLD, std_thr=0, svar_thr=0, MAX_ITERATION=MOST_SIFTS + 1
        )
        with np.errstate(divide="ignore", invalid="ignore"):  # one of those divides by the mode
            emd.emd(signal, max_imf=imfs)
        found, _ = emd.get_imfs_and_residue()
        modes[: len(found)] = found
    return modes, signal - modes.sum(axis=0)


def modes_of(series: pd.Series, imfs: int = 3) -> pd.DataFrame:
    """`decompose`, as a table.

    Parameters:
        series: The series, in any unit, without gaps.
        imfs: How many modes to extract.

    Returns:
        Columns `IMF 1`, `IMF 2`, ... and `residue`, in the same unit and with the same index.
    """
    modes, residue = decompose(series, imfs)
    names = [f"IMF {k + 1}" for k in range(imfs)]
    return pd.DataFrame(np.c_[modes.T, residue], series.index, [*names, "residue"])
