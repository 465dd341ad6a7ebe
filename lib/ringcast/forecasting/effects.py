"""Sparse linear effects of many candidate inputs, averaged over subsets of them."""

import numpy as np

from ringcast.arrays import Floats

MOST_TERMS = 12
TERM_ODDS = 2.0  # prior odds of one more term, shared among the candidates
KIN = 3.0  # extra odds for the other forms of an input that is already in
G = 2.0  # Zellner's g for each reading
MEMORY = 0.998  # the weight that a reading keeps at each later one
FRESH = 0.02  # the regression is redone once this share of its readings is new


class Effects:
    """One regression for each filter, on the surprises that the filter leaves.

    Forward selection lays a path through the subsets. Every step of it, extended by any one
    candidate, is a model, and their coefficients are averaged by evidence under a g-prior.

    Attributes:
        coefficients: For each filter, mm of settlement per unit of each candidate.
    """

    def __init__(self, filters: int, inputs: int, form_shares: Floats) -> None:
        self.input = np.tile(np.arange(inputs), len(form_shares))
        self.share = np.repeat(form_shares / form_shares.sum(), inputs)
        self.products = np.zeros((filters, 1 + len(self.input), 1 + len(self.input)))
        self.coefficients = np.zeros((filters, len(self.input)))
        self.inputs, self.count = inputs, 0.0
        self.waiting: list[Floats] = []

    def add(self, surprises: Floats) -> None:
        """Learn from each filter's standardised surprises: the settlement, then the candidates."""
        if not self.inputs:
            return
        self.count = MEMORY * self.count + 1
        self.waiting.append(surprises)
        if self.count > 3 and len(self.waiting) > FRESH * self.count:
            new, age = np.stack(self.waiting, axis=1), np.arange(len(self.waiting))[::-1]
            self.products *= MEMORY ** len(age)
            self.products += (new.mT * MEMORY**age) @ new
            self.coefficients, self.waiting = self._averaged(), []

    def _averaged(self) -> Floats:
        yy, xx = self.products[:, :1, 0] + 1e-12, self.products[:, 1:, 1:]
        size, each = np.diagonal(xx, axis1=1, axis2=2), np.arange(len(yy))
        terms, g = min(MOST_TERMS, len(self.input), int(self.count / 3)), G * self.count
        # With the path's terms regressed out: what is left of y'y, x'y and x'x.
        left_yy, left_xy, left_xx = yy, self.products[:, 0, 1:], size
        own, through = np.zeros((2, len(yy), terms, len(self.input)))
        path = np.zeros_like(left_xy)
        odds = np.tile(TERM_ODDS * self.share / self.inputs, (len(yy), 1))
        log_prior, log_weights, averages = np.zeros_like(yy), [np.zeros_like(yy)], [path]
        for k in range(terms):
            usable = left_xx > 1e-6 * size + 1e-300
            slope = usable * left_xy / np.where(usable, left_xx, 1)
            unexplained = np.maximum(left_yy - slope * left_xy, 0) / yy
            fit = ((self.count - k - 1) * np.log1p(g) - self.count * np.log1p(g * unexplained)) / 2
            log_weight = np.where(usable, log_prior + np.log(odds) + fit, -1e9)
            best = log_weight.argmax(axis=1)
            top = log_weight[each, best, None]
            weight = np.exp(log_weight - top)
            total = weight.sum(axis=1, keepdims=True)
            added = weight / total * slope
            displaced = (own[:, :k] @ added[:, :, None]).swapaxes(1, 2) @ through[:, :k]
            log_weights.append(top + np.log(total))
            averages.append(path + added - displaced[:, 0])

            # `through` is the path's terms made orthogonal, `own` the candidates' slopes on them.
            through[:, k] = -(own[each, None, :k, best] @ through[:, :k])[:, 0]
            through[each, k, best] += 1
            shared = (through[:, k, None] @ xx)[:, 0]
            length = np.maximum(left_xx[each, best, None], 1e-300)
            own[:, k] = shared * usable[each, best, None] / length
            step = slope[each, best, None]
            path = path + step * through[:, k]
            left_yy = left_yy - step * left_xy[each, best, None]
            left_xy, left_xx = left_xy - step * shared, left_xx - own[:, k] * shared
            log_prior = log_prior + np.log(odds[each, best, None])
            kin = self.input == self.input[best, None]
            odds = np.maximum(odds, kin * KIN * self.share)
        shares = np.exp(log_weights - np.max(log_weights, axis=0))
        return g / (1 + g) * (shares * averages).sum(axis=0) / shares.sum(axis=0)
