"""Sparse linear effects of many candidate inputs, by Bayesian model averaging.

Regressing a filter's innovations of the settlement on its innovations of the inputs is generalised
least squares under that filter's covariance (Harvey 1989, Forecasting, Structural Time Series
Models and the Kalman Filter). Subsets are weighted by their Bayes factors under Zellner's g-prior
(Liang et al. 2008, Mixtures of g priors for Bayesian variable selection, JASA 103). They are found
by orthogonal least squares (Chen, Billings and Luo 1989, International Journal of Control 50).
"""

import numpy as np
from scipy.special import expit

from ringcast.arrays import Floats

MOST_TERMS = 12
TERM_ODDS = 2.0  # prior odds of one more term, shared among the candidates
SIBLING_ODDS = 3.0  # the same, shared among the other forms of an input that is already in
G_PER_READING = 2.0  # Zellner's g, over the number of readings
FORGETTING = 0.998  # the weight that a reading keeps at each later one
REFIT_SHARE = 0.02  # the regression is redone once this share of its readings is new


class Effects:
    """One regression for each filter, on the innovations that the filter leaves.

    Forward selection lays a path through the subsets. Every step of it, extended by any one
    candidate, is a model, and their coefficients are averaged by posterior probability.

    Parameters:
        filters: The number of regressions.
        signs: For each input, the sign that its coefficients must have, or 0 for either.
        form_priors: The prior weight of each form. Candidates run by form, then by input.

    Attributes:
        coefficients: For each filter, mm of settlement per unit of each candidate.
        contrary: The same for the likeliest effect of a forbidden sign, which is left out of them.
        log_odds: For each filter and candidate, the best log odds for adding it to the path.
    """

    def __init__(self, filters: int, signs: Floats, form_priors: Floats) -> None:
        self.inputs, self.signs = len(signs), np.tile(signs, len(form_priors))
        self.input = np.tile(np.arange(self.inputs), len(form_priors))
        self.prior = np.repeat(form_priors / form_priors.sum(), self.inputs)
        self.products = np.zeros((filters, 1 + len(self.input), 1 + len(self.input)))
        self.coefficients, self.contrary, self.log_odds = np.zeros((3, filters, len(self.input)))
        self.count = 0.0
        self.waiting: list[Floats] = []

    def add(self, innovations: Floats) -> None:
        """Learn from each filter's standardised innovations: settlement, then candidates."""
        if not self.inputs:
            return
        self.count = FORGETTING * self.count + 1
        self.waiting.append(innovations)
        if self.count > 3 and len(self.waiting) > REFIT_SHARE * self.count:
            new, age = np.stack(self.waiting, axis=1), np.arange(len(self.waiting))[::-1]
            self.products *= FORGETTING ** len(age)
            self.products += (new.mT * FORGETTING**age) @ new
            self.waiting = []
            self.coefficients, self.log_odds = self._average()
            if self.signs.any():
                self.contrary = self._contrary()

    def _log_bayes_factor(self, unexplained: Floats, terms: int) -> Floats:
        """Against no effect, for `terms` that leave a share `unexplained` of the sum of squares."""
        g = G_PER_READING * self.count
        return ((self.count - terms) * np.log1p(g) - self.count * np.log1p(g * unexplained)) / 2

    def _average(self) -> tuple[Floats, Floats]:
        yy, xx = self.products[:, :1, 0] + 1e-12, self.products[:, 1:, 1:]
        negligible, each = 1e-6 * np.diagonal(xx, axis1=1, axis2=2) + 1e-300, np.arange(len(yy))
        terms = min(MOST_TERMS, len(self.input), int(self.count / 3))
        # With the path's terms regressed out: what is left of y'y, x'y and x'x.
        left_yy, left_xy, left_xx = yy, self.products[:, 0, 1:], np.diagonal(xx, axis1=1, axis2=2)
        # The path's terms made orthogonal, and the candidates' slopes on them.
        basis, loadings = np.zeros((2, len(yy), terms, len(self.input)))
        path, log_odds = np.zeros_like(left_xy), np.full_like(left_xy, -np.inf)
        odds = np.tile(TERM_ODDS * self.prior / self.inputs, (len(yy), 1))
        log_prior = top = np.zeros_like(yy)
        log_weights, averages = [top], [path]
        for k in range(terms):
            # Weigh the path extended by each candidate, and average those models.
            usable = (left_xx > negligible) & (left_xy * self.signs >= 0)
            slope = usable * left_xy / np.where(usable, left_xx, 1)
            fit = self._log_bayes_factor(np.maximum(left_yy - slope * left_xy, 0) / yy, k + 1)
            log_weight = np.where(usable, log_prior + np.log(odds) + fit, -1e9)
            log_odds = np.maximum(log_odds, np.where(usable, log_weight - top, -1e9))
            best = log_weight.argmax(axis=1)
            top = log_weight[each, best, None]
            weight = np.exp(log_weight - top)
            total = weight.sum(axis=1, keepdims=True)
            added = weight / total * slope
            displaced = (loadings[:, :k] @ added[:, :, None]).mT @ basis[:, :k]
            log_weights.append(top + np.log(total))
            averages.append(path + added - displaced[:, 0])

            # Put the best on the path, by one step of Gram-Schmidt.
            basis[:, k] = -(loadings[each, None, :k, best] @ basis[:, :k])[:, 0]
            basis[each, k, best] += 1
            shared = (basis[:, k, None] @ xx)[:, 0]
            length = np.maximum(left_xx[each, best, None], 1e-300)
            loadings[:, k] = shared * usable[each, best, None] / length
            step = slope[each, best, None]
            path = path + step * basis[:, k]
            left_yy = left_yy - step * left_xy[each, best, None]
            left_xy, left_xx = left_xy - step * shared, left_xx - loadings[:, k] * shared
            log_prior = log_prior + np.log(odds[each, best, None])
            siblings = self.input == self.input[best, None]
            odds = np.maximum(odds, siblings * SIBLING_ODDS * self.prior)
        weights, g = np.exp(log_weights - np.max(log_weights, axis=0)), G_PER_READING * self.count
        mean = g / (1 + g) * (weights * averages).sum(axis=0) / weights.sum(axis=0)
        # A term enters with its own sign, but a later one can still turn it.
        return np.where(mean * self.signs < 0, 0, mean), log_odds

    def _contrary(self) -> Floats:
        """Regress the residuals on each candidate alone, and keep the best of a forbidden sign."""
        residual = np.column_stack([np.ones(len(self.products)), -self.coefficients])
        left = (residual[:, None] @ self.products)[:, 0]
        yy, xy = (left * residual).sum(axis=1, keepdims=True), left[:, 1:]
        xx = np.diagonal(self.products, axis1=1, axis2=2)[:, 1:]
        slope = np.where(xy * self.signs < 0, xy / (xx + 1e-300), 0)
        fit = self._log_bayes_factor(np.maximum(1 - slope * xy / np.maximum(yy, 1e-12), 0), 1)
        log_odds = fit + np.log(TERM_ODDS * self.prior / self.inputs)
        best = np.arange(len(self.input)) == log_odds.argmax(axis=1, keepdims=True)
        return best * expit(log_odds) * slope
