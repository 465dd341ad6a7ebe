"""The terms through which an input may act on the default forecast, and how far each is trusted."""

import numpy as np

from ringcast.arrays import Floats, Mask, Rows
from ringcast.drive import Drive
from ringcast.errors import InputError

# An input's forms: at its ring, curved, and one, two and three rows earlier.
LAGS = np.array([0, 0, 1, 2, 3])
CURVED = 1
FORM_PRIORS = np.array([0.5, 0.15, 0.15, 0.1, 0.1])
MOST_CANDIDATES = 400
LOGGED_MARGIN = 1.0  # a value is winsorised this many ranges outside the log's usual range
READ_MARGIN = 2.0  # and this many outside its range at the readings, where effects are learnt
FEWEST_READINGS = 4  # that give a range; no effect is fitted on fewer
FEWEST_ROWS = 20  # before the log's usual range is wide enough to winsorise by
SUPPORT_LOST = 0.25  # a `shortfall` that is unprecedented, however wide the usual range


class Candidates:
    """Each input in each of its forms, as known at the latest reading.

    The curved form is the square, or for a support input a hinge at its median so far. So every
    form of a support input rises with it. No bound on a value depends on a later row.

    Parameters:
        drive: The drive, with any planned rows.
        early: The number of first rows whose median is each input's centre.
    """

    def __init__(self, drive: Drive, early: int) -> None:
        inputs = drive.inputs.astype(float)
        if (count := inputs.shape[1]) > MOST_CANDIDATES:
            limit = f"The default model takes at most {MOST_CANDIDATES} inputs, not {count:,}."
            raise InputError(f"{limit} Choose some with --inputs or --ignore.")
        self.priors = FORM_PRIORS[: MOST_CANDIDATES // max(count, 1)]
        self.lags, self.support = LAGS[: len(self.priors)], inputs.columns.isin(drive.support)
        self.centre = inputs.iloc[:early].median().fillna(inputs.bfill().iloc[0]).to_numpy()
        centred = inputs - self.centre
        self.given, self.blank = centred.ffill().fillna(0).to_numpy(), inputs.isna().to_numpy(bool)
        self.lowest, self.highest = (f.accumulate(centred.to_numpy()) for f in (np.fmin, np.fmax))
        # The usual range is rounded inward, so that one glitch never sets it.
        self.low, self.high = (
            centred.expanding(FEWEST_READINGS).quantile(*inward).to_numpy(float)
            for inward in ((0.01, "higher"), (0.99, "lower"))
        )
        self.median = centred.expanding().median().fillna(0).to_numpy(float)
        self.last, self.readings = 0, 0
        self.least = self.most = np.full((len(self.lags), count), np.nan)  # at the readings
        self.floor, self.ceiling = (
            np.full_like(self.least, -np.inf),
            np.full_like(self.least, np.inf),
        )

    def at(self, rows: Rows, deepening: Floats) -> tuple[Floats, Floats]:
        """The candidates at some rows, and by how much each may be wrong, in its own unit.

        A value far outside the range met is winsorised, since it may be a glitch and no effect
        was learnt there. `deepening` is 1 or -1 for a candidate with a proven effect whose rise or
        fall deepens the settlement, else 0. That way it is followed, once the row before agrees.
        """
        source = np.maximum(rows[:, None] - self.lags, 0)
        given = self.given[source]
        held = believed = given.clip(self.floor, self.ceiling)
        low, high = self.low[self.last], self.high[self.last]
        if deepening.any() and (held != given).any():
            before, way = self.given[np.maximum(source - 1, 0)], deepening.reshape(self.floor.shape)
            floor, ceiling = _widened(np.fmin(low, before), np.fmax(high, before), LOGGED_MARGIN)
            believed = given.clip(
                np.where((way < 0) & (before < low), np.fmin(floor, self.floor), self.floor),
                np.where((way > 0) & (before > high), np.fmax(ceiling, self.ceiling), self.ceiling),
            )
        # An extrapolation may be wrong by half, and a blank by half the usual range.
        doubt = np.abs(given - believed) + np.abs(believed - held) / 2
        doubt += self.blank[source] * np.fmax(high - low, 0) / 2
        if len(self.lags) > CURVED:
            x = held[:, CURVED]
            doubt[:, CURVED] *= np.where(self.support, 1, 2 * np.abs(x))
            hinge = np.minimum(believed[:, CURVED] - self.median[self.last], 0)
            believed[:, CURVED] = np.where(self.support, hinge, x**2)
        shape = len(rows), self.floor.size
        return believed.reshape(shape), doubt.reshape(shape)

    def meet(self, row: int) -> None:
        """Extend the ranges to a row with a reading."""
        held = self.given[np.maximum(row - self.lags, 0)].clip(self.floor, self.ceiling)
        self.least, self.most = np.fmin(self.least, held), np.fmax(self.most, held)
        self.last, self.readings = row, self.readings + 1
        if self.readings < FEWEST_READINGS:
            return
        self.floor, self.ceiling = _widened(self.least, self.most, READ_MARGIN)
        if row + 1 >= FEWEST_ROWS:
            logged = _widened(self.low[row], self.high[row], LOGGED_MARGIN)
            self.floor, self.ceiling = (bound.clip(self.floor, self.ceiling) for bound in logged)

    def excess(self, rows: Rows, last: int) -> Floats:
        """How far each input lies outside its values up to row `last`, in such ranges, up to 2."""
        low, high, given = self.lowest[last], self.highest[last], self.given[rows]
        beyond = np.fmax(np.fmax(low - given, given - high), 0)
        return beyond / np.fmax(high - low, beyond / 2 + 1e-300)

    def shortfall(self, rows: Rows, last: int) -> Floats:
        """How far each support input is below its usual range, on a row that still acts.

        It is a share of the input's median, up to 1, and is 0 for other inputs.
        """
        usual = self.median[last] + self.centre
        below = np.fmax(self.low[last] - self._acting(rows).min(axis=1), 0)
        return np.minimum(below / np.where(self.support & (usual > 0), usual, np.inf), 1)

    def unprecedented(self, rows: Rows, last: int) -> Mask:
        """Which inputs are a whole range past their usual one, or lost, on a row that acts."""
        low, high, acting = self.low[last], self.high[last], self._acting(rows)
        far = (acting < 2 * low - high) | (acting > 2 * high - low)
        return far.any(axis=1) | (self.shortfall(rows, last) > SUPPORT_LOST)

    def strays(self, rows: Rows, last: int) -> Mask:
        """Which inputs are outside their values up to row `last`, or `unprecedented`."""
        return (self.excess(rows, last) > 0) | self.unprecedented(rows, last)

    def _acting(self, rows: Rows) -> Floats:
        return self.given[np.maximum(rows[:, None] - np.arange(LAGS.max() + 1), 0)]


def _widened(low: Floats, high: Floats, margin: float) -> tuple[Floats, Floats]:
    """A range with `margin` times its width on each side. One with no width bounds nothing."""
    varies = high > low
    reach = margin * (high - low)
    return np.where(varies, low - reach, -np.inf), np.where(varies, high + reach, np.inf)
