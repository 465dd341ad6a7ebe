"""The papers' schematics, redrawn from their text and from the models' real layers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from matplotlib.transforms import Affine2D

from ringcast.report.plots.style import BLUE, GREEN, RED, panels

Point = tuple[float, float]


def strata(soils: pd.DataFrame) -> Figure:
    """A's Figure 1: the strata from the top down. The paper's text gives no thicknesses."""
    figure, (ax,) = panels(height=3)
    colours = ("#d9d2c5", "#e6cfa3", "#cdb891", "#b09a78")
    for k, (soil, colour) in enumerate(zip(soils.to_dict("records"), colours, strict=True)):
        ax.axhspan(-k, -k - 1, facecolor=colour, edgecolor="white")
        ax.text(0.2, -k - 0.42, f"{k + 1}  {soil['soil']}", size=10.5)
        modulus, cohesion = soil["compression modulus (kPa)"], soil["cohesion (kPa)"]
        ax.text(0.55, -k - 0.75, f"modulus {modulus:,} kPa, cohesion {cohesion} kPa")
    ax.add_patch(Circle((8, -2.45), 1.1, facecolor="white", edgecolor="black", linewidth=3))
    ax.text(8, -2.45, "tunnel", ha="center", va="center")
    ax.text(0.2, 0.1, "ground surface")
    _bare(ax, (0, 10.5), (-4, 0.4))
    return figure


def graph_network(stages: Sequence[tuple[str, int]], adjacency: np.ndarray) -> Figure:
    """A's Figure 7: the layers over a few rings, and the paths that reach the middle one."""
    figure, (ax,) = panels(height=3.7)
    count = len(adjacency)
    reached = np.eye(count, dtype=bool)[count // 2]
    for level in range(len(stages) - 1, -1, -1):
        name, width = stages[level]
        ax.scatter(range(count), [level] * count, s=130, c=np.where(reached, RED, "0.8"), zorder=3)
        ax.text(-0.6, level, f"{name}: {width}", ha="right", va="center")
        links = adjacency > 0 if name.startswith("graph") else np.eye(count, dtype=bool)
        for ring, source in np.argwhere(links) if level else ():
            colour = RED if reached[ring] else "0.85"
            ax.plot(
                [ring, source], [level, level - 1], color=colour, lw=1, zorder=1 + reached[ring]
            )
        reached = links[reached].any(axis=0)
    for ring in range(count):
        ax.text(
            ring, -0.55, f"t{ring - count // 2:+}".replace("+0", "").replace("-", "−"), ha="center"
        )
    ax.set_title("Values per ring in each layer, and the rings that reach the output at ring t")
    _bare(ax, (-3, count - 0.5), (-0.7, len(stages) - 0.7), equal=False)
    return figure


def flow(stages: Sequence[tuple[str, int]]) -> Figure:
    """A's Figure 8: a network's layers from left to right, with the width of each output."""
    figure, (ax,) = panels(height=1.5)
    box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": GREEN, "linewidth": 1.5}
    for k, (name, width) in enumerate(stages):
        label = f"{name}\n{width} value{'s' * (width > 1)}"
        ax.text(k, 0, label, ha="center", va="center", bbox=box, size=7.5)
    for left, right in pairwise(range(len(stages))):
        _arrow(ax, (left + 0.36, 0), (right - 0.36, 0))
    ax.set_title("From three rings of features to the settlement at the last of them")
    _bare(ax, (-0.5, len(stages) - 0.5), (-1, 1), equal=False)
    return figure


def marker_layout(site: dict[str, Any]) -> Figure:
    """B's Figure 5: markers over the twin tunnels in plan. Their distance apart is not given."""
    figure, (ax,) = panels(height=4)
    step = site["rings_between_markers"] * site["ring_width_m"]
    array_step = site["rings_between_arrays"] * site["ring_width_m"]
    axis, radius = 7.5, site["diameter_m"] / 2
    outer = axis + np.array(site["outer_offsets_m"])
    between = site["points_per_array"] - 2 * len(outer)
    across = np.r_[-outer, np.linspace(-axis, axis, between), outer]
    for side, name in ((-1, "right tunnel, driven first"), (1, "left tunnel")):
        ax.axhspan(side * axis - radius, side * axis + radius, color="0.88")
        ax.text(3, side * axis + 1.5, name, size=8)
    ax.plot(*np.meshgrid(np.arange(0, 2.1 * array_step, step), [-axis, axis]), "o", color=BLUE)
    ax.plot(*np.meshgrid(np.arange(3) * array_step, across), "s", color=RED)
    offsets = ", ".join(f"{offset:g}" for offset in site["outer_offsets_m"])
    note = f"outer squares: {offsets} m\nfrom the tunnel's axis"
    ax.text(array_step + 1.5, outer[-1], note, size=8, va="top")
    arrays = f"{len(across)} across every {array_step:g} m (squares)"
    ax.set(title=f"A marker every {step:g} m (dots); {arrays}", yticks=[], xlim=(-2, 66))
    ax.set(xlabel="along the drive (m)", ylabel="across the drive (schematic)")
    ax.grid(False)
    return figure


def attitude() -> Figure:
    """B's Figure 6: pitch from the side; roll and the pressure cells from the front."""
    figure, (side, front) = panels(1, 2, height=3, width_ratios=(3, 2))
    tilt = Affine2D().rotate_deg(12) + side.transData
    side.add_patch(Rectangle((-2, -1), 3.7, 2, facecolor="0.88", edgecolor="black", transform=tilt))
    side.add_patch(
        Rectangle((1.7, -1), 0.3, 2, facecolor="0.45", edgecolor="black", transform=tilt)
    )
    side.plot([-2.6, 3.8], [0, 0], "--", color="black", linewidth=1)
    side.plot([-2.6, 3.8], [0, 0], color=RED, transform=tilt)
    side.text(2.3, -0.35, "designed line")
    side.text(2.3, 0.95, "shield axis", color=RED)
    side.text(3.05, 0.22, "pitch", color=RED)
    _arrow(side, (2.9, 0), (2.84, 0.6))
    side.set_title("(a) Pitching angle")
    _bare(side, (-2.8, 4.3), (-2.2, 2.4))

    front.add_patch(Circle((0, 0), 1.6, facecolor="0.88", edgecolor="black"))
    front.plot([0, 0], [0, 2.2], "--", color="black", linewidth=1)
    front.plot([0, 0.75], [0, 2.07], color=RED)
    _arrow(front, (0, 1.9), (0.65, 1.79))
    front.text(0.85, 1.75, "roll", color=RED)
    front.plot([0, -1.15, 1.15], [1.15, 0, 0], "s", color=BLUE, markersize=7)
    front.text(-0.18, 1.0, "upper", color=BLUE, ha="right")
    front.text(0, -0.8, "middle: mean of\nleft and right", color=BLUE, ha="center")
    front.set_title("(b) Roll and face pressure")
    _bare(front, (-2.35, 2.35), (-2.2, 2.4))
    return figure


def _arrow(ax: Axes, start: Point, end: Point) -> None:
    ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "shrinkA": 0, "shrinkB": 0})


def _bare(ax: Axes, xlim: Point, ylim: Point, equal: bool = True) -> None:
    ax.set(xlim=xlim, ylim=ylim, aspect="equal" if equal else "auto")
    ax.axis("off")
