import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from ringcast.bngr.sensitivity import response_curves, sensitivity


def test_a_linear_models_spans_are_slope_times_range():
    X = pd.DataFrame({"a": [0, 1, 0, 1.0], "b": [0, 0, 2, 2.0]})
    table = sensitivity(response_curves(LinearRegression().fit(X, 2 * X.a - 3 * X.b), X))
    assert table["input"].tolist() == ["b", "a"]
    np.testing.assert_allclose(table[["span_mm", "sensitivity_pct"]], [[6, 75], [2, 25]])
