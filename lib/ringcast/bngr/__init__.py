"""Paper B's regressions, GRNN and BNGR, and its search over subsets of the inputs."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ringcast.arrays import Floats, Mask
from ringcast.bngr import kernel
from ringcast.errors import InputError
from ringcast.parallel import spread

Subsets = NDArray[np.int64]  # bit j says whether a subset holds input j

MOST_INPUTS = 20
MOST_ROWS = 10_000
SCORES = ["log_likelihood", "log_evidence", "v1", "v2"]


class _KernelRegressor(RegressorMixin, BaseEstimator):
    """What GRNN and BNGR share: standardised rows, and a Gaussian-weighted mean over them."""

    def _store(self, X: ArrayLike, y: ArrayLike) -> None:
        rows, target = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        if len(rows) > MOST_ROWS:
            raise InputError(
                f"Kernel regression takes {MOST_ROWS:,} rows at most, not {len(rows):,}."
            )
        self.low_, self.high_ = rows.min(axis=0), rows.max(axis=0)
        self.varying_ = self.high_ > self.low_
        self.mean_, self.scale_ = rows.mean(axis=0), rows.std(axis=0, ddof=1)
        self.columns_ = np.ascontiguousarray(self._standardise(rows).T)
        self.y_ = np.array(target, dtype=float)

    def _standardise(self, rows: Floats) -> Floats:
        return (rows - self.mean_)[:, self.varying_] / self.scale_[self.varying_]

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False)

    def _bandwidth(self) -> tuple[float, bool]:
        """The width, and whether it is relative to a point's mean squared distance."""
        raise NotImplementedError

    def _regress(self, points: Floats, leave_out: bool) -> Floats:
        points = np.ascontiguousarray(points)
        return kernel.regress(self.columns_, self.y_, points, *self._bandwidth(), leave_out)

    def predict(self, X: ArrayLike) -> Floats:
        """The estimate at each row of `X` from all training rows, in the unit of `y`."""
        return self._regress(self._standardise(self._checked(X)), leave_out=False)

    def leave_one_out(self) -> Floats:
        """The estimate at each training row from all the others, in the unit of `y`."""
        check_is_fitted(self)
        return self._regress(self.columns_.T, leave_out=True)

    def extrapolates(self, X: ArrayLike) -> Mask:
        """Whether each row has an input outside the training range, where paper B warns."""
        rows = self._checked(X)
        return ((rows < self.low_) | (rows > self.high_)).any(axis=1)


class GRNN(_KernelRegressor):
    """General regression neural network: the mean of y weighted by exp(-d / (2 sigma^2)).

    d is the squared distance between standardised inputs (Eq. 3). Unless it is given, `sigma`
    minimises the leave-one-out error (Eq. 4); `sigma_` holds the value used.

    >>> GRNN(sigma=1.0).fit([[0], [2]], [-10, -20]).predict([[1]]).round(1).tolist()
    [-15.0]
    """

    def __init__(self, sigma: float | None = None) -> None:
        self.sigma = sigma

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the rows and choose the bandwidth."""
        if self.sigma is not None and not self.sigma > 0:
            raise InputError(f"sigma must be positive, not {self.sigma}.")
        self._store(X, y)
        self.sigma_ = self._best_sigma() if self.sigma is None else float(self.sigma)
        return self

    def _bandwidth(self) -> tuple[float, bool]:
        return self.sigma_**2, False

    def _best_sigma(self) -> float:
        def error(log_sigma: float) -> float:
            self.sigma_ = float(np.exp(log_sigma))
            return float(np.mean((self.leave_one_out() - self.y_) ** 2))

        # The error can have several minima, so a grid finds the valley first.
        grid, step = np.linspace(np.log(1e-3), np.log(1e2), 30, retstep=True)
        best = min(grid, key=error)
        return float(np.exp(minimize_scalar(error, bounds=(best - step, best + step)).x))


class BNGR(_KernelRegressor):
    """Bayesian nonparametric general regression on all columns of `X` (Eq. 5-16).

    Row m is predicted from the rows before it, with a bandwidth of v1 times its mean squared
    distance d to them. v1 minimises S = sum of Omega_m * error_m^2 on (0, 50], where
    Omega_m = sum of exp(-2 d). So the order of the rows matters. Constant columns are ignored.

    Attributes:
        v1_: The scale of the bandwidth.
        v2_: The scale of the error variance, in the unit of `y` squared.
        log_likelihood_: At `v1_` and `v2_`.
        log_evidence_: With v1 integrated out numerically.
        log_evidence_laplace_: By Eq. 16; NaN where S is flat or least on a bound.

    >>> x = np.random.default_rng(0).uniform(-1, 1, (200, 1))
    >>> BNGR().fit(x, 10 * x[:, 0] ** 2).predict([[0.5]]).round(1).tolist()
    [2.5]
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the rows, and find v1, v2 and the evidence."""
        self._store(X, y)
        everything = np.array([-1])
        scores = kernel.score_subsets(self.columns_, self.y_, everything, np.empty(0))[0].tolist()
        self.log_likelihood_, self.log_evidence_, self.v1_, self.v2_ = scores[:4]
        self.log_evidence_laplace_ = scores[4]
        return self

    def _bandwidth(self) -> tuple[float, bool]:
        return self.v1_, True


def search(X: Any, y: ArrayLike) -> pd.DataFrame:
    """Rank every non-empty subset of the columns of `X` by its BNGR evidence, as paper B does.

    `X` is standardised and its row order is kept; the columns of a bare array are named x1,
    x2 and so on. Constant columns are set aside with a warning. Returns `features`,
    `plausibility` (Eq. 15), `log_likelihood`, `log_evidence`, `v1` and `v2`, best first.

    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=list("abc"))
    >>> search(X, 5 * X["b"]).features[0]
    ('b',)
    """
    names, columns, target = search_table(X, y)
    subsets = np.arange(1, 2 ** len(names))
    return ranked(names, subsets, score([(columns, target)], subsets)[0])


def search_table(X: Any, y: ArrayLike) -> tuple[list[str], Floats, Floats]:
    """The names of the columns that vary, those columns standardised (one per row), and `y`."""
    rows = _KernelRegressor()
    rows._store(np.asarray(X), y)
    names = list(getattr(X, "columns", [f"x{j + 1}" for j in range(len(rows.varying_))]))
    if constant := list(compress(names, ~rows.varying_)):
        warnings.warn(f"Constant columns were set aside: {constant}", stacklevel=3)
    names = list(compress(names, rows.varying_))
    if not 0 < len(names) <= MOST_INPUTS:
        raise InputError(f"The search takes 1 to {MOST_INPUTS} inputs that vary, not {len(names)}.")
    if np.ptp(rows.y_) == 0:
        raise InputError("The settlement is constant, so no input can explain it.")
    return names, rows.columns_, rows.y_


def score(tables: Sequence[tuple[Floats, Floats]], subsets: Subsets) -> Floats:
    """The `SCORES` of each subset, for each table of standardised columns and settlement."""
    # Short pieces share out evenly, and let Ctrl-C through.
    size = max(1, 2_000_000 // len(tables[0][1]) ** 2)
    pieces = [
        (*table, subsets[k : k + size]) for table in tables for k in range(0, len(subsets), size)
    ]
    scores = spread(_score_piece, pieces, "subsets", threads=True)
    return np.concatenate(scores).reshape(len(tables), len(subsets), len(SCORES))


def _score_piece(columns: Floats, y: Floats, subsets: Subsets) -> Floats:
    return kernel.score_subsets(columns, y, subsets, np.empty(0, np.float32))[:, : len(SCORES)]


def ranked(names: list[str], subsets: Subsets, scores: Floats) -> pd.DataFrame:
    """The table of models, best first."""
    models = pd.DataFrame(scores, columns=SCORES)
    features = [tuple(n for j, n in enumerate(names) if s >> j & 1) for s in subsets.tolist()]
    models.insert(0, "features", features)
    models.insert(1, "plausibility", softmax(models["log_evidence"]))
    return models.sort_values("log_evidence", ascending=False, kind="stable", ignore_index=True)


def inclusion(models: pd.DataFrame, names: Iterable[str]) -> pd.Series:
    """For each input, the summed plausibility of the models that hold it."""
    shares = models.explode("features").groupby("features")["plausibility"].sum()
    return shares.reindex(list(names), fill_value=0.0).clip(upper=1).rename_axis("input")
