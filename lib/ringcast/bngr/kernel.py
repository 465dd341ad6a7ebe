"""The compiled Gaussian kernel under GRNN and BNGR, and BNGR's integral over the bandwidth.

The subset search runs it in float32, and the estimators in float64.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ringcast.arrays import Floats

Subsets = NDArray[np.int64]  # bit j says whether a subset holds input j

EVERY_INPUT = np.array([-1])  # the one subset with all bits set
PRIOR_BOUND = 50.0  # paper B's upper bound on both v1 and v2
LANES = 8  # rows are padded to whole vector registers
FAR = 1e20  # the distance of the padding


def compiled(function: Any, **options: Any) -> Any:
    """Compile with numba on first use, and keep the machine code if any folder can take it."""
    options |= {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}
    try:
        return njit(function, cache=True, **options)
    except RuntimeError:  # numba found no writable folder
        return njit(function, **options)


inlined = partial(compiled, inline="always")


@inlined
def _decay32(x: Any) -> Any:
    """exp(-x) to 3e-6 for x >= 0, in arithmetic that vectorises, as the C library's does not.

    This is range reduction (Cody and Waite, 1980): exp(-x) = 2^-k exp(r), with a Taylor series
    for the small r, and k written straight into a float's exponent.
    """
    one = np.float32(1)
    x = x if x < np.float32(60) else np.float32(60)
    halvings = np.int32(x * np.float32(1 / math.log(2)) + np.float32(0.5))
    r = np.float32(halvings) * np.float32(math.log(2)) - x
    tail = np.float32(1 / 6) + r * (np.float32(1 / 24) + r * np.float32(1 / 120))
    series = one + r * (one + r * (np.float32(1 / 2) + r * tail))
    return series * np.int32((127 - halvings) << 23).view(np.float32)


@inlined
def _sums(excess: Any, values: Any, start: Any, count: Any, rate: Any) -> tuple[float, float]:
    """The sums of w = exp(-rate * excess) and of w * values, over one row's stretch."""
    total = weighted = excess.dtype.type(0)
    rate = excess.dtype.type(rate)
    for n in range(np.uint64(start), np.uint64(start + count)):
        x = rate * excess[n]
        weight = excess.dtype.type(_decay32(np.float32(x)) if excess.itemsize == 4 else np.exp(-x))
        total += weight
        weighted += weight * values[n]
    return float(total), float(weighted)


@inlined
def _squared_distances(columns: Floats, point: Floats, out: Floats) -> None:
    out[:] = 0
    for j in range(len(columns)):
        for n in range(len(out)):
            out[n] += (columns[j, n] - point[j]) ** 2


@compiled
def regress(
    columns: Floats, y: Floats, points: Floats, width: float, relative: bool, leave_out: bool
) -> Floats:
    """The mean of y weighted by exp(-d / (2 bandwidth)) at each point (paper B, Eq. 3).

    The bandwidth is `width`, or with `relative` that times the point's mean d (Eq. 9).
    With `leave_out`, point m is training row m and does not help to predict itself (Eq. 4).
    """
    estimates = np.empty(len(points))
    d = np.empty(len(y))
    for m in range(len(points)):
        _squared_distances(columns, points[m], d)
        bandwidth = width * (d.sum() / (len(y) - leave_out) if relative else 1.0)
        if leave_out:
            d[m] = np.inf
        d -= d.min()  # the nearest row weighs 1, so the weights cannot all underflow
        total, weighted = _sums(d, y, 0, len(y), 0.5 / max(bandwidth, 1e-300))
        estimates[m] = weighted / total
    return estimates


@compiled
def fit_subsets(columns: Floats, y: Floats, subsets: Subsets, like: Any) -> Floats:
    """The five arrays of an `evidence.Fit`, with a column for each subset.

    `columns` holds the standardised inputs, one per row. `like` is an array of the float type
    to work in.
    """
    rows = len(y) - 1  # the first row has no predecessor
    # Row m's distances to the rows before it, and their settlement less its own, lie end to end
    # in `excess` and `rises`, from starts[m - 1].
    starts = np.zeros(rows + 1, dtype=np.int64)
    starts[1:] = np.cumsum((np.arange(rows) // LANES + 1) * LANES)
    excess = np.full(starts[-1], FAR, dtype=like.dtype)
    rises = np.zeros(starts[-1], dtype=like.dtype)
    for m in range(1, rows + 1):
        rises[starts[m - 1] : starts[m - 1] + m] = y[:m] - y[m]

    power = rows / 2 + 1
    fits = np.empty((5, len(subsets)))
    bits = 1 << np.minimum(np.arange(len(columns)), 62)
    for k in range(len(subsets)):
        log_omega, flat_below = _prepare(columns[(subsets[k] & bits) > 0], excess, rises, starts)
        shift = log_omega.max()  # Omega can underflow, so S is found up to this factor
        omega = np.exp(log_omega - shift)
        u, log_s, log_integral = _integrate(excess, rises, starts, omega, flat_below, power)
        v1, least, curvature = _minimum(u, log_s)
        fits[:, k] = log_omega.sum(), v1, least + shift, curvature, log_integral - power * shift
    return fits


@compiled
def _prepare(columns: Floats, excess: Any, rises: Any, starts: Any) -> tuple[Floats, float]:
    """Fill in (d - min d) / (2 mean d). Give ln Omega, and the v1 below which S is flat."""
    log_omega = np.empty(len(starts) - 1)
    work = np.empty(len(log_omega))
    closest = 1.0
    for m in range(1, len(starts)):
        d, start = work[:m], starts[m - 1]
        _squared_distances(columns, columns[:, m], d)
        nearest, scale = d.min(), 0.5 / max(d.sum() / m, 1e-18)
        for n in range(m):
            # Distances that differ only by rounding are ties, which no bandwidth should split.
            tied = d[n] <= nearest * (1 + 1e-10)
            excess[start + n] = 0.0 if tied else (d[n] - nearest) * scale
            closest = min(closest, 1.0 if tied else (d[n] - nearest) * scale)
        log_omega[m - 1] = math.log(_sums(excess, rises, start, m, 2 / scale)[0]) - 2 * nearest
    return log_omega, max(closest / 12, 1e-14)


@compiled
def _log_s(excess: Any, rises: Any, starts: Any, omega: Floats, log_v1: float) -> float:
    """ln S(v1), the weighted squared error of predicting each row from those before it."""
    rate = math.exp(-log_v1)
    s = 1e-300
    for m in range(len(omega)):
        total, weighted = _sums(excess, rises, starts[m], starts[m + 1] - starts[m], rate)
        s += omega[m] * (weighted / total) ** 2
    return math.log(s)


@compiled
def _integrate(
    excess: Any, rises: Any, starts: Any, omega: Floats, flat_below: float, power: float
) -> tuple[Floats, Floats, float]:
    """ln of the integral of S^-power over v1, with the grid of u = ln v1 and ln S upon it.

    An adaptive trapezoidal rule: each pass halves the steps that could hold a share of the
    integral, until it stops moving, and those beside the least S, until v1 is pinned down.
    """
    low, high = math.log(flat_below), math.log(PRIOR_BOUND)
    u = np.linspace(low, high, int((high - low) / 1.2) + 2)
    log_s = np.array([_log_s(excess, rises, starts, omega, point) for point in u])
    step, log_integral, settled = u[1] - u[0], -np.inf, False
    while True:
        height = u - power * log_s
        peak, least = height.argmax(), log_s.argmin()
        if not settled:
            area = np.exp(height - height[peak])
            total = area[0] + ((area[1:] + area[:-1]) * (u[1:] - u[:-1])).sum() / 2
            previous, log_integral = log_integral, height[peak] + math.log(total)
            resolved = step < 0.35 and area[max(peak - 1, 0) : peak + 2].min() > 0.2
            settled = resolved and abs(log_integral - previous) < 0.02
        if (settled and step < 0.05) or step < 1e-4:
            return u, log_s, log_integral

        floor = height[peak] - 8 - power * step**2 / 8  # a narrow peak can hide within a step
        finer = np.empty((2, 2 * len(u)))
        size = 0
        for i in range(len(u)):
            matters = not settled and max(height[i - 1], height[i]) > floor
            if i and (matters or i - 1 <= least <= i):
                middle = (u[i - 1] + u[i]) / 2
                finer[0, size] = middle
                finer[1, size] = _log_s(excess, rises, starts, omega, middle)
                size += 1
            finer[0, size], finer[1, size] = u[i], log_s[i]
            size += 1
        u, log_s, step = finer[0, :size], finer[1, :size], step / 2


@compiled
def _minimum(u: Floats, log_s: Floats) -> tuple[float, float, float]:
    """v1, ln S and the second derivative of ln S in v1 (NaN if flat or on a bound) at least S.

    They come from the parabola through the least grid point and its two neighbours.
    """
    i = log_s.argmin()
    if i == len(u) - 1:
        return PRIOR_BOUND, log_s[i], np.nan
    if log_s[0] - log_s[i] < 1e-6:
        return math.exp(u[0]), log_s[i], np.nan
    before = (log_s[i] - log_s[i - 1]) / (u[i] - u[i - 1])
    after = (log_s[i + 1] - log_s[i]) / (u[i + 1] - u[i])
    bend = 2 * (after - before) / (u[i + 1] - u[i - 1])
    vertex = (u[i - 1] + u[i]) / 2 - before / bend
    return math.exp(vertex), log_s[i] - bend * (u[i] - vertex) ** 2 / 2, bend / math.exp(2 * vertex)
