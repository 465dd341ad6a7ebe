"""The sentences of `forecast`."""

import pandas as pd

from ringcast.forecasting.forecast import SMALL_CHANCE, Forecast
from ringcast.phrases import show
from ringcast.report.wording import breaches, monitoring
from ringcast.report.wording.cautions import cautions_for
from ringcast.report.wording.numbers import chance
from ringcast.site import BY_TIME


def forecast_alarm(result: Forecast) -> list[str]:
    """The lines that come before all else: on a passed limit, and on a marker in danger."""
    lines = breaches.passed(result.breaches, result.drive.as_site())
    return lines + (monitoring.urgent(result.watched) if result.watched else [])


def forecast_answer(result: Forecast) -> list[str]:
    """The forecast, and what qualifies it, as sentences."""
    drive, table, limits = result.drive, result.forecasts, result.limits
    kind, readings = drive.position.name, drive.settlement.dropna()
    where, what = f"at {kind}", "the final settlement further along the drive"
    if kind in BY_TIME:
        where, what = "on" if kind == "date" else "on day", "this marker's next readings"
    deepest = (table["forecast_mm"] * drive.downward).idxmax()

    def at(row: int) -> str:
        position, mean, lower, upper = table.iloc[row, :4]
        band = f"{result.options['level']:.0%} band {lower:.1f} to {upper:.1f} mm"
        return f"{mean:.1f} mm {where} {show(position)} ({band})"

    lines = [
        f"This forecasts {what}. Downward is {drive.down}. The last reading was"
        f" {readings.iloc[-1]:.1f} mm, {where} {show(readings.index[-1])}.",
        f"Next: {at(0)}." + (f" Deepest: {at(deepest)}." if deepest else ""),
    ]
    lines += _warnings(result, where)
    p, unprecedented = table["p_beyond_limits"], table["inputs_unprecedented"] != ""
    if limits and p.notna().any() and (p.max() >= SMALL_CHANCE or not unprecedented.any()):
        among = "" if table["checked"].all() else ", among the positions near enough to check,"
        lines.append(
            f"The chance of a reading past {limits} is greatest"
            f"{among} {where} {show(table['position'][p.idxmax()])}: {chance(p.max())}."
        )
    blind = ~table["inputs_known"] & bool(drive.inputs.shape[1])
    outside = table["inputs_outside"] != ""
    for rows, why in (
        (~table["checked"], "Too far ahead to check, so a rough band and no probability"),
        (outside, "Inputs outside the range seen so far, so a wider band"),
        (table["inputs_missing"] != "", "Blank inputs, taken as their last values with some doubt"),
        (blind, "No logged inputs, so a forecast from the readings alone"),
    ):
        lines += [f"{why}: {rows.sum()} of the {len(table)} positions."] * bool(rows.any())
    return lines


def _warnings(result: Forecast, where: str) -> list[str]:
    """What a reader must know before any probability."""
    drive, table, lines = result.drive, result.forecasts.set_index("position"), []
    if limits := result.limits:
        for columns, what in ((["forecast_mm"], "forecast"), (["lower_mm", "upper_mm"], "band")):
            outside = (table[columns].lt(min(limits)) | table[columns].gt(max(limits))).any(axis=1)
            if outside.any():
                lines.append(
                    f"The {what} first passes the limits {where} {show(outside.idxmax())}."
                )
                break
    if len(new := table["inputs_unprecedented"][table["inputs_unprecedented"] != ""]):
        lines.append(
            f"The drive has met nothing like the {new.iloc[0]} {where} {show(new.index[0])}, so"
            " the forecast and its band cannot be relied on there, and no limit can be ruled out."
        )
    moving = drive.moving
    outside = ~moving.between(min(limits), max(limits)) if limits else False
    if len(odd := moving[(result.overshoots.reindex(moving.index) > 0) | outside]):
        deepest = (odd * drive.downward).idxmax()
        lines.append(
            f"A marker that is still moving already reads {odd[deepest]:.1f} mm {where}"
            f" {show(deepest)}. The forecast learns only from final readings, so expect more."
        )
    past = result.past.forecasts.query("model == 'ringcast'").tail(5)
    miss = (past.observed_mm - past.forecast_mm).abs() / (past.upper_mm - past.forecast_mm)
    if miss.iloc[-1] > 1:
        lines.append(
            "The last reading fell outside its own band, and the forecast may discount it as"
            " a blunder. If it is real, the ground is changing and this forecast cannot be"
            " relied on."
        )
    elif miss.max() > 3:
        odd = past.loc[miss.idxmax()]
        lines.append(
            f"The reading {where} {show(odd.position)}, {odd.observed_mm:.1f} mm, fell far outside"
            " its own band, and widens this one. Check that it is right."
        )
    return lines


def forecast_record(result: Forecast) -> str:
    """How the method did on the drive's own past."""
    own, last = result.past.scores.iloc[0], result.past.scores.iloc[1]
    level = result.options["level"]
    text = (
        f"Over {own.n} past forecasts, one reading ahead, the typical error (RMSE) was"
        f" {own.rmse_mm:.2f} mm; repeating the last reading gave {last.rmse_mm:.2f} mm. The"
        f" {level:.0%} band held {own.coverage:.0%} of the readings."
    )
    cautions = cautions_for(own.rmse_mm >= last.rmse_mm, own.coverage, level)
    if own.n < 20:
        cautions.append("So few forecasts are only a rough check.")
    return " ".join([text, *cautions])


def forecast_table(result: Forecast, most: int = 24) -> pd.DataFrame:
    """For the report: the next positions, the last ones, and the worst wherever it lies."""
    table, drive = result.forecasts, result.drive
    depth = table["forecast_mm"] * drive.downward
    unstated = SMALL_CHANCE * (table["inputs_unprecedented"] != "")
    chances = table["p_beyond_limits"].fillna(unstated).round(2)
    risk = pd.DataFrame({"chance": chances, "depth": depth})
    marks = pd.Series("", table.index)
    marks[depth.idxmax()] = "deepest"
    marks[risk.sort_values(["chance", "depth"]).index[-1]] = "worst"
    kept = marks.index[marks != ""].union(table.index[: most // 2]).union(table.index[-most // 2 :])
    shown = table[["position", "forecast_mm", "lower_mm", "upper_mm"]].round(
        {"forecast_mm": 1, "lower_mm": 1, "upper_mm": 1}
    )
    shown.columns = pd.Index([drive.position.name, "forecast (mm)", "band from", "band to"])
    if result.limits:
        shown["chance beyond limits"] = table["p_beyond_limits"].map(chance)
    for column, heading in (
        ("inputs_outside", "inputs outside their range"),
        ("inputs_missing", "inputs left blank"),
    ):
        if table[column].any():
            shown[heading] = table[column]
    return shown.assign(note=marks).loc[kept]
