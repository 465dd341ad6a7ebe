"""Paper A, Eq. 3: lagged values (3.1.3)."""

import pandas as pd


def lagged(series: pd.Series, lags: int = 3) -> pd.DataFrame:
    """Eq. 3: Lag_k(t) = y(t - k).

    Parameters:
        series: The series y, in any unit.
        lags: The greatest k, in rows.

    Returns:
        Columns `lag 1`, `lag 2`, ..., in the same unit, empty before the series starts.

    >>> lagged(pd.Series([5.0, 6.0, 7.0]), 2).iloc[-1].tolist()
    [6.0, 5.0]
    """
    return pd.DataFrame({f"lag {k}": series.shift(k) for k in range(1, lags + 1)}, series.index)
