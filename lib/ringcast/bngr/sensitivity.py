"""Paper B's one-at-a-time sensitivity (4.2)."""

from typing import Any

import numpy as np
import pandas as pd

POINTS = 101


def response_curves(
    model: Any, X: pd.DataFrame, held: pd.Series | None = None
) -> dict[str, pd.Series]:
    """The model's estimate as each input crosses its range, the others `held` or at their mean."""
    centre = pd.DataFrame([X.mean() if held is None else held] * POINTS)
    curves = {}
    for name in X:
        swept = centre.copy()
        swept[name] = np.linspace(X[name].min(), X[name].max(), POINTS)
        curves[name] = pd.Series(model.predict(swept), swept[name])
    return curves


def sensitivity(curves: dict[str, pd.Series]) -> pd.DataFrame:
    """Eq. 18-19: the span of each curve in mm, and its share of all the spans in per cent.

    >>> sensitivity({"a": pd.Series([0, 3]), "b": pd.Series([5, 4])}).sensitivity_pct.tolist()
    [75.0, 25.0]
    """
    spans = pd.Series({name: np.ptp(curve.to_numpy()) for name, curve in curves.items()})
    table = pd.DataFrame({"span_mm": spans, "sensitivity_pct": 100 * spans / spans.sum()})
    return table.sort_values("span_mm", ascending=False).rename_axis("input").reset_index()
