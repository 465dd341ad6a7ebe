"""The figures of the two audits."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ringcast.audits.placing import Share
from ringcast.datasets.published import A, B
from ringcast.report.plots.style import PINK, RED, along, legend_below, panels

PUBLISHED_R2 = A["table3"].r2[0]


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


def leak_cases(trials: Mapping[str, pd.DataFrame]) -> Figure:
    """The median and quartiles of the test R² for each variant, in a panel for each table."""
    figure, axes = panels(1, len(trials), height=3.3, sharey=True)
    for ax, (title, table) in zip(axes, trials.items(), strict=True):
        r2 = table.groupby("variant", sort=False)["r2"]
        low, median, high = (r2.quantile(q) for q in (0.25, 0.5, 0.75))
        ax.hlines(median.index, low, high, color=RED, label="middle half of the series")
        ax.plot(median, median.index, "o", color=RED, markersize=5, label="median")
        ax.axvline(PUBLISHED_R2, color="black", linestyle="--", label=f"paper A: {PUBLISHED_R2}")
        ax.axvline(0, color="0.6", linewidth=0.8)
        ax.set(title=title, xlabel="GCN's test R²", xlim=(None, 1))
    axes[0].invert_yaxis()
    legend_below(figure, axes[0])
    return figure


def noise_scores(r2: Mapping[str, pd.Series]) -> Figure:
    """Histograms of the test R² on noise, in a panel for each titled way of scoring."""
    figure, axes = panels(1, len(r2), height=2.9, sharey=True)
    edges = PUBLISHED_R2 + (1 - PUBLISHED_R2) / 2 * np.arange(-19, 3)
    for ax, (title, values) in zip(axes, r2.items(), strict=True):
        ax.hist(values.clip(lower=-2), edges, color=RED, edgecolor="white")
        ax.axvline(PUBLISHED_R2, color="black", linestyle="--")
        reach = f"{np.sum(values >= PUBLISHED_R2)} of {len(values)} reach {PUBLISHED_R2} (dashed)"
        ax.set(title=f"{title}:\n{reach}", xlabel="test R² on pure noise (first bar: −2 or less)")
    axes[0].set_ylabel("series")
    return figure


def plausibilities(best: Mapping[str, pd.Series]) -> Figure:
    """Histograms of the winner's plausibility, in a panel for each titled kind of table."""
    figure, axes = panels(1, len(best), height=2.7)
    published = B["table1"].plausibility[0]
    for ax, (title, values) in zip(axes, best.items(), strict=True):
        ax.hist(values, np.linspace(0, 1, 11), color=PINK, edgecolor="white")
        ax.axvline(published, color="black", linestyle="--", label=f"paper B: {published:.2f}")
        ax.set(title=title, xlabel="plausibility of the best subset", ylabel="tables")
    axes[-1].legend(loc="upper left")
    return figure


def recovery(shares: Mapping[str, Share]) -> Figure:
    """The share of stand-ins on which each named outcome occurs, with its 95% interval."""
    figure, (ax,) = panels(height=0.33 * len(shares) + 1)
    share, low, high, _ = 100 * np.array(list(shares.values())).T
    ax.hlines(list(shares), low, high, color=PINK)
    ax.plot(share, list(shares), "o", color=PINK, markersize=6)
    ax.set(xlabel="stand-ins (%), with the 95% interval", xlim=(0, 100))
    ax.set_ylim(len(shares) - 0.5, -0.5)
    return figure
