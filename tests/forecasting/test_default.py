from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from ringcast import InputError, backtest, forecast
from ringcast.datasets.noise import noise_drive
from ringcast.datasets.simulator import simulate_drive, simulate_marker
from ringcast.forecasting import effects, kalman


@pytest.mark.parametrize("member", [0, 1, 3, 6])
def test_a_filter_equals_the_gaussian_process_that_it_stands_for(member):
    reach, _, gain, _, noise, _ = kalman.BANK[member]
    x, y = np.array([0, 1, 2.5, 3, 7, 9.5]), np.array([-3, -5, -4, -8, -6.0])
    filters = kalman.Filters(y[:1])
    for step, value in zip(np.diff(x[:-1]), y[1:], strict=True):
        filters.update(*filters.predict(step, np.array([value])))
    reads, variance = filters.ahead(np.array([2.5]))

    # Kriging with an unknown mean, from the variogram.
    half = gain * reach / 2 * -np.expm1(-np.abs(x[:, None] - x) / reach) + noise * (1 - np.eye(6))
    system = np.block([[half[:5, :5], np.ones((5, 1))], [np.ones(5), 0]])
    weights = np.linalg.solve(system, target := np.r_[half[:5, 5], 1])
    assert reads[member, 0] @ filters.state[member, :, 0] == pytest.approx(
        weights[:5] @ y, rel=1e-4
    )
    assert variance[member, 0] == pytest.approx(weights @ target, rel=1e-4)


def test_clear_effects_get_their_least_squares_coefficients():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 10)) + rng.normal(size=(150, 1))
    y = 2 * X[:, 1] - 3 * X[:, 4] + X[:, 8] + rng.normal(0, 0.1, 150)
    model = effects.Effects(filters=1, signs=np.zeros(10), form_priors=np.ones(1))
    for row in np.column_stack([y, X]):
        model.add(row[None])
    expected = np.zeros(10)
    expected[[1, 4, 8]] = np.linalg.lstsq(X[:, [1, 4, 8]], y)[0]
    np.testing.assert_allclose(model.coefficients[0], expected, atol=0.02)


def test_a_term_that_a_later_one_turns_keeps_its_sign():
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 100))
    first = a + b + 0.5 * c  # goes with a + b, but against y once they are known
    model = effects.Effects(filters=1, signs=np.array([1.0, 0, 0]), form_priors=np.ones(1))
    for row in np.column_stack([2 * (a + b) - 0.3 * first, first, a, b]):
        model.add(row[None])
        assert model.coefficients[0, 0] >= 0


def rmse(drive, models=("ringcast", "last", "mean")):
    return backtest(drive, models).scores.set_index("model")["rmse_mm"]


@pytest.mark.parametrize("kind", ["linear", "lagged", "nonlinear"])
def test_it_learns_the_settings_that_drive_the_settlement(kind):
    errors = rmse(simulate_drive(seed=77, kind=kind))
    assert errors["ringcast"] < 0.6 * errors[["last", "mean"]].min()


@pytest.mark.parametrize("kind", ["white", "random walk"])
def test_irrelevant_inputs_cost_little(kind):
    errors = pd.DataFrame(rmse(noise_drive(seed, 120, [kind] * 8, kind)) for seed in range(70, 76))
    assert errors["ringcast"].mean() < 1.05 * errors[["last", "mean"]].mean().min()


def test_units_signs_and_offsets_change_nothing():
    drive = simulate_drive(seed=3, rings=150)
    others = [
        replace(drive, inputs=drive.inputs * 1000 + 5),
        replace(drive, settlement=7 - drive.settlement, down="positive"),
    ]
    for one, two in combinations([drive, *others], 2):
        assert rmse(one)["ringcast"] == pytest.approx(rmse(two)["ringcast"], rel=1e-5)


def test_flat_readings_and_useless_columns_give_finite_bands():
    drive = noise_drive(0, 40, ["white"])
    inputs = drive.inputs.assign(still=1.0, twin=drive.inputs.x1, late=np.r_[[np.nan] * 30, 0:10])
    table = backtest(
        replace(drive, inputs=inputs, settlement=0 * drive.settlement - 4), ["ringcast"]
    ).forecasts
    np.testing.assert_allclose(table["forecast_mm"], -4)
    assert (table["upper_mm"] - table["lower_mm"]).between(0.01, 1).all()


def test_too_many_inputs_are_refused():
    with pytest.raises(InputError, match="at most 400 inputs"):
        rmse(noise_drive(0, 25, ["white"] * 401))


@pytest.mark.parametrize("noise_mm", [0, 0.3])
def test_a_steady_creep_is_not_understated(noise_mm):
    marker = simulate_marker(days=40)
    creep = np.random.default_rng(90).normal(-0.5 * np.arange(40), noise_mm)
    table = forecast(replace(marker, settlement=0 * marker.settlement + creep), ahead=10).forecasts
    assert table["forecast_mm"].iloc[-1] == pytest.approx(-0.5 * 49, abs=0.5)


def test_readings_that_wait_for_a_regression_keep_their_weights():
    rows = np.random.default_rng(0).normal(size=(400, 1, 3))
    model = effects.Effects(filters=1, signs=np.zeros(2), form_priors=np.ones(1))
    for row in rows:
        model.add(row)
    taken = rows[: len(rows) - len(model.waiting), 0]
    weights = effects.FORGETTING ** np.arange(len(taken))[::-1]
    assert len(model.waiting) < 10
    np.testing.assert_allclose(model.products[0], (taken.T * weights) @ taken)


def test_one_outlier_is_doubted_and_two_on_the_same_side_are_believed():
    marker = simulate_marker(days=42)
    calm = 0 * marker.settlement + np.random.default_rng(91).normal(-5, 0.3, 42)

    def after(*drops):
        readings = calm - np.r_[np.zeros(42 - len(drops)), drops]
        return forecast(replace(marker, settlement=readings)).forecasts["forecast_mm"][0]

    assert after(8) > -8
    assert after(8, 8) == pytest.approx(-13, abs=0.7)


def test_a_spike_that_no_reading_has_met_cannot_carry_the_forecast_away():
    for seed in range(6):
        drive = simulate_drive(seed, 205, kind="irrelevant")
        rng, ring = np.random.default_rng(seed), drive.position
        spiky = np.where((ring % 5 == 1) | (ring == 205), 1000, rng.poisson(0.3, 205))
        drive = replace(drive, inputs=drive.inputs.assign(spiky=spiky))
        errors = backtest(drive, ["ringcast"]).forecasts.eval("forecast_mm - observed_mm")
        assert abs(errors.iloc[-1]) < np.ptp(drive.settlement.dropna())
