import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from ringcast import metrics


def test_scores_are_scikit_learns():
    y, p = np.random.default_rng(0).normal(size=(2, 20))
    expected = [20, root_mean_squared_error(y, p), mean_absolute_error(y, p), r2_score(y, p)]
    assert list(metrics.scores(y, p).values()) == pytest.approx(expected)


def test_flat_observations_have_no_r2():
    assert np.isnan(metrics.scores([-3.1] * 3, [1, 2, 3])["r2"])


def test_crps_is_its_defining_integral():
    x = np.linspace(-30, 30, 600_001)
    integral = np.trapezoid((norm.cdf(x, 1, 2) - (x >= 3.5)) ** 2, x)
    assert metrics.crps([3.5], [1], [2]) == pytest.approx(integral, abs=1e-3)
