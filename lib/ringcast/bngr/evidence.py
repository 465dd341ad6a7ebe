"""Eq. 16 of paper B: the evidence for a subset of the inputs.

Each of the M rows after the first is predicted from those before it. Omega_m is its weight and
S(v1) the weighted sum of squared errors. With 50 as the prior bound on both v1 and v2,

    evidence = 2 Gamma(M/2 + 1) sqrt(prod Omega_m) / (50 * 50 * pi^(M/2)) * I,
           I = the integral over v1 of S(v1)^-(M/2 + 1).
"""

from math import lgamma, log, pi
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ringcast.arrays import Floats
from ringcast.bngr import kernel
from ringcast.bngr.kernel import PRIOR_BOUND, Subsets


class Fit(NamedTuple):
    """What the kernel finds, with one value for each subset."""

    rows: int  # M
    log_omega: Floats  # ln prod Omega_m
    v1: Floats  # where S is least
    log_s: Floats  # ln S there
    curvature: Floats  # the second derivative of ln S in v1 there; NaN if flat or on a bound
    log_integral: Floats  # ln I, by quadrature


def log_evidence_laplace(fit: Fit) -> Floats:
    """Eq. 16 with M for its N, and Laplace's I = S^-(M/2 + 1) sqrt(2 pi / h) at the least S."""
    power = fit.rows / 2 + 1
    h = power * fit.curvature
    return _log_factor(fit) - power * fit.log_s + np.log(2 * pi / h) / 2


def log_evidence(fit: Fit) -> Floats:
    """The same with I by quadrature, which also holds where S is flat or least on a bound."""
    return _log_factor(fit) + fit.log_integral


def _log_factor(fit: Fit) -> Floats:
    half = fit.rows / 2
    return log(2) + lgamma(half + 1) + fit.log_omega / 2 - log(PRIOR_BOUND**2) - half * log(pi)


def log_v2(fit: Fit) -> Floats:
    """ln of v2 = S / M, the likeliest scale of the error variance."""
    return fit.log_s - log(fit.rows)


def log_likelihood(fit: Fit) -> Floats:
    """ln of the likelihood at the best v1 and v2, where row m's variance is v2 / Omega_m."""
    return (fit.log_omega - fit.rows * (log(2 * pi) + log_v2(fit) + 1)) / 2


def fit_subsets(columns: Floats, y: Floats, subsets: Subsets, dtype: DTypeLike) -> Fit:
    """Run the kernel in `dtype` on standardised inputs, one to a row of `columns`."""
    return Fit(len(y) - 1, *kernel.fit_subsets(columns, y, subsets, np.empty(0, dtype)))
