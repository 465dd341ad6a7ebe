"""The numbers that a figure plots, kept beside its picture so that nbval can compare them."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from numpy.typing import ArrayLike

from ringcast.arrays import Floats

MOST_VALUES = 400  # a longer series is kept as the means of this many stretches


def plotted(figure: Figure) -> dict[str, str]:
    """Each series of the figure, in a form that is short in a notebook's file.

    Returns:
        By panel, kind and coordinate: the span of that axis, then the values, with spaces between.
        On a logarithmic axis both are logarithms.

    >>> figure = Figure()
    >>> _ = figure.subplots().plot([0, 10], [3, 5])
    >>> plotted(figure)
    {'panel 1, line 1, x': '11 0 10', 'panel 1, line 1, y': '2.2 3 5'}
    """
    series = {}
    for number, ax in enumerate(figure.findobj(Axes), 1):
        for name, points in _outlines(ax):
            for letter, axis, values in zip(
                "xy", (ax.xaxis, ax.yaxis), _floats(points).T, strict=True
            ):
                scaled = axis.get_transform().transform
                span = np.ptp(scaled(axis.get_view_interval()))
                series[f"panel {number}, {name}, {letter}"] = _text(span, scaled(values))
        coloured = [each for each in (*ax.images, *ax.collections) if each.get_array() is not None]
        for k, artist in enumerate(coloured, 1):
            values = _floats(artist.get_array()).ravel()
            series[f"panel {number}, colours {k}"] = _text(np.ptp(artist.get_clim()), values)
    return series


def _outlines(ax: Axes) -> Iterator[tuple[str, ArrayLike]]:
    """The x and y of every line, set of points, band and bar."""
    for k, line in enumerate(ax.lines, 1):
        yield f"line {k}", line.get_xydata()
    for k, collection in enumerate(ax.collections, 1):
        if isinstance(collection, PathCollection):
            yield f"points {k}", collection.get_offsets()
        elif not isinstance(collection, QuadMesh) and (paths := collection.get_paths()):
            yield f"band {k}", np.vstack([path.vertices for path in paths])
    # An arrow's outline depends on the layout, and not on the data alone.
    if patches := [patch for patch in ax.patches if not isinstance(patch, FancyArrowPatch)]:
        corners = [p.get_patch_transform().transform(p.get_path().vertices) for p in patches]
        yield "bars", np.vstack(corners)


def _floats(values: ArrayLike | None) -> Floats:
    return np.ma.asarray(values, dtype=float).filled(np.nan)


def _text(span: float, values: Floats) -> str:
    if len(values) > MOST_VALUES:
        stretches = np.array_split(values, MOST_VALUES)
        values = np.array([np.nan_to_num(stretch).mean() for stretch in stretches])
    decimals = 4 - int(np.log10(span or 1))  # finer than any tolerance
    return " ".join(f"{value:.12g}" for value in np.r_[span, values].round(decimals) + 0.0)
