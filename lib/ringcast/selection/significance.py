"""The test that decides whether an input matters, and that survives drift along the drive.

Two curves that merely wander often look related. So a candidate must explain the settlement better
than a trend and a drift of its own can. The measure is a Bayes factor (Kass and Raftery, 1995)
between two linear regressions with correlated errors, each averaged over the grid of drifts.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import combinations
from math import comb, log

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.ndimage import median_filter
from scipy.stats import median_abs_deviation

from ringcast.arrays import Floats
from ringcast.selection import terms
from ringcast.selection.drift import drifts
from ringcast.selection.regression import Regression
from ringcast.selection.terms import Term

# The prior odds that are shared among all terms of a kind. They set the rate of false alarms.
OWN_RING_ODDS, LAGGED_ODDS, PAIR_ODDS = 1.0, 0.2, 0.1
SHAPE_VARIANCES = np.array([1, 0.3, 0.1, 0.05])  # plain effects are likelier than intricate ones
SHORT_DRIVE = 100  # readings
SPIKE_THRESHOLD = 6.0  # in robust standard deviations of the settlement
SHORTLIST = 4  # from each of two quick rankings
MOST_PAIRED = 60
TERMS_AT_ONCE = 256  # bounds the memory


class DriftTest:
    """Stepwise selection of terms by their posterior odds, against a trend and a drift.

    Parameters:
        X: The inputs at each reading's own ring, in any units.
        y: The settlement, in mm.
        position: Where each reading is, in rings, metres or days.
        recent: For each input, its values at the own ring and the three before, as four columns.
            Without it no lagged term is tried.

    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=list("abc"))
    >>> next(iter(DriftTest(X, X["b"] ** 2 + np.arange(80) / 5, position=range(80)).forward()))
    Term(inputs=('b',), lagged=False)
    """

    def __init__(
        self,
        X: pd.DataFrame,
        y: ArrayLike,
        position: ArrayLike,
        recent: Mapping[str, Floats] | None = None,
    ) -> None:
        place = np.asarray(position, dtype=float)
        self.y = _despiked(np.asarray(y, dtype=float))
        self.trend = (place - place.mean()) / place.std()
        self.drifts = drifts(place)
        self.names = list(X)
        self.fitted: dict[tuple[Term, ...], Regression] = {}
        self.singles = {Term((name,)): terms.spline(X[name].to_numpy(float)) for name in X}
        lines = {name: self.singles[Term((name,))][:, 0] for name in X}
        self.autocorrelation = {
            n: max(0.0, float(z[1:] @ z[:-1]) / len(z)) for n, z in lines.items()
        }
        if recent:
            self.singles |= {Term((n,), True): terms.distributed_lag(recent[n]) for n in X}

    def forward(self, most: int = 12) -> dict[Term, float]:
        """Add the likeliest term while its odds are above even, then drop any that others replace.

        Parameters:
            most: How many terms to add at most.

        Returns:
            The log posterior odds of each term that stays, beside the others.
        """
        found: dict[Term, float] = {}
        while len(found) < most and (best := self._best(found)):
            found |= best
        while found:
            odds = {term: self._beside(term, found) for term in found}
            weakest = min(odds, key=odds.__getitem__)
            if odds[weakest] > 0:
                return odds
            del found[weakest]
        return {}

    def basis(self, term: Term) -> Floats:
        """The four columns of a term, each scaled by its prior standard deviation."""
        if term in self.singles:
            return self.singles[term] * SHAPE_VARIANCES**0.5
        first, second = (self.singles[Term((name,))] for name in term.inputs)
        return terms.interaction(first, second) * SHAPE_VARIANCES**0.5

    def regression(self, given: Iterable[Term]) -> Regression:
        """The settlement on these terms, a trend and a drift."""
        if (key := tuple(given)) not in self.fitted:
            self.fitted[key] = Regression(self.y, self.trend, self.drifts, [*map(self.basis, key)])
        return self.fitted[key]

    def log_odds(
        self, candidates: Sequence[Term], log_factors: Callable[[Floats], Floats]
    ) -> dict[Term, float]:
        """The log posterior odds of each candidate, by one of a regression's `log_factors`."""
        odds: dict[Term, float] = {}
        for start in range(0, len(candidates), TERMS_AT_ONCE):
            batch = candidates[start : start + TERMS_AT_ONCE]
            factors = log_factors(np.hstack([*map(self.basis, batch)])).tolist()
            odds |= {t: f + self._log_prior_odds(t) for t, f in zip(batch, factors, strict=True)}
        return odds

    def _beside(self, term: Term, found: Iterable[Term]) -> float:
        model = self.regression(other for other in found if other != term)
        return self.log_odds([term], model.log_factors)[term] if model.leaves_room else -np.inf

    def _log_prior_odds(self, term: Term) -> float:
        """The more candidates there are, the more evidence each one needs."""
        if len(term.inputs) == 2:
            odds = PAIR_ODDS / comb(len(self.names), 2)
        else:
            odds = (LAGGED_ODDS if term.lagged else OWN_RING_ODDS) / len(self.names)
        # A short drive holds so few swings of a drift that a slow input often mimics them.
        slowness = min(self.autocorrelation[name] for name in term.inputs)
        return log(odds) + slowness * min(0, log(len(self.y) / SHORT_DRIVE))

    def _best(self, given: Collection[Term]) -> dict[Term, float]:
        """The one term to add, with its log odds, or nothing."""
        model = self.regression(given)
        singles = [term for term in self.singles if term not in given]
        if not singles or not model.leaves_room:
            return {}
        quick = self.log_odds(singles, model.log_factors_at_fitted_drift)
        # A slow input hides in the drift that was fitted without it, but shows if there is none.
        shortlist = _top(quick) + _top(self.log_odds(singles, model.log_factors_without_drift))
        odds = self.log_odds(list(dict.fromkeys(shortlist)), model.log_factors)
        # A pair can stand in for one strong input, so it gets a turn only when none is left.
        if max(odds.values()) <= 0 and len(self.names) > 1:
            ranked = [term.inputs[0] for term in _top(quick, len(quick))]
            paired = list(dict.fromkeys(ranked + self.names))[:MOST_PAIRED]
            pairs = map(Term, combinations([name for name in self.names if name in paired], 2))
            if untried := [pair for pair in pairs if pair not in given]:
                quick = self.log_odds(untried, model.log_factors_at_fitted_drift)
                odds = self.log_odds(_top(quick), model.log_factors)
        best = max(odds, key=odds.__getitem__)
        return {best: odds[best]} if odds[best] > 0 else {}


def _despiked(y: Floats) -> Floats:
    """Pull gross spikes toward the running median, so that they cannot bend the first fit."""
    limit = SPIKE_THRESHOLD * (median_abs_deviation(y, scale="normal") or y.std())
    level = median_filter(y, size=5, mode="mirror")
    return y.clip(level - limit, level + limit)


def _top(odds: Mapping[Term, float], count: int = SHORTLIST) -> list[Term]:
    return sorted(odds, key=odds.__getitem__, reverse=True)[:count]
