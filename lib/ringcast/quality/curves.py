"""The ways in which people fill a column between surveys, and the surveys that each implies.

A curve takes the knots' positions and values, and gives its value at other positions. Knots are
row numbers, and always include the first and the last row.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ringcast.arrays import Floats, Mask, Rows

Curve = Callable[[Floats, Floats, Floats], Floats]
WIDEST_GRID = 20  # rows between regular surveys
FEWEST_SPANS = 5  # of a regular survey
MARGIN = 1.5  # by which one curve must fit better than another
FEWEST_TURNS = 3  # of their curvature; a trough has two
GRID_ROWS = 1_000  # the latest, on which its spacing is sought


class Filling(NamedTuple):
    """A curve, its coordinate and its knots, and whether those were `fitted` one by one."""

    curve: Curve
    x: Floats
    knots: Rows
    fitted: bool


def held(knots: Floats, values: Floats, at: Floats) -> Floats:
    """Each value carried forward to the next knot."""
    return values[np.searchsorted(knots, at, side="right") - 1]


def lines(knots: Floats, values: Floats, at: Floats) -> Floats:
    """Straight lines between the knots. `values` may hold one series in each column."""
    left = np.searchsorted(knots, at, side="right").clip(1, len(knots) - 1) - 1
    share = (at - knots[left]) / (knots[left + 1] - knots[left])
    return values[left] + (share * (values[left + 1] - values[left]).T).T


def _spline(name: str, **settings: int) -> Curve:
    def curve(knots: Floats, values: Floats, at: Floats) -> Floats:
        from scipy import interpolate  # slow to load, and rough series never need it

        return getattr(interpolate, name)(knots, values, **settings)(at)

    return curve


SPLINES = [*map(_spline, ("CubicSpline", "PchipInterpolator", "Akima1DInterpolator"))]
SMOOTHER = _spline("make_interp_spline", k=5)  # than any of those


def proposals(x: Floats, y: Floats, tolerance: float) -> Iterator[Filling]:
    """Each way that `y` might have been filled."""
    ends = np.array([0, len(y) - 1])
    yield Filling(held, x, np.union1d(ends, np.flatnonzero(np.diff(y)) + 1), fitted=True)
    yield Filling(lines, x, _corners(x, y, ends, tolerance), fitted=True)
    if np.ptp(np.diff(x)) > 1e-6 * np.diff(x).max():  # a spreadsheet fills by row, not by position
        rows = np.arange(len(y), dtype=float)
        yield Filling(lines, rows, _corners(rows, y, ends, tolerance), fitted=True)
    # Rounding hides slight corners, and splines have none, so smooth series are tried on grids.
    second, fourth = (np.median(np.abs(np.diff(y, order))) for order in (2, 4))
    if fourth < max(2 * second, 8 * tolerance):
        cuts = np.flatnonzero(gaps(x)[:-1] | gaps(x)[1:])
        for curve in (lines, *SPLINES):
            for surveys in _regular_surveys(curve, x, y, tolerance):
                grid = Filling(curve, x, knots := np.union1d(cuts, surveys), fitted=False)
                if _beats_smoother(grid, y, tolerance):
                    visible = _corners(x, y, knots, tolerance) if curve is lines else knots
                    yield grid._replace(knots=visible)


def misfit(curve: Curve, x: Floats, y: Floats, knots: Rows) -> Floats:
    """How far each row lies from the curve through the knots."""
    return np.abs(y - curve(x[knots], y[knots], x))


def span_misfit(filling: Filling, y: Floats) -> Floats:
    """The worst misfit in each span between knots."""
    curve, x, knots, _ = filling
    if curve not in SPLINES or np.median(np.diff(knots)) <= 3:  # any four rows lie on a cubic
        return np.maximum.reduceat(misfit(curve, x, y, knots), knots[:-1])
    # A spline also bends to surveys that the file has lost, but each span is still a cubic.
    worst = np.zeros(len(knots) - 1)
    for span in np.flatnonzero(np.diff(knots) > 3):
        rows = slice(knots[span], knots[span + 1] + 1)
        cubic = np.polynomial.Polynomial.fit(x[rows], y[rows], 3)
        worst[span] = np.abs(y[rows] - cubic(x[rows])).max()
    return worst


def gaps(x: Floats) -> Mask:
    """Whether the file lacks rows before each row, and after the last."""
    return np.r_[True, np.diff(x) > 1.5 * np.median(np.diff(x)), True]


def _corners(x: Floats, y: Floats, given: Rows, tolerance: float) -> Rows:
    """The fewest knots whose lines fit, by splitting and merging (Pavlidis and Horowitz, 1974)."""
    share = (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    bent = np.abs(y[1:-1] - y[:-2] - share * (y[2:] - y[:-2])) > tolerance
    knots = np.union1d(given, np.flatnonzero(bent) + 1)
    while (off := misfit(lines, x, y, knots)).max() > tolerance:
        worst = np.repeat(np.maximum.reduceat(off, knots[:-1]), np.diff(knots))
        knots = np.union1d(knots, np.flatnonzero((off[:-1] == worst) & (worst > tolerance)))
    count = 0
    while count != (count := len(knots)):
        for first in (1, 2):  # every other knot at a time, so that its neighbours hold still
            knots = _refined(x, y, knots, np.arange(first, len(knots) - 1, 2), given, tolerance)
    return knots


def _refined(x: Floats, y: Floats, knots: Rows, turn: Rows, given: Rows, tolerance: float) -> Rows:
    """The knots, with those whose `turn` it is dropped if needless, or else moved to fit best."""
    if not len(turn):
        return knots
    fixed = np.delete(knots, turn)
    span = np.searchsorted(fixed, knots[turn]) - 1
    needed = np.maximum.reduceat(misfit(lines, x, y, fixed), fixed[:-1])[span] > tolerance
    shifts = np.outer([0, -1, 1, -2, 2], ~np.isin(knots[turn], given))
    tries = (knots[turn] + shifts).clip(knots[turn - 1] + 1, knots[turn + 1] - 1)
    squares = [
        np.add.reduceat(misfit(lines, x, y, np.sort(np.r_[fixed, moved])) ** 2, fixed[:-1])[span]
        for moved in tries
    ]
    return np.sort(np.r_[fixed, np.choose(np.argmin(squares, axis=0), tries)[needed]])


def _regular_surveys(curve: Curve, x: Floats, y: Floats, tolerance: float) -> list[Rows]:
    """Rows at every k-th position, for the two k at which the curve fits best against its twin
    half a step on.
    """
    steps = np.round((x - x[-1]) / np.median(np.diff(x))).astype(int)
    axis = np.arange(max(steps[0], -GRID_ROWS), 1)
    even, present = np.interp(axis, steps, y), np.isin(axis, steps)
    found = {}
    for spacing in range(2, min(WIDEST_GRID, len(axis) // FEWEST_SPANS) + 1):
        count, half = len(axis) // spacing, spacing // 2
        knots = spacing * np.arange(count)
        middles = knots[:-1, None] + half + np.arange(spacing)
        at = knots.astype(np.float64)
        by_phase = even[: count * spacing].reshape(count, spacing)
        off = np.abs(curve(at, by_phase, at[:-1] + half) - even[middles])
        if len(off := off[present[middles].any(axis=1)]) < FEWEST_SPANS - 1:
            continue
        phase = int(np.log(off + tolerance / 2).mean(axis=0).argmin())
        share = 0.75 if curve is lines else 0.5  # a gap in the file bends a spline for some spans
        on, across = np.quantile(off[:, [phase, phase - half]], share, axis=0)
        contrast = across / max(on, tolerance / 2)
        if on <= max(tolerance, across / 3) and contrast > MARGIN:
            found[contrast] = np.flatnonzero((steps - axis[phase]) % spacing == 0)
    return [found[contrast] for contrast in sorted(found)[-2:]]


def _beats_smoother(grid: Filling, y: Floats, tolerance: float) -> bool:
    """Whether the knots scatter as surveys do, the curve fits, and a smoother one does not.

    On smooth ground, the smoother curve would fit at least as well.
    """
    curve, x, knots, _ = grid
    bends = np.diff(y[knots], 2)
    turns = np.count_nonzero(np.diff(np.sign(bends[np.abs(bends) > 2 * tolerance])))
    moving = np.maximum.reduceat(y, knots[:-1]) - np.minimum.reduceat(y, knots[:-1]) > tolerance
    if (curve in SPLINES and turns < FEWEST_TURNS) or moving.sum() < FEWEST_SPANS:
        return False

    def typical(each: Curve) -> float:  # a low quantile, since a cut in the file bends a spline
        squares = np.add.reduceat(misfit(each, x, y, knots) ** 2, knots[:-1])
        return float(
            np.sqrt(np.quantile((squares / np.maximum(np.diff(knots) - 1, 1))[moving], 0.25))
        )

    own, rival, rounding = typical(curve), typical(SMOOTHER), tolerance / np.sqrt(12)
    if rival <= MARGIN * max(own, rounding) or own > max(2 * rounding, rival / 10):
        return False
    return bool(np.mean(span_misfit(grid, y)[moving] <= tolerance) >= 0.9)
