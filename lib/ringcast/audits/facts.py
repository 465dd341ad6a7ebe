"""What each paper prints about its data, as tests that a simulated drive must pass.

No model takes part. Where a paper gives words and no number, the range is our reading of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import inf

import numpy as np
import pandas as pd

from ringcast.arrays import Floats
from ringcast.datasets.draw import CUTTER_HEAD, RING, SURFACE, Log
from ringcast.datasets.markers import PLANTED
from ringcast.datasets.published import A, B
from ringcast.datasets.rings import SPREAD_MM as SPREAD_A_MM
from ringcast.paper_a import features

SERIES = (SURFACE, CUTTER_HEAD)
MACHINE = ("thrust (kN)", "torque (kN m)", "cutter speed (rpm)")
SOIL = ("density (kg/m3)", "cohesion (kPa)", "compression modulus (kPa)")
CALM = A["last_calm_ring"] - A["first_ring"] + 1  # rows
TEST = A["first_test_ring"] - A["first_ring"]
# R² = 1 - (RMSE / deviation)², so a printed pair of scores gives the spread of the data.
SPREAD_B_MM = B["training_rmse"] / (1 - B["training_r2"]) ** 0.5


@dataclass(frozen=True)
class Fact:
    """What a paper says, what we measure for it, and the range that we accept."""

    where: str
    said: str
    measure: str
    low: float
    high: float
    value: Callable[[Log], float]

    def holds(self, log: Log) -> bool:
        """Whether the measure of this log lies in the range."""
        return bool(self.low <= self.value(log) <= self.high)


def table(facts: Sequence[Fact], log: Log) -> pd.DataFrame:
    """Each fact, with its accepted range, its value on this log, and whether it holds."""
    rows = [
        (f.where, f.said, f.measure, _range(f.low, f.high), float(f.value(log)), f.holds(log))
        for f in facts
    ]
    return pd.DataFrame(rows, columns=["where", "paper", "measure", "accepted", "value", "holds"])


def _range(low: float, high: float) -> str:
    if low == high:
        return f"{low:g}"
    if high == inf:
        return f"at least {low:.3g}"
    return f"at most {high:.3g}" if low == -inf else f"{low:.3g} to {high:.3g}"


def _correlation(first: Floats, second: Floats) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / np.sqrt((first @ first) * (second @ second)))


def _swing(values: Floats) -> float:
    return float(np.diff(values).std())


def _rows(first_ring: int, last_ring: int) -> slice:
    return slice(first_ring - A["first_ring"], last_ring - A["first_ring"] + 1)


def _turns(values: Floats) -> int:
    return int(np.sum(np.diff(np.sign(np.diff(values))) != 0))


def _machine_correlations(log: Log) -> list[float]:
    return [_correlation(log[a], log[b]) for a, b in combinations(MACHINE, 2)]


def _torque_swings(log: Log) -> float:
    steps, rows = np.diff(log[MACHINE[1]], prepend=np.nan) ** 2, _rows(*A["torque_swings"])
    return float((steps[rows].mean() / np.nanmean(np.delete(steps, rows))) ** 0.5)


def _sudden_changes(log: Log) -> float:
    steps = np.abs(np.diff(log[SURFACE]))
    return float(steps[np.isin(log[RING][1:], A["sudden_changes"])].min() / np.median(steps))


def _smoothed(readings: Floats) -> Floats:
    return features.smooth(readings).to_numpy()


@lru_cache(maxsize=2)  # several facts ask about the same two series
def _decomposed(readings: tuple[float, ...]) -> Floats:
    return features.decompose(_smoothed(np.array(readings)))[0]


def _modes(log: Log, series: str) -> Floats:
    return _decomposed(tuple(log[series]))


def _livelier(log: Log, size: Callable[[Floats], float]) -> float:
    return size(_modes(log, CUTTER_HEAD)) / size(_modes(log, SURFACE))


def _explained_variance(log: Log) -> Floats:
    """The cumulative shares of the principal components of the training rows' features."""
    columns = [values for name, values in log.items() if name not in (RING, *SERIES)]
    for series in SERIES:
        smoothed = _smoothed(log[series])
        columns += [mode for mode in _modes(log, series) if mode.any()]
        columns += [np.roll(smoothed, lag) for lag in range(1, A["lags"] + 1)]
    variances = np.linalg.eigvalsh(np.corrcoef(np.array(columns)[:, A["lags"] : TEST]))[::-1]
    return variances.cumsum() / variances.sum()


def _unevenness(values: Floats) -> float:
    return float(np.abs(np.histogram(values, bins=5)[0] / len(values) - 0.2).max())


# The cheap ones come first, since a draw is dropped at its first failure.
# fmt: off
OF_A = [
    Fact("2", "Both series fall over rings 295-314",
         "the weaker of their correlations with ring number there", -1, -0.5,
         lambda log: max(_correlation(log[y][:CALM], log[RING][:CALM]) for y in SERIES)),
    Fact("3.1.4", "Over all rings, the two series and ring number are only weakly correlated",
         "the largest of the three correlations, without sign", 0, 0.55,
         lambda log: max(abs(_correlation(log[a], log[b]))
                         for a, b in combinations((RING, *SERIES), 2))),
    Fact("2", "After ring 314 the surface swings more than the cutter head",
         "ratio of the standard deviations of their steps", 1.5, inf,
         lambda log: _swing(log[SURFACE][CALM - 1 :]) / _swing(log[CUTTER_HEAD][CALM - 1 :])),
    Fact("2", "After ring 314 the surface swings more than before",
         "ratio of the standard deviations of its steps", 1.5, inf,
         lambda log: _swing(log[SURFACE][CALM - 1 :]) / _swing(log[SURFACE][:CALM])),
    Fact("3.1.1", "The surface readings have several extremes at rings 310-318",
         "peaks and troughs there", 3, inf,
         lambda log: _turns(log[SURFACE][_rows(A["many_extremes"][0] - 1,
                                               A["many_extremes"][1] + 1)])),
    Fact("3.3", "The surface changes suddenly at rings 318 and 320",
         "the smaller of those steps, over the median step", 1, inf, _sudden_changes),
    Fact("2", "Thrust stays high and steady",
         "its standard deviation over its mean", 0, 0.1,
         lambda log: log[MACHINE[0]].std() / log[MACHINE[0]].mean()),
    Fact("2", "Torque swings at rings 313-318",
         "root mean square of its steps there, over that elsewhere", 1.5, inf, _torque_swings),
    Fact("3.1.4", "Thrust, torque and cutter speed are positively correlated",
         "the least of the three correlations", 0.25, 1,
         lambda log: min(_machine_correlations(log))),
    Fact("3.1.4", "Those correlations are moderate",
         "the greatest of the three", 0, 0.75, lambda log: max(_machine_correlations(log))),
    Fact("3.1.4", "Density, cohesion and modulus go against the settlement",
         "the weakest of their correlations with the surface readings", -1, -0.3,
         lambda log: max(_correlation(log[name], log[SURFACE]) for name in SOIL)),
    Fact("Table 3", f"RMSE and R² imply that the test target varies by {SPREAD_A_MM:.2f} mm",
         "standard deviation of the smoothed surface at rings 320-325 (mm)",
         0.8 * SPREAD_A_MM, 1.2 * SPREAD_A_MM, lambda log: _smoothed(log[SURFACE])[TEST:].std()),
    Fact("3.1.4", "The lags are highly correlated",
         "the weaker correlation of a smoothed series with its first lag", 0.7, 1,
         lambda log: min(_correlation((y := _smoothed(log[s]))[1:], y[:-1]) for s in SERIES)),
    Fact("3.1.2", "The surface series has two modes", "its modes", A["modes"], A["modes"],
         lambda log: _modes(log, SURFACE).any(axis=1).sum()),
    Fact("3.1.2", "The cutter-head series has two modes", "its modes", A["modes"], A["modes"],
         lambda log: _modes(log, CUTTER_HEAD).any(axis=1).sum()),
    Fact("3.1.2", "The cutter head's modes are larger",
         "standard deviation of their sum, over the surface's", 1, inf,
         lambda log: _livelier(log, lambda modes: modes.sum(axis=0).std())),
    Fact("3.1.2", "The cutter head's modes are faster",
         "their peaks and troughs, over the surface's", 1, inf,
         lambda log: _livelier(log, lambda modes: sum(map(_turns, modes)))),
    Fact("3.1.4", "Two components hold about 60% of the variance", "their share", 0.55, 0.65,
         lambda log: _explained_variance(log)[1]),
    Fact("3.1.4", "Three components hold about 75%", "their share", 0.72, 0.80,
         lambda log: _explained_variance(log)[2]),
    Fact("3.1.4", "95% takes more than six components", "components needed",
         A["components_for_95_percent"] + 1, inf,
         lambda log: int(np.sum(_explained_variance(log) < 0.95)) + 1),
]

OF_B = [
    Fact("3", f"RMSE and R² imply that the settlement varies by {SPREAD_B_MM:.1f}, read as mm",
         "its standard deviation (mm)", 0.9 * SPREAD_B_MM, 1.1 * SPREAD_B_MM,
         lambda log: log[SURFACE].std()),
    Fact("2.3", "There are 126 markers", "markers",
         B["first_section"]["markers"], B["first_section"]["markers"], lambda log: len(log[RING])),
    Fact("2.2", "Cover runs from 10.641 to 18.701 m", "the larger miss at either end (m)", 0, 0.001,
         lambda log: np.abs(np.quantile(log[PLANTED[0]], [0, 1])
                            - B["first_section"]["cover_m"]).max()),
    Fact("4.1", "Cover is spread about evenly",
         "how far the share of markers in any fifth of its range is from 0.2", 0, 0.1,
         lambda log: _unevenness(log[PLANTED[0]])),
    Fact("4.1", "Pitch is spread about evenly", "the same, for pitch", 0, 0.1,
         lambda log: _unevenness(log[PLANTED[1]])),
    Fact("4.1", "Upper face pressure is mostly within one standard deviation of its mean",
         "the share of markers at which it is", 0.7, 1,
         lambda log: np.mean(np.abs((x := log["x7 upper face pressure (bar)"]) - x.mean())
                             < x.std())),
    Fact("4.1", "The rate and the volume of soil removal are closely related to advance rate",
         "the weaker of the two correlations", 0.5, 1,
         lambda log: min(_correlation(log["x1 advance rate (mm/min)"], log[name])
                         for name in log if "soil removal" in name)),
]
# fmt: on
