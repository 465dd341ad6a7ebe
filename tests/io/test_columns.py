import numpy as np
import pytest
from saving import HEADER, ROWS, save, values

from ringcast import read

READ = [[*row[:3], row[3] or -7.7] for row in ROWS]
SETTLEMENT = np.array([row[3] for row in READ])


def with_column(tmp_path, name, cells, **options):
    rows = [[*row, cell] for row, cell in zip(READ, cells, strict=True)]
    return read(save(tmp_path / "log.csv", [[*HEADER, name], *rows]), **options)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        *(
            (name, [3, 1, 4, 1, 5, 9], "another")
            for name in (
                "本次沉降",
                "沉降速率",
                "Settlement rate",
                "Settlement (mm/d)",
                "Change since last",
                "本次变化量(mm)",
                "Settlement (this change)",
                "Predicted settlement",
            )
        ),
        ("序号", [3, 1, 4, 1, 5, 9], "counter"),
        ("k", [1, 2, 3, 4, 5, 6], "counter"),
        ("Date", [f"2024-01-0{k}" for k in range(1, 7)], "timestamp"),
        ("Timestamp", [1.7e9 + k**2 for k in range(6)], "timestamp"),
        ("begun", [f"0{k}:30" for k in range(6)], "timestamp"),
        ("Chainage", [f"DK1+00{k}" for k in range(6)], "another position"),
        ("z", (21.5 + SETTLEMENT / 1000).round(6), "a copy"),
        ("dz", np.diff(SETTLEMENT, prepend=0).round(2), "a copy"),
        ("S (in)", (SETTLEMENT / 25.4).round(2), "a copy"),
        ("管片沉降", [3, 1, 4, 1, 5, 9], "another"),
        ("Remarks", ["ok", "ok", "wet", "ok", "wet", "ok"], "remarks"),
    ],
)
def test_columns_that_never_become_inputs(tmp_path, name, cells, reason):
    drive = with_column(tmp_path, name, cells)
    assert values(drive) == READ
    assert reason in drive.set_aside[name]


@pytest.mark.parametrize(
    "name",
    ["Build time (min)", "Advance rate", "[88]注浆注入累计值", "Ring width", "{name}", "$x_{$"],
)
def test_unknown_numbers_are_inputs(tmp_path, name):
    assert with_column(tmp_path, name, [3, 1, 4, 1, 5, 9]).inputs[name].tolist() == [
        3,
        1,
        4,
        1,
        5,
        9,
    ]


def test_a_soil_class_is_a_categorical_input(tmp_path):
    drive = with_column(tmp_path, "地层", ["Clay", "", "clay ", "sand", "", "gravel"])
    assert drive.inputs["地层=clay"].tolist() == [1, 1, 1, 0, 0, 0]
    assert drive.inputs["地层=sand"].tolist() == [0, 0, 0, 1, 1, 0]


def test_a_missing_input_comes_from_earlier_rows_only(tmp_path):
    drive = with_column(tmp_path, "Grout", ["", 4, "-", "4..5", 6, ""])
    np.testing.assert_equal(drive.inputs["Grout"].tolist(), [np.nan, 4, 4, 4, 6, 6])
    assert "no number in rows 5" in " ".join(drive.notes)


def test_options_name_columns_without_their_units(tmp_path):
    drive = with_column(
        tmp_path, "Drop (m)", -SETTLEMENT * 3, target="drop", inputs=["thrust"], unit="cm"
    )
    assert (list(drive.inputs), drive.settlement[101], drive.down) == (
        ["Thrust (kN)"],
        96,
        "positive",
    )
    assert values(with_column(tmp_path, "Heave", range(6), ignore=["Heave"])) == READ


def test_the_sign_is_kept_and_can_be_set(tmp_path):
    path = save(tmp_path / "log.csv", [HEADER, *ROWS])
    assert (read(path).down, read(path, down="positive").down) == ("negative", "positive")
    assert values(read(path, down="positive")) == ROWS


def test_samples_are_averaged_without_standstill(tmp_path):
    samples = [(0, 50), (30, 900), (0.1, 0), (50, 1100), (0, 70)]
    rows = [
        [ring, speed, thrust + ring, -(ring**2)] for ring in (1, 2, 3) for speed, thrust in samples
    ]
    drive = read(save(tmp_path / "plc.csv", [["Ring.No", "推进速度", "总推力", "地表变形"], *rows]))
    assert values(drive) == [[1, 40, 1001, -1], [2, 40, 1002, -4], [3, 40, 1003, -9]]


def test_a_log_with_no_position_or_settlement_opens_but_cannot_be_forecast(tmp_path):
    drive = read(save(tmp_path / "log.csv", [row[1:3] for row in (HEADER, *ROWS)]))
    assert drive.inputs.shape == (6, 2)
    with pytest.raises(ValueError, match="--target"):
        drive.require(1)


def test_a_unit_in_every_cell_is_dropped(tmp_path):
    assert (
        with_column(tmp_path, "Grout", [f"{k}.5 m3" for k in (3, 1, 4, 1, 5, 9)])
        .inputs["Grout"]
        .sum()
        == 26
    )


def test_standstill_is_found_when_it_fills_the_log_and_the_sensor_is_not_quite_zero(tmp_path):
    rows = [[ring, speed] for ring in (1, 2, 3) for speed in (0.1, 0.12, 38, 0.09, 0.1, 42, 0.1)]
    assert (
        read(save(tmp_path / "plc.csv", [["Ring", "Advance rate"], *rows]))
        .inputs.iloc[:, 0]
        .tolist()
        == [40] * 3
    )


def test_blanks_after_the_last_reading_are_not_filled(tmp_path):
    rows = [[1, 1.9, 5, -3], [2, None, 6, -5], [3, 2.1, 4, -4], [4, None, 7, None]]
    drive = read(save(tmp_path / "log.csv", [["Ring", "Pressure", "Grout", "Settlement"], *rows]))
    assert drive.inputs["Pressure"].fillna(0).tolist() == [1.9, 1.9, 2.1, 0]


def test_a_marker_that_heaves_first_and_is_closed_out_late_is_read(tmp_path):
    days = [f"2025-03-{day:02}" for day in range(1, 29)] + ["2025-06-01"]
    readings = [1.4, 1.6, 1.5, 1.7, 1.3] * 5 + [-2, -6, -11, -14]
    rows = [*map(list, zip(days, readings, strict=True))]
    drive = read(save(tmp_path / "marker.csv", [["Date", "Settlement"], *rows]))
    assert (drive.down, drive.settlement.count()) == ("negative", 29)
    assert not read(save(tmp_path / "level.csv", [["Date", "Level (m)"], *rows])).settlement.count()
