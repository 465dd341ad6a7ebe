"""Find a regular survey, on every k-th position, under the values that were drawn between.

`steps` counts each row's position in the file's usual spacing. `tolerance` is its rounding, in its
own unit. Each function marks the surveyed rows, or none.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ringcast.arrays import Floats, Mask, Rows

CHANCE = 1e-3  # real readings may look drawn in at most this share of files


def of_bends(steps: Rows, bent: Mask) -> Mask:
    """The rows at every k-th position, if the bends keep to them too well for chance."""
    count = bent.sum()
    for spacing in range(20, 1, -1) if count else ():
        phases = np.bincount(steps[bent] % spacing)
        on_grid = phases.max()
        if on_grid >= 0.85 * count and float(spacing) ** (1 + count - 2 * on_grid) < CHANCE / 20:
            return steps % spacing == phases.argmax()
    return np.zeros(len(steps), dtype=bool)


def of_lines(steps: Rows, y: Floats, tolerance: float) -> Mask:
    """The rows at every k-th position, if lines between them fit and lines between others do not.

    This finds corners too slight to see one by one. A smooth curve would fit either way.
    """

    def off(spacing: int, phase: int) -> Floats:
        on = np.flatnonzero(steps % spacing == phase % spacing)
        if len(on) < 5:
            return np.full(1, np.inf)
        misses = np.abs(y - np.interp(steps, steps[on], y[on]))
        return np.maximum.reduceat(misses[: on[-1]], on[:-1])  # the worst of each line

    for spacing in range(20, 3, -1):
        phase = min(range(spacing), key=lambda each: (off(spacing, each) ** 2).mean())
        shifted = off(spacing, phase + spacing // 2)
        if off(spacing, phase).max() <= tolerance and np.sum(shifted > 1.6 * tolerance) >= 3:
            return steps % spacing == phase
    return np.zeros(len(steps), dtype=bool)


def of_curves(steps: Rows, y: Floats, tolerance: float) -> Mask:
    """The rows at every k-th position, if cubics between them fit and cubics across them do not.

    That is the mark of any cubic spline. A smooth curve would fit either way, and noise neither.
    """
    for spacing in range(min(20, len(y) // 6), 3, -1):
        # Long gaps are cut by whole spacings, which keeps the phase and bounds the memory.
        place = steps - spacing * np.r_[0, np.cumsum(np.maximum(np.diff(steps) // spacing - 1, 0))]
        values = np.full((place[-1] // spacing + 1) * spacing + spacing, np.nan)
        values[place] = y
        beyond_cubic = np.linalg.svd(np.vander(np.linspace(-1, 1, spacing + 1), 4))[0][:, 4:]
        off = ((sliding_window_view(values, spacing + 1) @ beyond_cubic) ** 2).mean(axis=1)
        by_phase = [each[~np.isnan(each)] for each in off.reshape(-1, spacing).T]
        if (count := min(map(len, by_phase))) < 5:
            continue
        phase = int(np.argmin([each.mean() for each in by_phase]))
        between, across = by_phase[phase], by_phase[phase - spacing // 2]
        ratio = np.median(across) / max(between.mean(), tolerance**2 / 12)  # rounding's variance
        # Chernoff's bound on the chance of such a ratio of variances, for some 200 tries.
        chance = 200 * (4 * ratio / (1 + ratio) ** 2) ** (count * (spacing - 3) / 2)
        if between.max() <= tolerance**2 and ratio > 2 and chance < CHANCE:
            return steps % spacing == phase
    return np.zeros(len(steps), dtype=bool)
