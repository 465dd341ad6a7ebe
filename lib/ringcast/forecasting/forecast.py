"""How much will the ground settle next?"""

from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ringcast.arrays import Mask, Rows
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.forecasting import bands, by_date, floors
from ringcast.forecasting.backtest import Backtest, backtest
from ringcast.forecasting.default import Ringcast, usual_gap
from ringcast.io import results
from ringcast.io.assemble import Given, as_drive
from ringcast.limits import Limits, breaches
from ringcast.monitoring.finals import finals, shows_movement
from ringcast.monitoring.mixture import BAND, Mixture
from ringcast.monitoring.monitor import Monitoring, monitor
from ringcast.phrases import some

FEWEST_READINGS = 8
FEWEST_CHECKS = 5  # past forecasts at a distance, before a probability is given there
SMALL_CHANCE = 0.5  # not stated where an input is unlike any that the drive has met
MOST_AHEAD = 10_000
MODELS = ("ringcast", "last", "mean")
COLUMNS = [*BAND, "p_beyond_limits", "checked", "inputs_known", "inputs_outside", "inputs_missing"]
COLUMNS += ["moving_mm", "inputs_unprecedented"]


@dataclass(frozen=True, eq=False)
class Forecast:
    """What `forecast` found, in mm and in the file's sign.

    Attributes:
        forecasts: `position`, `forecast_mm`, `lower_mm`, `upper_mm`, `p_beyond_limits`, whether
            the backtest `checked` that distance, whether any `inputs_known`, the `inputs_outside`
            their range on this row or one that still acts, the `inputs_missing`, and what a
            marker that is still moving there reads already, `moving_mm`. Where there are
            `inputs_unprecedented`, a chance under a half is left blank.
        past: The same model on the drive's own past, beside the last reading and the mean.
        drive: The drive that was given.
        options: The `ahead`, `level` and `limits` that were given.
        overshoots: By position, how far moving markers already lie below what the model expects.
        limits: Those limits as `lower` and `upper`, of which one may be infinite.
        breaches: The readings that have passed a limit, as `ringcast.limits.breaches` gives them.
        watched: What `monitor` makes of the markers, if the surveys show them moving.
    """

    forecasts: pd.DataFrame
    past: Backtest
    drive: Drive
    options: dict[str, Any]
    overshoots: pd.Series
    limits: Limits | None
    breaches: pd.DataFrame
    watched: Monitoring | None

    def write(self, folder: str | Path, report: bool = True) -> None:
        """Write `forecast.csv`, `backtest.csv`, `scores.csv`, any `breaches.csv` and a report."""
        passed = self.breaches if len(self.breaches) else None
        tables = {"forecast": self.forecasts, "breaches": passed, **self.past.tables}
        results.write(self, tables, Path(folder), "forecast" if report else None)


def forecast(
    drive: Drive | Given,
    *,
    ahead: int | None = None,
    level: float = 0.9,
    limits: Any = None,
) -> Forecast:
    """Forecast every position past the last reading, and `ahead` more: five if there is no other.

    By ring or chainage this is the final settlement further along the drive; by date, a marker's
    next readings.

    Parameters:
        drive: A drive, or a file or DataFrame that `ringcast.read` needs no options for.
        ahead: How many positions to add past the drive's end.
        level: The share of readings that the band should hold.
        limits: In mm and in the file's sign: one value, or one on each side of zero.

    Returns:
        The forecasts in mm, their record on the drive's past, and any readings past a limit.

    >>> ring = pd.RangeIndex(1, 42, name="ring")
    >>> pressure = pd.Series(np.r_[np.random.default_rng(0).uniform(1, 3, 40), 2.0], ring)
    >>> drive = Drive(pressure.to_frame("pressure"), (5 * pressure - 25).where(ring <= 40))
    >>> forecast(drive).forecasts.forecast_mm.round().tolist()
    [-15.0]
    """
    drive = as_drive(drive)
    limits = Limits.of(limits, drive.down)
    _check(drive, ahead, limits)
    longer, down = _extended(drive, ahead), drive.downward
    rows = np.arange(np.flatnonzero(drive.settlement.notna())[-1] + 1, len(longer))
    start = min(20, max(6, drive.settlement.count() // 2))
    # Settings are worth using for a marker, until it moves in a way that they cannot explain.
    is_marker = by_date.is_in_time(drive) and (
        drive.inputs.columns.empty or by_date.is_breaking_away(drive)
    )
    method = _of_marker if is_marker else _along_drive
    table, past, overshoots = method(drive, longer, rows, start, level, limits)

    moving = drive.moving.reindex(table.index).to_numpy()
    table[BAND] = down * np.fmax(down * table[BAND], down * moving[:, None])
    chances = table["p_beyond_limits"].where(table["checked"]).to_numpy()
    if limits:
        anywhere, here = floors.least_chances(drive, limits, table.index)
        chances = np.fmax(np.maximum(chances, anywhere), here)
    unfounded = (table["inputs_unprecedented"] != "") & (chances < SMALL_CHANCE)
    table = table.assign(p_beyond_limits=np.where(unfounded, np.nan, chances), moving_mm=moving)
    options = {"ahead": ahead, "level": level, "limits": limits and tuple(limits)}
    table, site = table[COLUMNS].rename_axis("position").reset_index(), drive.as_site()
    watched = None
    if shows_movement(site) and not by_date.is_in_time(drive):
        watched = monitor(site, level=level, limits=limits)
    return Forecast(
        table, past, drive, options, overshoots, limits, breaches(site, limits), watched
    )


def _of_marker(
    drive: Drive, longer: Drive, rows: Rows, start: int, level: float, limits: Limits | None
) -> tuple[pd.DataFrame, Backtest, pd.Series]:
    """One marker's next readings, from the site model."""
    drive = replace(drive, inputs=drive.inputs[[]])
    read = drive.distance[drive.settlement.notna()]
    days = longer.distance[rows] - read[-1]
    checks = np.count_nonzero(len(read) - 1 - bands.HORIZONS >= FEWEST_CHECKS)
    past = backtest(drive, MODELS, start=start, level=level)
    table = _summary(by_date.ahead(drive, days), level, limits).assign(
        checked=days / usual_gap(np.diff(read)[-5:].tolist()) <= checks + 1e-9,
        inputs_known=False,
        **dict.fromkeys(["inputs_outside", "inputs_missing", "inputs_unprecedented"], ""),
    )
    return table.set_axis(longer.position[rows]), past, drive.moving


def _along_drive(
    drive: Drive, longer: Drive, rows: Rows, start: int, level: float, limits: Limits | None
) -> tuple[pd.DataFrame, Backtest, pd.Series]:
    """Final settlements from the drive's readings and inputs, or from a marker well under way."""
    model = Ringcast(longer)
    replay = {"ringcast": lambda _, numbers, lead, seed: model.replay(numbers, lead)}
    past = backtest(drive, MODELS, start=start, level=level, forecasters=replay)

    known = longer.inputs.iloc[rows].notna().any(axis=1).to_numpy()
    mean, scale = model.forecast(rows)
    if not known.all() and len(longer.inputs.columns):
        blind = Ringcast(replace(longer, inputs=longer.inputs[[]]))
        blind.replay()
        mean[~known], scale[~known] = blind.forecast(rows[~known])
        scale[~known] = np.maximum.accumulate(scale)[~known]  # knowing less cannot narrow a band

    ahead_mm = pd.Series(mean, longer.position[rows])
    # A marker that is still moving will end no shallower than it reads, and puts the rest in doubt.
    moving, down = drive.moving.reindex(ahead_mm.index).to_numpy(), drive.downward
    overshoots = _overshoots(drive, ahead_mm)
    scale = np.maximum(scale, overshoots.to_numpy().max(initial=0) / 2)
    table = bands.band(down * np.fmax(down * ahead_mm, down * moving), scale, level)
    chances = bands.beyond(table["forecast_mm"].to_numpy(), scale, limits) if limits else np.nan
    checks = np.count_nonzero(model.errors.counts >= FEWEST_CHECKS)
    table = table.assign(
        p_beyond_limits=chances,
        checked=model.steps(rows) <= checks + 1e-9,
        inputs_known=known,
        inputs_outside=_named(drive, model.candidates.strays(rows, model.last)),
        inputs_missing=_named(
            drive, longer.inputs.iloc[rows].isna().to_numpy(bool) & known[:, None]
        ),
        inputs_unprecedented=_named(drive, model.candidates.unprecedented(rows, model.last)),
    )
    if len(drive.moving) and shows_movement(drive.as_site()):
        places, ends = finals(drive.as_site())
        own = _summary(ends, level, limits).set_axis(places.index)
        table.update(own[places["moving"] & places["telling"]])
    return table, past, overshoots


def _summary(forecast: Mixture, level: float, limits: Limits | None) -> pd.DataFrame:
    chances = forecast.outside(*limits) if limits else np.nan
    return forecast.band(level).assign(p_beyond_limits=chances)


def _overshoots(drive: Drive, forecast_mm: pd.Series) -> pd.Series:
    """By how many mm each moving marker near the front already lies below the nearest forecast."""
    behind = drive.settlement.dropna().index[-2]
    forward = drive.position[-1] > behind
    moving = drive.moving[[(position > behind) == forward for position in drive.moving.index]]
    if moving.empty:
        return moving
    return drive.downward * (moving - forecast_mm.reindex(moving.index, method="nearest"))


def _named(drive: Drive, flags: Mask) -> list[str]:
    return ["; ".join(drive.inputs.columns[row]) for row in flags]


def _check(drive: Drive, ahead: int | None, limits: Limits | None) -> None:
    try:
        drive.require(FEWEST_READINGS)
    except InputError as error:  # too few to forecast from, but not to be held against the limits
        passed = breaches(drive.as_site(), None if drive.unit_assumed else limits)
        if passed.empty:
            raise
        names = some(passed["marker"].unique())
        raise InputError(f"{error} Already past a limit: {names}.") from None
    if ahead is not None and (not isinstance(ahead, Integral) or not 0 <= ahead <= MOST_AHEAD):
        raise InputError(f"--ahead must be a whole number from 0 to {MOST_AHEAD:,}.")
    if ahead == 0 and pd.notna(drive.settlement.iloc[-1]):
        raise InputError("The last row has a reading, so --ahead 0 leaves nothing to forecast.")
    if limits is not None and drive.unit_assumed:
        raise InputError(
            f"{drive.name} does not give the settlement's unit, so --limits needs --unit."
        )


def _extended(drive: Drive, ahead: int | None) -> Drive:
    """The drive with `ahead` more positions, at its recent spacing, and nothing known of them."""
    count = ahead or (5 if pd.notna(drive.settlement.iloc[-1]) else 0)
    gaps = np.diff(drive.distance)[-5:].tolist()
    row = gaps.index(usual_gap(gaps)) - len(gaps)
    step = drive.position[row] - drive.position[row - 1]
    more = pd.Index([drive.position[-1] + k * step for k in range(1, count + 1)])
    position = drive.position.append(more).rename(drive.position.name) if count else drive.position
    return replace(
        drive,
        inputs=drive.inputs.reindex(position),
        settlement=drive.settlement.reindex(position),
        cutter_head=None,
    )
