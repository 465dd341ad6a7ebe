"""The curve that a site's markers share, in the face's distance and in time."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.optimize import lsq_linear
from scipy.special import ndtr

from ringcast.arrays import Floats

CENTRES_M = np.array([-24.0, -12, -5, 0, 4, 8, 13, 21, 35, 60])
WIDTHS_M = np.array([10.0, 5, 3, 2.5, 2.5, 2.5, 3.5, 6, 10, 18])
TIME_CONSTANTS = np.array([2.0, 6, 20, 60])  # days
USUAL = np.array([1, 3, 8, 14, 18, 16, 10, 5, 2, 1, 4, 8, 7, 3]) / 100
SPREAD = 0.03 + 0.6 * USUAL
LEAST = np.r_[np.where(CENTRES_M < 0, -np.inf, 0), 0 * TIME_CONSTANTS]  # heave ahead of the face
DISTANCES_M = np.arange(-80.0, 160.0, 0.25)


def shapes(behind_m: Floats, age: Floats) -> Floats:
    """Each of the curve's terms, along a new last axis. Each rises from 0 to 1."""
    return np.concatenate([_in_distance(behind_m), _in_time(age)], axis=-1)


def _in_distance(behind_m: Floats) -> Floats:
    return ndtr((behind_m[..., None] - CENTRES_M) / WIDTHS_M)


def _in_time(age: Floats) -> Floats:
    return -np.expm1(-np.maximum(age, 0)[..., None] / TIME_CONSTANTS)


@dataclass(frozen=True, eq=False)
class Curve:
    """The share of its final settlement that a marker has reached.

    g(d, a) = sum_j w_j Phi((d - c_j) / s_j) + sum_k w_k (1 - exp(-a / tau_k)), with the face d
    metres past the marker for a days. The first terms are Attewell and Woodman's (1982)
    cumulative normal, the others consolidation. The weights add up to one.

    >>> Curve()(np.array([-100.0, 500.0]), np.array([0.0, 1000.0])).round(3)
    array([0., 1.])
    """

    weights: Floats = field(default_factory=USUAL.copy)

    def __call__(self, behind_m: Floats, age: Floats) -> Floats:
        """The share at each distance and age."""
        by_distance, by_time = np.split(self.weights, [len(CENTRES_M)])
        immediate = np.interp(behind_m, DISTANCES_M, _in_distance(DISTANCES_M) @ by_distance)
        return immediate + _in_time(age) @ by_time

    @classmethod
    def fit(cls, design: Floats, change_mm: Floats, weight: Floats) -> Self:
        """Weighted least squares of the changes, drawn towards the usual curve of a shield."""
        normal = design.T @ (design * weight[:, None]) + np.diag(SPREAD**-2)
        root = np.linalg.cholesky(normal)
        target = np.linalg.solve(root, design.T @ (weight * change_mm) + USUAL / SPREAD**2)
        weights = lsq_linear(root.T, target, (LEAST, np.inf), "bvls").x
        # Sizes carry the sign, so terms that cancel each other describe no passing shield.
        return cls(weights / weights.sum()) if weights.sum() > 0.2 else cls()
