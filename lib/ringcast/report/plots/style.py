"""One look for every figure. Importing this module sets it."""

import math
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator
from noto_cjk_sans_jp_regular import FONT_PATH

font_manager.fontManager.addfont(str(FONT_PATH))  # it has the Chinese glyphs too
matplotlib.style.use(["default", Path(__file__).with_name("ringcast.mplstyle")])

BLUE, RED, GREEN, PINK, ORANGE = matplotlib.rcParams["axes.prop_cycle"].by_key()["color"][:5]
MODELS = {
    "gcn": ("GCN", RED),
    "lstm": ("LSTM+GRU+Attention", GREEN),
    "xgboost": ("XGBoost", BLUE),
    "ensemble": ("ensemble", ORANGE),
    "bngr": ("BNGR", PINK),
    "ringcast": ("ringcast", "#2b8cbe"),
    "last": ("last reading", "0.35"),
    "mean": ("mean", "0.65"),
}
GRID_COLUMNS = 3
SETTLEMENT = "settlement (mm)"


def panels(
    rows: int = 1, columns: int = 1, height: float = 3.4, **options: Any
) -> tuple[Figure, Any]:
    """A figure of the standard width, and its axes as a flat array."""
    figure = blank(height)
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def grid(parent: Figure | SubFigure, count: int, ylabel: str = "", **options: Any) -> list[Axes]:
    """Axes for `count` panels, three to a row, with `ylabel` at the start of each row."""
    axes = parent.subplots(grid_rows(count), min(count, GRID_COLUMNS), squeeze=False, **options)
    for ax in axes.flat[count:]:
        ax.remove()
    for ax in axes[:, 0]:
        ax.set_ylabel(ylabel)
    return list(axes.flat[:count])


def grid_rows(count: int) -> int:
    """How many rows `grid` needs for `count` panels."""
    return math.ceil(count / GRID_COLUMNS)


def blank(height: float) -> Figure:
    """An empty figure of the standard width, `height` inches high."""
    return Figure(figsize=(7, height))


def model_style(name: str) -> dict[str, Any]:
    """The label and the colour that a model has everywhere."""
    return dict(zip(("label", "color"), MODELS[name], strict=True))


def along(ax: Axes, position: pd.Index, ylabel: str = SETTLEMENT) -> None:
    """Label axes whose x is the position along the drive."""
    ax.set(xlabel="chainage (m)" if position.name == "chainage" else position.name, ylabel=ylabel)
    if isinstance(position, pd.DatetimeIndex):
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    elif position.is_monotonic_decreasing and not ax.xaxis_inverted() and len(position) > 1:
        ax.invert_xaxis()  # the shield always drives to the right
    if position.name == "ring":
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def legend_below(figure: Figure, ax: Axes, columns: int = 3, **options: Any) -> None:
    """One legend under the whole figure, from the labels in `ax`."""
    handles = ax.get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=columns, **options)


def shorten(header: object, most: int = 30) -> str:
    """A header on one line, cut to fit beside an axis."""
    text = " ".join(str(header).split())
    return text if len(text) <= most else text[: most - 1] + "…"


def stamp(figure: Figure, text: str, warn: bool = False) -> None:
    """Say above the figure where its numbers come from."""
    figure.suptitle(text, x=0.995, ha="right", size=8.5, color=RED if warn else "0.35")
