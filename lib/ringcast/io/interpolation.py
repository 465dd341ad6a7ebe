"""Tell survey readings from the settlement that was filled in between them.

A filled row holds part of the next reading, so training or scoring on it gives a fine result
that means nothing. Filled rows lie on straight lines, to within the file's rounding, and the
readings are the corners where those lines meet. Splines are found between regular surveys.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ringcast.arrays import Floats, Mask, Rows
from ringcast.io import grids

SHARP = 6  # tolerances by which a corner must stand out
FEWEST_IN_LINE = 4  # shorter lines happen, however fine the rounding


def find_readings(position: ArrayLike, settlement: ArrayLike, lone_lines: bool = True) -> Mask:
    """Mark the rows whose settlement was read, not interpolated, carried forward or zeroed.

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
    present[present] = ~_is_zero_for_no_reading(values[present])
    if present.sum() >= FEWEST_IN_LINE + 2:
        present[present] = ~_is_filled_tail(values[present], lone_lines)
    if present.sum() >= FEWEST_IN_LINE + 2:
        # Where values mostly touch, one with a blank on each side cannot have been drawn.
        alone = present & ~np.r_[False, present[:-1]] & ~np.r_[present[1:], False]
        rest = present & ~alone if 2 * alone.sum() < present.sum() else present.copy()
        present[rest] = _readings(np.asarray(position, dtype=float)[rest], values[rest], lone_lines)
    return present


def _readings(x: Floats, y: Floats, lone_lines: bool) -> Mask:
    places = decimal_places(y)
    # Programs often print six significant digits, whatever the number of decimals.
    tolerance = 1.001 * max(10.0 ** -places.max(), 1e-5 * np.abs(y).max())
    changed = np.r_[True, np.diff(y) != 0]
    if _is_carried_forward(y, changed, tolerance):
        return changed

    bend = _bends(x, y)
    steps = np.round((x - x[0]) / np.median(np.diff(x))).astype(int)
    grid = grids.of_bends(steps, bend > 0.99 * tolerance)
    if lone_lines and not grid.any() and np.mean(bend > tolerance) < 0.2:
        grid = grids.of_lines(steps, y, tolerance)
    if not grid.any() and (curved := grids.of_curves(steps, y, tolerance)).any():
        return curved
    corners = _corners(x, y, bend > tolerance, tolerance, grid)
    read = ~_drawn_stretches(x, y, corners, tolerance)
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


def decimal_places(y: Floats) -> Rows:
    """How many decimals each value needs, up to 9."""
    exact = [np.isclose(y, y.round(places), rtol=1e-12, atol=0) for places in range(9)]
    return np.argmax([*exact, np.ones(len(y), dtype=bool)], axis=0)


def _is_zero_for_no_reading(y: Floats) -> Mask:
    """Exact zeros that the series jumps to and from, with no readings near them."""
    zero, others = (y == 0) & (np.cumsum(y != 0) > 0), np.abs(y[y != 0])
    if not zero.any() or len(others) < 3:
        return np.zeros(len(y), dtype=bool)
    jumps = np.abs(y[:-1][zero[1:] & ~zero[:-1]])
    near = np.sum(others < np.median(others) / 4)
    apart = (
        near == 0 and others.min() > np.ptp(others) if zero.sum() == 1 else zero.sum() > 3 * near
    )
    sudden = np.median(jumps) > max(np.median(others) / 2, 5 * 10.0 ** -decimal_places(y).max())
    leading = (y == 0) & (zero.sum() >= len(others))  # if zeros part the readings, so do the first
    return (zero | leading) & apart & sudden


def _is_filled_tail(y: Floats, copies: bool) -> Mask:
    """Zeros after the last reading or, with `copies`, that reading dragged down the column."""
    start = np.flatnonzero(np.r_[True, np.diff(y) != 0])[-1]
    if start < FEWEST_IN_LINE:
        return np.zeros(len(y), dtype=bool)
    recent, rounding = y[:start][-8:], 0.1 ** decimal_places(y).max()
    step = np.median(np.abs(np.diff(recent)))
    if y[-1] == 0 and np.abs(recent).min() > 3 * max(step, 3 * rounding):
        return np.arange(len(y)) >= start
    # Readings that differ by ten roundings do not come out the same four times running.
    dragged = copies and step >= 10 * rounding and len(y) - start >= FEWEST_IN_LINE
    return (np.arange(len(y)) > start) & dragged


def _is_carried_forward(y: Floats, changed: Mask, tolerance: float) -> bool:
    """Whether values hold still and then jump, too far for flat ground to explain."""
    held = np.diff(np.flatnonzero(changed)) > 1
    jumps = np.abs(np.diff(y[changed]))
    return len(held) >= 4 and held.mean() > 0.8 and bool(np.median(jumps) > 3 * tolerance)


def _bends(x: Floats, y: Floats) -> Floats:
    """How far each row lies off the line between its neighbours, drawn by position or by row."""
    share = (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    off = [np.abs(y[1:-1] - y[:-2] - part * (y[2:] - y[:-2])) for part in (share, 0.5)]
    return np.r_[0, np.minimum(*off), 0]


def _corners(x: Floats, y: Floats, bent: Mask, tolerance: float, grid: Mask) -> Rows:
    """The ends and bends, and the slight corners that rounding hides from adjacent rows."""
    corners = {0, len(y) - 1, *np.flatnonzero(bent)}
    lines = list(pairwise(sorted(corners)))
    while lines:
        first, last = lines.pop()
        if last - first < 2:
            continue
        if (off := _off_line(x, y, first, last)).max() > tolerance:
            corner = first + 1 + np.argmax((off + tolerance * grid[first : last + 1])[1:-1])
            corners.add(corner)
            lines += [(first, corner), (corner, last)]
    return _settled(x, y, sorted(corners), tolerance, grid)


def _settled(x: Floats, y: Floats, corners: list[int], tolerance: float, grid: Mask) -> Rows:
    """Drop the corners that the lines do not need, and move the rest to where they fit best."""
    kept = corners[:1]
    for corner, last in pairwise(corners[1:]):
        if last - (first := kept[-1]) == 2:
            kept.append(corner)
        elif _off_line(x, y, first, last).max() > tolerance:

            def misfit(row: int, first: int = first, last: int = last) -> float:
                off = np.r_[_off_line(x, y, first, row), _off_line(x, y, row, last)]
                return float(off @ off - 4 * grid[row] * tolerance**2)

            nearby = range(max(first + 1, corner - 3), min(last, corner + 4))
            kept.append(min(nearby, key=lambda row: (misfit(row), row != corner)))
    return np.array(kept + corners[-1:])


def _off_line(x: Floats, y: Floats, first: int, last: int) -> Floats:
    """How far rows lie off the line from `first` to `last`, drawn by position or by row."""
    rows = np.arange(first, last + 1)
    offs = (np.abs(y[rows] - np.interp(t, t[[0, -1]], y[[first, last]])) for t in (x[rows], rows))
    return min(offs, key=np.max)


def _drawn_stretches(x: Floats, y: Floats, corners: Rows, tolerance: float) -> Mask:
    """The rows inside chains of sloping lines that are too straight for their sharp corners.

    A smooth curve also falls into lines, but its corners stand out by only about 4 tolerances.
    """
    drawn, sharpness = np.zeros(len(y), dtype=bool), np.full(len(y), np.nan)
    if len(corners) > 2:
        share = (x[corners[1:-1]] - x[corners[:-2]]) / (x[corners[2:]] - x[corners[:-2]])
        chord = y[corners[:-2]] + share * (y[corners[2:]] - y[corners[:-2]])
        sharpness[corners[1:-1]] = np.abs(y[corners[1:-1]] - chord) / tolerance
    for chain in np.split(corners, np.flatnonzero(np.diff(corners) == 1) + 1):
        sloping = np.abs(np.diff(y[chain])) > 3 * tolerance
        in_line = (np.diff(chain) - 1)[sloping].sum()
        sharp = sharpness[chain][~np.isnan(sharpness[chain])]
        if in_line < FEWEST_IN_LINE or len(sharp) < (1 if sloping.all() and len(chain) > 2 else 2):
            continue
        typical = np.quantile(sharp, 0.5, method="lower")
        if typical > SHARP and len(y) * (SHARP / 2 / typical) ** in_line < grids.CHANCE:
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


def _ends_are_readings(x: Floats, places: Rows, corners: Rows) -> Mask:
    """A file may stop partway along a line, so an end counts only where a reading was due."""
    lengths = np.diff(x[corners]).round(6)
    if len(lengths) < 3:
        return np.ones(2, dtype=bool)
    due = [np.mean(lengths[1:-1] == length) >= 0.1 for length in lengths[[0, -1]]]
    return np.array(due) & (places[[0, -1]] <= places[corners[1:-1]].max())
