import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ringcast import InputError
from ringcast.paper_a.emd import decompose

signals = st.lists(st.integers(-5000, 500).map(lambda v: v / 100), min_size=1, max_size=60)


@given(signals)
def test_modes_and_residue_give_back_the_signal(values):
    modes, residue = decompose(values)
    assert modes.shape == (3, len(values))
    np.testing.assert_allclose(modes.sum(axis=0) + residue, values, atol=1e-9)


def test_two_tones_and_a_trend_are_told_apart():
    t = np.arange(400)
    fast, slow, trend = np.sin(t / 1.5), 2 * np.sin(t / 12), t / 50
    modes, residue = decompose(fast + slow + trend, imfs=2)
    for found, planted in zip([*modes, residue], [fast, slow, trend], strict=True):
        assert np.abs(found - planted)[60:-60].mean() < 0.1


def test_a_trend_has_no_modes():
    modes, _ = decompose(np.linspace(0, -9, 20) ** 2)
    assert not modes.any()


def test_gaps_are_refused():
    with pytest.raises(InputError, match="gaps"):
        decompose([1.0, np.nan, 2.0, 0.0, 3.0, 1.0])
