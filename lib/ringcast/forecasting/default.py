"""The default forecaster, `ringcast`: a blend of Kalman filters with sparse input effects.

It takes in one reading at a time, so it cannot see ahead, and its cost is linear in the readings.
"""

from collections.abc import Iterator, Sequence
from statistics import median, median_low

import numpy as np
import pandas as pd

from ringcast.arrays import Floats, Rows
from ringcast.drive import Drive
from ringcast.forecasting import bands
from ringcast.forecasting.candidates import Candidates
from ringcast.forecasting.effects import Effects
from ringcast.forecasting.kalman import BANK, ROBUST, Filters
from ringcast.parallel import progress

HORIZONS = np.arange(1, 13)  # readings ahead at which errors are tracked
EARLY = 5  # readings before any forecast, which set the inputs' centre and the first gap
MEMORY = 0.98  # the weight that a past error keeps at each later reading
RECENT = 0.2  # the share of the latest reading in the recent error
TRUST = 1.5  # how sharply past errors separate the members
OUTLIER = 3.0  # usual surprises
KEPT_AT_A_CHANGE = 0.1  # of the members' record, which was earned on other ground
MOST_WITHHELD = 3.0  # the effect of a wild input, in spans of the readings so far
WIDENING = 0.5  # of the band, for an input that lies a whole range outside its range


class Ringcast:
    """Forecasts from one drive, as they stand after each reading.

    Every filter of the bank is a member twice, with and without input effects. Members are
    weighted by their discounted errors. The band's scale is the blend's own recent error at the
    same distance.
    """

    def __init__(self, drive: Drive) -> None:
        self.distance, self.read = drive.distance, np.flatnonzero(drive.settlement.notna())
        self.position, self.y = drive.position, drive.settlement.to_numpy()
        self.span = (drive.settlement.cummax() - drive.settlement.cummin()).to_numpy()
        self.candidates = Candidates(drive.inputs, early=self.read[:EARLY][-1] + 1)
        self.filters = Filters(np.r_[self.y[self.read[0]], self.candidates.learn(self.read[0])[0]])
        self.effects = Effects(len(BANK), drive.inputs.shape[1], self.candidates.forms)
        self.errors = bands.ErrorScale(len(HORIZONS))
        self.last = self.read[0]  # the row of the latest reading taken in
        self.gap = usual_gap(np.diff(self.distance[self.read[:EARLY]]).tolist())
        self.loss = np.zeros((2, len(BANK)))  # each filter's, without inputs and with them
        self.usual = np.zeros(len(BANK))  # its summed standardised surprises
        self.record = self.weight = 0.0  # discounted counts of the readings in those two
        self.side = np.zeros(len(BANK))  # the sign of its last surprise, if that was an outlier
        self.recent = 0.0  # the members' median error of late, in mm

    def replay(self, numbers: range = range(0), lead: int = 1) -> pd.DataFrame:
        """Take in every reading, and forecast those of `numbers` from `lead` readings before."""
        wanted = (self.read[[n + lead]] for n in self._learn() if n + lead in numbers)
        table = [np.concatenate(self.forecast(row)) for row in wanted]
        return pd.DataFrame(table, self.position[self.read[numbers]], ["forecast_mm", "scale_mm"])

    def _learn(self) -> Iterator[int]:
        """Take in the readings in turn, yielding the number of each once it is known."""
        pending = np.full((len(self.read) + len(HORIZONS), len(HORIZONS), 3), np.nan)
        gaps = np.diff(self.distance[self.read]).tolist()
        for number, row in enumerate(progress(self.read[1:], "readings"), 1):
            forecast, spread, doubt = pending[number].T
            self.errors.add(np.maximum(np.abs(self.y[row] - forecast) - doubt, 0) / spread)
            self._respace(gaps[max(number - 24, 0) : max(number, EARLY - 1)])
            self._take(row)
            coming = self.read[number + 1 :][: len(HORIZONS)]
            forecast, growth, doubt = self._blend(coming)
            ahead, spread = HORIZONS[: len(coming)], growth * self._widening(coming)
            pending[number + ahead, ahead - 1] = np.column_stack([forecast, spread, doubt])
            yield number

    def forecast(self, rows: np.ndarray) -> tuple[Floats, Floats]:
        """For later rows: the forecast, and the mean absolute error to expect, in mm."""
        forecast, growth, doubt = self._blend(rows)
        whole = self._growth(HORIZONS)
        checked = np.fmax.accumulate(self.errors.scales() * whole)  # further is never easier
        steps, seen = self.steps(rows), int(np.count_nonzero(self.errors.counts)) or 1
        # Past the distances at which errors were seen, the filters say how the error grows.
        beyond = np.maximum(growth / whole[seen - 1], 1)
        usual = np.interp(steps, HORIZONS[:seen], checked[:seen]) * beyond
        # A reading that was taken for a blunder may be real, so the 90% band must reach it.
        last, fitted = self.y[self.last], self._blend(np.array([self.last]))[0]
        discounted = np.minimum(np.abs(last - forecast), 1.5 * np.abs(last - fitted)) / 2
        return forecast, np.maximum(usual * self._widening(rows) + doubt, discounted)

    def steps(self, rows: np.ndarray) -> Floats:
        """How far rows lie past the last reading, in usual gaps between readings."""
        return (self.distance[rows] - self.distance[self.last]) / self.gap

    def _widening(self, rows: np.ndarray) -> Floats:
        return 1 + WIDENING * self.candidates.outside(rows, self.last).max(axis=1, initial=0)

    def _respace(self, gaps: list[float]) -> None:
        """Carry what was learnt over to another usual gap, once two in three `gaps` differ."""
        longer, shorter = sum(gap > self.gap for gap in gaps), sum(gap < self.gap for gap in gaps)
        if 3 * max(longer, shorter) > 2 * len(gaps):
            gap = usual_gap(gaps)
            variance = self.filters.ahead(np.array([1, gap / self.gap]))[1]
            growth = variance[:, 1] / variance[:, 0]
            self.errors.stretch(np.sqrt(self._shares().sum(axis=0) @ growth))
            self.filters.stretch(gap / self.gap)
            self.usual, self.gap = self.usual * np.sqrt(growth), gap

    def _take(self, row: int) -> None:
        values, cut_off = self.candidates.learn(row)
        seen = np.concatenate([[self.y[row]], values])
        surprise, variance = self.filters.advance(self.steps(np.array([row])), seen)
        explained = (surprise[:, 1:] * self.effects.coefficients).sum(axis=1)
        errors = np.abs([surprise[:, 0], surprise[:, 0] - explained])
        standard = errors[1] / np.sqrt(variance)
        distrust = np.zeros_like(variance)
        if self.weight > 2:
            usual = self.usual / self.weight + bands.FINEST_MM
            size = np.sign(surprise[:, 0] - explained) * standard / usual
            variance = self._weighed(size, variance)
            # A wild input may be a glitch, so its row says little about the effects.
            distrust = (np.abs(self.effects.coefficients) @ cut_off / usual) ** 2
        self.filters.absorb(surprise, variance)
        self.effects.add(surprise / np.sqrt(variance + distrust)[:, None])
        # Errors count relative to their time, so that one rough patch does not decide the weights.
        self.recent += (median(errors.ravel().tolist()) - self.recent) * (
            RECENT if self.weight else 1
        )
        self.loss = MEMORY * self.loss + errors / (self.recent + bands.FINEST_MM)
        self.record = MEMORY * self.record + 1
        self.usual = MEMORY * self.usual + standard
        self.weight, self.last = MEMORY * self.weight + 1, row

    def _weighed(self, size: Floats, variance: Floats) -> Floats:
        """The variance to give a surprise of `size` usual ones.

        One outlier may be a blunder. A second on the same side means that the ground has changed.
        """
        side = np.sign(size) * (np.abs(size) > OUTLIER)
        again, self.side = side * self.side > 0, side
        if again.any() and self._shares().sum(axis=0) @ again > 0.5:
            self.loss, self.record = KEPT_AT_A_CHANGE * self.loss, KEPT_AT_A_CHANGE * self.record
        doubted = np.where(ROBUST, np.maximum(np.abs(size) / OUTLIER, 1), 1)
        jump = self.filters.loosen(again * variance * (size**2 - 1))
        return np.where(again, variance + jump, variance * doubted)

    def _shares(self) -> Floats:
        """Each filter's weight in the blend, without input effects and with them."""
        shares = ((self.loss.min() + 1e-9) / (self.loss + 1e-9)) ** (TRUST * self.record)
        return shares / shares.sum()

    def _growth(self, steps: Floats | Rows) -> Floats:
        """The error that the filters expect at each distance, over that at one usual gap."""
        variance = self.filters.ahead(np.concatenate([[1], steps]))[1]
        growth = self._shares().sum(axis=0) @ (variance[:, 1:] / variance[:, :1])
        return np.sqrt(np.maximum(growth, 1))

    def _blend(self, rows: np.ndarray) -> tuple[Floats, Floats, Floats]:
        """The forecast for `rows` in mm, the error's growth there, and half of what the inputs
        that are in doubt could add, in mm.
        """
        steps, shares = self.steps(rows), self._shares()
        reads, state = self.filters.ahead(steps)[0], self.filters.state
        coefficients = self.effects.coefficients
        plain = (reads @ state[:, :, :1])[..., 0]
        expected = (reads @ (state[:, :, 1:] @ coefficients[:, :, None]))[..., 0]
        values, cut_off = self.candidates.at(rows)
        members = np.array([plain, plain + coefficients @ values.T - expected])
        most = MOST_WITHHELD * self.span[self.last]
        doubt = shares[1] @ np.minimum(np.abs(coefficients) @ cut_off.T, most) / 2
        return np.einsum("ij,ijk->k", shares, members), self._growth(steps), doubt


def usual_gap(gaps: Sequence[float]) -> float:
    """The median gap in rings, metres or days, less any so short that they are check readings.

    >>> usual_gap([0.01, 1.0, 0.01, 1.0, 0.01]), usual_gap([1, 1, 1, 1, 90])
    (1.0, 1)
    """
    long = sorted(gaps)[3 * len(gaps) // 4]
    return median_low(gap for gap in gaps if gap > long / 8)


def forecaster(drive: Drive, rows: range, lead: int, seed: int) -> pd.DataFrame:
    """The default model under the forecast protocol."""
    return Ringcast(drive).replay(rows, lead)
