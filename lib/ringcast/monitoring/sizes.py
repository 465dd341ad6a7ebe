"""How far each marker will settle in all, judged from the other markers."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from ringcast.arrays import Floats, Rows
from ringcast.monitoring.records import Records
from ringcast.monitoring.troughs import gaussian, shared_trough

USUAL_SIZE_MM, SIZE_DOUBT_MM = 10.0, 15.0  # before any marker has settled
# The correlation length in m; and the spread along the drive and of one marker, over the mean size.
GRID = np.array(list(product((15, 50, 150), (0.1, 0.2, 0.4, 0.8), (0.04, 0.1, 0.2, 0.4)))).T
GRID_LOG_PRIOR = -0.5 * (np.log(GRID.T / (50, 0.3, 0.15)) ** 2).sum(axis=1)
FLANK_SHARE = 0.15  # of a marker's own spread that stays where the trough has died away


@dataclass(frozen=True, eq=False)
class Normal:
    """A normal distribution for each marker, in mm."""

    mean: Floats
    variance: Floats

    def given(self, own: "Normal") -> "Normal":
        """This distribution, updated by what the markers' own readings say."""
        gain = self.variance / (self.variance + own.variance)
        return Normal(self.mean + gain * (own.mean - self.mean), (1 - gain) * self.variance)


def lines(records: Records) -> Rows:
    """A number for each line of markers along the drive: by offset, or else by a name's ending."""
    ending = records.names.astype(str).str.extract(r"[-_.](\w+)$", expand=False).fillna("")
    in_arrays = pd.Series(records.along_m).dropna().duplicated().any()
    by_name = pd.factorize(ending)[0] if in_arrays else 0
    key = np.where(np.isnan(records.offset_m), by_name + 0.5, records.offset_m.round())
    return np.unique(key, return_inverse=True)[1]


def from_neighbours(records: Records, own: Normal, baseline_mm: Floats) -> Normal:
    """Each marker's size as all the others foretell it.

    size = T(offset) S(x) + a part of the marker's own. T is Peck's trough, corrected for each
    line, and S is an Ornstein-Uhlenbeck process along the drive, averaged over `GRID`.
    """
    placed = ~np.isnan(records.along_m)
    if not placed.any():
        return Normal(np.full(len(placed), USUAL_SIZE_MM), np.full(len(placed), SIZE_DOUBT_MM**2))
    along = np.where(placed, records.along_m, np.nanmin(records.along_m) - 1e4)
    places, section = np.unique(along, return_inverse=True)
    weight = 1 / (own.variance + 1)
    line = lines(records)
    share = _across(records.offset_m, section, line, own.mean, weight)
    share = share * _as_first_tunnel(section, line, baseline_mm, own.mean, share, weight)

    # Each section counts once towards the mean, however many markers it has.
    precision = np.bincount(section, weight * share**2) + 1e-12
    depth = np.bincount(section, weight * share * own.mean) / precision
    usual = np.sqrt(np.average(np.minimum(depth**2, 1e4), weights=np.minimum(precision, 0.2))) + 1
    counts = 1 / (1 / precision + (0.3 * usual) ** 2)
    doubt = 1 / (counts.sum() + SIZE_DOUBT_MM**-2)
    mean = doubt * (counts @ depth + USUAL_SIZE_MM / SIZE_DOUBT_MM**2)
    scale = np.sqrt(mean**2 + doubt + 1)

    length, spread, nugget = GRID
    nugget = (scale * nugget * (FLANK_SHARE + share[:, None])) ** 2
    noise = own.variance[:, None] + nugget
    excess = (own.mean - mean * share)[:, None]
    # Clipped, so that one wild marker does not carry its neighbours with it.
    excess = np.clip(excess, -3 * (scale + np.sqrt(noise)), 3 * (scale + np.sqrt(noise)))
    told = np.stack([share[:, None] ** 2 / noise, share[:, None] * excess / noise], axis=1)
    at_section = np.zeros((len(places), *told.shape[1:]))
    np.add.at(at_section, section, told)
    variance = (scale * spread) ** 2 + doubt
    behind, evidence = _sweep(places, at_section, length, variance)
    ahead, _ = _sweep(-places[::-1], at_section[::-1], length, variance)
    precision, pull = ((behind + ahead[::-1] + at_section)[section] - told).swapaxes(0, 1)
    precision = precision - 1 / variance

    evidence += GRID_LOG_PRIOR - 0.5 * (np.log(noise) + excess**2 / noise).sum(axis=0)
    chance = np.exp(evidence - evidence.max())
    chance /= chance.sum()
    size = share * (mean + (pull / precision) @ chance)
    return Normal(size, (share[:, None] ** 2 / precision + nugget) @ chance)


def _sweep(places: Floats, told: Floats, length: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """A Kalman filter along the drive: what the sections before each say of it, and the evidence.

    Both `told` and the result hold a precision and a precision times a mean for each section.
    """
    before = np.empty_like(told)
    mean, doubt = np.zeros_like(variance), variance
    for k, kept in enumerate(np.exp(-np.diff(places, prepend=-np.inf)[:, None] / length)):
        mean, doubt = kept * mean, variance + kept**2 * (doubt - variance)
        before[k] = 1 / doubt, mean / doubt
        precision, pull = before[k] + told[k]
        mean, doubt = pull / precision, 1 / precision
    prior, posterior = (p[:, 1] ** 2 / p[:, 0] - np.log(p[:, 0]) for p in (before, before + told))
    return before, 0.5 * (posterior - prior).sum(axis=0)


def _across(offset: Floats, section: Rows, line: Rows, mm: Floats, weight: Floats) -> Floats:
    """Each marker's share of its section's deepest settlement."""
    offset = np.nan_to_num(offset)
    peck = gaussian(offset, *shared_trough(section, offset, mm, weight))
    share = peck
    for _ in range(4):
        depth = np.bincount(section, weight * share * mm)
        depth = (depth / (np.bincount(section, weight * share**2) + 1e-3))[section]
        pull = np.bincount(line, weight * depth * (mm - depth * peck))
        share = np.maximum(peck + (pull / (np.bincount(line, weight * depth**2) + 100))[line], 0)
        share = share * peck.max() / max(share.max(), 1e-9)
    return share


def _as_first_tunnel(
    section: Rows, line: Rows, baseline: Floats, mm: Floats, share: Floats, weight: Floats
) -> Floats:
    """A factor on each size, as far as this drive has been deep where an earlier one was."""
    usual = pd.Series(baseline).groupby(line).transform("mean").to_numpy()
    known = np.nan_to_num(usual * (baseline - usual)), np.where(np.isnan(baseline), 0, usual**2)
    # The 25 mm2 leaves a baseline of mere noise without effect.
    deeper = (np.bincount(section, known[0]) / (np.bincount(section, known[1]) + 25))[section]
    expected = share * ((weight * share) @ mm) / ((weight * share) @ share + 1e-9)
    effect = expected * deeper
    slope = (weight * effect) @ (mm - expected) / ((weight * effect) @ effect + 20)
    return np.maximum(1 + np.clip(slope, 0, 1) * deeper, 0.1)
