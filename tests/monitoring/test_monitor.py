import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ringcast import InputError, monitor, read
from ringcast.datasets.shield_site import DIAMETER_M, START, simulate_site
from ringcast.monitoring.troughs import cross_sections, gaussian
from ringcast.report.inspection import write_tidy
from ringcast.report.wording import monitoring as wording

MM = "Settlement (mm)"
SMALL = simulate_site(7, markers=30, days=14)


def quiet_site(days=12):
    rng = np.random.default_rng(0)
    rows = [
        (f"M{k}", 5 * k, START + pd.Timedelta(days=day), round(rng.normal(-15, 0.2), 2))
        for k in range(1, 11)
        for day in range(days)
    ]
    return pd.DataFrame(rows, columns=["Marker", "Ring", "Date", MM])


@settings(max_examples=6)
@given(day=st.integers(0, 12), seed=st.integers(0, 99), face=st.sampled_from(["column", "log", ""]))
def test_nothing_after_the_date_moves_any_output(day, seed, face):
    rng, date = np.random.default_rng(seed), START + pd.Timedelta(days=day)
    table = SMALL.table().drop(columns=[] if face == "column" else "Face ring")
    log = SMALL.site.rings["time"].rename("Date").rename_axis("Ring").reset_index()
    later = table["Date"] > date
    other = table.assign(**{MM: table[MM].mask(later, rng.normal(40, 30, len(table)).round(1))})
    other = pd.concat([other, other[later].tail(1).assign(Marker="new")])
    slower = log.assign(Date=log["Date"].mask(log["Date"] > date, log["Date"] + pd.Timedelta("9D")))
    one, two = (
        monitor(
            surveys, rings if face == "log" else None, as_of=str(date.date()), limits=-9, ahead=3
        )
        for surveys, rings in ((table, log), (other, slower))
    )
    assert one.markers["date"].max() == date
    for name in ("markers", "outlook", "sections", "breaches"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(two, name))


@settings(max_examples=25)
@given(seed=st.integers(0, 9999), share=st.sampled_from([0.01, 0.05, 0.3]), wild=st.booleans())
def test_any_scrap_of_a_site_gives_ordered_bands(seed, share, wild):
    rng, site = np.random.default_rng(seed), SMALL.site
    readings = site.readings.sample(frac=share, random_state=seed)
    readings["settlement_mm"] *= rng.choice([0, 1, -40], len(readings)) if wild else 1
    readings["face"] *= rng.choice([1, np.nan])
    markers = site.markers * rng.choice([1, 1, np.nan], 3)
    scrap = replace(site, markers=markers, readings=readings, rings=pd.DataFrame())
    result = monitor(scrap, limits=(-30, 10), ahead=2)
    table = result.markers
    assert len(table) == len(site.markers)
    assert table.eval("lower_mm < forecast_mm < upper_mm").all()
    unseen = table["reason"].str.contains("was not read while")
    assert table["p_beyond_limits"][~unseen].between(0, 1).all()
    assert (table["alert"][table["settlement_mm"] <= -30] == "red").all()


@pytest.mark.parametrize("seed", [100, 101, 102])
def test_a_breakaway_leads_two_hundred_markers_and_the_rest_stay_quiet(seed):
    simulated = simulate_site(seed, breakaway=(42, 2.0))
    today = simulated.truth.index[45]
    result = monitor(simulated.site, as_of=today, limits=(-30, 10), diameter=DIAMETER_M)
    table = result.markers.set_index("marker")
    assert table.index[table["status"] == "breaking away"].tolist() == [simulated.breakaway]
    first = table.iloc[0]
    assert first.name == simulated.breakaway and first.forecast_mm < first.settlement_mm - 14
    quiet = simulated.truth.min()[table.index] > -28
    assert (table["p_beyond_limits"][quiet] > 0.5).mean() < 0.01
    sections = result.sections.set_index("position").loc[: result.face - 10, "volume_loss_pct"]
    assert (sections / simulated.volume_loss_pct.loc[today] - 1).abs().median() < 0.05


def test_a_second_tunnels_trough_leaves_out_the_first():
    simulated = simulate_site(103, second_tunnel=True)
    sections = monitor(simulated.site, diameter=DIAMETER_M, ahead=1).sections.set_index("position")
    error = sections["volume_loss_pct"] / simulated.volume_loss_pct.iloc[-1] - 1
    assert error.abs().median() < 0.05


@pytest.mark.parametrize(("offset", "centre"), [(np.arange(-0.1, 20, 2), 0), (np.arange(41.0), 22)])
def test_the_centre_is_fitted_only_where_both_flanks_are_seen(offset, centre):
    mm = 20 * gaussian(offset, centre, 5) + (offset > 10) * (centre == 0)
    fit = cross_sections(
        pd.DataFrame({"position": 1, "offset_m": offset, "mm": mm}), 0.3, 0.9, None
    )
    assert fit.loc[1, ["deepest_mm", "width_m"]].tolist() == pytest.approx([20, 5], rel=0.05)
    assert fit["centre_m"][1] == pytest.approx(centre, abs=0.01)


def test_one_jump_is_to_be_checked_and_is_forgotten_if_it_goes_back():
    table = quiet_site()
    table.loc[(table["Marker"] == "M4") & (table["Date"] == "2026-03-12"), MM] = -21.0
    then, now = monitor(table, as_of="2026-03-12"), monitor(table)
    assert then.markers.loc[0, ["marker", "status", "alert"]].tolist() == ["M4", "check", "amber"]
    assert then.markers["lower_mm"][0] < -21
    assert now.verdict == "green"
    assert "Turned green: M4" in wording.changes(now)
    assert "No limits were given" in wording.verdict(now)


def test_a_step_that_stays_is_not_smoothed_away():
    table = quiet_site()
    table.loc[(table["Marker"] == "M4") & (table["Date"] >= "2026-03-10"), MM] -= 6
    first = monitor(table).markers.iloc[0]
    assert (first.marker, first.status) == ("M4", "check")
    assert first.forecast_mm == pytest.approx(-21, abs=1)


@pytest.mark.parametrize(("back", "alert"), [(1, "red"), (5, "amber")])
def test_a_doubtful_reading_is_held_against_the_limits(back, alert):
    readings = SMALL.site.readings.copy()
    row = readings.index[readings["marker"] == "S1-5"][-back]
    readings.loc[row, ["settlement_mm", "status", "reason"]] = -55.0, "doubtful", "odd"
    result = monitor(replace(SMALL.site, readings=readings), limits=-50)
    assert "S1-5" in wording.alarms(result)[0]
    assert result.markers.set_index("marker")["alert"]["S1-5"] == alert


def test_a_rate_limit_holds_either_way():
    table = quiet_site()
    table.loc[len(table) - 1, MM] += 4
    assert monitor(table, rate_limit=3).markers["status"][0] == "too fast"
    assert monitor(table, rate_limit=5).markers["status"][0] == "check"


def test_the_replay_holds_what_was_forecast_on_the_morning():
    row = monitor(SMALL.site, ahead=3).replayed.query("within_days == 3").iloc[0]
    outlook = monitor(SMALL.site, as_of=row.made, ahead=3).outlook.set_index(["marker", "date"])
    assert row.forecast_mm == pytest.approx(outlook["forecast_mm"][row.marker, row.date])
    assert row.date > row.made


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"as_of": "2020-01-01"}, "no readings by"),
        ({"as_of": "03/04/2026"}, "a date such as"),
        ({"ahead": 0}, "--ahead"),
        ({"level": 90}, "--level"),
        ({"rate_limit": float("nan")}, "--rate-limit"),
        ({"diameter": 6300}, "metres"),
        ({"limits": (-24, -30)}, "same side"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        monitor(quiet_site(3), **options)


def test_the_command_writes_its_files_and_keeps_names_as_text(tmp_path):
    name = "=<script>$x$ 测点"
    table = SMALL.table().replace({"S1-5": name})
    table.loc[table.index[table["Marker"] == name][-1], MM] = -44.0
    table.to_csv(tmp_path / "site.csv", index=False)
    command = [Path(sys.executable).with_name("ringcast"), "monitor", tmp_path / "site.csv"]
    options = ["--out", tmp_path / "out", "--limits", "-30", "10", "--diameter", "6.3"]
    done = subprocess.run(command + options, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(f"LIMIT PASSED: {name}")
    for file, columns in {
        "markers": "marker position offset_m date settlement_mm rate_mm_day status forecast_mm"
        " lower_mm upper_mm p_beyond_limits days_to_limit",
        "outlook": "marker date forecast_mm lower_mm upper_mm",
        "sections": "position deepest_mm centre_m width_m volume_loss_pct steepest_slope",
    }.items():
        assert " ".join(pd.read_csv(tmp_path / f"out/{file}.csv")).startswith(columns)
    assert pd.read_csv(tmp_path / "out/markers.csv")["marker"][0] == f"'{name}"
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert 'class="verdict red' in page and page.count("<img") == 4
    assert "<script" not in page and "http" not in page.split("</style>")[1].split("base64")[0]


@pytest.mark.parametrize("since", ["2026-03-01", "2026-03-09"])
def test_a_whole_site_that_sinks_is_not_taken_for_the_days_error(since):
    table = quiet_site()
    table[MM] -= 1.2 * (table["Date"] - pd.Timestamp(since)).dt.days.clip(0)
    tomorrow = monitor(table, ahead=1).markers.eval("forecast_mm - settlement_mm")
    assert tomorrow.mean() == pytest.approx(-1.2, abs=0.4)


def test_a_face_that_has_long_stood_still_may_start_again():
    past = SMALL.site.as_of(START + pd.Timedelta("8D"))
    last = past.readings[past.readings["time"] == past.readings["time"].max()]
    idle = [last.assign(time=last["time"] + pd.Timedelta(days=day)) for day in range(5, 100, 5)]
    result = monitor(replace(past, readings=pd.concat([past.readings, *idle])))
    ahead = result.markers.query("status == 'not reached' and offset_m == 0")
    assert len(ahead) and (ahead["lower_mm"] < -6).all()


def test_a_marker_that_creeps_on_behind_the_face_is_followed():
    table = simulate_site(3, markers=60, days=40, daily=True).table()
    first = table.loc[table[MM].where(table["Ring"] == table["Ring"].min()).idxmin(), "Marker"]
    own = table["Marker"] == first
    table.loc[own, MM] -= 0.4 * (table["Date"] - START).dt.days.sub(15).clip(lower=0)
    row = monitor(table).markers.set_index("marker").loc[first]
    # As the oldest marker, it also bends the site's curve, which takes up a part of its creep.
    assert (row["status"], row["forecast_mm"] - row["settlement_mm"] < -2.5) == ("check", True)


def test_a_marker_left_unread_in_a_section_that_breaks_away_gets_no_small_chance():
    table = quiet_site()
    lost = table[(table["Marker"] == "M4") & (table["Date"] < START + pd.Timedelta(days=6))]
    table.loc[table["Marker"] == "M4", MM] -= 2.0 * np.arange(-7, 5).clip(0)
    row = monitor(pd.concat([table, lost.assign(Marker="lost")]), limits=-30).markers
    row = row.set_index("marker").loc["lost"]
    assert (row["alert"], pd.isna(row["p_beyond_limits"])) == ("amber", True)


@pytest.mark.parametrize(
    "stated", [{"Limit (mm)": "+10/-30"}, {"Settlement limit (mm)": 30, "Heave limit (mm)": 10}]
)
def test_a_file_may_state_a_limit_on_each_side(stated):
    assert monitor(quiet_site().assign(**stated)).bounds.iloc[0].tolist() == [-30, 10]


def test_a_quick_lone_marker_is_not_green_however_short_the_outlook():
    table = pd.DataFrame({"Date": pd.date_range(START, periods=9), MM: -2.5 * np.arange(9) - 5})
    assert monitor(table).verdict == "amber"
    assert monitor(table, ahead=1, limits=-30).verdict == "red"


def test_the_tidy_table_gives_the_same_markers(tmp_path):
    write_tidy(read(SMALL.table()), tmp_path / "tidy.csv")
    pd.testing.assert_frame_equal(
        monitor(tmp_path / "tidy.csv").markers, monitor(SMALL.table()).markers, check_dtype=False
    )
