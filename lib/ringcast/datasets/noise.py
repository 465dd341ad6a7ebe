"""Simulated drives on which no input matters, to see what a method finds when nothing is there."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from ringcast.drive import Drive

KINDS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "white": lambda rng, n: rng.normal(size=n),
    "even": lambda rng, n: rng.uniform(-1, 1, n),
    "heavy-tailed": lambda rng, n: rng.standard_t(2, n),
    "random walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "trend": lambda rng, n: rng.normal(np.linspace(0, rng.normal(0, 6), n)),
    "smooth": lambda rng, n: rng.normal(4 * gaussian_filter1d(rng.normal(size=n), 5), 0.1),
    "steps": lambda rng, n: rng.normal(
        np.repeat(rng.normal(0, 3, n), rng.integers(5, 30, n))[:n], 0.3
    ),
}


def noise_drive(
    seed: int,
    rows: int,
    inputs: Sequence[str],
    settlement: str = "white",
    cutter_head: bool = False,
) -> Drive:
    """A drive whose columns are all independent. `inputs` and `settlement` name their `KINDS`.

    >>> noise_drive(0, rows=31, inputs=["white"] * 10).inputs.shape
    (31, 10)
    """
    rng, ring = np.random.default_rng(seed), pd.RangeIndex(1, rows + 1, name="ring")
    columns = {f"x{k}": KINDS[kind](rng, rows) for k, kind in enumerate(inputs, 1)}
    surface, cutter = (pd.Series(KINDS[settlement](rng, rows), ring) for _ in range(2))
    table = pd.DataFrame(columns, ring)
    return Drive(table, surface, cutter if cutter_head else None, "noise", simulated=True)
