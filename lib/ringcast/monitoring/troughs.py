"""Cross-sections as Peck's trough, S(y) = S_max exp(-(y - c)^2 / (2 i^2))."""

import numpy as np
import pandas as pd
from scipy.optimize import least_squares, leastsq
from scipy.special import stdtrit

from ringcast.arrays import Floats, Rows

USUAL_WIDTH_M = 7.0
WIDTH_DOUBT, CENTRE_DOUBT_M = 0.7, 4.0  # of log i and c, before any section is seen
LEAST_SPREAD = (0.2, 0.03)  # of c in m and of log i, from one section to the next
SHAPE_DOUBT = 0.015  # as a share of each measure, since no real trough is exactly Peck's
LEAST_DEPTH = 5  # in noise deviations; a shallower trough has no shape to tell
MEASURES = ("deepest_mm", "centre_m", "width_m", "volume_loss_pct", "steepest_slope")
COLUMNS = [*MEASURES, *(f"{name}_{end}" for name in MEASURES for end in ("lower", "upper"))]


def gaussian(offset_m: Floats, centre_m: float, width_m: float) -> Floats:
    """The trough's share of its depth at each offset."""
    return np.exp(-0.5 * ((offset_m - centre_m) / width_m) ** 2)


def shared_trough(
    section: Rows, offset_m: Floats, mm: Floats, weight: Floats
) -> tuple[float, float]:
    """The centre and the width i, in m, that suit all sections, each at a depth of its own.

    The centre stays on the axis unless there are markers on both of the trough's flanks.

    >>> y = np.array([-9.0, -3, 3, 9])
    >>> np.round(shared_trough(np.zeros(4, int), y, 30 * gaussian(y, 1, 5), np.full(4, 100)), 1)
    array([1., 5.])
    """
    if not offset_m.any():
        return 0.0, USUAL_WIDTH_M
    middle = _middle(offset_m, mm)

    def misfit(x: Floats) -> Floats:
        share = gaussian(
            offset_m, 0 if middle is None else middle + x[0], USUAL_WIDTH_M * np.exp(x[1])
        )
        depth = np.bincount(section, weight * share * mm)
        depth = depth / (np.bincount(section, weight * share**2) + 1e-9)
        prior = x / (CENTRE_DOUBT_M, WIDTH_DOUBT)
        return np.concatenate([np.sqrt(weight) * (mm - depth[section] * share), prior])

    x = least_squares(
        misfit, [0, 0], bounds=([-50, -3], [50, 3]), loss="soft_l1", f_scale=3, ftol=1e-4
    ).x
    return 0.0 if middle is None else float(middle + x[0]), float(USUAL_WIDTH_M * np.exp(x[1]))


def _middle(offset_m: Floats, mm: Floats) -> float | None:
    """Roughly where the trough's centre is, or None if only half of the trough is seen."""
    profile = pd.Series(mm).groupby(offset_m.round()).mean().abs()
    if len(profile) > 2 and max(profile.iloc[[0, -1]]) < 0.8 * profile.max():
        return float(profile.idxmax())
    sides = -offset_m.min(initial=0), offset_m.max(initial=0)
    return 0.0 if min(sides) > max(sides) / 2 else None


def cross_sections(
    points: pd.DataFrame, noise_mm: float, level: float, diameter_m: float | None
) -> pd.DataFrame:
    """Fit a trough at each position that has markers at two offsets or more.

    A section borrows its centre and width from the site, as far as its own markers leave them
    open. So a lost axis marker is estimated from its flanks.

    Parameters:
        points: `position`, `offset_m` and `mm`, with settlement positive.
        noise_mm: A reading's standard deviation.
        level: The probability that each band should hold.
        diameter_m: The bore's, for the volume loss.

    Returns:
        By position, `MEASURES`, each with a `_lower` and an `_upper` end, and how many `markers`.
    """
    points = points.dropna().sort_values(["position", "offset_m"])
    points = points[points.groupby("position")["offset_m"].transform("nunique") > 1]
    section, offset, mm = pd.factorize(points["position"])[0], points["offset_m"], points["mm"]
    weight = np.full(len(points), noise_mm**-2)
    shared = shared_trough(section, offset.to_numpy(), mm.to_numpy(), weight)
    one_sided = _middle(offset.to_numpy(), mm.to_numpy()) is None
    bore_m2 = np.pi * diameter_m**2 / 4 if diameter_m else np.nan
    sections = {
        at: rows.to_numpy(float) for at, rows in points.groupby("position")[["offset_m", "mm"]]
    }

    def fitted(spread: Floats) -> pd.DataFrame:
        spread = np.where([one_sided, False], 1e-3, spread)
        rows = [_section(s, shared, spread, noise_mm, level, bore_m2) for s in sections.values()]
        table = pd.DataFrame(rows, pd.Index([*sections], name="position"), COLUMNS, dtype=float)
        return table.assign(markers=points.groupby("position").size())

    free = fitted(np.array([CENTRE_DOUBT_M, WIDTH_DOUBT]))
    telling = free[free["markers"] >= 3].dropna(subset="width_m")
    if len(telling) < 3:
        return free
    apart = telling["centre_m"] - shared[0], np.log(telling["width_m"] / shared[1])
    return fitted(np.maximum(2 * np.median(np.abs(apart), axis=1), LEAST_SPREAD))


def _section(
    points: Floats,
    shared: tuple[float, float],
    spread: Floats,
    noise_mm: float,
    level: float,
    bore_m2: float,
) -> Floats:
    """One row of `COLUMNS`. The bands carry the fit's covariance through each measure."""
    offset, mm = points.T

    def measures(x: Floats) -> Floats:
        width = np.exp(x[2])
        volume_m2 = np.sqrt(2 * np.pi) * width * x[0] / 1000
        slope = abs(x[0]) / 1000 / width * np.exp(-0.5)
        return np.array([x[0], x[1], width, 100 * volume_m2 / bore_m2, slope])

    def misfit(x: Floats) -> Floats:
        residual = x[0] * gaussian(offset, x[1], np.exp(x[2])) - mm
        return np.concatenate([residual / noise_mm, (x[1:] - start[1:]) / spread])

    def jacobian(x: Floats, noise: float = noise_mm) -> Floats:
        width = np.exp(x[2])
        share, out = gaussian(offset, x[1], width) / noise, (offset - x[1]) / width
        slopes = np.array([share, x[0] * share * out / width, x[0] * share * out**2])
        return np.concatenate([slopes.T, np.eye(3)[1:] / spread[:, None]])

    share = gaussian(offset, *shared)
    start = np.array([share @ mm / (share @ share + 1e-6), shared[0], np.log(shared[1])])
    shallow = np.abs(mm).max() < LEAST_DEPTH * noise_mm
    x = leastsq(misfit, start, Dfun=jacobian, ftol=1e-6, full_output=True)[0]
    # Misfit beyond the survey's noise widens the bands; the noise counts as three readings.
    freedom = max(len(mm) - 3, 0) + 3
    weighed = jacobian(x, noise_mm * np.sqrt(max(((misfit(x) ** 2).sum() + 3) / freedom, 1)))
    covariance = np.linalg.pinv(weighed.T @ weighed)
    best = measures(x)
    slopes = np.array([measures(x + step) - best for step in 1e-6 * np.eye(3)]) / 1e-6
    deviation = np.sqrt(np.einsum("am,ab,bm->m", slopes, covariance, slopes))
    deviation = np.hypot(deviation, SHAPE_DOUBT * best)
    if shallow:
        best[1:3] = np.nan
    reach = stdtrit(freedom, (1 + level) / 2) * deviation
    return np.r_[best, np.column_stack([best - reach, best + reach]).ravel()]
