"""The default forecaster, `ringcast`: a blend of Kalman filters with sparse input effects.

It takes in one reading at a time, so it cannot see ahead, and its cost is linear in the readings.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ringcast import bands
from ringcast.drive import Drive
from ringcast.effects import Effects
from ringcast.errors import InputError
from ringcast.kalman import BANK, ROBUST, Filters
from ringcast.model import Floats
from ringcast.parallel import progress

# Prior shares of an input's forms: at its ring, squared, and one, two and three rings earlier.
FORMS = np.array([0.5, 0.15, 0.15, 0.1, 0.1])
MOST_CANDIDATES = 400
HORIZONS = np.arange(1, 13)  # readings ahead at which errors are tracked
MEMORY = 0.98  # the weight that a past error keeps at each later reading
TRUST = 1.5  # how sharply past errors separate the members
OUTLIER = 3.0  # a robust filter distrusts a surprise beyond this many usual ones
WILD = 0.5  # an input is held back this many 1-99% spans outside that span
WIDENING = 0.5  # of the band, for an input that lies a whole range outside its range


class Ringcast:
    """Forecasts from one drive, as they stand after each reading.

    Every filter of the bank is a member twice, with and without input effects. Members are
    weighted by their discounted errors. The band's scale is the blend's own recent error at the
    same distance.
    """

    def __init__(self, drive: Drive) -> None:
        self.distance, self.read = drive.distance, np.flatnonzero(drive.settlement.notna())
        self.position, self.inputs = drive.position, drive.inputs.to_numpy(dtype=float)
        if (count := self.inputs.shape[1]) > MOST_CANDIDATES:
            limit = f"The default model takes at most {MOST_CANDIDATES} inputs, not {count:,}."
            raise InputError(f"{limit} Choose some with --inputs or --ignore.")
        forms = FORMS[: MOST_CANDIDATES // max(count, 1)]
        self.low, self.high = (bound.accumulate(self.inputs) for bound in (np.fmin, np.fmax))
        values, cut_off = (
            np.hstack(each[: len(forms)]) for each in _forms(drive.inputs, self.read[:5][-1] + 1)
        )
        self.table, self.cut_off = np.column_stack([drive.settlement, values]), cut_off
        self.filters = Filters(self.table[self.read[0]])
        self.effects = Effects(len(BANK), count, forms)
        self.errors = bands.ErrorScale(len(HORIZONS))
        self.loss, self.usual = np.zeros((2, len(BANK))), np.zeros(len(BANK))
        self.last, self.gap, self.weight, self.recent = self.read[0], 1.0, 0.0, 0.0

    def replay(self, numbers: range = range(0), lead: int = 1) -> pd.DataFrame:
        """Take in every reading. Gives the forecasts made on the way of the readings `numbers`."""
        wanted = (self.read[[n + lead]] for n in self._learn() if n + lead in numbers)
        table = [np.concatenate(self.forecast(row)) for row in wanted]
        return pd.DataFrame(table, self.position[self.read[numbers]], ["forecast_mm", "scale_mm"])

    def _learn(self) -> Iterator[int]:
        """Take in the readings in turn, yielding the number of each once it is known."""
        pending = np.full((len(self.read) + len(HORIZONS), len(HORIZONS), 3), np.nan)
        for number, row in enumerate(progress(self.read[1:], "readings"), 1):
            forecast, spread, doubt = pending[number].T
            self.errors.add(np.maximum(np.abs(self.table[row, 0] - forecast) - doubt, 0) / spread)
            self.gap = float(np.median(np.diff(self.distance[self.read[: number + 1][-25:]])))
            self._take(row)
            coming = self.read[number + 1 :][: len(HORIZONS)]
            ahead, (forecast, growth, doubt) = HORIZONS[: len(coming)], self._blend(coming)
            spread = growth[len(HORIZONS) :] * self._widening(coming)
            pending[number + ahead, ahead - 1] = np.column_stack([forecast, spread, doubt])
            yield number

    def forecast(self, rows: np.ndarray) -> tuple[Floats, Floats]:
        """For later rows: the forecast, and the mean absolute error to expect, in mm."""
        forecast, growth, doubt = self._blend(rows)
        whole, growth = np.split(growth, [len(HORIZONS)])
        checked = np.fmax.accumulate(self.errors.scales() * whole)  # further is never easier
        steps, seen = self.steps(rows), int(np.count_nonzero(self.errors.counts)) or 1
        # Past the distances at which errors were seen, the filters say how the error grows.
        beyond = np.maximum(growth / whole[seen - 1], 1)
        usual = np.interp(steps, HORIZONS[:seen], checked[:seen]) * beyond
        return forecast, usual * self._widening(rows) + doubt

    def steps(self, rows: np.ndarray) -> Floats:
        """How far rows lie past the last reading, in usual gaps between readings."""
        return (self.distance[rows] - self.distance[self.last]) / self.gap

    def outside(self, rows: np.ndarray) -> Floats:
        """How far each input lies outside its range so far, in such ranges, up to 2."""
        low, high = self.low[self.last], self.high[self.last]
        beyond = np.fmax(np.fmax(low - self.inputs[rows], self.inputs[rows] - high), 0)
        return beyond / np.fmax(high - low, beyond / 2 + 1e-300)

    def _widening(self, rows: np.ndarray) -> Floats:
        return 1 + WIDENING * self.outside(rows).max(axis=1, initial=0)

    def _take(self, row: int) -> None:
        surprise, variance = self.filters.advance(self.steps(np.array([row])), self.table[row])
        explained = (surprise[:, 1:] * self.effects.coefficients).sum(axis=1)
        errors = np.abs([surprise[:, 0], surprise[:, 0] - explained])
        standard = errors[1] / np.sqrt(variance)
        distrust = np.zeros_like(variance)
        if self.weight > 2:
            usual = self.usual / self.weight + bands.FINEST_MM
            variance = variance * np.where(ROBUST, np.maximum(standard / (OUTLIER * usual), 1), 1)
            # A wild input may be a glitch, so its row says little about the effects.
            distrust = (np.abs(self.effects.coefficients) @ self.cut_off[row] / usual) ** 2
        self.filters.absorb(surprise, variance)
        self.effects.add(surprise / np.sqrt(variance + distrust)[:, None])
        # Errors count relative to their time, so that one rough patch does not decide the weights.
        self.recent += (np.median(errors) - self.recent) * (0.2 if self.weight else 1)
        self.loss = MEMORY * self.loss + errors / (self.recent + bands.FINEST_MM)
        self.usual = MEMORY * self.usual + standard
        self.weight, self.last = MEMORY * self.weight + 1, row

    def _blend(self, rows: np.ndarray) -> tuple[Floats, Floats, Floats]:
        """The forecast for `rows`; the error's growth at `HORIZONS` and then at `rows`; and half
        of what the inputs that were held back would have added, in mm.
        """
        reads, variance = self.filters.ahead(np.r_[HORIZONS, self.steps(rows)])
        reads, state = reads[:, len(HORIZONS) :], self.filters.state
        coefficients = self.effects.coefficients
        plain = (reads @ state[:, :, :1])[..., 0]
        expected = (reads @ (state[:, :, 1:] @ coefficients[:, :, None]))[..., 0]
        members = np.array([plain, plain + coefficients @ self.table[rows, 1:].T - expected])
        shares = ((self.loss.min() + 1e-9) / (self.loss + 1e-9)) ** (TRUST * self.weight)
        shares /= shares.sum()
        growth = np.sqrt(shares.sum(axis=0) @ (variance / variance[:, :1]))
        doubt = shares[1] @ np.abs(coefficients) @ self.cut_off[rows].T / 2
        return np.einsum("ij,ijk->k", shares, members), np.maximum(growth, 1), doubt


def _forms(inputs: pd.DataFrame, early: int) -> tuple[list[Floats], list[Floats]]:
    """The inputs in each of `FORMS`, and how much was cut off each to hold a wild value back.

    They are taken about the median of their `early` rows, or else about their first value.
    """
    centred = inputs - inputs.iloc[:early].median().fillna(inputs.bfill().iloc[0])
    # Rounded inward, so that the one or two most extreme values never set the span.
    inward = ((0.01, "higher"), (0.99, "lower"))
    low, high = (centred.expanding(10).quantile(*each).to_numpy(dtype=float) for each in inward)
    reach = np.where(high > low, WILD * (high - low), np.nan)
    given, rows = centred.fillna(0).to_numpy(dtype=float), np.arange(len(inputs))
    x = np.fmax(np.fmin(given, high + reach), low - reach)
    cut_off = np.abs(given - x)

    def lagged(table: Floats) -> list[Floats]:
        return [table[np.maximum(rows - lag, 0)] for lag in range(1, len(FORMS) - 1)]

    return [x, x**2, *lagged(x)], [cut_off, 2 * np.abs(x) * cut_off, *lagged(cut_off)]


def forecaster(drive: Drive, rows: range, lead: int, seed: int) -> pd.DataFrame:
    """The default model under the forecast protocol."""
    return Ringcast(drive).replay(rows, lead)
