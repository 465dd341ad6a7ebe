"""Compare numbers that vary between processors with stored ones, within a tolerance."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ringcast.drive import Drive
from ringcast.resources import DATA

STAND_INS = {path.name for path in DATA.glob("simulated_*.csv")}


def are_stand_ins(drives: Iterable[Drive]) -> bool:
    """Whether these are the drives that the stored values came from."""
    return all(drive.name in STAND_INS for drive in drives)


def comparison(what: str, values: ArrayLike, stored: ArrayLike, tolerance: float) -> str:
    """A line that stays the same for as long as the values are near the stored ones."""
    found, stored = np.asarray(values, dtype=float), np.array(stored)
    same = found.shape == stored.shape and np.allclose(found, stored, 0, tolerance)
    verdict = f"within {tolerance:g} of" if same else f"{found.round(3).tolist()} DIFFERS from"
    return f"{what}: {verdict} the stored {stored.tolist()}"
