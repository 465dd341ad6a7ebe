"""The hindcast protocol: our reading of how paper A trains and scores its models.

The test rings' own readings reach the models, so its scores are not those of a forecast.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ringcast import metrics
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.paper_a import ensemble, features, pca
from ringcast.paper_a.estimator import HELD_OUT, Examples, Model, hold_back
from ringcast.paper_a.features import Preprocessing
from ringcast.paper_a.smoothing import smooth

M = TypeVar("M", bound=Model)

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
        examples: What a model is fitted to.
        two_way: Whether a row may draw on later rows.
        seed: For all that is random in a model.
    """

    table: pd.DataFrame
    target: pd.Series
    readings: pd.Series
    test: pd.Index
    reducer: Pipeline
    examples: Examples
    two_way: bool
    seed: int

    def score(self, predictions: pd.DataFrame) -> pd.DataFrame:
        """Score predictions on the test rings.

        Parameters:
            predictions: A column of mm for each model, by position.

        Returns:
            For each model, its scores against the target, and `rmse_readings_mm`.
        """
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
    """Build the features, and hold out the last readings.

    Parameters:
        drive: The rings, of which those with a reading are used.
        steps: The preprocessing.
        test_rows: How many readings to hold out, by default 20% of them.
        seed: For the models that `fit` trains on it.
        leaks: Each of `LEAKS` that is missing here is closed as the forecast protocol closes it.

    Returns:
        The drive, ready for `fit`.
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
        return [smooth(part, steps.half_width, steps.sigma) for part in parts]

    def columns_of(series: pd.Series) -> pd.DataFrame:
        columns = features.in_hindsight(smoothed(series), steps)
        closed = [c for c in columns if ("smoothing" if "lag" in c else "modes") not in leaks]
        return columns.assign(**features.in_real_time(series, steps)[closed]) if closed else columns

    first = steps.lags if steps.drop_unlagged else 0
    table = features.feature_table(rings, steps, columns_of).iloc[first:]
    surface = pd.concat(smoothed(rings.settlement)) if "scoring" in leaks else rings.settlement
    target = surface.loc[table.index]

    test = table.index.isin(held_out)
    reducer = pca.reducer(steps.components).fit(table[~test].to_numpy())
    X, y = reducer.transform(table.to_numpy()), target.to_numpy()
    examples = Examples(X, y, validation=test) if "tuning" in leaks else hold_back(X, y[~test])
    two_way = "graph" in leaks
    return Hindcast(
        table, target, rings.settlement, table.index[test], reducer, examples, two_way, seed
    )


def rolling_origin(
    drive: Drive,
    steps: Preprocessing = Preprocessing(),
    blocks: int = 3,
    size: int = 4,
    seed: int = 0,
) -> list[Hindcast]:
    """The splits of Table 4: consecutive test blocks, each on the drive cut at its end.

    Parameters:
        drive, steps, seed: As for `prepare`.
        blocks: How many blocks, the last of which ends the drive.
        size: Readings in a block.

    Returns:
        A case for each block, earliest first.
    """
    rings = drive.surveyed()
    ends = len(rings) - size * np.arange(blocks)[::-1]
    return [prepare(rings.take(slice(max(end, 0))), steps, size, seed) for end in ends]


def fit(model: M, cases: Sequence[Hindcast]) -> list[M]:
    """Fit a copy of a model to each case. Give all cases at once: they then share the work.

    Parameters:
        model: The settings. It is left as it is.
        cases: From `prepare`, for one drive or many. Each gives its copy the seed.

    Returns:
        A fitted model for each case.
    """
    models = [model.for_protocol(case.seed, case.two_way) for case in cases]
    return model.fit_many(models, [case.examples for case in cases])


def predictions(
    fitted: Mapping[str, Sequence[Model]], cases: Sequence[Hindcast]
) -> list[pd.DataFrame]:
    """Predict every row of each case.

    Parameters:
        fitted: By name, what `fit` gave for these cases.
        cases: The cases.

    Returns:
        For each case, a column of mm for each model, by position.
    """
    return [
        pd.DataFrame(
            {name: models[k].predict(case.examples.X) for name, models in fitted.items()},
            case.table.index,
        )
        for k, case in enumerate(cases)
    ]


def with_rivals(predicted: pd.DataFrame, case: Hindcast) -> pd.DataFrame:
    """Set the ensemble and the last reading beside the models.

    Parameters:
        predicted: A column of mm for each model.
        case: The case that they predict.

    Returns:
        The same columns, then `ensemble` and `last`, in mm.
    """
    blend = ensemble.combine(predicted, ensemble.weights(predicted, case.target))["mean"]
    return predicted.assign(ensemble=blend, last=case.readings.shift())
