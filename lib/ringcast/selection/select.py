"""Which settings go with the settlement?"""

from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ringcast import metrics
from ringcast.bngr.sensitivity import response_curves, sensitivity
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.imputation import fill_missing
from ringcast.io.assemble import as_drive
from ringcast.parallel import progress
from ringcast.selection.averaging import AveragedBNGR
from ringcast.selection.result import Selection
from ringcast.selection.significance import LEVEL, DriftTest, Term

FEWEST_READINGS = 15
MOST_READINGS = 1_000  # more are thinned evenly
MOST_SEARCHED = 12
DUPLICATE = 0.95  # rank correlation
BLOCKS = 5
MAY_BE_DRIFT = "selected, but may be drift"
NO_INPUT = "no input is supported"
DRIFT = "\0position"  # no header can clash with it


def select(drive: Drive | str | Path, *, seed: int = 0) -> Selection:
    """Rank the inputs by averaged BNGR, and select those that the data supports.

    Nothing is selected unless some input passes the test against "no input matters", or the inputs
    halve the error on blocks left out. An input is then selected if BNGR includes it, even with
    the position as a rival, or if the test finds it beside those.
    """
    with threadpool_limits(1):  # the cores are shared out already
        return _select(as_drive(drive), seed)


def _select(drive: Drive, seed: int) -> Selection:
    X, y, place = _table(drive)
    groups = near_duplicates(X, y)
    test = DriftTest(X[list(groups)], y, place)
    found = test.forward()
    model = AveragedBNGR(seed).fit(X[_narrowed(X[list(groups)], y, test, found)], y)

    included = model.inclusion_.index[model.inclusion_ > 0.5].tolist()
    validation = _validation(X, y, place, seed)
    # The test works on ranks, so it cannot see a few large events. Validation can.
    rmse = validation.set_index("model")["rmse_mm"]
    predicts = rmse["inputs"] < rmse.drop("inputs").min() / 2
    selected = _supported(X, y, place, included, test, seed) if found or predicts else []
    whole = AveragedBNGR(seed, search=False)
    curves = response_curves(whole.fit(X[selected], y), X[selected]) if selected else {}
    shares = sensitivity(curves).set_index("input")["sensitivity_pct"] if curves else {}

    # A later verdict overrules an earlier one.
    verdicts = dict.fromkeys(groups, "left out of the search" if found or selected else NO_INPUT)
    if found or selected:
        verdicts |= dict.fromkeys(model.inclusion_.index, "not selected")
        verdicts |= dict.fromkeys(included, "cannot be told from drift")
    for name in selected:
        verdicts[name] = "selected" if _confirmed(name, selected, test, found) else MAY_BE_DRIFT

    leaders, rows = {name: leader for leader, group in groups.items() for name in group}, []
    for name, values in drive.surveyed().inputs.items():
        leader = leaders.get(name, name)
        group = groups.get(leader, [])
        row = {"input": name, "inclusion": model.inclusion_.get(leader, 0.0)}
        row |= {"sensitivity_pct": shares.get(name, np.nan), "selected": leader in selected}
        row["verdict"] = verdicts.get(leader, "constant")
        row["group"] = "; ".join(group) if len(group) > 1 else ""
        rows.append(row | {"low": values.min(), "high": values.max()})
    order = ["selected", "sensitivity_pct", "inclusion"]
    inputs = pd.DataFrame(rows).sort_values(order, ascending=False, ignore_index=True)
    return Selection(inputs, model.models_, curves, validation, found, drive, {"seed": seed})


def near_duplicates(X: pd.DataFrame, y: pd.Series) -> dict[str, list[str]]:
    """Group the columns that vary. Each group's leader has the strongest rank correlation with y.

    >>> X = pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 4, 6, 9], "c": [1, 0, 0, 1], "d": 5})
    >>> near_duplicates(X, X["a"])
    {'a': ['a', 'b'], 'c': ['c']}
    """
    ranks = X.loc[:, X.nunique() > 1].rank()
    alike = np.abs(np.corrcoef(np.column_stack([ranks, y.rank()]).T)).round(9)
    free, groups = np.ones(ranks.shape[1], dtype=bool), {}
    for k in np.argsort(-alike[-1, :-1], kind="stable"):
        if free[k]:
            members = free & (alike[k, :-1] > DUPLICATE)
            groups[ranks.columns[k]] = ranks.columns[members].tolist()
            free &= ~members
    return {name: groups[name] for name in ranks if name in groups}


def _table(drive: Drive) -> tuple[pd.DataFrame, pd.Series, np.ndarray]:
    drive.require(FEWEST_READINGS, order=False)
    rings = drive.surveyed()
    rings = rings.take(slice(None, None, -(-len(rings) // MOST_READINGS)))
    X = fill_missing(rings.inputs, rings.inputs)
    if not (X.nunique() > 1).any():
        raise InputError(f"{drive.name}: It has no input that varies, so none can be selected.")
    if rings.settlement.nunique() == 1:
        raise InputError(f"{drive.name}: Every reading is the same, so no input can explain it.")
    return X, rings.settlement, rings.distance


def _narrowed(
    X: pd.DataFrame, y: pd.Series, test: DriftTest, found: dict[Term, float]
) -> list[str]:
    """Up to 12 columns: the test's finds, then in turn its next best and the best correlated."""
    if X.shape[1] <= MOST_SEARCHED:
        return list(X)
    p = test.p_values([(name,) for name in X], found)
    by_test = sorted(X, key=lambda name: p[(name,)])
    strength = X.rank().corrwith(y.rank()).abs()
    by_correlation = strength.sort_values(ascending=False, kind="stable").index
    order = chain(*found, *zip(by_test, by_correlation, strict=True))
    best = list(dict.fromkeys(order))[:MOST_SEARCHED]
    return [name for name in X if name in best]


def _supported(
    X: pd.DataFrame,
    y: pd.Series,
    place: np.ndarray,
    included: list[str],
    test: DriftTest,
    seed: int,
) -> list[str]:
    """The included inputs that hold their own against the position, and what the test adds."""
    rivals = AveragedBNGR(seed).fit(X[included].assign(**{DRIFT: place}), y).inclusion_
    kept = [name for name in included if rivals[name] > 0.5]
    added = test.forward(given=[(name,) for name in kept])
    # A pair that shares a member with a selected input mostly mends that input's misfit.
    chosen = set(kept)
    for term in added:
        if chosen.isdisjoint(term):
            chosen.update(term)
    return [name for name in X if name in chosen]


def _confirmed(name: str, selected: list[str], test: DriftTest, found: dict[Term, float]) -> bool:
    """Whether the test itself vouches for an input, beside the other selected ones."""
    others = [(other,) for other in selected if other != name]
    return name in chain(*found) or test.p_values([(name,)], others)[(name,)] < LEVEL


def _validation(X: pd.DataFrame, y: pd.Series, place: np.ndarray, seed: int) -> pd.DataFrame:
    """Grouping, narrowing and the search are all redone without the block that is predicted."""
    blocks = []
    for held in progress(np.array_split(np.arange(len(y)), BLOCKS), "blocks"):
        rest = np.setdiff1d(np.arange(len(y)), held)
        X_rest, y_rest = X.iloc[rest], y.iloc[rest]
        nearest = rest[np.abs(place[held, None] - place[rest]).argmin(axis=1)]
        block = {
            "inputs": y_rest.mean(),
            "mean": y_rest.mean(),
            "nearest reading": y.iloc[nearest].to_numpy(),
        }
        if y_rest.nunique() > 1 and (X_rest.nunique() > 1).any():
            names = list(near_duplicates(X_rest, y_rest))
            if len(names) > MOST_SEARCHED:
                test = DriftTest(X_rest[names], y_rest, place[rest])
                names = _narrowed(X_rest[names], y_rest, test, test.forward())
            block["inputs"] = AveragedBNGR(seed).fit(X_rest[names], y_rest).predict(X.iloc[held])
        blocks.append(pd.DataFrame(block, y.index[held]))
    return metrics.score_table(y, pd.concat(blocks))
