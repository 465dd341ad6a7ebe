"""Paper B's two regressions: GRNN (Eq. 3-4) and BNGR (Eq. 5-14)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ringcast.arrays import Floats, Mask
from ringcast.bngr import evidence, kernel
from ringcast.errors import InputError

MOST_ROWS = 10_000


class KernelRegressor(RegressorMixin, BaseEstimator):
    """What GRNN and BNGR share: standardised rows, and a Gaussian-weighted mean over them."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Check the rows, and store those columns that vary, standardised."""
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
        return self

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
        """Estimate the settlement from all training rows.

        Parameters:
            X: The inputs, in the units and columns that `fit` had.

        Returns:
            The estimate at each row, in mm.
        """
        return self._regress(self._standardise(self._checked(X)), leave_out=False)

    def leave_one_out(self) -> Floats:
        """Estimate each training row from all the others (Eq. 4).

        Returns:
            The estimates, in mm.
        """
        check_is_fitted(self)
        return self._regress(self.columns_.T, leave_out=True)

    def extrapolates(self, X: ArrayLike) -> Mask:
        """Whether each row has an input outside the training range, where paper B warns."""
        rows = self._checked(X)
        return ((rows < self.low_) | (rows > self.high_)).any(axis=1)


class GRNN(KernelRegressor):
    """General regression neural network: the mean of y weighted by exp(-d / (2 sigma^2)).

    d is the squared distance between standardised inputs (Eq. 3). This is Nadaraya-Watson kernel
    regression, under Specht's (1991) name.

    Parameters:
        sigma: The bandwidth, in standard deviations of the inputs. By default it minimises the
            leave-one-out error (Eq. 4).

    Attributes:
        sigma_: The bandwidth used.

    >>> GRNN(sigma=1.0).fit([[0], [2]], [-10, -20]).predict([[1]]).round(1).tolist()
    [-15.0]
    """

    def __init__(self, sigma: float | None = None) -> None:
        self.sigma = sigma

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the rows and choose the bandwidth.

        Parameters:
            X: The inputs, in any units, with no gaps. Up to 10,000 rows.
            y: The settlement, in mm.

        Returns:
            The fitted model.
        """
        if self.sigma is not None and not self.sigma > 0:
            raise InputError(f"sigma must be positive, not {self.sigma}.")
        super().fit(X, y)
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


class BNGR(KernelRegressor):
    """Bayesian nonparametric general regression on all columns of `X` (Eq. 5-16).

    Row m is predicted from the rows before it, with a bandwidth of v1 times its mean squared
    distance d to them. v1 minimises S = sum of Omega_m * error_m^2 on (0, 50], where
    Omega_m = sum of exp(-2 d). So the order of the rows matters. Constant columns are ignored.

    Attributes:
        v1_: The scale of the bandwidth.
        v2_: The scale of the error variance, in mm².
        log_likelihood_: At `v1_` and `v2_`.
        log_evidence_: With v1 integrated out numerically.
        log_evidence_laplace_: By Eq. 16; NaN where S is flat or least on a bound.

    >>> x = np.random.default_rng(0).uniform(-1, 1, (200, 1))
    >>> BNGR().fit(x, 10 * x[:, 0] ** 2).predict([[0.5]]).round(1).tolist()
    [2.5]
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the rows, and find v1, v2 and the evidence.

        Parameters:
            X: The inputs, in any units, with no gaps. Up to 10,000 rows.
            y: The settlement, in mm.

        Returns:
            The fitted model.
        """
        super().fit(X, y)
        fit = evidence.fit_subsets(self.columns_, self.y_, kernel.EVERY_INPUT, np.float64)
        self.v1_, self.v2_ = fit.v1.item(), np.exp(evidence.log_v2(fit)).item()
        self.log_likelihood_ = evidence.log_likelihood(fit).item()
        self.log_evidence_ = evidence.log_evidence(fit).item()
        self.log_evidence_laplace_ = evidence.log_evidence_laplace(fit).item()
        return self

    def _bandwidth(self) -> tuple[float, bool]:
        return self.v1_, True
