from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ringcast import Drive, InputError, backtest, forecast
from ringcast.datasets.simulator import simulate_drive, simulate_marker
from ringcast.report.wording import forecast as wording

BAND = ["forecast_mm", "lower_mm", "upper_mm"]


def unread_after(drive, ring):
    return replace(drive, settlement=drive.settlement.where(drive.position <= ring))


@pytest.mark.parametrize(
    ("ring", "last_read", "lead"), [(150, 145, 1), (200, 160, 1), (230, 215, 3)]
)
def test_a_drive_cut_at_t_agrees_with_the_backtest_at_t(ring, last_read, lead):
    drive = simulate_drive(1, rings=250)
    drive = replace(drive, settlement=drive.settlement.mask(drive.position.isin(range(161, 200))))
    past = backtest(drive, ["ringcast"], lead=lead).forecasts.set_index("position")
    ahead = forecast(unread_after(drive.take(slice(ring)), last_read)).forecasts.set_index(
        "position"
    )
    np.testing.assert_allclose(
        ahead.loc[ring, BAND].astype(float), past.loc[ring, BAND].astype(float)
    )


def test_it_covers_the_logged_positions_and_those_asked_for():
    drive = simulate_drive(1, rings=100)
    assert forecast(drive).forecasts["position"].tolist() == [101, 102, 103, 104, 105]
    assert forecast(unread_after(drive, 95)).forecasts["position"].tolist() == [96, 97, 98, 99, 100]
    table = forecast(unread_after(drive, 95), ahead=2).forecasts
    assert table["inputs_known"].tolist() == [True] * 5 + [False] * 2


def test_it_follows_dates_and_falling_chainages():
    marker = simulate_marker(days=10)
    assert forecast(marker, ahead=1).forecasts["position"].tolist() == [pd.Timestamp("2024-01-11")]
    chainage = pd.Index(900 - 6.0 * np.arange(10), name="chainage")
    falling = replace(
        marker,
        inputs=marker.inputs.set_axis(chainage),
        settlement=marker.settlement.set_axis(chainage),
    )
    table = forecast(falling).forecasts
    assert table["position"][0] == 840
    rising = replace(
        falling,
        inputs=falling.inputs.set_axis(-chainage),
        settlement=marker.settlement.set_axis(-chainage),
    )
    pd.testing.assert_frame_equal(table[BAND], forecast(rising).forecasts[BAND])


def test_bands_grow_with_distance_and_probabilities_stop_where_the_checks_do():
    table = forecast(simulate_marker(3), ahead=30, limits=(-1000, 1000)).forecasts
    width = table["upper_mm"] - table["lower_mm"]
    assert width.is_monotonic_increasing
    assert width.iloc[-1] > 2 * width[0]
    assert (table["p_beyond_limits"][:12] > 0).all()
    assert table["p_beyond_limits"][12:].isna().all()


def test_the_probability_matches_the_band():
    marker = simulate_marker(3)
    first = forecast(marker, level=0.6).forecasts.iloc[0]
    again = forecast(marker, limits=first["lower_mm"]).forecasts
    assert again["p_beyond_limits"][0] == pytest.approx(0.2, abs=1e-4)


def test_an_input_outside_its_range_is_flagged_and_widens_the_band():
    drive = unread_after(simulate_drive(1, rings=200), 195)
    wild = drive.inputs.copy()
    wild.loc[200, "foam (L)"] = 9000
    usual, odd = (forecast(d).forecasts.iloc[-1] for d in (drive, replace(drive, inputs=wild)))
    assert (usual["inputs_outside"], odd["inputs_outside"]) == ("", "foam (L)")
    assert odd["upper_mm"] - odd["lower_mm"] > 1.5 * (usual["upper_mm"] - usual["lower_mm"])


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({"unit_assumed": True}, {"limits": (-30, 10)}, "--limits needs --unit"),
        ({}, {"limits": (5, 5)}, "same side"),
        ({}, {"level": 1.0}, "between 0 and 1"),
        ({}, {"ahead": -1}, "--ahead"),
    ],
)
def test_mistakes_are_named(change, options, cause):
    with pytest.raises(InputError, match=cause):
        forecast(replace(simulate_marker(), **change), **options)


def test_a_glitch_in_an_input_gives_doubt_and_does_no_lasting_harm():
    whole = simulate_drive(1, rings=120, every=1, kind="linear")
    drive = unread_after(whole, 117)
    clean = forecast(drive).forecasts.set_index("position")
    for ring in (95, 118):
        inputs = drive.inputs.copy()
        inputs.loc[ring, "face pressure (bar)"] = 200
        table = forecast(replace(drive, inputs=inputs)).forecasts.set_index("position")
        assert table["forecast_mm"].between(-60, 30).all()
        assert clean["forecast_mm"].between(table["lower_mm"], table["upper_mm"]).all()
        assert ring == 118 or (table["upper_mm"] - table["lower_mm"]).max() < 8


def test_a_last_reading_past_the_limit_is_said_first():
    marker = simulate_marker(3)
    marker.settlement.iloc[-1] = -95
    result = forecast(marker, limits=(-60, 10))
    assert "read -95.0 mm" in wording.forecast_alarm(result)[0]
    assert "cannot be relied on" in " ".join(wording.forecast_answer(result))


def marker_on(days, readings):
    dates = pd.DatetimeIndex(pd.Timestamp("2025-01-01") + pd.to_timedelta(days, "D"), name="date")
    return Drive(pd.DataFrame(index=dates), pd.Series(readings, dates))


@pytest.mark.parametrize(("before", "after"), [(1, 7), (7, 1), (1, 3)])
@pytest.mark.parametrize("count", [8, 12, 13, 16])
def test_a_new_survey_schedule_changes_no_rate_and_sets_the_next_dates(before, after, count):
    days = np.cumsum([before] * 30 + [after] * count)
    drive = marker_on(days, np.random.default_rng(count).normal(-0.2 * days, 0.1))
    table = forecast(drive).forecasts
    assert (table["position"] - drive.position[-1]).dt.days.tolist() == [*after * np.arange(1, 6)]
    assert table["forecast_mm"].diff().mean() == pytest.approx(-0.2 * after, rel=0.15)


def test_a_check_reading_minutes_later_is_not_taken_for_the_schedule():
    days = np.repeat(np.arange(20), 2) + np.tile([0, 0.007], 20)
    result = forecast(marker_on(days, np.random.default_rng(0).normal(-days, 0.3)))
    assert result.past.scores["rmse_mm"][0] < 0.6
    assert result.forecasts["forecast_mm"].iloc[-1] == pytest.approx(-24, abs=1.5)


def test_a_band_reaches_a_reading_that_was_discounted():
    readings = np.r_[np.random.default_rng(0).normal(-8, 0.2, 39), -33]
    table = forecast(marker_on(np.arange(40), readings), limits=(-30, 10)).forecasts
    assert (table["lower_mm"] < -33).all()


def test_an_earlier_wild_reading_is_named():
    drive = simulate_marker(3)
    drive.settlement.iloc[-4] = -140
    assert "-140.0 mm, fell far outside" in " ".join(wording.forecast_answer(forecast(drive)))


def test_a_limit_that_is_passed_beyond_the_checked_distance_is_said():
    days = np.arange(30)
    drive = marker_on(days, np.random.default_rng(0).normal(-0.5 * days, 0.1))
    said = " ".join(wording.forecast_answer(forecast(drive, ahead=40, limits=(-30.2, 10))))
    assert "The forecast first passes the limits on 2025-03-0" in said
    assert "among the positions near enough to check" in said


def test_blank_planned_inputs_are_named_and_widen_the_band():
    drive = unread_after(simulate_drive(1, rings=120, every=1, kind="linear"), 115)
    inputs = drive.inputs.copy()
    inputs.loc[116:, "face pressure (bar)"] = np.nan
    full, part = (forecast(d).forecasts for d in (drive, replace(drive, inputs=inputs)))
    assert set(part["inputs_missing"]) == {"face pressure (bar)"}
    assert (part.eval("upper_mm - lower_mm") > 1.5 * full.eval("upper_mm - lower_mm")).all()


@pytest.mark.parametrize("down", ["negative", "positive"])
def test_no_forecast_is_shallower_than_a_moving_marker_reads(down):
    drive = replace(unread_after(simulate_drive(1, rings=200), 185), down=down)
    sign = -drive.downward
    moving = sign * pd.Series({190: -45.0, 195: -1.0})
    result = forecast(replace(drive, settlement=sign * drive.settlement, moving=moving))
    table = sign * result.forecasts.set_index("position")["forecast_mm"]
    assert table[190] == -45
    assert table[195] < -10
    assert "still moving already reads" in " ".join(wording.forecast_answer(result))


def test_uneven_gaps_do_not_inflate_the_band():
    days = np.cumsum([1, 6] * 20)
    table = forecast(marker_on(days, np.random.default_rng(0).normal(-5, 0.3, 40))).forecasts
    assert (table.eval("upper_mm - lower_mm") < 3).all()


@pytest.mark.parametrize("ring", [183, 190, 203])
def test_a_moving_marker_past_the_limit_is_never_passed_over(ring):
    drive = replace(
        unread_after(simulate_drive(1, rings=200), 185), moving=pd.Series({ring: -45.0})
    )
    result = forecast(drive, limits=(-30, 10))
    assert result.forecasts["p_beyond_limits"].max() > (0.99 if ring == 190 else 0.1)
    assert f"already reads -45.0 mm at ring {ring}" in " ".join(wording.forecast_answer(result))
