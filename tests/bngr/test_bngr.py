import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from bngr_reference import reference, standardise
from sklearn.utils.estimator_checks import parametrize_with_checks

from ringcast import InputError
from ringcast.bngr import BNGR, GRNN, holdout, search
from ringcast.datasets.simulator import PLANTED, simulate_markers


def table(kind, rows=60):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 2))
    if kind == "ties":
        X = X.round()
        X[:4] = X[0]
    if kind == "input outlier":
        X[7, 0] = 1e4
    y = 3 * np.sin(X[:, 0]) + (kind != "exact") * rng.normal(0, 0.3, rows)
    if kind == "repeated rows":
        X[rows // 2 :], y[rows // 2 :] = X[: rows // 2], y[: rows // 2]
    if kind == "settlement outlier":
        y[20] = 1e3
    if kind == "noise":
        y = 1e6 + rng.normal(size=rows)
    return pd.DataFrame(X, columns=["a", "b"]), y


KINDS = ["plain", "exact", "noise", "ties", "repeated rows", "input outlier", "settlement outlier"]


@pytest.mark.parametrize(
    ("kind", "rows"), [(k, 60) for k in KINDS] + [("plain", 6), ("plain", 880)]
)
def test_log_evidence_is_within_005_of_a_plain_loop(kind, rows):
    X, y = table(kind, rows)
    for model in search(X, y).itertuples():
        columns = X[list(model.features)]
        expected = reference(columns, y, points=60_000 // max(rows, 60))["log_evidence"]
        assert model.log_evidence == pytest.approx(expected, abs=0.05)
        assert BNGR().fit(columns, y).log_evidence_ == pytest.approx(expected, abs=0.05)


def test_scales_likelihood_and_equation_16_match_the_plain_loop():
    X, y = table("plain")
    model, expected = BNGR().fit(X, y), reference(X, y)
    assert (model.v1_, model.v2_) == pytest.approx((expected["v1"], expected["v2"]), rel=0.02)
    assert model.log_likelihood_ == pytest.approx(expected["log_likelihood"], abs=0.01)
    assert model.log_evidence_laplace_ == pytest.approx(expected["laplace"], abs=0.03)


def test_equation_16_has_no_value_on_the_bound():
    model = BNGR().fit(np.arange(40)[:, None], np.arange(40) % 2)
    assert model.v1_ == 50
    assert np.isnan(model.log_evidence_laplace_)


def test_a_new_point_uses_all_rows_with_the_same_bandwidth_rule():
    X, y = table("plain")
    model, point = BNGR().fit(X, y), pd.DataFrame({"a": [0.3], "b": [-1.0]})
    d = ((standardise(X) - ((point - X.mean()) / X.std()).to_numpy()) ** 2).sum(axis=1)
    expected = np.average(y, weights=np.exp(-d / (2 * model.v1_ * d.mean())))
    assert model.predict(point)[0] == pytest.approx(expected, rel=1e-10)


def test_grnn_chooses_the_bandwidth_of_least_leave_one_out_error():
    X, y = table("plain")
    d = ((standardise(X)[:, None] - standardise(X)) ** 2).sum(axis=2) + np.diag([np.inf] * len(y))
    sigmas = np.geomspace(0.05, 5, 400)
    estimates = [(w := np.exp(-d / (2 * s**2))) @ y / w.sum(axis=1) for s in sigmas]
    best = np.argmin([np.mean((e - y) ** 2) for e in estimates])
    model = GRNN().fit(X, y)
    assert model.sigma_ == pytest.approx(sigmas[best], rel=0.02)
    np.testing.assert_allclose(model.leave_one_out(), estimates[best], atol=0.02)


def test_a_far_point_gets_its_nearest_row_and_a_flag():
    model = GRNN(sigma=0.01).fit([[0], [1], [2]], [-5.0, -6.0, -7.0])
    assert model.predict([[1e6]])[0] == -7
    assert model.extrapolates([[1e6], [1.5]]).tolist() == [True, False]


def test_the_search_lists_every_subset_best_first():
    rows = holdout.random_split(simulate_markers())
    models = search(rows.X_train, rows.y_train)
    assert list(models) == [
        "features",
        "plausibility",
        "log_likelihood",
        "log_evidence",
        "v1",
        "v2",
    ]
    assert models["features"].nunique() == 4095
    assert models["log_evidence"].is_monotonic_decreasing
    assert models["plausibility"].sum() == pytest.approx(1)


def test_planted_inputs_are_recovered_over_many_seeds():
    splits = [holdout.random_split(simulate_markers(seed), seed) for seed in range(100, 120)]
    assert np.mean([search(s.X_train, s.y_train).features[0] == PLANTED for s in splits]) >= 0.85


def test_a_constant_column_is_set_aside_with_a_note():
    X, y = table("plain")
    with pytest.warns(UserWarning, match="still"):
        pd.testing.assert_frame_equal(search(X.assign(still=0.1), y), search(X, y))


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [(np.eye(25), np.arange(25), "1 to 20 inputs"), (np.eye(4), np.ones(4), "constant")],
)
def test_hopeless_searches_are_refused(X, y, cause):
    with pytest.raises(InputError, match=cause):
        search(X, y)


@parametrize_with_checks([GRNN(), BNGR()])
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


def test_the_kernel_loads_where_no_folder_can_hold_its_cache():
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    code = "from ringcast.bngr import kernel; assert kernel.regress.stats.cache_path is None"
    subprocess.run([sys.executable, "-c", code], env=os.environ | nowhere, check=True)
