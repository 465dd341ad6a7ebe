"""The papers' models under the forecast protocol: refitted for each row, on what came before."""

from copy import copy

import numpy as np
import pandas as pd

from ringcast import bngr
from ringcast.arrays import Floats
from ringcast.bngr import holdout
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.paper_a import features
from ringcast.paper_a.features import Preprocessing
from ringcast.paper_a.model import Model, Problem, hold_back
from ringcast.parallel import spread

MOST_READINGS = 1_000
ROWS_AT_ONCE = 32
GROWTH = 1.25  # BNGR searches the subsets again when its history has grown this much


def paper_a(
    model: Model,
    drive: Drive,
    rows: range,
    lead: int,
    seed: int,
    steps: Preprocessing = Preprocessing(),
) -> pd.DataFrame:
    """Forecast `rows` in mm with one of paper A's models. Its settings are searched at the first.

    Features come from prefixes, edges point forward, and scaling, PCA, settings and the epoch
    come from rows whose reading is known. The target is the reading itself.
    """
    rings = _surveyed(drive)
    table = features.feature_table(rings, lambda y: features.in_real_time(y, steps, lead))
    data = (table.to_numpy()[lead:], rings.settlement.to_numpy()[lead:], lead, seed, steps)
    if model.searches:
        model = model.fit(_problem(rows[0], *data)).tuned()
    parts = [(model, rows[k : k + ROWS_AT_ONCE], data) for k in range(0, len(rows), ROWS_AT_ONCE)]
    forecasts = np.concatenate(spread(_refit, parts, type(model).__name__))
    return pd.DataFrame({"forecast_mm": forecasts}, rings.position[rows])


def _refit(model: Model, rows: range, data: tuple) -> list[float]:
    fitted = copy(model).fit(*(_problem(row, *data) for row in rows))
    return [prediction[-1] for prediction in fitted.predictions_]


def _problem(row: int, X: Floats, y: Floats, lead: int, seed: int, steps: Preprocessing) -> Problem:
    size = row - lead + 1  # the first `lead` rows have no features
    known = size - lead
    reduced = features.reducer(steps.components).fit(X[:known]).transform(X[:size])
    target = np.r_[y[:known], np.full(lead, np.nan)]
    return Problem(reduced, target, *hold_back(size, known), two_way=False, seed=seed)


def paper_b(drive: Drive, rows: range, lead: int, seed: int) -> pd.DataFrame:
    """Forecast `rows` in mm with BNGR on its most plausible inputs, in the drive's row order.

    The inputs are searched again only when the history has grown by a quarter.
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
    X = inputs.fillna(inputs.iloc[: len(known)].mean()).to_numpy()
    return bngr.BNGR().fit(X[: len(known)], known).predict(X[[row]])[0]


def _surveyed(drive: Drive) -> Drive:
    if len(rings := drive.surveyed()) > MOST_READINGS:
        raise InputError(
            f"The papers' models take at most {MOST_READINGS:,} readings, not {len(rings):,}."
        )
    return rings
