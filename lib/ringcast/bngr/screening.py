"""Narrow a wide log to the few inputs whose subsets can all be searched."""

import numpy as np
import pandas as pd

DUPLICATE = 0.9  # rank correlation above which two inputs say the same thing
SEARCHED = "searched"


def near_duplicates(X: pd.DataFrame, y: pd.Series, threshold: float) -> dict[str, list[str]]:
    """Group the columns that vary, so that one column can stand for each group.

    Parameters:
        X: The inputs, in any units.
        y: The settlement, in mm.
        threshold: The absolute rank correlation with a group's leader above which a column joins.

    Returns:
        The members of each group, by its leader: the member with the strongest rank correlation
        with `y`. Both are in the order of the columns.

    >>> X = pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 4, 6, 9], "c": [1, 0, 0, 1], "d": 5})
    >>> near_duplicates(X, X["a"], 0.9)
    {'a': ['a', 'b'], 'c': ['c']}
    """
    ranks = X.loc[:, X.nunique() > 1].rank()
    if ranks.columns.empty:
        return {}
    alike = np.atleast_2d(np.abs(np.corrcoef(ranks.T))).round(9)
    free, groups = np.ones(ranks.shape[1], dtype=bool), {}
    for k in ranks.columns.get_indexer(_strongest_first(ranks, y)):
        if free[k]:
            members = free & (alike[k] > threshold)
            groups[ranks.columns[k]] = ranks.columns[members].tolist()
            free &= ~members
    return {name: groups[name] for name in ranks if name in groups}


def _strongest_first(X: pd.DataFrame, y: pd.Series) -> pd.Index:
    # Rounded, so that equal correlations keep the file's order on every processor.
    strength = X.rank().corrwith(y.rank()).abs().round(9)
    return strength.sort_values(ascending=False, kind="stable").index


def screen(X: pd.DataFrame, y: pd.Series, most: int = 12) -> pd.DataFrame:
    """Decide on each column, from the rows given, which should be the training rows alone.

    Constant columns go. If more than `most` remain, they are taken in order of their absolute
    rank correlation with `y`, passing over any that has one value in over half of the rows or
    a rank correlation above 0.9 with one already taken.

    Parameters:
        X: The inputs, in any units.
        y: The settlement, in mm.
        most: How many inputs the search may take.

    Returns:
        `input`, `rank_correlation` and `decision`, in the order of the columns.

    >>> X = pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 4, 6, 9], "c": [5, 5, 5, 5]})
    >>> screen(X, pd.Series([1, 2, 3, 4]), most=1).decision.tolist()
    ['searched', 'nearly duplicates a', 'constant']
    """
    ranks = X.loc[:, X.nunique() > 1].rank()
    strength = ranks.corrwith(y.rank()).reindex(X.columns)
    decision = pd.Series(np.where(X.nunique() > 1, SEARCHED, "constant"), X.columns, dtype=object)
    if ranks.shape[1] > most:
        tied = [name for name in ranks if X[name].value_counts(normalize=True).iloc[0] > 0.5]
        decision[ranks.columns] = f"weaker than the {most} searched"
        decision[tied] = "one value in over half of the rows"
        groups = near_duplicates(ranks.drop(columns=tied), y, DUPLICATE)
        for leader in _strongest_first(ranks[list(groups)], y)[:most]:
            decision[groups[leader]] = f"nearly duplicates {leader}"
            decision[leader] = SEARCHED
    table = pd.DataFrame({"rank_correlation": strength, "decision": decision})
    return table.rename_axis("input").reset_index()
