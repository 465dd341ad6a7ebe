"""Tell survey readings from the settlement that was filled in between them.

A filled row holds part of the next reading, so training or scoring on it gives a fine result
that means nothing. Filled rows lie on straight lines, to within the file's rounding, and the
readings are the corners where those lines meet.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
Grid = NDArray[np.bool_]

CHANCE = 1e-3  # real readings may look like a drawn line in at most this share of files
FEWEST_IN_LINE = 4  # shorter lines happen, however fine the rounding


def find_readings(
    position: ArrayLike, settlement: ArrayLike, lone_lines: bool = True
) -> NDArray[np.bool_]:
    """Mark the rows whose settlement was read, not interpolated, carried forward or missing.

    `position` is numeric and increasing. The settlement may be in any unit, but must be as the
    file wrote it, because its rounding sets how straight a drawn line can be. Without
    `lone_lines`, lines count only if they fill the file: a marker can creep steadily for days.

    >>> rings = np.arange(0, 21)
    >>> drawn = np.interp(rings, [0, 5, 10, 15, 20], [-3.1, -9.4, -6.2, -12.9, -8.3])
    >>> rings[find_readings(rings, drawn)].tolist()
    [0, 5, 10, 15, 20]
    """
    values = np.asarray(settlement, dtype=float)
    present = ~np.isnan(values)
    if present.sum() >= FEWEST_IN_LINE + 2:
        present[present] = _readings(
            np.asarray(position, dtype=float)[present], values[present], lone_lines
        )
    return present


def _readings(x: Floats, y: Floats, lone_lines: bool) -> NDArray[np.bool_]:
    places = _decimal_places(y)
    # Programs often print six significant digits, whatever the number of decimals.
    tolerance = 1.001 * max(10.0 ** -places.max(), 1e-5 * np.abs(y).max())
    changed = np.r_[True, np.diff(y) != 0]
    if _is_carried_forward(y, changed, tolerance):
        return changed

    bend = _bends(x, y)
    grid = _survey_grid(x, bend > 0.99 * tolerance)
    corners = _corners(x, y, bend > tolerance, tolerance, grid)
    read = ~_drawn_stretches(y, corners, bend, tolerance)
    if grid.any() or read.mean() < 0.6:
        # Filling is this file's habit, so its short and flat lines were drawn too.
        read[:] = False
        read[corners] = True
        read[_beside_lost_readings(x, y, corners)] = False
        read[[0, -1]] = _ends_are_readings(x, places, corners)
        if grid.any():
            # Off the grid, an end or a row beside a gap is where a line was cut, not a corner.
            gap = np.r_[True, np.diff(x) > 1.5 * np.median(np.diff(x)), True]
            read &= grid | ~(gap[:-1] | gap[1:])
        return read
    return read | (not lone_lines)


def _decimal_places(y: Floats) -> Rows:
    exact = [np.isclose(y, y.round(places), rtol=1e-12, atol=0) for places in range(9)]
    return np.argmax([*exact, np.ones(len(y), dtype=bool)], axis=0)


def _is_carried_forward(y: Floats, changed: Grid, tolerance: float) -> bool:
    """Whether values hold still and then jump, too far for flat ground to explain."""
    held = np.diff(np.flatnonzero(changed)) > 1
    jumps = np.abs(np.diff(y[changed]))
    return len(held) >= 4 and held.mean() > 0.8 and bool(np.median(jumps) > 3 * tolerance)


def _bends(x: Floats, y: Floats) -> Floats:
    """How far each row lies off the line between its neighbours, drawn by position or by row."""
    share = (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    off = [np.abs(y[1:-1] - y[:-2] - part * (y[2:] - y[:-2])) for part in (share, 0.5)]
    return np.r_[0, np.minimum(*off), 0]


def _survey_grid(x: Floats, bent: Grid) -> Grid:
    """The rows at every k-th position, if the bends keep to them too well for chance."""
    steps = np.round((x - x[0]) / np.median(np.diff(x))).astype(int)
    count = bent.sum()
    for spacing in range(20, 1, -1) if count else ():
        phases = np.bincount(steps[bent] % spacing)
        on_grid = phases.max()
        if on_grid >= 0.85 * count and float(spacing) ** (1 + count - 2 * on_grid) < CHANCE / 20:
            return steps % spacing == phases.argmax()
    return np.zeros(len(x), dtype=bool)


def _corners(x: Floats, y: Floats, bent: Grid, tolerance: float, grid: Grid) -> Rows:
    """The ends and bends, and the slight corners that rounding hides from adjacent rows."""
    corners = {0, len(y) - 1, *np.flatnonzero(bent)}
    lines = list(pairwise(sorted(corners)))
    while lines:
        first, last = lines.pop()
        if last - first < 2:
            continue
        rows = np.arange(first, last + 1)
        offs = [
            np.abs(y[rows] - np.interp(t, t[[0, -1]], y[[first, last]])) for t in (x[rows], rows)
        ]
        off = min(offs, key=np.max)
        if off.max() > tolerance:
            corner = rows[1 + np.argmax((off + tolerance * grid[rows])[1:-1])]
            corners.add(corner)
            lines += [(first, corner), (corner, last)]
    return np.array(sorted(corners))


def _drawn_stretches(y: Floats, corners: Rows, bend: Floats, tolerance: float) -> Grid:
    """The rows inside chains of sloping lines that are too straight for their sharp corners."""
    drawn = np.zeros(len(y), dtype=bool)
    for chain in np.split(corners, np.flatnonzero(np.diff(corners) == 1) + 1):
        sloping = np.abs(np.diff(y[chain])) > 3 * tolerance
        in_line = (np.diff(chain) - 1)[sloping].sum()
        sharpness = bend[chain[(chain > 0) & (chain < len(y) - 1)]] / tolerance
        if in_line < FEWEST_IN_LINE or len(sharpness) < 2:
            continue
        typical = np.quantile(sharpness, 0.5, method="lower")
        if typical > 2 and len(y) * (2 / typical) ** in_line < CHANCE:
            drawn[chain[0] : chain[-1]] = True
    drawn[corners] = False
    return drawn


def _beside_lost_readings(x: Floats, y: Floats, corners: Rows) -> list[int]:
    """Rows that only look like corners: their lines meet at a position missing from the file."""
    step = np.median(np.diff(x))
    slope = np.diff(y) / np.diff(x)
    rows = []
    for before, left, right, after in zip(*(corners[k:] for k in range(4)), strict=False):
        if right - left == 1 and min(left - before, after - right) > 1:
            turn = slope[left - 1] - slope[right]
            gap = x[right] - x[left]
            if turn and step / 2 < gap * (slope[left] - slope[right]) / turn < gap - step / 2:
                rows += [left, right]
    return rows


def _ends_are_readings(x: Floats, places: Rows, corners: Rows) -> Grid:
    """A file may stop partway along a line, so an end counts only where a reading was due."""
    lengths = np.diff(x[corners]).round(6)
    if len(lengths) < 3:
        return np.ones(2, dtype=bool)
    due = [np.mean(lengths[1:-1] == length) >= 0.1 for length in lengths[[0, -1]]]
    return np.array(due) & (places[[0, -1]] <= places[corners[1:-1]].max())
