import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ringcast.paper_a import ensemble


def test_equation_9_worked_by_hand():
    predictions = pd.DataFrame({"a": [9.0, 1, 1, 1, 0], "b": [0.0, 1, 2, 2, 0]})
    shares = ensemble.weights(predictions, pd.Series([0.0] * 5))
    assert shares["a"][0] == 0.5
    assert shares["a"][4] == pytest.approx(1 / (1 + 1 / 3), abs=1e-6)  # MSEs of 1 and 3


@given(st.integers(0, 11), st.integers(1, 5), st.integers(1, 3), st.integers(0, 99))
def test_weights_use_only_earlier_errors(t, window, lead, seed):
    rng = np.random.default_rng(seed)
    predictions, observed = pd.DataFrame(rng.normal(size=(12, 3))), pd.Series(rng.normal(size=12))
    before = ensemble.weights(predictions, observed, window, lead)
    unknown = slice(max(t - lead + 1, 0), None)
    observed[unknown] += 5
    predictions[unknown] *= -3
    after = ensemble.weights(predictions, observed, window, lead)
    pd.testing.assert_frame_equal(after[: t + 1], before[: t + 1])
    np.testing.assert_allclose(after.sum(axis=1), 1)
    assert t + lead > 11 or not after.equals(before)


def test_a_perfect_model_takes_the_weight_without_dividing_by_zero():
    predictions = pd.DataFrame({"a": [0.0, 0], "b": [1.0, 1]})
    assert ensemble.weights(predictions, pd.Series([0.0, 0]))["a"][1] == pytest.approx(1, abs=1e-5)
