"""The figures of the two audits."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ringcast.plots.style import BLUE, GREEN, ORANGE, PINK, RED, along, model_style, panels


def one_reading(moved: Mapping[str, pd.Series], ring: int) -> Figure:
    """How far each titled column moves along the drive when the reading at `ring` is changed."""
    figure, axes = panels(1, len(moved), height=2.6, sharey=True)
    for ax, (title, change) in zip(axes, moved.items(), strict=True):
        ax.bar(
            change.loc[:ring].index,
            change.loc[:ring],
            color=RED,
            label=f"up to ring {ring}: a leak",
        )
        ax.bar(
            change.loc[ring + 1 :].index, change.loc[ring + 1 :], color="0.7", label="later rings"
        )
        along(ax, change.index, "change (mm)" if ax is axes[0] else "")
        ax.set(title=title, xticks=range(ring - 6, ring + 4, 3))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def leak_cases(summary: pd.DataFrame, published_r2: float, floor: float = -4) -> Figure:
    """Median and 10-90% range of the test R2 for each case, in a panel for each kind of series."""
    figure, axes = panels(1, summary["series"].nunique(), height=5.2, sharey=True, sharex=True)
    for ax, (series, table) in zip(axes, summary.groupby("series", sort=False), strict=True):
        readings = table.groupby("reading", sort=False)
        for (reading, rows), shift, style in zip(
            readings, (-0.16, 0.16), ((RED, "o"), (BLUE, "s")), strict=True
        ):
            y = np.arange(len(rows)) + shift
            low, median, high = (
                rows[f"r2_{q}"].clip(lower=floor) for q in ("p10", "median", "p90")
            )
            ax.hlines(y, low, high, color=style[0], linewidth=1.2)
            ax.plot(median, y, style[1], color=style[0], label=f"GCN, {reading}")
            label = "last reading" if shift < 0 else ""
            ax.plot(rows["last_r2"], y, "|", color="black", markersize=6, label=label)
            below = y[rows["last_r2"] < floor]
            ax.plot([floor] * len(below), below, "<", color="black", markersize=3)
        ax.axvline(published_r2, color=GREEN, linestyle="--", label=f"paper A: {published_r2}")
        ax.axvline(0, color="0.6", linewidth=0.8)
        ax.set(title=series.capitalize(), yticks=range(len(rows)), yticklabels=rows["case"])
        ax.set(xlim=(floor - 0.15, 1.05), xlabel="test R²")
    axes[0].invert_yaxis()
    title = (
        f"Medians, and lines from the 10th to the 90th percentile; values below {floor} are"
        f" drawn at {floor}"
    )
    handles = axes[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=4, title=title, title_fontsize=8)
    return figure


def noise_scores(r2: Mapping[str, pd.Series], published_r2: float, floor: float = -2) -> Figure:
    """Histograms of the test R2 on noise, in a panel for each titled protocol."""
    figure, axes = panels(1, len(r2), height=2.9, sharey=True)
    for ax, (title, values) in zip(axes, r2.items(), strict=True):
        edges = published_r2 + (1 - published_r2) / 2 * np.arange(-19, 3)
        ax.hist(
            values.clip(lower=floor), edges, color=model_style("gcn")["color"], edgecolor="white"
        )
        ax.axvline(published_r2, color=GREEN, linestyle="--")
        reach = f"{np.mean(values >= published_r2):.0%} reach the paper's {published_r2} (dashed)"
        ax.set(
            title=f"{title}:\n{reach}",
            xlabel=f"test R² on pure noise (lowest bar: {floor} or less)",
        )
    axes[0].set_ylabel("series")
    return figure


def plausibilities(best: Mapping[str, pd.Series], published: float) -> Figure:
    """Histograms of the winner's plausibility, in a panel for each titled kind of table."""
    figure, axes = panels(1, len(best), height=2.7)
    for ax, (title, values) in zip(axes, best.items(), strict=True):
        ax.hist(values, np.linspace(0, 1, 11), color=PINK, edgecolor="white")
        ax.axvline(published, color=GREEN, linestyle="--", label=f"paper B: {published:.2f}")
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
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
