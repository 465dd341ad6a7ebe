"""The papers' models under the forecast protocol: refitted for each row, on what came before."""

import numpy as np
import pandas as pd

from ringcast import bngr
from ringcast.bngr import holdout
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.imputation import fill_missing
from ringcast.paper_a import features, pca
from ringcast.paper_a.estimator import Examples, Model, hold_back
from ringcast.paper_a.features import Preprocessing
from ringcast.paper_a.search import Search
from ringcast.parallel import spread

MOST_READINGS = 1_000
ROWS_AT_ONCE = 64  # fitted models that are held in memory together
GROWTH = 1.25  # BNGR searches the subsets again when its history has grown this much


def paper_a(
    model: Model,
    drive: Drive,
    rows: range,
    lead: int,
    seed: int,
    steps: Preprocessing = Preprocessing(),
) -> pd.DataFrame:
    """Forecast with one of paper A's models. A search runs once, at the first row.

    Features come from prefixes, edges point forward, and scaling, PCA, settings and the epoch
    come from rows whose reading is known. The target is the reading itself.

    Parameters:
        model: The settings. It is left as it is.
        drive, rows, lead, seed: As for every forecaster.
        steps: The preprocessing.

    Returns:
        `forecast_mm` by position.
    """
    rings = _surveyed(drive)
    table = features.feature_table(rings, steps, lambda y: features.in_real_time(y, steps, lead))
    # The first `lead` rows have no features.
    X, y = table.to_numpy()[lead:], rings.settlement.to_numpy()[lead:]

    def known_at(row: int) -> Examples:
        size = row + 1 - lead
        known = size - lead
        reducer = pca.reducer(steps.components).fit(X[:known])
        return hold_back(reducer.transform(X[:size]), y[:known])

    model = model.for_protocol(seed, two_way=False)
    if isinstance(model, Search):
        model = model.fit(*known_at(rows[0])).best_estimator_
    forecasts = []
    for start in range(0, len(rows), ROWS_AT_ONCE):
        examples = [known_at(row) for row in rows[start : start + ROWS_AT_ONCE]]
        fitted = model.fit_many([model] * len(examples), examples)
        forecasts += [m.predict(each.X)[-1] for m, each in zip(fitted, examples, strict=True)]
    return pd.DataFrame({"forecast_mm": forecasts}, rings.position[rows])


def paper_b(drive: Drive, rows: range, lead: int, seed: int) -> pd.DataFrame:
    """Forecast with BNGR on its most plausible inputs, in the drive's row order.

    The inputs are searched again only when the history has grown by a quarter.

    Parameters:
        drive, rows, lead, seed: As for every forecaster.

    Returns:
        `forecast_mm` by position.
    """
    rings, fits, searched = _surveyed(drive), [], 0
    if rings.inputs.columns.empty:
        raise InputError(f"{drive.name}: BNGR needs inputs, and there are none.")
    for row in rows:
        if (known := row - lead + 1) >= GROWTH * searched:
            split, searched = holdout.split(rings, np.arange(known), np.array([row])), known
            best = rings.inputs[list(bngr.search(split.X_train, split.y_train).features[0])]
        fits.append((best, rings.settlement.iloc[:known], row))
    forecasts = spread(_regress, fits, "BNGR", threads=True)
    return pd.DataFrame({"forecast_mm": forecasts}, rings.position[rows])


def _regress(inputs: pd.DataFrame, known: pd.Series, row: int) -> float:
    X = fill_missing(inputs, inputs.iloc[: len(known)]).to_numpy()
    return bngr.BNGR().fit(X[: len(known)], known).predict(X[[row]])[0]


def _surveyed(drive: Drive) -> Drive:
    if len(rings := drive.surveyed()) > MOST_READINGS:
        raise InputError(
            f"The papers' models take at most {MOST_READINGS:,} readings, not {len(rings):,}."
        )
    return rings
