"""A linear regression whose errors drift, and the Bayes factor for adding a term to it."""

from collections.abc import Callable
from math import log

import numpy as np
from scipy.linalg import cho_solve, cholesky, orth, solve_triangular
from scipy.special import logsumexp, ndtri

from ringcast.arrays import Floats
from ringcast.selection.drift import Drift
from ringcast.selection.terms import SHAPES

EFFECT_SIZES = np.array([0.01, 0.1, 1, 10, 100])  # prior variances, over that of the errors
OUTLIER_THRESHOLD = 2.5  # in robust standard deviations of the innovations
STEP_THRESHOLD = 4.0  # in the same unit
HUBER_STEPS = 10
FEWEST_SPARE = 6  # degrees of freedom


class Regression:
    """The settlement on a trend and some terms, with drifting errors: the null hypothesis.

    The `log_factors` methods take candidate terms, as four columns each, and give the log Bayes
    factor for adding each one alone.

    Attributes:
        leaves_room: Whether enough readings, and any error, are left to judge another term.
        has_step: Whether the settlement shifts suddenly and stays there.
    """

    def __init__(self, y: Floats, trend: Floats, drifts: list[Drift], given: list[Floats]) -> None:
        self.y, self.trend, self.drifts = y, trend, drifts
        self.effects = orth(np.column_stack([np.ones(len(y)), *given]), 1e-7)
        self.design = orth(np.column_stack([self.effects, trend]), 1e-7)
        self.spare = len(y) - self.design.shape[1]
        residual = _less_fit(y, self.design)
        self.leaves_room = self.spare >= FEWEST_SPARE and residual.std() > 1e-7 * y.std()
        self.root, self.cleaned, self.has_step = np.eye(len(y)), residual, False
        if not self.leaves_room:
            return
        self.root = cholesky(self._likeliest_covariance(residual), lower=True)
        known = orth(self._whiten(self.design))
        innovations, scale = _robust_residual(self._whiten(residual), known)
        self.has_step = self._largest_step(innovations, known) > STEP_THRESHOLD * scale
        # Winsorised, so that one wild reading cannot carry the test.
        limit = OUTLIER_THRESHOLD * scale
        self.cleaned = self.root @ innovations.clip(-limit, limit)

    def log_factors(self, columns: Floats) -> Floats:
        """Averaged over all drifts, as the data weigh them with and without the candidate."""
        table = np.column_stack([self.design, self.cleaned, columns])
        fits = [self._log_likelihood(drift, drift.gram(table)) for drift in self.drifts]
        likelihood, gram = (np.concatenate(part) for part in zip(*fits, strict=True))
        index = 1 + np.arange(columns.shape[1]).reshape(-1, SHAPES)
        own = gram[:, index[:, :, None], index[:, None, :]]
        shared = gram[:, 0, index] / np.sqrt(gram[:, :1, :1])
        factors = _log_bayes_factor(own, shared, self.spare)
        posterior = likelihood - logsumexp(likelihood)
        # No Gaussian drift has steps, so an input that happens to step at the same ring would look
        # too good. Where both have steps, that luck costs a factor of the number of readings.
        changes = np.abs(np.diff(columns[:, ::SHAPES], axis=0))
        jumps = changes.max(axis=0) > STEP_THRESHOLD * np.median(changes, axis=0) / ndtri(0.75)
        luck = np.where(self.has_step & jumps, log(len(self.y)), 0.0)
        return logsumexp(posterior[:, None] + factors, axis=0) - luck

    def log_factors_at_fitted_drift(self, columns: Floats) -> Floats:
        """If the drift is the likeliest one without the candidate. This is quick."""
        return self._log_factors_if_known(columns, self._whiten, self.design, self.cleaned)

    def log_factors_without_drift(self, columns: Floats) -> Floats:
        """If there is neither trend nor drift, as an ordinary regression supposes."""
        return self._log_factors_if_known(columns, np.asarray, self.effects, self.y)

    def without_drift(self, y: Floats) -> Floats:
        """The readings `y` in mm, less the trend and the drift that its neighbours show.

        That is the terms' effect plus the leave-one-out residual of kriging (Dubrule, 1983),
        about the settlement's own mean.
        """
        if not self.leaves_room:
            return y
        design = np.column_stack([self.effects, self.trend])
        coefficients = np.linalg.lstsq(self._whiten(design), self._whiten(y))[0]
        precision = cho_solve((self.root, True), np.eye(len(y)))
        left_out = precision @ (y - design @ coefficients) / np.diag(precision)
        steady = self.effects @ coefficients[:-1] + left_out
        return steady - steady.mean() + y.mean()

    def _likeliest_covariance(self, residual: Floats) -> Floats:
        table = np.column_stack([self.design, residual])
        likelihoods = np.array([self._log_likelihood(d, d.gram(table))[0] for d in self.drifts])
        kind, ratio = np.unravel_index(likelihoods.argmax(), likelihoods.shape)
        return self.drifts[kind].covariance(int(ratio))

    def _largest_step(self, innovations: Floats, known: Floats) -> float:
        """The statistic for a level shift (Tsay, 1988), at the eight largest innovations."""
        starts = np.argsort(-np.abs(innovations[1:]))[:8] + 1
        steps = _less_fit(self._whiten(np.tri(len(self.y))[:, starts]), known)
        return (np.abs(innovations @ steps) / np.linalg.norm(steps, axis=0).clip(min=1e-6)).max()

    def _whiten(self, columns: Floats) -> Floats:
        return solve_triangular(self.root, columns, lower=True, check_finite=False)

    def _log_likelihood(self, drift: Drift, gram: Floats) -> tuple[Floats, Floats]:
        """The restricted likelihood at each noise ratio (Harville, 1974), up to a constant.

        `gram` is of the design, the response and any further columns. The design is projected
        out of it, and the rest is returned too.
        """
        k = self.design.shape[1]
        root = np.linalg.cholesky(gram[:, :k, :k])
        explained = np.linalg.solve(root, gram[:, :k, k:])
        rest = gram[:, k:, k:] - explained.swapaxes(1, 2) @ explained
        determinants = np.log(drift.variances).sum(axis=1)
        determinants += 2 * np.log(np.diagonal(root, axis1=1, axis2=2)).sum(axis=1)
        return -(determinants + self.spare * np.log(rest[:, 0, 0])) / 2, rest

    def _log_factors_if_known(
        self,
        columns: Floats,
        whiten: Callable[[Floats], Floats],
        design: Floats,
        y: Floats,
    ) -> Floats:
        known = orth(whiten(design))
        residual = _less_fit(whiten(y), known)
        added = _less_fit(whiten(columns), known).reshape(len(y), -1, SHAPES).swapaxes(0, 1)
        shared = residual @ added / (np.linalg.norm(residual) or 1)
        return _log_bayes_factor(added.swapaxes(1, 2) @ added, shared, self.spare)


def _log_bayes_factor(own: Floats, shared: Floats, spare: int) -> Floats:
    """For adding whitened columns B to a regression whose residual, scaled to length 1, is r.

    With `own` = B'B, `shared` = B'r and coefficients of prior variance g, the factor is
    |I + g B'B|^(-1/2) (1 - r'B (I/g + B'B)^-1 B'r)^(-spare/2). It is averaged over g.
    """
    values, vectors = np.linalg.eigh(own)
    along = (shared[..., None, :] @ vectors) ** 2
    sizes = EFFECT_SIZES[:, None]
    inflation = 1 + sizes * values.clip(min=0)[..., None, :]
    unexplained = (1 - (sizes * along / inflation).sum(axis=-1)).clip(min=1e-15)
    factors = -(np.log(inflation).sum(axis=-1) + spare * np.log(unexplained)) / 2
    return logsumexp(factors, axis=-1) - log(len(EFFECT_SIZES))


def _robust_residual(y: Floats, orthonormal: Floats) -> tuple[Floats, float]:
    """The residual of Huber's regression, by modified residuals, and its robust deviation."""
    residual = _less_fit(y, orthonormal)
    least = 1e-3 * residual.std()  # for readings that are mostly identical
    for _ in range(HUBER_STEPS):
        scale = max(float(np.median(np.abs(residual))) / ndtri(0.75), least)
        limit = OUTLIER_THRESHOLD * scale
        residual = residual - orthonormal @ (orthonormal.T @ residual.clip(-limit, limit))
    return residual, scale


def _less_fit(columns: Floats, orthonormal: Floats) -> Floats:
    return columns - orthonormal @ (orthonormal.T @ columns)
