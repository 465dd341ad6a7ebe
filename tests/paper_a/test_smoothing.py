from math import exp

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ringcast import InputError
from ringcast.paper_a.smoothing import smooth

signals = st.lists(st.integers(-5000, 500).map(lambda v: v / 100), min_size=1, max_size=60)


def test_equation_1_worked_by_hand():
    near, far = exp(-1 / 2), exp(-4 / 2)
    smoothed = smooth([1, 2, 4, 8, 16])
    assert smoothed[2] == pytest.approx((4 + near * 10 + far * 17) / (1 + 2 * near + 2 * far))
    assert smoothed[0] == pytest.approx((1 + near * 2 + far * 4) / (1 + near + far))
    assert smoothed[3] == pytest.approx((8 + near * 20 + far * 2) / (1 + 2 * near + far))


def test_sigma_and_half_width_are_used():
    weight = exp(-1 / 8)
    assert smooth([0, 9, 0, 0], 1, 2.0)[1] == pytest.approx(9 / (1 + 2 * weight))


@given(signals, st.integers(0, 6), st.floats(0.2, 5))
def test_smoothing_stays_within_the_readings(values, half_width, sigma):
    smoothed = smooth(values, half_width, sigma)
    assert smoothed.between(min(values) - 1e-9, max(values) + 1e-9).all()


def test_gaps_are_refused():
    with pytest.raises(InputError, match="gaps"):
        smooth([1.0, np.nan, 2.0, 0.0, 3.0, 1.0])
