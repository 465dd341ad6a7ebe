"""Narrow a wide log to the few inputs whose subsets can all be searched."""

import numpy as np
import pandas as pd

DUPLICATE = 0.9  # rank correlation above which two inputs say the same thing
SEARCHED = "searched"


def screen(X: pd.DataFrame, y: pd.Series, most: int = 12) -> pd.DataFrame:
    """Decide on each column, from the rows given, which should be the training rows alone.

    Constant columns go. If more than `most` remain, they are taken in order of their absolute
    rank correlation with `y`, passing over any that has one value in over half of the rows or
    a rank correlation above 0.9 with one already taken. Returns `input`, `rank_correlation`
    and `decision`, in the order of the columns.

    >>> X = pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 4, 6, 9], "c": [5, 5, 5, 5]})
    >>> screen(X, pd.Series([1, 2, 3, 4]), most=1).decision.tolist()
    ['searched', 'nearly duplicates a', 'constant']
    """
    ranks = X.loc[:, X.nunique() > 1].rank()
    strength = ranks.corrwith(y.rank()).reindex(X.columns)
    decision = pd.Series(np.where(X.nunique() > 1, SEARCHED, "constant"), X.columns, dtype=object)
    if ranks.shape[1] > most:
        taken: list[str] = []
        # Rounded, so that equal correlations keep the file's order on every processor.
        order = strength[ranks.columns].abs().round(9).sort_values(ascending=False, kind="stable")
        for name in order.index:
            if X[name].value_counts(normalize=True).iloc[0] > 0.5:
                decision[name] = "one value in over half of the rows"
            elif taken and (alike := ranks[taken].corrwith(ranks[name]).abs()).max() > DUPLICATE:
                decision[name] = f"nearly duplicates {alike.idxmax()}"
            elif len(taken) == most:
                decision[name] = f"weaker than the {most} searched"
            else:
                taken.append(name)
    table = pd.DataFrame({"rank_correlation": strength, "decision": decision})
    return table.rename_axis("input").reset_index()
