"""The figures of a user's reports."""

from collections.abc import Mapping
from math import isfinite

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ringcast.report.plots.style import (
    PINK,
    RED,
    SETTLEMENT,
    along,
    blank,
    grid,
    grid_rows,
    model_style,
    panels,
    shorten,
)


def forecast(
    readings: pd.Series, table: pd.DataFrame, level: float, limits: tuple | None
) -> Figure:
    """The latest readings, the forecast with its band, and the limits."""
    figure, (ax,) = panels(height=3.6)
    ax.plot(readings.tail(25), "o-", color="black", linewidth=0.8, label="readings")
    _band(ax, table, level)
    far = table[~table["checked"]]
    if len(far):
        ax.axvspan(
            *far["position"].iloc[[0, -1]], color="0.5", alpha=0.15, lw=0, label="too far to check"
        )
    for k, limit in enumerate(filter(isfinite, limits or ())):
        ax.axhline(limit, color=RED, linestyle="--", linewidth=1, label="" if k else "limits")
    along(ax, readings.index)
    figure.legend(loc="outside lower center", ncols=5)
    return figure


def past(readings: pd.Series, table: pd.DataFrame, level: float) -> Figure:
    """The last 150 past forecasts with their bands, and the readings that fell outside."""
    figure, (ax,) = panels(height=3.2)
    table = table.tail(150)
    observed = table.set_index("position")["observed_mm"]
    inside = table["observed_mm"].between(table["lower_mm"], table["upper_mm"]).to_numpy()
    _band(ax, table, level)
    ax.plot(observed[inside], "o", color="black", markersize=2.5, label="readings")
    ax.plot(observed[~inside], "x", color=RED, markersize=6, label="outside the band")
    along(ax, readings.index)
    figure.legend(loc="outside lower center", ncols=4)
    return figure


def inclusion(inputs: pd.DataFrame) -> Figure:
    """The inclusion probability of the leading inputs, with the selected ones in colour."""
    shown = inputs.head(12)
    figure, (ax,) = panels(height=1.1 + 0.25 * len(shown))
    colours = [PINK if selected else "0.75" for selected in shown["selected"]]
    bars = ax.barh(range(len(shown)), 100 * shown["inclusion"], color=colours)
    ax.bar_label(bars, shown["verdict"], padding=4, size=8)
    ax.set_yticks(range(len(shown)), map(shorten, shown["input"]))
    ax.set(xlabel="inclusion probability (%), supposing that some input matters", xlim=(0, 145))
    ax.set_xticks(range(0, 101, 25))
    ax.invert_yaxis()
    return figure


def responses(
    curves: Mapping[str, pd.Series], surveyed: pd.DataFrame, readings: pd.Series
) -> Figure:
    """Each selected input's curve, over the readings themselves."""
    figure = blank(height=2.3 * grid_rows(len(curves)) + 0.4)
    axes = grid(figure, len(curves), SETTLEMENT, sharey=True)
    for ax, (name, curve) in zip(axes, curves.items(), strict=True):
        ax.plot(surveyed[name], readings, ".", color="0.7")
        ax.plot(curve, color=PINK, linewidth=2.2)
        ax.set_xlabel(shorten(name))
        ax.locator_params(axis="x", nbins=4)
    return figure


def _band(ax: Axes, table: pd.DataFrame, level: float) -> None:
    x, colour = table["position"], model_style("ringcast")["color"]
    style = {"color": colour, "alpha": 0.35, "label": f"{level:.0%} band"}
    if len(table) > 1:
        ax.fill_between(x, table["lower_mm"], table["upper_mm"], linewidth=0, **style)
    else:
        ax.vlines(x, table["lower_mm"], table["upper_mm"], linewidth=6, **style)
    ax.plot(x, table["forecast_mm"], ".-", color=colour, label="forecast")
