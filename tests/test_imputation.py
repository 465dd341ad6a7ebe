import numpy as np
import pandas as pd

from ringcast.imputation import fill_missing


def test_only_training_rows_decide_the_fill_and_the_input_is_unchanged():
    inputs = pd.DataFrame({"a": [1, 3, 50, np.nan, 99], "late": [np.nan] * 4 + [7]}, range(5, 10))
    before = inputs.copy()
    expected = pd.DataFrame({"a": [1.0, 3, 50, 3, 99], "late": [0.0, 0, 0, 0, 7]}, range(5, 10))
    pd.testing.assert_frame_equal(fill_missing(inputs, inputs[:3]), expected)
    pd.testing.assert_frame_equal(inputs, before)
