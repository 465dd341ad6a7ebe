"""Tell survey readings from the settlement that was filled in between them.

A filled row holds part of the next reading, so training or scoring on it gives a fine result that
means nothing. One comparison decides. If the rows were filled in, a curve through the surveyed
rows meets the others to within the file's rounding. If they were measured, no rows are special,
and that curve misses them by as much as one through the rows halfway between misses the knots.
The ratio of those two misses, row by row, is the evidence; it is counted as a log Bayes factor.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from ringcast.arrays import Floats, Mask, Rows
from ringcast.quality import curves
from ringcast.quality.rounding import decimal_places, resolution

FEWEST_ROWS = 6
PRIOR_LOG_ODDS = 7.0  # against any filling: about 1,000 to 1
SWITCH_COST = 2.0  # in log odds, for each change between measured and filled stretches
READING_COST = 2.0  # for two readings side by side within a filled stretch
MOST_PER_ROW = 3.0  # real readings line up more often than their scatter suggests
MOST_PER_STEADY_SPAN = 2.0  # ground does lie still or creep, so only a habit of it counts
RECENT = 7  # readings
FITTED_CORNER = 4  # tolerances: lines fitted to any smooth curve have corners as sharp as this


def filled_in(position: ArrayLike, settlement: ArrayLike, by_time: bool = False) -> Mask:
    """Mark the rows that were interpolated or carried forward, not read.

    Parameters:
        position: Increasing numbers: rings, metres or days.
        settlement: In any unit, but as the file wrote it, since its rounding is the tolerance.
        by_time: Whether this is one marker's series, which can truly creep along a line.

    >>> rings = np.arange(0, 21)
    >>> drawn = np.interp(rings, [0, 5, 10, 15, 20], [-3.1, -9.4, -6.2, -12.9, -8.3])
    >>> rings[~filled_in(rings, drawn)].tolist()
    [0, 5, 10, 15, 20]
    """
    x, y = np.asarray(position, dtype=float), np.asarray(settlement, dtype=float)
    filled, strongest = np.zeros(len(y), dtype=bool), PRIOR_LOG_ODDS
    if len(y) < FEWEST_ROWS:
        return filled
    tolerance = 1.001 * resolution(y)
    for filling in curves.proposals(x, y, tolerance):
        gains, fits = _evidence(filling, y, tolerance, by_time)
        evidence, stretch = _filled_stretches(gains)
        if not filling.fitted:  # a regular survey is the whole file's habit
            evidence, stretch = gains.sum(), fits
        if filling.curve is curves.held and stretch.mean() > 0.5:  # and so is copying down
            stretch = fits
        if evidence > strongest:
            strongest, knots, drawn = evidence, filling.knots, stretch & fits
            filled = np.r_[np.repeat(drawn, np.diff(knots)), False]
            filled[knots] = _cut_ends(x, y, knots, drawn)
            if (
                filling.curve is curves.lines
                and fits.mean() > 0.9
                and gains.mean() > PRIOR_LOG_ODDS
            ):
                break  # sharp corners throughout, which no grid or spline can better
    return filled


def _evidence(
    filling: curves.Filling, y: Floats, tolerance: float, by_time: bool
) -> tuple[Floats, Mask]:
    """For each span between knots: the log Bayes factor of filled over measured, and its fit."""
    curve, x, knots, fitted = filling
    lengths = np.diff(knots)
    miss = curves.span_misfit(filling, y)
    least = FITTED_CORNER * tolerance if fitted else tolerance
    sharpness = _sharpness(curve, x, y, knots)
    ratio = sharpness / np.maximum(curves.MARGIN * miss, least)
    fits = (lengths > 1) & (miss <= 2 * tolerance)

    flat = (np.abs(np.diff(y[knots])) <= FITTED_CORNER * tolerance) | (curve is curves.held)
    dragged = (knots[1:] == len(y) - 1) & (y[-1] == y[knots[-2]])
    if (
        dragged[-1] and len(knots) > RECENT + 1
    ):  # how seldom the last readings would repeat by chance
        steps = np.abs(np.diff(y[: knots[-2] + 1][-RECENT:]))
        ratio[-1] = min(np.quantile(steps, 0.25), steps[-1]) / tolerance
    gains = (lengths - 1 + dragged) * np.log(ratio.clip(1, np.exp(MOST_PER_ROW)))
    gains = np.where(by_time | (flat & ~dragged), gains.clip(max=MOST_PER_STEADY_SPAN), gains)

    # Regular surveys are likelier than irregular ones, whose knots could be put anywhere.
    alike = np.bincount(lengths[fits], minlength=lengths.max() + 1)[lengths] - fits
    chance = (alike + 1 / np.maximum(lengths * (lengths - 1), 1)) / max(fits.sum(), 1)
    chance[[0, -1]] = 1  # the file's ends were not chosen
    return np.where(fits, gains + np.log(chance), -READING_COST * lengths), fits


def _sharpness(curve: curves.Curve, x: Floats, y: Floats, knots: Rows) -> Floats:
    """For each span, how far its knots, and typically the six nearest, lie from the rival."""
    if len(knots) < 4:
        return np.zeros(len(knots) - 1)
    long = np.diff(knots) > 1
    halfway = np.r_[0, (knots[:-1] + knots[1:])[long] // 2, len(y) - 1]
    crowded = np.r_[~long, False] | np.r_[False, ~long]  # with no row between, knots take turns
    rivals = [np.union1d(halfway, knots[turn::2][crowded[turn::2]]) for turn in (0, 1)]
    off = np.maximum(*(curves.misfit(curve, x, y, rival) for rival in rivals))[knots[1:-1]]
    nearest = np.sort(sliding_window_view(np.pad(off, 3, constant_values=np.inf), 6), axis=1)
    typical = nearest[np.arange(len(nearest)), (np.isfinite(nearest).sum(axis=1) - 1) // 2]
    return np.minimum(typical, np.maximum(np.r_[0, off], np.r_[off, 0]))


def _filled_stretches(gains: Floats) -> tuple[float, Mask]:
    """The likeliest labelling of the spans as filled or measured, and its evidence (Viterbi)."""
    stretch = np.zeros(len(gains), dtype=bool)
    if gains[gains > 0].sum() <= PRIOR_LOG_ODDS:
        return 0.0, stretch
    measured, filled, leads = 0.0, 0.0, []
    for gain in gains.tolist():
        before = measured
        measured = max(measured, filled - SWITCH_COST)
        filled = max(filled, before - SWITCH_COST) + gain
        leads.append(filled - measured)
    needed = 0.0
    for span in reversed(range(len(gains))):
        stretch[span] = leads[span] > needed
        needed = -SWITCH_COST if stretch[span] else SWITCH_COST
    return max(measured, filled), stretch


def _cut_ends(x: Floats, y: Floats, knots: Rows, drawn: Mask) -> Mask:
    """The knots that only end a drawn span because the file, or a run of its rows, stops there.

    Such a value is a reading unless it is a copy, or every sign agrees: no survey was due, it has
    the decimals of the line rather than of the surveys, and it is no latest value at a record.
    """
    cut = np.zeros(len(knots), dtype=bool)
    places, lengths = decimal_places(y), np.diff(x[knots]).round(6)
    gap = curves.gaps(x)
    starts = np.r_[drawn, False] & ~np.r_[False, drawn] & gap[knots]
    stops = np.r_[False, drawn] & ~np.r_[drawn, False] & gap[knots + 1]
    if not len(sure := knots[~(starts | stops)]):
        return cut
    usual_places, least, most = np.median(places[sure]), y[sure].min(), y[sure].max()
    for knot in np.flatnonzero(starts | stops):
        row, span = knots[knot], knot - stops[knot]
        line = places[knots[span] + 1 : knots[span + 1]]
        due = np.mean(lengths[drawn] == lengths[span]) > 0.25
        like_line = places[row] > usual_places and places[row] >= np.floor(np.median(line))
        is_copy = stops[knot] and np.ptp(y[knots[span] : row + 1]) == 0
        is_record = row == len(y) - 1 and not least <= y[row] <= most
        cut[knot] = is_copy or (not due and like_line and not is_record)
    return cut
