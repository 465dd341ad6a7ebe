"""Ordinary files that are easy to read wrongly. Their numbers are invented."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from saving import format_of

from ringcast import InputError, forecast, read
from ringcast.io.assemble import read_site
from ringcast.report import inspection
from ringcast.report.wording.forecast import forecast_alarm

CASES = Path(__file__).parents[1] / "cases"
READING = CASES / "reading"
LIMITS = (-30, 10)

# The count of readings, and the last one's position and value.
READ = {
    "extra-survey-last.csv": (14, 163, -46.0),
    "extra-survey-next-ring.csv": (14, 161, -46.0),
    "last-survey-has-a-decimal.csv": (13, 165, -45.6),
    "smooth-but-real.csv": (60, 60, -16.5),
    "spline-filled.csv": (21, 201, -13.4),
    "change-beside-total.csv": (30, "2024-01-30", -29.0),
    "previous-total.csv": (30, 150, -16.6),
    "two-digit-years.csv": (48, "2002-01-15", -45.9),
    "elapsed-days.csv": (24, 178, -11.21),
    "date-and-time.csv": (10, "2024-03-14 16:00", -10.4),
    "utc-offset.csv": (24, "2024-05-22", -11.21),
    "rezeroed.csv": (55, "2024-02-24", -36.3),
    "elevations.csv": (40, "2024-02-09", -27.2),
    "chainage-unit-in-title.csv": (10, 1046, -10.4),
    "real-999.csv": (10, "2024-04-10", 999),
    "logger-code.csv": (23, "2024-03-19 18:00", -11.21),
    "logger-inches.dat": (24, "2024-03-19 18:00", -11.209),
    "ditto-marks.tsv": (30, 129, -8.6),
    "dates.ods": (30, "2024-01-30", -8.6),
    "merged-ring.ods": (10, 109, -11.5),
}
REFUSED = {
    "january-with-old-year.csv": "Row 28: date 2023-01-01 .* mistyped",
    "half-swapped-dates.xlsx": "Row 12, column 'Date'.* swapped",
    "two-markers.csv": r"2 markers \(A, B\).*--marker",
    "falling-chainage.csv": "--decreasing.*--increasing",
    "metres.ags": "an AGS file",
    "uncalculated-formulas.xlsx": "Rows 20, .*25 hold formulas with no stored value",
}
# The log, the words that the first line must hold, and the ring that is sure to be past a limit.
PASSED = {
    "extra-survey-last.csv": (None, "ring 163 read -46.0 mm, 16.0 mm past", None),
    "rezeroed.csv": (None, "-36.3 mm on 2024-02-24", None),
    "front-sinks.csv": ("log-70.csv", "ring 60 read -45.0 mm", 60),
    "front-heaves.csv": ("log-70.csv", "ring 60 read 18.0 mm", 60),
    "heave-beside-settlement.csv": ("log-70.csv", "M60L at ring 60 read 12.0 mm", None),
    "two-markers-one-ring.csv": ("log-chainage.csv", "X at ring 100 read -45.0 mm", 100),
    "over-limit-behind.csv": ("log-155.csv", "DBC12 at ring 60 read -41.1 mm", None),
}


@pytest.mark.parametrize("name", READ)
def test_read(name):
    count, position, value = READ[name]
    drive = read(READING / name)
    readings = drive.settlement.dropna()
    assert readings.index[-1] == (pd.Timestamp(position) if isinstance(position, str) else position)
    assert (len(readings), readings.iloc[-1]) == (count, pytest.approx(value, abs=1e-3))
    assert drive.down == ("positive" if value > 0 else "negative")
    assert not name.endswith(".ods") or format_of(READING / name) == ".ods"


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name):
    with pytest.raises(InputError, match=REFUSED[name]):
        read(READING / name)


@pytest.mark.parametrize("name", PASSED)
def test_a_passed_limit_is_named_also_after_a_trip_through_the_tidy_table(tmp_path, name):
    log, words, ring = PASSED[name]
    drive = read(READING / log, readings=READING / name, unit="mm") if log else read(READING / name)
    inspection.write_tidy(drive, tmp_path / "tidy.csv")
    first, again = (forecast(each, limits=LIMITS) for each in (drive, tmp_path / "tidy.csv"))
    assert words in forecast_alarm(first)[0]
    pd.testing.assert_frame_equal(first.forecasts, again.forecasts)
    assert first.breaches["excess_mm"].tolist() == again.breaches["excess_mm"].tolist()
    chances = first.forecasts.set_index("position")["p_beyond_limits"]
    assert chances.max() >= (0.01 if "behind" in name else 0.5)
    assert ring is None or chances[ring] == 1


def test_what_was_doubted_is_named_by_row():
    assert "Row 17: a logger's code" in inspection.facts(read(READING / "logger-code.csv"))["Notes"]
    assert "Row 32: the marker starts again" in read(READING / "rezeroed.csv").notes[0]


def test_inputs():
    assert read(READING / "previous-total.csv").inputs.empty
    assert read(READING / "percent.xlsx").inputs["Grout ratio"].between(0.5, 2).all()
    assert list(read(READING / "windows-1252.csv").inputs) == ["Torque (kN·m)", "Temp (°C)"]


def test_the_options_that_settle_a_case():
    falling = [
        read(READING / "falling-chainage.csv", **{way: True})
        for way in ("decreasing", "increasing")
    ]
    assert [drive.position[-1] for drive in falling] == [4826, 5000]
    assert read(READING / "two-markers.csv", marker="B").settlement.iloc[-1] == -1.0
    assert read_site(READING / "two-markers.csv").readings.groupby("marker").size().tolist() == [
        10,
        10,
    ]
    offsets = read(READING / "numeric-headers.xlsx", position="Chainage", target="10")
    assert (offsets.settlement[0], list(offsets.inputs)) == (-24.71, [])
    assert read(READING / "spline-filled.csv", as_written=True).settlement.count() == 201
    assert read(READING / "smooth-but-real.csv", surveyed_every=10).settlement.count() == 7


def test_limits_on_one_side_are_refused_and_one_alone_works():
    with pytest.raises(InputError, match="same side"):
        forecast(READING / "quiet.csv", limits=(-24, -30))
    quiet = forecast(READING / "quiet.csv", limits=-30)
    assert quiet.breaches.empty
    assert quiet.forecasts["p_beyond_limits"].max() < 0.01


def test_format_1_opens_whole_and_its_folder_is_replaced(tmp_path):
    stored = pd.read_csv(CASES / "stored-v1/tidy.csv")
    drive = read(CASES / "stored-v1/tidy.csv")
    inspection.write_tidy(drive, tmp_path / "tidy.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "tidy.csv"), stored)
    folder = shutil.copytree(CASES / "stored-v1/forecast", tmp_path / "forecast")
    forecast(drive, ahead=7).write(folder, report=False)
    assert len(pd.read_csv(folder / "forecast.csv")) == 7
