"""The hindcast protocol: our reading of how paper A trains and scores its models.

The test rings' own readings reach the models, so its scores are not those of a forecast.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ringcast import features, metrics
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.features import Preprocessing
from ringcast.model import Model, Problem

TEST_SHARE = 0.2
FEWEST_TRAINING_ROWS = 5


@dataclass(frozen=True, eq=False)
class Hindcast:
    """A drive made ready for the models. Its rows are the surveyed rings that have every lag.

    Attributes:
        table: The features, before scaling and PCA.
        target: The smoothed surface settlement in mm.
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
        """Scores on the test rings against the smoothed series, and RMSE against the readings."""
        table = metrics.score_table(self.target.loc[self.test], predictions)
        raw = metrics.score_table(self.readings.loc[self.test], predictions)
        return table.assign(rmse_readings_mm=raw["rmse_mm"])


def prepare(
    drive: Drive,
    steps: Preprocessing = Preprocessing(),
    test_rows: int | None = None,
    seed: int = 0,
) -> Hindcast:
    """Build the features, and hold out the last `test_rows` readings, by default 20% of them."""
    rings = drive.surveyed()
    test_rows = test_rows or max(2, round(TEST_SHARE * len(rings)))
    if len(rings) < (needed := steps.lags + FEWEST_TRAINING_ROWS + test_rows):
        raise InputError(f"{drive.name}: this split needs {needed} readings, not {len(rings)}.")
    first_test = rings.position[-test_rows]

    columns, smoothed = [rings.inputs], {}
    for name, series in rings.series.items():
        series = series.dropna()
        parts = [series[series.index < first_test], series[series.index >= first_test]]
        parts = [part for part in (parts if steps.separately else [series]) if len(part)]
        smooth = [features.smooth(part, steps.half_width, steps.sigma) for part in parts]
        modes = pd.concat(features.modes_of(part, steps.imfs) for part in smooth)
        smoothed[name] = pd.concat(smooth)
        own = modes.drop(columns="residue").join(features.lagged(smoothed[name], steps.lags))
        columns.append(own.add_prefix(f"{name} ").reindex(rings.position, method="ffill"))
    table = pd.concat(columns, axis=1).iloc[steps.lags :]
    target = smoothed["surface"].loc[table.index]

    test = np.asarray(table.index >= first_test)
    reducer = features.reducer(steps.components).fit(table[~test].to_numpy())
    reduced = reducer.transform(table.to_numpy())
    problem = Problem(reduced, target.to_numpy(), fit=~test, tune=test, two_way=True, seed=seed)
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
