"""The figures of the two audits."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ringcast.report.plots.style import (
    GREEN,
    ORANGE,
    PINK,
    RED,
    along,
    legend_below,
    model_style,
    panels,
)


def one_reading(moved: Mapping[str, pd.Series], ring: int) -> Figure:
    """How far each titled column moves along the drive when the reading at `ring` is changed."""
    figure, axes = panels(1, len(moved), height=2.6, sharey=True)
    for ax, (title, change) in zip(axes, moved.items(), strict=True):
        leaked, later = change.loc[:ring], change.loc[ring + 1 :]
        ax.bar(leaked.index, leaked, color=RED, label=f"up to ring {ring}: a leak")
        ax.bar(later.index, later, color="0.7", label="later rings")
        along(ax, change.index, "change (mm)" if ax is axes[0] else "")
        ax.set(title=title, xticks=range(ring - 6, ring + 4, 3))
    legend_below(figure, axes[0], 2)
    return figure


def leak_cases(summary: pd.DataFrame, published_r2: float) -> Figure:
    """Median and 10-90% range of the test R2 for each case, in a panel for each kind of series."""
    figure, axes = panels(1, summary["series"].nunique(), height=5.2, sharey=True, sharex=True)
    for ax, (series, table) in zip(axes, summary.groupby("series", sort=False), strict=True):
        for k, (variant, rows) in enumerate(table.groupby("variant", sort=False)):
            y = np.arange(len(rows)) + 0.32 * k - 0.16
            low, median, high, last = (
                rows[["r2_p10", "r2_median", "r2_p90", "last_r2"]].T.to_numpy().clip(-4)
            )
            ax.hlines(y, low, high, color=RED, linewidth=1.2)
            ax.plot(median, y, "os"[k], color=RED, mfc=(RED, "white")[k], label=f"GCN, {variant}")
            ax.plot(last, y, "|", markersize=7, mew=1.5, **model_style("last") | {"label": ""})
        ax.lines[-1].set_label("last reading")
        ax.axvline(published_r2, color="black", linestyle="--", label=f"paper A: {published_r2}")
        ax.axvline(0, color="0.6", linewidth=0.8)
        ax.set(title=series.capitalize(), yticks=range(len(rows)), yticklabels=rows["case"])
        ax.set(xlim=(-4.2, 1.05), xlabel="test R²")
    axes[0].invert_yaxis()
    title = (
        "Medians, with lines from the 10th to the 90th percentile; values below −4 are drawn there"
    )
    legend_below(figure, axes[0], 4, title=title, title_fontsize=8)
    return figure


def noise_scores(r2: Mapping[str, pd.Series], published_r2: float) -> Figure:
    """Histograms of the test R2 on noise, in a panel for each titled protocol."""
    figure, axes = panels(1, len(r2), height=2.9, sharey=True)
    edges = published_r2 + (1 - published_r2) / 2 * np.arange(-19, 3)
    for ax, (title, values) in zip(axes, r2.items(), strict=True):
        ax.hist(values.clip(lower=-2), edges, color=RED, edgecolor="white")
        ax.axvline(published_r2, color="black", linestyle="--")
        reach = f"{np.mean(values >= published_r2):.0%} reach the paper's {published_r2} (dashed)"
        ax.set(title=f"{title}:\n{reach}", xlabel="test R² on pure noise (first bar: −2 or less)")
    axes[0].set_ylabel("series")
    return figure


def plausibilities(best: Mapping[str, pd.Series], published: float) -> Figure:
    """Histograms of the winner's plausibility, in a panel for each titled kind of table."""
    figure, axes = panels(1, len(best), height=2.7)
    for ax, (title, values) in zip(axes, best.items(), strict=True):
        ax.hist(values, np.linspace(0, 1, 11), color=PINK, edgecolor="white")
        ax.axvline(published, color="black", linestyle="--", label=f"paper B: {published:.2f}")
        ax.set(title=title, xlabel="plausibility of the best subset", ylabel="tables")
    axes[0].legend(loc="upper left")
    return figure


def recovery(table: pd.DataFrame) -> Figure:
    """The share of drives recovered against the rows, in a panel for each level of noise."""
    figure, axes = panels(1, table["noise_mm"].nunique(), height=3.2, sharey=True)
    styles = (("o-", PINK), ("s--", "black"), ("^-", ORANGE), ("D-", GREEN))
    for ax, (noise, rows) in zip(axes, table.groupby("noise_mm"), strict=True):
        for method, (line, colour) in zip(table.columns[2:6], styles, strict=True):
            ax.plot(rows["rows"], 100 * rows[method], line, color=colour, label=method)
        ax.set(
            title=f"Added noise: {noise:g} mm", xlabel="rows", xticks=rows["rows"], ylim=(-3, 103)
        )
    axes[0].set_ylabel("planted three ranked first (%)")
    legend_below(figure, axes[0], 4)
    return figure
