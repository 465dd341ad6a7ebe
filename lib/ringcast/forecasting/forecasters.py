"""Every model under the forecast protocol, by name.

A forecaster takes a drive, the numbers of the readings to forecast, the lead and a seed. For
reading t it may use inputs up to t, and settlement only `lead` or more readings back. It
returns `forecast_mm` by position, and may add `scale_mm`, the mean absolute error to expect,
or a band of its own.
"""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from ringcast.drive import Drive
from ringcast.forecasting import default

Forecaster = Callable[[Drive, range, int, int], pd.DataFrame]


def last(drive: Drive, rows: range, lead: int, seed: int) -> pd.DataFrame:
    """Repeat the last reading that is known."""
    return drive.settlement.dropna().shift(lead).iloc[rows].to_frame("forecast_mm")


def mean(drive: Drive, rows: range, lead: int, seed: int) -> pd.DataFrame:
    """The mean of all the readings that are known."""
    means = drive.settlement.dropna().expanding().mean()
    return means.shift(lead).iloc[rows].to_frame("forecast_mm")


def imported(function: str, *models: str) -> Forecaster:
    """A forecaster that is imported when it is used, since torch and xgboost are slow to load."""

    def forecaster(*arguments: Any) -> pd.DataFrame:
        return resolve_name(function)(*(resolve_name(model)() for model in models), *arguments)

    return forecaster


_REFIT_A = "ringcast.forecasting.refitting:paper_a"
FORECASTERS: dict[str, Forecaster] = {
    "last": last,
    "mean": mean,
    "ringcast": default.forecaster,
    "gcn": imported(_REFIT_A, "ringcast.paper_a.gcn:GCN"),
    "lstm": imported(_REFIT_A, "ringcast.paper_a.lstm:grid_search"),
    "xgboost": imported(_REFIT_A, "ringcast.paper_a.boosting:random_search"),
    "bngr": imported("ringcast.forecasting.refitting:paper_b"),
}
