"""Paper B's equations as a plain float64 loop, sharing no code with the library."""

import math

import numpy as np
from scipy.special import logsumexp


def standardise(X):
    X = np.asarray(X, dtype=float)
    return (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)


def log_s_and_omega(X, y, v1):
    """ln S at each v1, and the sum of ln Omega."""
    X, y = standardise(X), np.asarray(y, dtype=float)
    terms, log_omegas = [], []
    for m in range(1, len(y)):
        d = ((X[:m] - X[m]) ** 2).sum(axis=1)
        bandwidth = v1[:, None] * (d.mean() or 1.0)
        weights = np.exp(-(d - d.min()) / (2 * bandwidth))
        error = weights @ (y[m] - y[:m]) / weights.sum(axis=1)
        log_omegas.append(logsumexp(-2 * d))
        terms.append(log_omegas[-1] + np.log(error**2 + 1e-300))
    return logsumexp(terms, axis=0), sum(log_omegas)


def reference(X, y, points=2500):
    """A coarse grid of v1 finds where the integrand matters, and `points` more cover that."""
    rows = len(y) - 1
    power = rows / 2 + 1
    coarse = np.geomspace(1e-15, 50, 100)
    height = np.log(coarse) - power * log_s_and_omega(X, y, coarse)[0]
    first, last = np.flatnonzero(height > height.max() - 25)[[0, -1]]
    v1 = np.geomspace(coarse[max(first - 1, 0)], coarse[min(last + 1, 99)], points)
    log_s, log_omega = log_s_and_omega(X, y, v1)
    constant = math.log(2 / 2500) + math.lgamma(power) + (log_omega - rows * math.log(math.pi)) / 2
    least = log_s.min()
    integral = v1[0] * np.exp(-power * (log_s[0] - least))
    integral += np.trapezoid(np.exp(-power * (log_s - least)), v1)
    best, v2 = v1[log_s.argmin()], math.exp(least) / rows
    around, _ = log_s_and_omega(X, y, best * np.array([0.99, 1, 1.01]))
    h = power * np.diff(around, 2)[0] / (0.01 * best) ** 2
    return {
        "log_evidence": constant - power * least + math.log(integral),
        "laplace": constant - power * least + math.log(2 * math.pi / (abs(h) or np.nan)) / 2,
        "log_likelihood": (log_omega - rows * math.log(2 * math.pi * v2) - rows) / 2,
        "v1": best,
        "v2": v2,
    }
