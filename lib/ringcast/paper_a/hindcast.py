"""The hindcast protocol: our reading of how paper A trains and scores its models.

The test rings' own readings reach the models, so its scores are not those of a forecast.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ringcast import metrics
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.paper_a import ensemble, features
from ringcast.paper_a.features import Preprocessing
from ringcast.paper_a.model import HELD_OUT, Model, Problem, hold_back

LEAKS = ("smoothing", "modes", "graph", "tuning", "scoring")
FEWEST_TRAINING_ROWS = 5


@dataclass(frozen=True, eq=False)
class Hindcast:
    """A drive made ready for the models. Its rows are the surveyed rings that have every lag.

    Attributes:
        table: The features, before scaling and PCA.
        target: The surface settlement in mm, smoothed unless the `scoring` leak is closed.
        readings: The surface settlement in mm as it was read, at every surveyed ring.
        test: The positions that are tuned on and scored.
        reducer: The scaling and PCA, fitted on the training rows.
        problem: What a model is given.
    """

    table: pd.DataFrame
    target: pd.Series
    readings: pd.Series
    test: pd.Index
    reducer: Pipeline
    problem: Problem

    def score(self, predictions: pd.DataFrame) -> pd.DataFrame:
        """Scores on the test rings against the target, and RMSE against the readings."""
        table = metrics.score_table(self.target.loc[self.test], predictions)
        raw = metrics.score_table(self.readings.loc[self.test], predictions)
        return table.assign(rmse_readings_mm=raw["rmse_mm"])


def prepare(
    drive: Drive,
    steps: Preprocessing = Preprocessing(),
    test_rows: int | None = None,
    seed: int = 0,
    leaks: Collection[str] = LEAKS,
) -> Hindcast:
    """Build the features, and hold out the last `test_rows` readings, by default 20% of them.

    Each of `LEAKS` that is missing from `leaks` is closed as the forecast protocol closes it.
    """
    rings = drive.surveyed()
    test_rows = test_rows or max(2, round(HELD_OUT * len(rings)))
    if len(rings) < (needed := steps.lags + FEWEST_TRAINING_ROWS + test_rows):
        raise InputError(f"{drive.name}: this split needs {needed} readings, not {len(rings)}.")
    if unknown := set(leaks) - set(LEAKS):
        raise InputError(f"Unknown leaks {sorted(unknown)}; choose from {LEAKS}.")
    held_out = rings.position[-test_rows:]

    def smoothed(series: pd.Series) -> list[pd.Series]:
        parts = [series[~series.index.isin(held_out)], series[series.index.isin(held_out)]]
        parts = [part for part in (parts if steps.separately else [series]) if len(part)]
        return [features.smooth(part, steps.half_width, steps.sigma) for part in parts]

    def columns_of(series: pd.Series) -> pd.DataFrame:
        columns = features.in_hindsight(smoothed(series), steps)
        closed = [c for c in columns if ("modes" if "IMF" in c else "smoothing") not in leaks]
        return columns.assign(**features.in_real_time(series, steps)[closed]) if closed else columns

    table = features.feature_table(rings, columns_of).iloc[steps.lags :]
    surface = pd.concat(smoothed(rings.settlement)) if "scoring" in leaks else rings.settlement
    target = surface.loc[table.index]

    test = table.index.isin(held_out)
    fit, tune = (~test, test) if "tuning" in leaks else hold_back(len(test), (~test).sum())
    reducer = features.reducer(steps.components).fit(table[~test].to_numpy())
    reduced = reducer.transform(table.to_numpy())
    problem = Problem(reduced, target.to_numpy(), fit, tune, "graph" in leaks, seed)
    return Hindcast(table, target, rings.settlement, table.index[test], reducer, problem)


def rolling_origin(
    drive: Drive,
    steps: Preprocessing = Preprocessing(),
    blocks: int = 3,
    size: int = 4,
    seed: int = 0,
) -> list[Hindcast]:
    """The last `blocks` blocks of `size` readings, each on the drive cut at that block's end."""
    rings = drive.surveyed()
    ends = len(rings) - size * np.arange(blocks)[::-1]
    return [prepare(rings.take(slice(max(end, 0))), steps, size, seed) for end in ends]


def predictions(models: Mapping[str, Model], cases: Sequence[Hindcast]) -> list[pd.DataFrame]:
    """For each case that the models were fitted on, a column of mm for each model."""
    return [
        pd.DataFrame({name: m.predictions_[k] for name, m in models.items()}, case.table.index)
        for k, case in enumerate(cases)
    ]


def with_rivals(predicted: pd.DataFrame, case: Hindcast) -> pd.DataFrame:
    """The models' predictions, beside their ensemble and the last reading."""
    blend = ensemble.combine(predicted, ensemble.weights(predicted, case.target))["mean"]
    return predicted.assign(ensemble=blend, last=case.readings.shift())
