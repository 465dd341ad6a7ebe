"""A test against "no input matters" that survives drift along the drive.

Two curves that merely wander often look related. So the settlement is given a trend and
correlated errors of its own, fitted without the candidate input, and the candidate must
explain what they leave.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations, product

import numpy as np
import pandas as pd
from numpy.polynomial.legendre import legvander
from numpy.typing import ArrayLike
from scipy.linalg import cholesky, solve_triangular
from scipy.special import fdtrc
from scipy.stats import rankdata

from ringcast.arrays import Floats
from ringcast.parallel import spread

LEVEL = 0.03  # the p-values are approximate; false alarms then average about this
PAIRS_SHARE = 0.25  # of that level goes to pairs that act only together
MOST_PAIRED = 60
NOISE_RATIOS = np.geomspace(1e-8, 1e3, 23)
Term = tuple[str, ...]


class DriftTest:
    """F-tests of smooth effects of the inputs, in a regression with correlated errors.

    A single input acts through a quartic in its ranks, and a pair through the products of their
    linear and quadratic parts. Errors are white noise plus a rough or a smooth drift, whose
    reach and size maximise the restricted likelihood. Every p-value is multiplied by the number
    of candidates (Bonferroni), so it may exceed 1.

    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=list("abc"))
    >>> list(DriftTest(X, X["b"] ** 2 + np.arange(80) / 5, position=range(80)).forward())
    [('b',)]
    """

    def __init__(self, X: pd.DataFrame, y: ArrayLike, position: ArrayLike) -> None:
        place = np.asarray(position, dtype=float)
        self.y = np.asarray(y, dtype=float)
        self.trend = legvander(np.interp(place, [place.min(), place.max()], [-1, 1]), 1)
        self.drifts = _drifts(place)
        ranks = (2 * X.rank() - 1) / len(X) - 1
        self.shapes = {name: legvander(ranks[name].to_numpy(), 4)[:, 1:] for name in X}

    def forward(self, most: int = 8, given: Sequence[Term] = ()) -> dict[Term, float]:
        """Add the most significant input or pair while there is one. Gives their p-values."""
        found: dict[Term, float] = {}
        while len(found) < most:
            singles = self.p_values([(name,) for name in self.shapes], [*given, *found])
            paired = sorted(self.shapes, key=lambda name: singles[(name,)])[:MOST_PAIRED]
            pairs = combinations([name for name in self.shapes if name in paired], 2)
            # A pair can stand in for one strong input, so it gets a turn only when none is left.
            p = singles if min(singles.values()) < LEVEL else self.p_values(pairs, [*given, *found])
            if not p or min(p.values()) >= LEVEL:
                break
            best = min(p, key=p.__getitem__)
            found[best] = p[best]
        return found

    def p_values(self, candidates: Iterable[Term], given: Iterable[Term] = ()) -> dict[Term, float]:
        """The adjusted p-value of adding each candidate to a model that has the `given` terms."""
        terms = list(candidates)
        design = np.column_stack([self.trend, *map(self._basis, given)])
        whiten = partial(
            solve_triangular, cholesky(self._covariance(design), lower=True), lower=True
        )
        known, surprises = _orthonormal(whiten(design)), whiten(self.y)
        residual = surprises - known @ (known.T @ surprises)
        if not terms or residual @ residual <= 1e-18 * (surprises @ surprises):
            return dict.fromkeys(terms, 1.0)
        # Ranks, so that a jump or a wild reading cannot carry the test by itself.
        residual = rankdata(residual) - (len(residual) + 1) / 2
        residual -= known @ (known.T @ residual)

        added = whiten(np.column_stack([self._basis(term) for term in terms]))
        size = np.linalg.norm(added, axis=0).reshape(-1, 4).max(axis=1)
        added = (added - known @ (known.T @ added)).reshape(len(self.y), -1, 4).swapaxes(0, 1)
        directions, lengths, _ = np.linalg.svd(added, full_matrices=False)
        real = lengths > 1e-7 * size[:, None]  # ties leave a term fewer than four shapes
        gain = ((residual @ directions) ** 2 * real).sum(axis=1)
        used = real.sum(axis=1)
        spare = len(self.y) - known.shape[1] - used
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = (gain / used) / ((residual @ residual - gain).clip(min=0) / spare)
        p = np.where((used > 0) & (spare >= 4), fdtrc(used, spare, ratio), 1.0)
        count = len(self.shapes)
        tries = {1: count / (1 - PAIRS_SHARE), 2: count * (count - 1) / 2 / PAIRS_SHARE}
        return {t: value * tries[len(t)] for t, value in zip(terms, p.tolist(), strict=True)}

    def _basis(self, term: Term) -> Floats:
        if len(term) == 1:
            return self.shapes[term[0]]
        first, second = (self.shapes[name][:, :2] for name in term)
        return (first[:, :, None] * second[:, None, :]).reshape(-1, 4)

    def _covariance(self, design: Floats) -> Floats:
        """The likeliest covariance of the errors, up to a factor."""
        table = np.column_stack([_orthonormal(design), self.y - self.y.mean()])
        spare = len(table) - table.shape[1] + 1
        fits = []
        for sizes, vectors in self.drifts:
            scale = np.sqrt(sizes + NOISE_RATIOS[:, None])
            triangle = np.linalg.qr((vectors.T @ table) / scale[:, :, None], mode="r")
            logs = np.log(np.abs(np.diagonal(triangle, axis1=1, axis2=2)) + 1e-300)
            cost = np.log(scale).sum(axis=1) + logs[:, :-1].sum(axis=1) + spare * logs[:, -1]
            fits.append((cost.min(), scale[cost.argmin()], vectors))
        _, scale, vectors = min(fits, key=lambda fit: fit[0])
        return (vectors * scale**2) @ vectors.T


def _drifts(place: Floats) -> list[tuple[Floats, Floats]]:
    """Eigenvalues and eigenvectors of rough and of smooth correlations, of many reaches."""
    steps, count = place / np.median(np.diff(np.sort(place))), len(place)
    kinds = [*product(("rough", "smooth"), np.geomspace(1, 2 * count, 6))]
    kinds += product(["smoother"], np.geomspace(2, count / 3, 6))
    return spread(_drift, [(kind, steps / reach) for kind, reach in kinds], "drifts", threads=True)


def _drift(kind: str, place: Floats) -> tuple[Floats, Floats]:
    apart = np.abs(place[:, None] - place)
    decay = np.exp(-(apart**2) / 2 if kind == "smoother" else -apart)
    return np.linalg.eigh(decay * (1 + apart) if kind == "smooth" else decay)


def _orthonormal(columns: Floats) -> Floats:
    directions, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return directions[:, lengths > 1e-9 * lengths[0]]
