"""The default forecaster, `ringcast`: a blend of Kalman filters with sparse input effects.

It takes in one reading at a time, so it cannot see ahead, and its cost is linear in the readings.
The blend is a forecast combination by discounted errors (Bates and Granger 1969, The combination
of forecasts). Outliers are downweighted as in Huber's estimator, and a change of ground inflates
the state's variance (West and Harrison 1997, Bayesian Forecasting and Dynamic Models).
"""

from collections.abc import Sequence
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

EARLY = 5  # readings before any forecast, which set the inputs' centre and the first gap
RECENT_GAPS = 24  # that decide the usual one
FORGETTING = 0.98  # the weight that a past error keeps at each later reading
SMOOTHING = 0.2  # the share of the latest reading in the members' typical error
SHARPNESS = 1.5  # how strongly past errors separate the members
OUTLIER_THRESHOLD = 3.0  # in mean absolute innovations
KEPT_AT_A_CHANGE = 0.1  # of the members' record, which was earned on other ground
DECISIVE_ODDS = 100  # for an effect, before it is extrapolated
MOST_DOUBT = 3.0  # in ranges of the settlement, since a glitch in an input can have any size
OVERSHOOT = 1.5  # if a discounted reading is real, the next may lie this many times as far out
COLLAPSE = 2.0  # what losing all support may add, in the largest readings so far


class Ringcast:
    """Forecasts from one drive, as they stand after each reading.

    Every filter of the bank is a member twice, with and without input effects, and is weighted by
    its discounted errors. No member lets less support give a shallower forecast.

    Parameters:
        drive: The readings, and the inputs at every position that is to be forecast.
    """

    def __init__(self, drive: Drive) -> None:
        self.distance, self.read = drive.distance, np.flatnonzero(drive.settlement.notna())
        self.position, self.y = drive.position, drive.settlement.to_numpy()
        self.downward = drive.downward
        self.lowest, self.highest = np.fmin.accumulate(self.y), np.fmax.accumulate(self.y)
        self.candidates = Candidates(drive, early=self.read[:EARLY][-1] + 1)
        signs = -float(drive.downward) * self.candidates.support
        self.effects = Effects(len(BANK), signs, self.candidates.priors)
        self.deepening = np.zeros_like(self.effects.signs)  # see `Candidates.at`
        self.last = self.read[0]  # the row of the latest reading taken in
        self.filters = Filters(self._meet(self.last)[0])
        self.errors = bands.Calibration()
        self.gap = usual_gap(np.diff(self.distance[self.read[:EARLY]]).tolist())
        self.loss = np.zeros((2, len(BANK)))  # each filter's, without inputs and with them
        self.weights = np.full_like(self.loss, 1 / self.loss.size)
        self.innovation_sum = np.zeros(len(BANK))  # absolute and standardised
        self.loss_count = self.innovation_count = 0.0  # discounted, like the two sums
        self.outlier_side = np.zeros(len(BANK))  # the sign of the last innovation, if an outlier
        self.typical_error = 0.0  # the members' median of late, in mm
        self.residual = 0.0  # how far the blend stayed from the last reading, in mm

    def replay(self, numbers: range = range(0), lead: int = 1) -> pd.DataFrame:
        """Take in every reading, and forecast those of `numbers` from `lead` readings before.

        Returns:
            By position, `forecast_mm` and `scale_mm`, as `forecast` gives them.
        """
        gaps, table = np.diff(self.distance[self.read]).tolist(), []
        for number, row in enumerate(progress(self.read[1:], "readings"), 1):
            self._respace(gaps[max(number - RECENT_GAPS, 0) : max(number, EARLY - 1)])
            self._take(row)
            if number + 1 == len(self.read):
                break
            # One pass serves the next reading, which calibrates the band, and the one asked for.
            rows = self.read[[number + 1, min(number + lead, len(self.read) - 1)]]
            prediction = self._predict(rows)
            if number + lead in numbers:
                table.append((prediction.mean[1], self.errors.scale(prediction)[1]))
            self.errors.learn(prediction, self.y[rows[0]])
        return pd.DataFrame(table, self.position[self.read[numbers]], ["forecast_mm", "scale_mm"])

    def forecast(self, rows: Rows) -> tuple[Floats, Floats]:
        """Forecast from the readings that were taken in.

        Parameters:
            rows: Row numbers of the drive, past the last of those readings.

        Returns:
            The settlement in mm, and the mean absolute error to expect in mm.
        """
        prediction = self._predict(rows)
        return prediction.mean, self.errors.scale(prediction)

    def steps(self, rows: Rows) -> Floats:
        """How far rows lie past the last reading, in usual gaps between readings."""
        return (self.distance[rows] - self.distance[self.last]) / self.gap

    def _predict(self, rows: Rows) -> bands.Prediction:
        reads, variance = self.filters.ahead(np.concatenate([[1], self.steps(rows)]))
        reads, state, by_filter = reads[:, 1:], self.filters.state, self.weights.sum(axis=0)
        values, unsure = self.candidates.at(rows, self.deepening)

        def effect(coefficients: Floats) -> Floats:
            """What the inputs add, beyond their part in each filter's own forecast."""
            expected = reads @ (state[:, :, 1:] @ coefficients[:, :, None])
            return coefficients @ values.T - expected[..., 0]

        plain = (reads @ state[:, :, :1])[..., 0]
        members = np.concatenate([plain, plain + effect(self.effects.coefficients)])
        mean = self.weights.ravel() @ members
        disagreement = np.sqrt(self.weights.ravel() @ (members - mean) ** 2)
        spread = np.sqrt(np.maximum(by_filter @ (variance[:, 1:] / variance[:, :1]), 1))
        spread *= 1 + self.candidates.excess(rows, self.last).max(axis=1, initial=0) / 2

        low, high = self.lowest[self.last], self.highest[self.last]
        most = MOST_DOUBT * (np.maximum(high, mean) - np.minimum(low, mean))
        shortfall = self.candidates.shortfall(rows, self.last)
        lost = shortfall.sum(axis=1) / max(self.candidates.support.sum(), 1)
        doubt = (
            OVERSHOOT * self.residual  # a reading that was taken for a blunder
            + self.weights[1] @ np.minimum(np.abs(self.effects.coefficients) @ unsure.T, most)
            + np.abs(by_filter @ effect(self.effects.contrary))
            + lost * COLLAPSE * max(-low, high)
        )
        return bands.Prediction(mean, spread, disagreement, doubt)

    def _respace(self, gaps: list[float]) -> None:
        """Carry what was learnt over to another usual gap, once two in three `gaps` differ."""
        longer, shorter = sum(gap > self.gap for gap in gaps), sum(gap < self.gap for gap in gaps)
        if 3 * max(longer, shorter) > 2 * len(gaps):
            gap = usual_gap(gaps)
            variance = self.filters.ahead(np.array([1, gap / self.gap]))[1]
            growth = variance[:, 1] / variance[:, 0]
            self.errors.stretch(np.sqrt(self.weights.sum(axis=0) @ growth))
            self.filters.stretch(gap / self.gap)
            self.innovation_sum, self.gap = self.innovation_sum * np.sqrt(growth), gap

    def _meet(self, row: int) -> tuple[Floats, Floats]:
        """The reading and the candidates at a row, and by how much each candidate may be wrong."""
        values, unsure = self.candidates.at(np.array([row]), self.deepening)
        self.candidates.meet(row)
        return np.concatenate([[self.y[row]], values[0]]), unsure[0]

    def _take(self, row: int) -> None:
        """Update the filters, the effects and the blend by one reading."""
        seen, unsure = self._meet(row)
        step = (self.distance[row] - self.distance[self.last]) / self.gap
        innovation, variance = self.filters.predict(step, seen)
        errors = self._by_member(innovation)
        standardised = errors[1] / np.sqrt(variance)
        input_variance = np.zeros_like(variance)
        if self.innovation_count > 2:
            usual = self.innovation_sum / self.innovation_count + bands.FINEST_MM
            variance = self._robust_variance(standardised / usual, variance)
            # A wild input may be a glitch, so its row says little about the effects.
            input_variance = (np.abs(self.effects.coefficients) @ unsure / usual) ** 2
        self.filters.update(innovation, variance)
        self.effects.add(innovation / np.sqrt(variance + input_variance)[:, None])
        self._reweigh(np.abs(errors))
        self.innovation_sum = FORGETTING * self.innovation_sum + np.abs(standardised)
        self.innovation_count, self.last = FORGETTING * self.innovation_count + 1, row

        residuals = self._by_member(seen - self.filters.state[:, :2].sum(axis=1))
        self.residual = abs(float(np.vdot(self.weights, residuals)))
        by_filter = self.weights.sum(axis=0)
        proven = by_filter @ (self.effects.log_odds > np.log(DECISIVE_ODDS)) > 0.5
        self.deepening = proven * self.downward * np.sign(by_filter @ self.effects.coefficients)

    def _by_member(self, misses: Floats) -> Floats:
        """Each member's error in mm, from each filter's in the settlement and the candidates."""
        explained = (misses[:, 1:] * self.effects.coefficients).sum(axis=1)
        return np.array([misses[:, 0], misses[:, 0] - explained])

    def _robust_variance(self, size: Floats, variance: Floats) -> Floats:
        """The variance to give an innovation of `size` mean absolute ones.

        One outlier may be a blunder. A second on the same side means that the ground has changed.
        """
        side = np.sign(size) * (np.abs(size) > OUTLIER_THRESHOLD)
        changed, self.outlier_side = side * self.outlier_side > 0, side
        if self.weights.sum(axis=0) @ changed > 0.5:
            self.loss *= KEPT_AT_A_CHANGE
            self.loss_count *= KEPT_AT_A_CHANGE
        huber = np.where(ROBUST, np.maximum(np.abs(size) / OUTLIER_THRESHOLD, 1), 1)
        jump = self.filters.inflate(changed * variance * (size**2 - 1))
        return np.where(changed, variance + jump, variance * huber)

    def _reweigh(self, errors: Floats) -> None:
        """Errors count relative to their time, so that one rough patch does not set the weights."""
        share = SMOOTHING if self.innovation_count else 1
        self.typical_error += share * (median(errors.ravel().tolist()) - self.typical_error)
        self.loss = FORGETTING * self.loss + errors / (self.typical_error + bands.FINEST_MM)
        self.loss_count = FORGETTING * self.loss_count + 1
        weights = ((self.loss.min() + 1e-9) / (self.loss + 1e-9)) ** (SHARPNESS * self.loss_count)
        self.weights = weights / weights.sum()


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
