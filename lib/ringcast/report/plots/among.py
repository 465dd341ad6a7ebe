"""Figures that set the published results among those of the stand-ins."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ringcast.report.plots.style import BLUE, GREEN, ORANGE, RED, panels

CATEGORIES = {"typical": (GREEN, "o"), "rare": (ORANGE, "s"), "out of reach": (RED, "X")}
NONE_AT = 0.2  # per cent: where a share of zero is drawn on the logarithmic axis
LOG_SPAN = 30  # positive values that span more than this factor get a logarithmic axis


def distributions(results: pd.DataFrame, claims: pd.DataFrame, shipped: int) -> Figure:
    """A histogram of the stand-ins' results for each claim, with the published value on it.

    `claims` is indexed by columns of `results`, and `shipped` is the row of the shipped stand-in.
    """
    columns = min(3, len(claims)) if len(claims) != 4 else 2
    rows = -(-len(claims) // columns)
    figure, axes = panels(rows, columns, height=1.75 * rows + 0.8)
    for ax, (column, claim) in zip(axes, claims.iterrows(), strict=False):
        _histogram(ax, results[column], claim["value"], results[column][shipped])
        ax.set_xlabel(textwrap.fill(claim["measure"], 96 // columns), size=8)
        ax.set_title(f"paper: {claim['published']} ({claim['among_stand_ins']})", size=8.5)
    for ax in axes[len(claims) :]:
        ax.remove()
    figure.supylabel(f"stand-ins, of {len(results)}")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _histogram(ax: Axes, values: pd.Series, published: float, shipped: float) -> None:
    """The outer bars also hold the values beyond them, so that a few cannot squeeze the rest."""
    ends = [*values.quantile([0.04, 0.96]), published, shipped]
    low, high = min(ends), max(ends)
    if low > 0 and high > LOG_SPAN * low:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
        edges = np.geomspace(low, high, 21)
    else:
        edges = np.linspace(low, high, 21)
        ax.locator_params(axis="x", nbins=4)
    label = "stand-ins (tails in the end bars)"
    ax.hist(values.clip(low, high), list(edges), color="0.7", label=label)
    ax.axvline(published, color="black", linestyle="--", label="published")
    edge = ax.get_xaxis_transform()
    ax.plot(shipped, 0, "^", color=BLUE, ms=7, clip_on=False, transform=edge, zorder=3)
    ax.lines[-1].set_label("the shipped stand-in")


def forest(claims: pd.DataFrame) -> Figure:
    """Every placed claim: the share of stand-ins that match it, in a panel for each paper."""
    a, b = (rows for _, rows in claims.dropna(subset="share").groupby("paper"))
    figure = Figure(figsize=(11, 0.17 * len(a) + 1))
    left, right = figure.subfigures(1, 2, squeeze=False).flat
    upper, key = right.subplots(2, height_ratios=(len(b), len(a) - len(b) - 4))
    _shares(left.subplots(), a, "Paper A")
    _shares(upper, b, "Paper B")
    keys = [
        Line2D([], [], color=colour, marker=marker, ms=6, ls="", label=name)
        for name, (colour, marker) in CATEGORIES.items()
    ]
    keys.append(Line2D([], [], color="0.2", lw=1, label="95% interval"))
    keys.append(Line2D([], [], color="0.82", lw=6, label="range over narrower simulators"))
    title = (
        "Each row is a published result. A stand-in is a\n"
        "simulated drive that fits the paper's printed facts.\n"
        "It matches if its result is at least as extreme,\nor if the statement holds.\n"
        "Paper A's errors are read as cm, as in its text,\nand its rolling blocks as four rings."
    )
    key.legend(handles=keys, title=title, loc="center right").set_in_layout(False)
    key.set_axis_off()
    return figure


def _shares(ax: Axes, claims: pd.DataFrame, title: str) -> None:
    y = np.arange(len(claims))
    percent = (100 * claims.filter(like="share")).clip(lower=NONE_AT)
    ax.hlines(y, percent["share_least"], percent["share_most"], color="0.82", linewidth=6)
    ax.hlines(y, percent["share_low"], percent["share_high"], color="0.2", linewidth=1)
    for name, (colour, marker) in CATEGORIES.items():
        chosen = (claims["among_stand_ins"] == name).to_numpy()
        ax.plot(percent["share"][chosen], y[chosen], marker, color=colour, markersize=6)
    ax.axvline(10, color="0.4", linestyle=":", linewidth=1)
    ax.set(title=title, xscale="log", xlim=(0.15, 120), ylim=(len(y) - 0.3, -0.7))
    ax.set_xlabel("stand-ins that match (%)")
    ax.set_xticks([NONE_AT, 1, 10, 100], ["none", "1", "10", "100"])
    ax.set_yticks(y, claims["measure"] + ":  " + claims["published"], size=8.5)
    ax.minorticks_off()


def loss_curves(trials: pd.DataFrame, claims: pd.DataFrame) -> Figure:
    """Each reading's median and 10-90% range, in a panel for each landmark of the loss curves.

    `claims` is indexed by columns of `trials`.
    """
    readings = trials.groupby("reading", sort=False)
    figure = Figure(figsize=(10, 0.24 * readings.ngroups + 1.5))
    axes = figure.subplots(1, len(claims), sharey=True)
    for ax, (column, claim) in zip(axes, claims.iterrows(), strict=True):
        low, median, high = (readings[column].quantile(q) for q in (0.1, 0.5, 0.9))
        ax.hlines(median.index, low, high, color=RED, linewidth=1.2)
        ax.plot(median, median.index, "o", color=RED, label="median, and 10th to 90th percentile")
        ax.axvline(claim["value"], color="black", linestyle="--", label="published")
        ax.set(xscale="log", title=f"paper: {claim['published']}")
        ax.set_xlabel(textwrap.fill(claim["measure"].removeprefix("GCN "), 15))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.get_major_locator().set_params(numticks=3)
        ax.minorticks_off()
        ax.tick_params(axis="x", labelsize=7.5)
    axes[0].invert_yaxis()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
