"""What planned inputs may do to a forecast: support, values never met, and a first tunnel."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from ringcast import Drive, backtest, forecast
from ringcast.datasets.simulator import simulate_drive
from ringcast.report.wording.forecast import forecast_answer

CASES = Path(__file__).parents[1] / "cases/monitoring"
LIMITS = (-30, 10)
HEADERS = [("Face pressure (bar)", "Grout (m3)"), ("土仓压力", "同步注浆量(m3)")]


def case(name):
    table = pd.read_csv(CASES / f"{name}.csv", index_col=0).rename_axis("ring")
    return Drive(table.iloc[:, :-1], table.iloc[:, -1])


def ahead(drive, **options):
    return forecast(drive, **options).forecasts.set_index("position")


def planned(drive, column, values):
    inputs = drive.inputs.copy()
    inputs.loc[inputs.index[-len(values) :], column] = values
    return replace(drive, inputs=inputs)


@pytest.mark.parametrize("header", ["Grout (m3)", "同步注浆量(m3)"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_crew_that_grouts_bad_ground_is_not_told_to_cut_grout(header, sign, tmp_path):
    tables = []
    for name in ("grout-low", "grout-high"):
        table = pd.read_csv(CASES / f"{name}.csv").rename(columns={"Grout (m3)": header})
        table["Settlement (mm)"] *= sign
        table.to_csv(tmp_path / "log.csv", index=False)
        tables.append(sign * ahead(tmp_path / "log.csv")[["forecast_mm", "lower_mm", "upper_mm"]])
    low, high = tables
    assert (low["forecast_mm"] <= high["forecast_mm"]).all()
    assert (high.min(axis=1) < -25).all()  # what rings with so much grout have read


def test_the_band_reaches_an_effect_of_the_wrong_sign():
    drive = planned(case("grout-high"), "Grout (m3)", [7.2] * 10)
    unconstrained = ahead(replace(drive, inputs=drive.inputs.set_axis(["x"], axis=1)))
    table = ahead(drive)
    assert (unconstrained["forecast_mm"] < table["forecast_mm"] - 10).all()
    assert (table["lower_mm"] < unconstrained["forecast_mm"]).all()


@settings(max_examples=30, derandomize=True, deadline=None, phases=[Phase.generate])
@given(st.integers(0, 10**6), st.sampled_from(HEADERS), st.sampled_from([1, -1]))
def test_less_support_never_gives_a_shallower_forecast(seed, headers, downward):
    rng = np.random.default_rng(seed)
    rings = pd.RangeIndex(1, rng.integers(35, 70), name="ring")
    x = 5 + rng.normal(size=(len(rings), 3)) + rng.normal(size=(len(rings), 1))
    terms = np.hstack([x, (x - 5) ** 2, np.roll(x, 1, axis=0)])  # of either sign, curved or lagged
    depth = 20 + terms @ (rng.normal(0, 2, 9) * (rng.random(9) < 0.5)) + rng.normal(size=len(x))
    read = (rings < rings[-8]) & (rings % rng.integers(1, 3) == 0)

    def depths(values):
        inputs = pd.DataFrame(values, rings, [*headers, "Thrust"])
        down = "positive" if downward > 0 else "negative"
        drive = Drive(inputs, pd.Series(downward * depth, rings).where(read), down=down)
        return downward * ahead(drive)["forecast_mm"]

    more = x.copy()
    more[-8:] += rng.normal(0, rng.choice([0.1, 2, 20]), (8, 3))
    less = more.copy()
    less[-8:, :2] -= rng.exponential(rng.choice([0.1, 2, 20]), (8, 2)) * (rng.random((8, 2)) < 0.6)
    assert (depths(less) >= depths(more) - 1e-9).all()


def test_support_that_helps_still_moves_the_forecast():
    drive = simulate_drive(1, rings=100, every=1, kind="linear")
    drive = replace(drive, settlement=drive.settlement.where(drive.position <= 95))
    low, high = (ahead(planned(drive, "face pressure (bar)", [bar] * 5)) for bar in (1.8, 2.2))
    assert (low["forecast_mm"] < high["forecast_mm"] - 4).all()


def test_a_lost_face_pressure_gets_no_reassurance():
    result = forecast(CASES / "pressure-lost.csv", limits=LIMITS)
    table, said = result.forecasts, " ".join(forecast_answer(result))
    assert table["p_beyond_limits"].isna().all()
    assert (table["lower_mm"] < -30).all()
    assert "met nothing like the Face pressure (bar) at ring 61" in said


@pytest.mark.parametrize(
    ("column", "usual", "new"),
    [
        ("Face pressure", (1, 3), 0.2),  # under half its range outside it, but nearly all gone
        ("Face pressure", (1.9, 2.1), 4),
        ("Grout", (5, 6), 0),
        ("Spoil volume", (36, 38), 55),
        ("Cover depth", (15, 16), 6),
        ("In sand", (0, 0), 1),
    ],
)
@pytest.mark.parametrize("glitch_before", [False, True])
def test_no_small_chance_is_stated_far_outside_what_was_met(column, usual, new, glitch_before):
    rng, rings = np.random.default_rng(0), pd.RangeIndex(1, 69, name="ring")
    inputs = pd.DataFrame({column: rng.uniform(*usual, 68)}, rings)
    inputs.loc[[20, 63] if glitch_before else [63], column] = new
    drive = Drive(inputs, pd.Series(rng.normal(-3, 0.3, 68), rings).where(rings <= 60))
    result = forecast(drive, limits=(-100, 100))
    chances = result.forecasts.set_index("position")["p_beyond_limits"]
    assert chances.index[chances.isna()].tolist() == [63, 64, 65, 66]
    assert "under 1%" not in " ".join(forecast_answer(result))


def test_ordinary_plans_keep_their_chances():
    drives = [simulate_drive(seed, rings=200) for seed in range(10)]
    cut = [replace(d, settlement=d.settlement.where(d.position <= 185)) for d in drives]
    assert np.mean([ahead(d, limits=LIMITS)["p_beyond_limits"].isna() for d in cut]) < 0.03


@pytest.mark.parametrize("sign", [1, -1])
def test_a_second_tunnel_follows_the_first_into_bad_ground(sign):
    drive = case("twin")
    if sign < 0:
        drive = replace(drive, settlement=-drive.settlement, down="positive")
    table = ahead(drive, limits=(-30 * sign, 10 * sign))
    assert sign * table["forecast_mm"][220] == pytest.approx(-40, abs=3)
    assert table["p_beyond_limits"][220] > 0.8


def test_it_stays_on_that_profile_once_readings_come_from_the_bad_ground():
    drive = case("twin")
    truth = drive.settlement.fillna(1.2 * drive.inputs.iloc[:, 0])
    table = backtest(replace(drive, settlement=truth), ["ringcast"], start=36).forecasts
    assert table.eval("forecast_mm - observed_mm").abs().max() < 3


def test_the_same_profile_is_not_followed_if_it_has_explained_nothing():
    drive = case("twin")
    for seed in range(5):
        noise = 0 * drive.settlement + np.random.default_rng(seed).normal(-12, 1, len(drive))
        assert ahead(replace(drive, settlement=noise))["forecast_mm"].between(-16, -8).all()
