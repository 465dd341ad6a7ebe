from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ringcast import backtest
from ringcast.datasets.simulator import simulate_drive
from ringcast.forecasting.bands import Calibration, Prediction


def test_errors_are_learnt_in_units_of_the_spread_and_doubt_is_a_floor():
    calibration, wide = Calibration(), Prediction(np.zeros(1), spread=np.array([4.0]))
    for reading in [8.0, -8.0] * 200:
        calibration.learn(wide, reading)
    later = Prediction(np.zeros(3), np.ones(3), np.array([0, 1.5, 0]), np.array([3, 0, 30]))
    assert calibration.scale(later) == pytest.approx([2, 2.5, 15], rel=0.01)


def inside(drives, lead):
    table = pd.concat(backtest(d, ["ringcast"], start=24, lead=lead).forecasts for d in drives)
    return table.set_index("position").eval("lower_mm <= observed_mm <= upper_mm")


@pytest.mark.parametrize("lead", [1, 6])
def test_the_band_holds_its_level_several_readings_ahead(lead):
    kinds = ["linear", "lagged", "nonlinear", "irrelevant"] * 2
    drives = [simulate_drive(300 + n, 80, 1, kind) for n, kind in enumerate(kinds)]
    assert 0.85 < inside(drives, lead).mean() < 0.96


@pytest.mark.parametrize(("step_mm", "noise_mm", "least"), [(-12, 0, 0.9), (0, 5, 0.7)])
def test_the_band_recovers_soon_after_a_sudden_change(step_mm, noise_mm, least):
    drives = []
    for seed in range(320, 336):
        drive = simulate_drive(seed, 52, 1, "linear")
        change = np.random.default_rng(seed).normal(step_mm, noise_mm, 52) * (drive.position > 40)
        drives.append(replace(drive, settlement=drive.settlement + change))
    assert inside(drives, lead=1).loc[lambda held: held.index > 43].mean() > least
