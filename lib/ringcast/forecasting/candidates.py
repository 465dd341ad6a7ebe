"""The forms in which an input may act on the default forecast, with wild values held back."""

import numpy as np
import pandas as pd

from ringcast.arrays import Floats, Mask
from ringcast.errors import InputError

# Prior shares of an input's forms: at its ring, squared, and one, two and three rings earlier.
FORMS = np.array([0.5, 0.15, 0.15, 0.1, 0.1])
MOST_CANDIDATES = 400
WILD = 0.5  # an input is held back this many 1-99% spans outside that span in the log so far
UNMET = 2.0  # and a candidate this many spans outside its span at the readings so far
BLANK = 1.5  # standard deviations by which an input may have moved since its last value
FEWEST_MET = 4  # readings that give a span; no effect is fitted on fewer


class Candidates:
    """Each input in each of its forms, about the median of the `early` rows."""

    def __init__(self, inputs: pd.DataFrame, early: int) -> None:
        if (count := inputs.shape[1]) > MOST_CANDIDATES:
            limit = f"The default model takes at most {MOST_CANDIDATES} inputs, not {count:,}."
            raise InputError(f"{limit} Choose some with --inputs or --ignore.")
        self.forms = FORMS[: MOST_CANDIDATES // max(count, 1)]
        self.inputs = inputs.to_numpy(dtype=float)
        self.low, self.high = (bound.accumulate(self.inputs) for bound in (np.fmin, np.fmax))
        forms = _forms(inputs, early)
        self.values, self.cut_off = (np.hstack(each[: len(self.forms)]) for each in forms)
        self.met = 0  # readings so far, and the least and the most that each candidate was at them
        self.least = self.most = np.full(self.values.shape[1], np.nan)
        self.bounds: tuple[Floats | float, Floats | float] = (-np.inf, np.inf)

    def at(self, rows: np.ndarray | int) -> tuple[Floats, Floats]:
        """The candidates at some rows, and how far each is in doubt, being held back or blank."""
        held = self.values[rows].clip(*self.bounds)
        return held, self.cut_off[rows] + np.abs(self.values[rows] - held)

    def learn(self, row: int) -> tuple[Floats, Floats]:
        """`at` a row with a reading. An input may spike between readings, so only these rows say
        over what span an effect has been seen.
        """
        held, cut_off = self.at(row)
        self.least, self.most = np.fmin(self.least, held), np.fmax(self.most, held)
        self.met += 1
        if self.met >= FEWEST_MET:
            reach = np.where(self.most > self.least, UNMET * (self.most - self.least), np.inf)
            self.bounds = self.least - reach, self.most + reach
        return held, cut_off

    def outside(self, rows: np.ndarray, last: int) -> Floats:
        """How far each input lies outside its range up to row `last`, in such ranges, up to 2."""
        low, high = self.low[last], self.high[last]
        beyond = np.fmax(np.fmax(low - self.inputs[rows], self.inputs[rows] - high), 0)
        return beyond / np.fmax(high - low, beyond / 2 + 1e-300)

    def strays(self, rows: np.ndarray, last: int) -> Mask:
        """Which inputs are outside that range, or were held back on a row that still acts."""
        doubt = self.at(rows)[1].reshape(len(rows), len(self.forms), self.inputs.shape[1])
        unsquared = np.arange(len(self.forms)) != 1
        held = (doubt[:, unsquared] > 0).any(axis=1)
        acting = np.maximum(rows[:, None] - np.arange(len(FORMS) - 1), 0)
        logged = ~np.isnan(self.inputs[acting]).any(axis=1)  # the doubt is not that of a blank
        return (self.outside(rows, last) > 0) | (held & logged)


def _forms(inputs: pd.DataFrame, early: int) -> tuple[list[Floats], list[Floats]]:
    """The inputs in each of `FORMS`, and what was cut off. A late one is about its first value."""
    centred = inputs - inputs.iloc[:early].median().fillna(inputs.bfill().iloc[0])
    # Rounded inward, so that the one or two most extreme values never set the span.
    inward = ((0.01, "higher"), (0.99, "lower"))
    low, high = (centred.expanding(10).quantile(*each).to_numpy(dtype=float) for each in inward)
    reach = np.where(high > low, WILD * (high - low), np.nan)
    given, rows = centred.ffill().fillna(0).to_numpy(dtype=float), np.arange(len(inputs))
    x = np.fmax(np.fmin(given, high + reach), low - reach)
    blank = inputs.isna().to_numpy(bool)
    scatter = pd.DataFrame(np.where(blank, np.nan, x)).expanding().std().fillna(0)
    cut_off = np.abs(given - x) + BLANK * blank * scatter.to_numpy(float)

    def lagged(table: Floats) -> list[Floats]:
        return [table[np.maximum(rows - lag, 0)] for lag in range(1, len(FORMS) - 1)]

    return [x, x**2, *lagged(x)], [cut_off, 2 * np.abs(x) * cut_off, *lagged(cut_off)]
