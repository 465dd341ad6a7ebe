"""Small sites on which a forecast can reassure falsely. Their numbers are invented."""

from pathlib import Path

import pandas as pd
import pytest

from ringcast import backtest, forecast, monitor, read
from ringcast.report.wording.forecast import forecast_alarm

CASES = Path(__file__).parents[1] / "cases/monitoring"
LIMITS = (-30, 10)


def by_ring(drive):
    return forecast(drive, limits=LIMITS).forecasts.set_index("position")


def test_a_runaway_marker_comes_first_and_passes_its_limit_tomorrow():
    result = monitor(CASES / "runaway.csv", limits=LIMITS)
    first = result.markers.iloc[0]
    assert (first.marker, first.status, first.days_to_limit) == ("DBC12", "breaking away", 1)
    assert set(result.markers["alert"][1:]) == {"green"}
    [warning] = forecast_alarm(forecast(CASES / "runaway.csv", limits=LIMITS))
    assert "DBC12 reads -28.0 mm" in warning and "its limit in 1 day" in warning


def test_an_accelerating_marker_is_likely_to_pass_in_two_days():
    assert (
        monitor(CASES / "accelerating.csv", limits=LIMITS, ahead=2).markers.p_beyond_limits[0] > 0.5
    )
    assert by_ring(CASES / "accelerating.csv")["p_beyond_limits"].iloc[1] > 0.5


def test_a_column_beside_an_accelerating_marker_does_not_hide_it():
    table = pd.read_csv(CASES / "accelerating.csv")
    table["Thrust (kN)"] = 9000 + (table.index * 37) % 11
    assert by_ring(table)["p_beyond_limits"].iloc[1] > 0.5


def test_weekly_readings_do_not_slow_the_daily_ones_that_follow():
    path = CASES / "weekly-then-daily.csv"
    assert monitor(path).outlook["forecast_mm"][0] == pytest.approx(-28, abs=0.7)
    assert by_ring(path)["forecast_mm"].iloc[0] == pytest.approx(-28, abs=0.7)


def test_backtest_scores_the_model_that_forecasts_a_marker():
    drive = read(CASES / "accelerating.csv")
    scored = backtest(drive, ["ringcast"]).forecasts.iloc[-1]
    made = by_ring(drive.take(slice(-1))).iloc[0]
    for column in ("forecast_mm", "lower_mm", "upper_mm"):
        assert scored[column] == pytest.approx(made[column], abs=1e-3)


def test_markers_not_yet_reached_will_settle_as_those_behind():
    ahead = monitor(CASES / "not-yet-reached.csv").markers.query("position >= 165")
    assert set(ahead["status"]) == {"not reached"}
    assert ahead["forecast_mm"].tolist() == pytest.approx([-15] * 3, abs=2)
    rings = by_ring(CASES / "not-yet-reached.csv").loc[155:, "forecast_mm"]
    assert rings.tolist() == pytest.approx([-15] * 5, abs=2)


@pytest.mark.parametrize("listed", [True, False])
def test_a_lost_axis_marker_is_estimated_from_its_flanks(listed):
    table = pd.read_csv(CASES / "axis-marker-lost.csv")
    table = table if listed else table.dropna()
    result = monitor(table)
    lost = result.sections.query("position >= 135")
    assert lost["deepest_mm"].tolist() == pytest.approx([-27] * 4, abs=3)
    assert (lost["deepest_mm_upper"] < -18).all()
    unread = result.markers.query("status == 'not read'")["forecast_mm"]
    assert unread.tolist() == pytest.approx([-27] * 4 * listed, abs=1.5)
    assert by_ring(table)["forecast_mm"].tolist() == pytest.approx([-27] * 4, abs=1.5)


def test_one_section_gives_its_trough():
    trough = monitor(CASES / "one-section.csv", diameter=6).sections.iloc[0]
    assert (trough.deepest_mm, trough.width_m) == pytest.approx((-28, 7.5), rel=0.02)
    assert trough.deepest_mm_lower < -28 < trough.deepest_mm_upper
    assert trough.volume_loss_pct == pytest.approx(100 * 2.507 * 7.5 * 0.028 / 28.27, rel=0.02)
    assert trough.steepest_slope == pytest.approx(0.607 * 0.028 / 7.5, rel=0.02)


def test_a_second_drive_adds_to_the_first_tunnels_trough():
    surveys, log = CASES / "second-drive.csv", CASES / "second-drive-log.csv"
    ahead = monitor(surveys, log).markers.query("155 <= position <= 175")
    assert ahead["forecast_mm"].tolist() == pytest.approx([-29] * 5, abs=2)
    rings = by_ring(read(log, readings=surveys)).loc[151:160, "forecast_mm"]
    assert rings.tolist() == pytest.approx([-29] * 10, abs=2)


def test_daily_reports_make_one_history_in_which_an_array_runs_away():
    reports = sorted(CASES.glob("daily-report-?.xlsx"), reverse=True)
    result = monitor(reports, CASES / "daily-report-log.csv")
    table = result.markers
    assert (result.face, table["date"].max()) == (360, pd.Timestamp("2026-04-15"))
    assert table.loc[0, ["marker", "days_to_limit"]].tolist() == ["DBC40-5", 1]
    assert set(table.query("status == 'breaking away'")["position"]) == {200}
    assert table.query("status == 'too fast'")["position"].between(335, 360).all()
    assert "too fast" in set(table["status"])
