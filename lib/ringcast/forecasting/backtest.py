"""The forecast protocol: how each model would have done on a drive's own past."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from ringcast import metrics
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.forecasting import bands, by_date
from ringcast.forecasting.forecasters import FORECASTERS, Forecaster
from ringcast.io import results
from ringcast.io.assemble import as_drive
from ringcast.paper_a import ensemble

DEFAULT_MODELS = ("last", "mean", "ringcast")
MEMBERS = ("gcn", "lstm", "xgboost")  # of paper A's ensemble
WARM_UP = 5  # unscored forecasts, whose errors give the first bands and weights


@dataclass(frozen=True, eq=False)
class Backtest:
    """What `backtest` found, in mm and in the file's sign.

    Attributes:
        forecasts: `position`, `model`, `observed_mm`, `forecast_mm`, `lower_mm`, `upper_mm`.
        scores: `model`, `n`, `rmse_mm`, `mae_mm`, `r2`, `coverage`, `interval_score`.
        drive: The drive that was given.
        options: The `start`, `lead`, `level` and `seed` that were given.
    """

    forecasts: pd.DataFrame
    scores: pd.DataFrame
    drive: Drive
    options: dict[str, Any]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The two tables, by the stem of their files."""
        return {"backtest": self.forecasts, "scores": self.scores}

    def write(self, folder: str | Path) -> None:
        """Write `backtest.csv` and `scores.csv`."""
        results.write(self, self.tables, Path(folder), notebook=None)


def backtest(
    drive: Drive | str | Path,
    models: Sequence[str] = DEFAULT_MODELS,
    *,
    start: int = 20,
    lead: int = 1,
    level: float = 0.9,
    seed: int = 0,
    forecasters: Mapping[str, Forecaster] | None = None,
) -> Backtest:
    """Forecast every reading after the first `start` from what was known at the time.

    A model sees inputs up to the position that it forecasts, and settlement only `lead` or more
    readings back. Its band comes from its own earlier errors.

    Parameters:
        drive: A drive, or a file that `ringcast.read` takes without options.
        models: Names from `FORECASTERS`, or `ensemble`.
        start: How many readings come before the first that is scored.
        lead: How many readings ahead each forecast is made.
        level: The share of readings that a band should hold, between 0 and 1.
        seed: For the models that draw random numbers.
        forecasters: More models, or replacements, by name.

    Returns:
        Each model's forecasts and scores, in mm and in the file's sign.
    """
    drive = as_drive(drive)
    models = models.lower().replace(",", " ").split() if isinstance(models, str) else models
    known = FORECASTERS | by_date.forecasters(drive, level) | dict(forecasters or {})
    readings = drive.settlement.dropna()
    _check(drive, models, [*known, "ensemble"], start, lead, level)
    rows = range(max(start - WARM_UP - lead + 1, 2 * lead + 3), len(readings))
    observed = readings.iloc[rows]

    @cache
    def run(name: str) -> pd.DataFrame:
        if name != "ensemble":
            return known[name](drive, rows, lead, seed)
        members = pd.DataFrame({member: run(member)["forecast_mm"] for member in MEMBERS})
        shares = ensemble.weights(members, observed, lead=lead)
        return ensemble.combine(members, shares)["mean"].to_frame("forecast_mm")

    tables = []
    for name in dict.fromkeys(models):
        forecast, scale = run(name)["forecast_mm"], run(name).get("scale_mm")
        if scale is None:
            scale = bands.running_scale(forecast - observed).shift(lead)
        table = pd.DataFrame({"model": name, "observed_mm": observed})
        band = run(name) if "lower_mm" in run(name) else bands.band(forecast, scale, level)
        tables.append(table.join(band).iloc[start - rows[0] :])
    forecasts = pd.concat(tables).rename_axis("position").reset_index()
    options = {"start": start, "lead": lead, "level": level, "seed": seed}
    return Backtest(forecasts, score(forecasts, level), drive, options)


def score(forecasts: pd.DataFrame, level: float = 0.9) -> pd.DataFrame:
    """The scores of each model in a table like `Backtest.forecasts`, against the readings.

    Parameters:
        forecasts: `model`, `observed_mm`, `forecast_mm`, `lower_mm` and `upper_mm`.
        level: The share of readings that the bands were meant to hold.

    Returns:
        A table like `Backtest.scores`. The errors and the interval score are in mm.
    """
    rows = []
    for name, table in forecasts.groupby("model", sort=False):
        banded = table["observed_mm"], table["lower_mm"], table["upper_mm"]
        row = {"model": name, **metrics.scores(table["observed_mm"], table["forecast_mm"])}
        row["coverage"] = metrics.coverage(*banded)
        rows.append(row | {"interval_score": metrics.interval_score(*banded, level)})
    return pd.DataFrame(rows)


def _check(
    drive: Drive, models: Sequence[str], names: list[str], start: int, lead: int, level: float
) -> None:
    unknown = [name for name in models if name not in names]
    if unknown or not models:
        raise InputError(f"Unknown models {unknown}. Choose from {', '.join(names)}.")
    if not 0 < level < 1:
        raise InputError(f"--level must lie between 0 and 1, such as 0.9, not {level:g}.")
    if lead < 1:
        raise InputError("--lead must be at least 1.")
    if start < 3 * lead + 3:
        raise InputError(f"With --lead {lead}, a band needs a --start of at least {3 * lead + 3}.")
    drive.require(readings=3 * lead + 4)
    if (count := drive.settlement.count()) <= start:
        raise InputError(f"{drive.name}: It has {count} readings, so give a --start below that.")
