"""The small figures of the worked examples and the sweeps."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ringcast.report.plots.style import MODELS, legend_below, model_style, panels, shorten

WORKED = "worked example, with invented numbers"
DASHES = ("-", "--", "-.", ":")


def curves(
    table: pd.DataFrame, ylabel: str, marks: Mapping[str, float] | None = None, log: bool = False
) -> Figure:
    """Each column against the index, with a labelled upright line at each of the `marks`."""
    figure, (ax,) = panels(height=2.9)
    for k, (name, column) in enumerate(table.items()):
        style = model_style(name) if name in MODELS else {"label": shorten(name, 60)}
        marker = "o" if len(column) <= 16 else ""
        ax.plot(column, linestyle=DASHES[k % len(DASHES)], marker=marker, markersize=4, **style)
    for label, x in (marks or {}).items():
        ax.axvline(x, color="0.5", linewidth=0.8, label=label)
    ax.set(xlabel=table.index.name, ylabel=ylabel, xscale="log" if log else "linear")
    if log:
        ax.xaxis.set_major_formatter("{x:g}")
    elif table.index.dtype.kind == "i":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_below(figure, ax, columns=4 if table.shape[1] + len(marks or {}) == 4 else 3)
    return figure
