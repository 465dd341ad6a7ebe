"""The search over every subset of the inputs, ranked by plausibility (Eq. 15)."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax

from ringcast.arrays import Floats
from ringcast.bngr import evidence
from ringcast.bngr.estimators import KernelRegressor
from ringcast.bngr.kernel import Subsets
from ringcast.errors import InputError
from ringcast.parallel import spread

MOST_INPUTS = 20
SCORES = ["log_likelihood", "log_evidence", "v1", "v2"]


def search(X: Any, y: ArrayLike) -> pd.DataFrame:
    """Rank every non-empty subset of the columns of `X` by its BNGR evidence, as paper B does.

    Parameters:
        X: Up to 20 inputs in any units, and 10,000 rows, whose order matters and is kept. The
            columns are standardised; constant ones are set aside with a warning. Those of a bare
            array are named x1, x2 and so on.
        y: The settlement, in mm.

    Returns:
        A row for each subset, best first: `features` (a tuple of names), `plausibility` (Eq. 15),
        `log_likelihood`, `log_evidence`, `v1`, and `v2` in mm².

    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=list("abc"))
    >>> search(X, 5 * X["b"]).features[0]
    ('b',)
    """
    names, columns, target = search_table(X, y)
    subsets = np.arange(1, 2 ** len(names))
    return ranked(names, subsets, score([(columns, target)], subsets)[0])


def named(X: Any) -> pd.DataFrame:
    """The inputs as a table. The columns of a bare array are called x1, x2 and so on."""
    return (
        X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).rename(columns=lambda j: f"x{j + 1}")
    )


def search_table(X: Any, y: ArrayLike) -> tuple[list[str], Floats, Floats]:
    """The names of the columns that vary, those columns standardised (one per row), and `y`."""
    rows = KernelRegressor().fit(np.asarray(X), y)
    names = list(named(X))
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
    fit = evidence.fit_subsets(columns, y, subsets, np.float32)
    v2 = np.exp(evidence.log_v2(fit))
    return np.column_stack([evidence.log_likelihood(fit), evidence.log_evidence(fit), fit.v1, v2])


def ranked(names: list[str], subsets: Subsets, scores: Floats) -> pd.DataFrame:
    """The table of models, best first."""
    models = pd.DataFrame(scores, columns=SCORES)
    features = [tuple(n for j, n in enumerate(names) if s >> j & 1) for s in subsets.tolist()]
    models.insert(0, "features", features)
    models.insert(1, "plausibility", softmax(models["log_evidence"]))
    return models.sort_values("log_evidence", ascending=False, kind="stable", ignore_index=True)


def inclusion(models: pd.DataFrame, names: Iterable[str]) -> pd.Series:
    """For each input, the summed plausibility of the models that hold it.

    Parameters:
        models: The result of `search`.
        names: The inputs to report.

    Returns:
        A probability for each name.
    """
    shares = models.explode("features").groupby("features")["plausibility"].sum()
    return shares.reindex(list(names), fill_value=0.0).clip(upper=1).rename_axis("input")
