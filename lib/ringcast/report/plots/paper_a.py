"""The data figures of paper A."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ringcast.datasets.published import A
from ringcast.drive import Drive
from ringcast.paper_a.hindcast import Hindcast
from ringcast.report.plots.style import (
    BLUE,
    GREEN,
    MODELS,
    RED,
    along,
    legend_below,
    model_style,
    panels,
    shorten,
)

THEIRS = "paper A, on its own data"
PUBLISHED: dict[str, Any] = {"marker": "*", "markersize": 10, "ls": "", "mec": "black", "mew": 0.6}
# The points that the paper quotes from its Figure 10, as epochs and losses.
QUOTED_LOSSES = {
    "gcn": {
        "training": ([1, 50], [A["gcn_first_losses"]["training"], A["gcn_training_loss_at_50"]]),
        "validation": ([1, 100], [A["gcn_first_losses"]["validation"], A["gcn_validation_loss"]]),
    },
    "lstm": {
        "training": ([1], [A["lstm_first_training_loss"]]),
        "validation": ([100, 100], A["lstm_validation_loss"]),
    },
}


def drive_record(drive: Drive, machine: list[str]) -> Figure:
    """Figure 2: the readings, and up to two `machine` columns below them."""
    figure, axes = panels(2 if machine else 1, height=5 if machine else 3.2, sharex=True)
    for (name, series), colour in zip(drive.series.items(), (BLUE, RED), strict=False):
        axes[0].plot(series.dropna(), "o-", color=colour, label=name)
    axes[0].set_title("(a) Settlement at the surveyed positions")
    axes[0].legend()
    along(axes[0], drive.position)
    for k, (name, colour) in enumerate(zip(machine, ("black", GREEN), strict=False)):
        ax = axes[1].twinx() if k else axes[1]
        ax.plot(drive.inputs[name], "--" if k else "-", color=colour, linewidth=1.1)
        along(ax, drive.position, shorten(name) + (", dashed" if k else ""))
        ax.yaxis.label.set_color(colour)
        ax.grid(not k)
        ax.spines["right"].set_visible(bool(k))
        axes[1].set_title("(b) The machine")
        axes[0].set_xlabel("")
    return figure


def smoothing(readings: pd.Series, smoothed: pd.Series) -> Figure:
    """Figure 3: the surface readings and their smoothed series."""
    figure, (ax,) = panels()
    ax.plot(readings, "o-", color="black", linewidth=0.8, label="readings")
    ax.plot(smoothed, color=RED, linewidth=2, label="Gaussian-weighted mean")
    along(ax, readings.index)
    ax.legend()
    return figure


def decomposition(smoothed: Mapping[str, pd.Series], modes: Mapping[str, pd.DataFrame]) -> Figure:
    """Figure 4: a column for each series, with its modes and its residue below it.

    A mode that no series has gets no row.
    """
    found = pd.concat(modes).any().loc[lambda any_: any_ | (any_.index == "residue")].index
    modes = {name: table[found] for name, table in modes.items()}
    rows = 1 + max(table.shape[1] for table in modes.values())
    figure, axes = panels(rows, len(modes), height=1.3 * rows + 0.5, sharex=True)
    for letter, column, name in zip("ab", axes.reshape(rows, -1).T, modes, strict=False):
        column[0].set_title(f"({letter}) {name.capitalize()}")
        parts = {"smoothed": smoothed[name], **modes[name]}
        for ax, (part, values) in zip(column, parts.items(), strict=True):
            ax.plot(values, color={"smoothed": "black", "residue": GREEN}.get(part, BLUE))
            along(ax, values.index, f"{part}\n(mm)")
            ax.set_xlabel(ax.get_xlabel() if ax is column[-1] else "")
            if not values.any():
                ax.set(ylim=(-1, 1), yticks=[0])
                ax.text(0.5, 0.65, "none found: zeros", transform=ax.transAxes, ha="center")
    figure.align_ylabels()
    return figure


def correlation(matrix: pd.DataFrame) -> Figure:
    """Figure 5: the correlations between columns. Those of a constant column are grey."""
    import seaborn as sns  # slow to import

    figure, (ax,) = panels(height=6.4)
    names = [shorten(name, 26) for name in matrix.columns]
    bar = {"label": "Pearson correlation (grey: a constant column)", "shrink": 0.6}
    scale: dict[str, Any] = {"cmap": "RdBu_r", "vmin": -1, "vmax": 1, "cbar_kws": bar}
    sns.heatmap(matrix, ax=ax, xticklabels=names, yticklabels=names, **scale)
    ax.tick_params(labelsize=min(8, 330 / len(names)), length=0)
    ax.tick_params(axis="x", rotation=90)
    ax.tick_params(axis="y", rotation=0)
    ax.grid(False)
    ax.set_facecolor("0.75")
    return figure


def principal_components(variance: pd.DataFrame, scores: np.ndarray, target: pd.Series) -> Figure:
    """Figure 6: explained variance, and the rows in the space of the first three components."""
    figure = Figure(figsize=(7, 3.5))
    ax = figure.add_subplot(1, 2, 1, title="(a) Explained variance")
    shown = variance.head(15)
    ax.bar(shown["component"], 100 * shown["share"], color=BLUE, label="each")
    ax.plot(shown["component"], 100 * shown["cumulative"], "o-", color=RED, label="cumulative")
    printed = [100 * A[f"variance_{count}_components"] for count in ("two", "three")]
    ax.plot([2, 3], printed, color="white", label="paper A", **PUBLISHED)
    ax.axhline(95, color="0.4", linestyle=":", label="95%")
    ax.set(xlabel="principal component", ylabel="share of the variance (%)", ylim=(0, 103))
    ax.set_xticks(shown["component"][::2])
    ax.legend(loc="center right")
    space: Any = figure.add_subplot(1, 2, 2, projection="3d", title="(b) The first three")
    dots = space.scatter(*scores[:, :3].T, c=target, cmap="viridis", depthshade=False, s=16)
    for k, axis in enumerate((space.xaxis, space.yaxis, space.zaxis), 1):
        axis.set_label_text(f"PC {k}")
        axis.labelpad = -3
        axis.get_major_locator().set_params(nbins=4)
    space.tick_params(labelsize=7, pad=-2)
    space.set_box_aspect(None, zoom=0.9)
    figure.colorbar(dots, label="smoothed settlement (mm)", shrink=0.75, pad=0.16)
    return figure


def losses(histories: Mapping[str, pd.DataFrame], model: str) -> Figure:
    """Figure 10: training and validation loss, in a panel for each titled history."""
    figure, axes = panels(1, len(histories), sharey=True)
    for ax, (title, history) in zip(axes, histories.items(), strict=True):
        best = history["validation loss"].idxmin()
        ax.semilogy(history["training loss"], "--", color="0.3", label="training")
        ax.semilogy(
            history["validation loss"], color=MODELS[model][1], label="validation (test rows)"
        )
        ax.plot(best, history["validation loss"][best], "o", color="black", label="epoch kept")
        for (part, points), colour in zip(
            QUOTED_LOSSES[model].items(), ("0.75", MODELS[model][1]), strict=True
        ):
            ax.plot(*points, color=colour, label=f"{part}, {THEIRS}", **PUBLISHED)
        ax.yaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_minor_formatter("")
        ax.set(xlabel="epoch", title=title)
    axes[0].set_ylabel("mean squared error (scaled target)")
    legend_below(figure, axes[0], 2)
    return figure


def predictions(drives: Mapping[str, tuple[Hindcast, pd.DataFrame]]) -> Figure:
    """Figure 9, in a row for each titled drive: the models on all rows, and on the test rows."""
    height = 2.2 * len(drives) + 1.6
    figure, axes = panels(len(drives), 2, height=height, width_ratios=(3, 2))
    for (whole, end), (title, (case, predicted)) in zip(
        axes.reshape(-1, 2), drives.items(), strict=True
    ):
        for ax, rows in ((whole, case.target.index), (end, case.test)):
            _observed(ax, case.readings.loc[rows], case.target.loc[rows])
            for (name, values), marker in zip(predicted.loc[rows].items(), "s^D", strict=False):
                ax.plot(values, marker=marker if ax is end else "", **model_style(name))
        _shade_test(whole, case.test)
        r2 = case.score(predicted[["gcn"]])["r2"].item()
        whole.set_title(title)
        end.set(title=f"GCN's test R²: {r2:.2f} (paper A: {A['table3'].r2[0]})", ylabel="")
    legend_below(figure, axes[0])
    return figure


def weights(shares: pd.DataFrame, test: pd.Index) -> Figure:
    """Figure 11: each model's share of the ensemble along the drive."""
    figure, (ax,) = panels()
    for (name, values), marker in zip(shares.items(), "s^D", strict=False):
        ax.plot(values, marker=marker, **model_style(name))
    _shade_test(ax, test)
    along(ax, shares.index, "weight (share of 1)")
    label = f"GCN passes {A['gcn_weight']} in {THEIRS}"
    ax.hlines(A["gcn_weight"], test[0], test[-1], color="black", linestyle=":", label=label)
    ax.set_ylim(-0.03, 1.03)
    legend_below(figure, ax)
    return figure


def ensemble(readings: pd.Series, target: pd.Series, band: pd.DataFrame, test: pd.Index) -> Figure:
    """Figure 12: the ensemble and its 95% band."""
    figure, (ax,) = panels(height=3.8)
    _observed(ax, readings.loc[target.index], target)
    ax.plot(band["mean"], **model_style("ensemble"))
    colour = MODELS["ensemble"][1]
    ax.fill_between(
        band.index, band["lower"], band["upper"], color=colour, alpha=0.3, lw=0, label="95% band"
    )
    limit = A["largest_error_mm"]
    label = f"±{limit} mm: the error in {THEIRS}"
    ax.errorbar(test, target[test], limit, fmt="none", color="0.2", lw=0.8, capsize=3, label=label)
    _shade_test(ax, test)
    legend_below(figure, ax)
    return figure


def _observed(ax: Axes, readings: pd.Series, target: pd.Series) -> None:
    ax.plot(readings, "o", color="black", markerfacecolor="none", label="readings")
    # Broad and pale, so that a model that matches it still shows.
    ax.plot(target, color="0.72", linewidth=5, zorder=1, label="smoothed (the target)")
    along(ax, target.index)


def _shade_test(ax: Axes, test: pd.Index) -> None:
    ax.axvspan(test[0], test[-1], color="0.5", alpha=0.13, linewidth=0, label="test rows")
