from math import exp

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ringcast import InputError
from ringcast.paper_a import features

signals = st.lists(st.integers(-5000, 500).map(lambda v: v / 100), min_size=1, max_size=60)


def test_equation_1_worked_by_hand():
    near, far = exp(-1 / 2), exp(-4 / 2)
    smoothed = features.smooth([1, 2, 4, 8, 16])
    assert smoothed[2] == pytest.approx((4 + near * 10 + far * 17) / (1 + 2 * near + 2 * far))
    assert smoothed[0] == pytest.approx((1 + near * 2 + far * 4) / (1 + near + far))
    assert smoothed[3] == pytest.approx((8 + near * 20 + far * 2) / (1 + 2 * near + far))


def test_sigma_and_half_width_are_used():
    weight = exp(-1 / 8)
    assert features.smooth([0, 9, 0, 0], 1, 2.0)[1] == pytest.approx(9 / (1 + 2 * weight))


@given(signals, st.integers(0, 6), st.floats(0.2, 5))
def test_smoothing_stays_within_the_readings(values, half_width, sigma):
    smoothed = features.smooth(values, half_width, sigma)
    assert smoothed.between(min(values) - 1e-9, max(values) + 1e-9).all()


@given(signals)
def test_modes_and_residue_give_back_the_signal(values):
    modes, residue = features.decompose(values)
    assert modes.shape == (3, len(values))
    np.testing.assert_allclose(modes.sum(axis=0) + residue, values, atol=1e-9)


def test_two_tones_and_a_trend_are_told_apart():
    t = np.arange(400)
    fast, slow, trend = np.sin(t / 1.5), 2 * np.sin(t / 12), t / 50
    modes, residue = features.decompose(fast + slow + trend, imfs=2)
    for found, planted in zip([*modes, residue], [fast, slow, trend], strict=True):
        assert np.abs(found - planted)[60:-60].mean() < 0.1


def test_a_trend_has_no_modes():
    modes, _ = features.decompose(np.linspace(0, -9, 20) ** 2)
    assert not modes.any()


@pytest.mark.parametrize("step", [features.smooth, features.decompose])
def test_gaps_are_refused(step):
    with pytest.raises(InputError, match="gaps"):
        step([1.0, np.nan, 2.0, 0.0, 3.0, 1.0])


def test_lags_count_readings_not_rings():
    lags = features.lagged(pd.Series([1.0, 2.0, 3.0, 4.0], [5, 10, 40, 45]))
    assert lags.loc[45].tolist() == [3.0, 2.0, 1.0]


def test_components_are_the_eigenvectors_of_the_correlation_matrix():
    X = np.random.default_rng(0).normal(size=(30, 5)) @ np.triu(np.ones((5, 5)))
    _, vectors = np.linalg.eigh(np.corrcoef(X.T))
    expected = (X - X.mean(axis=0)) / X.std(axis=0) @ vectors[:, :-4:-1]
    np.testing.assert_allclose(np.abs(features.reducer(3).fit_transform(X)), np.abs(expected))
