"""BNGR with the remedies that its audit calls for."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, RegressorMixin

from ringcast.arrays import Floats
from ringcast.bngr import kernel
from ringcast.bngr.subsets import SCORES, inclusion, named, ranked, score, search_table

SHORTLIST = 100  # subsets that go on from the first scoring to the rest
SHORTLIST_ROWS = 250
MOST_ORDERS = 16
MODELS_AVERAGED = 20


class AveragedBNGR(RegressorMixin, BaseEstimator):
    """BNGR on ranks, with its log evidence averaged over row orders and its models averaged.

    Ranks give every column one shape, so that the evidence cannot reward a column for being
    evenly spread or for its ties, which are broken at random. Every subset is scored once, on at
    most 250 rows, and the best 100 in every order. The order of the rows given has no effect.

    Parameters:
        seed: For the row orders and the breaking of ties.
        search: Whether to rank subsets. Without it, the one model holds every column.

    Attributes:
        models_: Those subsets, with the columns of `bngr.search`. v1 and v2 are geometric means.
        inclusion_: For each input, the summed plausibility of the models that hold it.

    >>> import pandas as pd
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=list("abc"))
    >>> AveragedBNGR().fit(X, 5 * X["b"]).inclusion_.round().to_dict()
    {'a': 0.0, 'b': 1.0, 'c': 0.0}
    """

    def __init__(self, seed: int = 0, search: bool = True) -> None:
        self.search = search
        self.seed = seed

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Rank the subsets of the columns of `X`, which may number up to 20."""
        X = named(X)
        self.names_, _, target = search_table(X, y)
        columns = X[self.names_].to_numpy(dtype=float).T
        canonical = np.lexsort([*columns, target])
        self.columns_, self.y_ = columns[:, canonical], target[canonical]

        rng = np.random.default_rng(self.seed)
        subsets = np.arange(1, 2 ** len(self.names_))
        if not self.search:
            subsets = subsets[-1:]
        if len(subsets) > SHORTLIST:
            first = score([self._shuffled(rng, SHORTLIST_ROWS)], subsets)[0]
            subsets = subsets[
                np.argsort(-first[:, SCORES.index("log_evidence")], kind="stable")[:SHORTLIST]
            ]
        # Long tables cost more, and their evidence depends less on the order.
        orders = min(MOST_ORDERS, max(4, 3000 // len(self.y_)))
        scores = score([self._shuffled(rng) for _ in range(orders)], subsets)
        scales = np.exp(np.log(scores[:, :, 2:] + 1e-300).mean(axis=0))
        self.models_ = ranked(self.names_, subsets, np.hstack([scores.mean(axis=0)[:, :2], scales]))
        self.inclusion_ = inclusion(self.models_, X.columns)
        return self

    def predict(self, X: Any) -> Floats:
        """The best 20 models' estimates, weighted by plausibility, in the unit of `y`."""
        X = named(X)
        ranks = _standardised(rankdata(self.columns_, axis=1))
        pairs = zip(self.names_, self.columns_, ranks, strict=True)
        points = np.array([np.interp(X[n], np.sort(seen), np.sort(r)) for n, seen, r in pairs])
        top = self.models_.head(MODELS_AVERAGED)
        estimates = []
        for features, v1 in zip(top["features"], top["v1"], strict=True):
            used = [self.names_.index(name) for name in features]
            new = np.ascontiguousarray(points[used].T)
            estimates.append(kernel.regress(ranks[used], self.y_, new, v1, True, False))
        return np.average(estimates, axis=0, weights=top["plausibility"])

    def _shuffled(self, rng: np.random.Generator, most: int | None = None) -> tuple[Floats, Floats]:
        """Standardised ranks and the target, in a random row order."""
        rows = rng.permutation(len(self.y_))[:most]
        ranks = np.lexsort(
            [rng.random(self.columns_[:, rows].shape), self.columns_[:, rows]]
        ).argsort()
        return _standardised(ranks + 1), self.y_[rows]


def _standardised(ranks: np.ndarray) -> Floats:
    count = ranks.shape[1]
    return np.ascontiguousarray((ranks - (count + 1) / 2) / np.sqrt(count * (count + 1) / 12))
