"""The figures of a monitored site."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ringcast.monitoring import alerts
from ringcast.monitoring.monitor import Monitoring
from ringcast.monitoring.switching import SIZE
from ringcast.monitoring.troughs import gaussian
from ringcast.phrases import show
from ringcast.report.plots import style
from ringcast.report.plots.style import SETTLEMENT, along, legend_below, panels, shorten

# Shapes too, for readers who cannot tell the colours apart and for grey print.
ALERTS = {
    alerts.GREEN: {"color": style.GREEN, "marker": "o", "s": 9},
    alerts.AMBER: {"color": style.ORANGE, "marker": "^", "s": 30},
    alerts.RED: {"color": "#c00000", "marker": "s", "s": 30},
}
FORECAST = style.model_style("ringcast")["color"]
NAMED = 3


def plan(result: Monitoring) -> Figure:
    """The markers from above, by their alerts, with the face."""
    table = result.markers.dropna(subset="position")
    has_offsets = table["offset_m"].notna().any()
    ending = table["marker"].astype(str).str.extract(r"[-_.](\d{1,2})$", expand=False).astype(float)
    is_numbered = ending.notna().all() and not table["position"].is_unique
    rank = ending if is_numbered else table.sort_values("marker").groupby("position").cumcount() + 1
    table = table.assign(across=table["offset_m"].fillna(0) if has_offsets else rank)
    figure, (ax,) = panels(height=2.7)
    for alert, look in ALERTS.items():
        rows = table[table["alert"] == alert]
        ax.scatter(rows["position"], rows["across"], label=f"{alert} ({len(rows):,})", **look)
    _name(ax, table.drop_duplicates("position"), "across")
    _along_drive(ax, result, "offset (m)" if has_offsets else "marker of its section")
    ax.locator_params(axis="y", integer=True, min_n_ticks=1)
    ax.margins(y=0.15)
    legend_below(figure, ax, 4)
    return figure


def long_section(result: Monitoring) -> Figure:
    """The deepest marker of each section: its reading, and its forecast with the band."""
    table, down = result.markers.dropna(subset="position"), result.model.records_.down
    deepest = (down * table["forecast_mm"]).groupby(table["position"]).idxmax()
    rows = table.loc[deepest]
    figure, (ax,) = panels(height=3)
    ax.plot(rows["position"], rows["settlement_mm"], "o", color="black", label="latest reading")
    _band(ax, rows["position"], rows, result, f"in {result.options['ahead']} days")
    _limits(ax, result, rows["marker"], pd.concat([rows["settlement_mm"], rows["forecast_mm"]]))
    _along_drive(ax, result, SETTLEMENT)
    legend_below(figure, ax, 5)
    return figure


def chosen_sections(result: Monitoring, count: int = 6) -> pd.Series:
    """The positions of the deepest troughs, and of the newest that have a shape."""
    table = result.sections.dropna(subset="width_m")
    by_depth = table.sort_values("deepest_mm", key=np.abs, ascending=False)["position"]
    newest = table["position"].sort_values(ascending=result.site.decreasing)
    chosen = pd.concat([by_depth.head(count // 2), newest]).drop_duplicates().head(count)
    return chosen.sort_values()


def troughs(result: Monitoring, positions: pd.Series) -> Figure:
    """Each section's markers, its fitted trough, and the band of its depth."""
    down, sections = result.model.records_.down, result.sections.set_index("position")
    figure, axes = _grid(len(positions), sharey=True)
    for ax, position in zip(axes, positions, strict=True):
        fit, points = sections.loc[position], result.points.query("position == @position")
        offset = np.linspace(-1, 1, 99) * 1.1 * points["offset_m"].abs().max()
        trough = fit.deepest_mm * gaussian(offset, fit.centre_m, fit.width_m)
        ax.plot(points["offset_m"], down * points["mm"], "o", color="black", label="markers")
        ax.plot(offset, trough, color=FORECAST, label="Peck's trough")
        ends = fit.deepest_mm_lower, fit.deepest_mm_upper
        ax.vlines(fit.centre_m, *ends, color=FORECAST, lw=5, alpha=0.35, label="band of its depth")
        ax.set(title=f"{result.site.kind} {show(position)}", xlabel="offset (m)")
    _downward(axes[0], result)
    legend_below(figure, axes[0])
    return figure


def histories(result: Monitoring, markers: pd.Series) -> Figure:
    """Each marker's last two months, and its forecast with the band."""
    records, table = result.model.records_, result.markers.set_index("marker")
    figure, axes = _grid(len(markers), sharex=True)
    for ax, marker in zip(axes, markers, strict=True):
        own = records.marker == records.names.get_loc(marker)
        own &= records.day >= records.day[own].max(initial=-np.inf) - 60
        mm = pd.Series(records.down * records.mm[own], records.day[own])
        ax.plot(mm, ".-", color="black", linewidth=0.6, label="readings")
        outlook = result.outlook[result.outlook["marker"] == marker]
        _band(ax, np.arange(len(outlook)) + 1, outlook, result, "forecast")
        _limits(ax, result, [marker], pd.concat([mm, outlook["forecast_mm"]]))
        ax.set_title(f"{shorten(marker, 16)}: {table['status'][marker]}")
        ax.set_xlabel("days from the latest survey")
        _downward(ax, result)
    legend_below(figure, axes[0], 4)
    return figure


def curve(result: Monitoring) -> Figure:
    """The deeper markers' readings over their sizes, about the curve that they share."""
    model, records = result.model, result.model.records_
    assert model.face_
    size = model.state(SIZE).quantile(0.5)[records.marker]
    behind_m = model.face_.at(records.day) - records.along_m[records.marker]
    shown = (size > size.max() / 3) & (behind_m < 120)
    figure, (left, right) = panels(1, 2, height=3, sharex=True)
    left.plot(behind_m[shown], records.down * records.mm[shown], ".", color="0.5", ms=2)
    right.plot(behind_m[shown], (records.mm / size)[shown], ".", color="0.5", ms=2)
    reach = np.linspace(-50, 120, 200)
    right.plot(reach, model.shared_.curve_(reach, reach / model.face_.speed), color=FORECAST)
    left.set(xlabel="face past the marker (m)", ylabel=SETTLEMENT, title="Readings")
    right.set(xlabel="face past the marker (m)", ylabel="share of the marker's size")
    right.set(ylim=(1.2, -0.2), title="The shared curve, at the mean speed")
    return figure


def _grid(count: int, **options: bool) -> tuple[Figure, list[Axes]]:
    rows, columns = -(-count // 3), min(count, 3)
    figure, axes = panels(rows, columns, height=2 * rows + 0.7, **options)
    for ax in axes[count:]:
        ax.remove()
    for ax in axes[::columns]:
        ax.set_ylabel(SETTLEMENT)
    for ax in axes[:count]:
        ax.tick_params(labelbottom=True)
    return figure, list(axes[:count])


def _band(ax: Axes, x: Any, table: pd.DataFrame, result: Monitoring, label: str) -> None:
    ends, band = (table["lower_mm"], table["upper_mm"]), f"{result.options['level']:.0%} band"
    if len(table) > 1:
        ax.fill_between(x, *ends, color=FORECAST, alpha=0.3, linewidth=0, label=band)
    else:
        ax.vlines(x, *ends, color=FORECAST, alpha=0.3, linewidth=6, label=band)
    ax.plot(x, table["forecast_mm"], "." if len(table) == 1 else "-", color=FORECAST, label=label)


def _limits(ax: Axes, result: Monitoring, markers: Any, values: pd.Series) -> None:
    """Draw the tightest limits, and keep a breakaway's band from flattening all else."""
    bounds = result.bounds.loc[markers]
    limits = [
        limit for limit in (bounds["lower"].max(), bounds["upper"].min()) if np.isfinite(limit)
    ]
    limits = [limit for limit in limits if (values * limit > 0).mean() > 0.3 or len(limits) == 1]
    for k, limit in enumerate(limits):
        ax.axhline(limit, color=style.RED, linestyle="--", linewidth=1, label="" if k else "limit")
    low, high = min([values.min(), *limits]), max([values.max(), *limits])
    room = max(high - low, 10) / 3
    ax.set_ylim(*np.clip(ax.get_ylim(), low - room, high + room))


def _name(ax: Axes, table: pd.DataFrame, y: str) -> None:
    """Label the worst few markers, leaving out any that would overprint another."""
    taken: list[float] = []
    for row in table[table["alert"] != alerts.GREEN].itertuples():
        if all(abs(row.position - x) > np.ptp(table["position"]) / 8 for x in taken):
            taken.append(row.position)
            look: dict[str, Any] = {
                "size": 8,
                "ha": "center",
                "bbox": {"fc": "w", "lw": 0, "pad": 0.5},
            }
            place = row.position, getattr(row, y)
            ax.annotate(shorten(row.marker, 14), place, (0, 6), textcoords="offset points", **look)
        if len(taken) == NAMED:
            break


def _along_drive(ax: Axes, result: Monitoring, ylabel: str) -> None:
    if np.isfinite(result.face):
        ax.axvline(result.face, color="0.3", linewidth=1.2, linestyle=":", label="face")
    forward = [1, 0] if result.site.decreasing else [0, 1]
    along(ax, pd.Index(forward, name=result.site.kind), ylabel)
    if ylabel == SETTLEMENT:
        _downward(ax, result)


def _downward(ax: Axes, result: Monitoring) -> None:
    ax.yaxis.set_inverted(result.site.down == "positive")
