"""Every form of a file gives the values of the clean one."""

import csv
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saving import HEADER, ROWS, save, spelt, values

from ringcast import read
from ringcast.report import inspection

CHINESE = ["[0]环号", "[28]総推力（kN）", "土仓内土压", "累计沉降量（mm）"]
NAMES, UNITS = ["Ring", "Thrust", "Pressure", "Settlement"], ["", "kN", "bar", "mm"]
IN_CM = [[*row[:3], row[3] and round(row[3] / 10, 9)] for row in ROWS]

FORMS = {
    "clean": [HEADER, *ROWS],
    "titles": [
        ["Settlement record, line 4"],
        ["Project", "Settlement survey"],
        ["Diameter", 6.2],
        [],
        HEADER,
        *ROWS,
    ],
    "title against the header": [["Settlement monitoring"], HEADER, *ROWS],
    "units row": [NAMES, UNITS, *ROWS],
    "units row in cm": [NAMES, ["[-]", "[kN]", "[bar]", "[cm]"], *IN_CM],
    "unit in the title": [["沉降监测表", "", "", "单位：cm"], [], NAMES, *IN_CM],
    "merged groups": [
        ["Ring", "Machine", "", "Settlement"],
        ["", "Thrust", "Pressure", "Total (mm)"],
        *ROWS,
    ],
    "groups and units": [["", "Machine", "", "Survey"], NAMES, UNITS, *ROWS],
    "group names the unit": [
        ["Ring", "Thrust", "Pressure", "Settlement (cm)"],
        ["", "", "", "surface"],
        *IN_CM,
    ],
    "unit only in the group": [
        ["Ring", "Machine", "", "Settlement (cm)"],
        ["", "Thrust", "Pressure", "Surface settlement"],
        *IN_CM,
    ],
    "unit in a sentence": [["All settlements are in centimetres."], NAMES, *IN_CM],
    "spaced totals": [
        HEADER,
        *ROWS,
        ["合 计", 1.0, 2.0, 3.0],
        ["Average (all rings)", 1.0, 2.0, 3.0],
    ],
    "two languages": [CHINESE, HEADER, *ROWS],
    "empty rows": [[], HEADER, [""] * 4, *ROWS[:3], [], *ROWS[3:], [], []],
    "empty columns": [[None, *row, None] for row in (HEADER, *ROWS)],
    "totals": [HEADER, *ROWS, ["Total", 78996.5, 11.45, -36.8], ["平均", 1.0, 2.0, 3.0]],
    "unlabelled total": [HEADER, *ROWS, [None, 78996.5, 11.45, -36.8]],
    "footnote": [HEADER, *ROWS, [], ["Checked on 3 May"]],
    "remark between rows": [HEADER, ROWS[0], ["night shift"], *ROWS[1:]],
    "header on each page": [HEADER, *ROWS[:3], HEADER, *ROWS[3:]],
    "any order": [HEADER, *(ROWS[k] for k in (3, 0, 5, 2, 1, 4))],
    "a row twice": [HEADER, *ROWS, ROWS[1]],
    "upper case": [[name.upper() for name in HEADER], *ROWS],
    "Chinese": [CHINESE, *ROWS],
    "metres": [[*HEADER[:3], "settlement_m"], *([*r[:3], r[3] and r[3] / 1000] for r in ROWS)],
    "named rings": [HEADER, *([f"R{row[0]}", *row[1:]] for row in ROWS)],
    "numbers as text": [HEADER, *spelt(ROWS, thousands=",", minus="−")],
    **{
        f"gap as {gap}": [HEADER, *([*r[:3], r[3] or gap] for r in ROWS)]
        for gap in ("#DIV/0!", "—", "n/a", "/", -9999, 999.9)
    },
}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".xls", ".ods"])
@pytest.mark.parametrize("form", FORMS)
def test_layouts(tmp_path, form, suffix):
    drive = read(save(tmp_path / f"log{suffix}", FORMS[form]))
    assert values(drive) == ROWS
    assert not drive.unit_assumed


@pytest.mark.parametrize(
    ("encoding", "header"),
    [(e, CHINESE) for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030")]
    + [(e, ["Ring", "Poussée (kN·m)", "Température °C", "Settlement"]) for e in ("cp1252", "utf-8")]
    + [("cp1252", ["Ring", "Angle (°)", "Volume (m³)", "Settlement"])],
)
def test_encodings(tmp_path, encoding, header):
    drive = read(save(tmp_path / "log.tsv", [header, *ROWS], encoding, "\t"))
    assert (list(drive.inputs), values(drive)) == (header[1:3], ROWS)


@settings(max_examples=150)
@given(
    st.integers(0, 10**6),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u202f"), (".", "'")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    st.sampled_from([[HEADER], [CHINESE], [NAMES, UNITS], [["Line 4; east, 2024"], [], HEADER]]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from("-−"),
)
def test_random_dialects(
    tmp_path_factory, seed, separator, marks, encoding, top, quoting, end, minus
):
    rng = np.random.default_rng(seed)
    numbers = (
        rng.normal([9000, 2, -15], [5000, 0.5, 8], (rng.integers(5, 200), 3)).round(2).tolist()
    )
    rows = [[ring, *row] for ring, row in enumerate(numbers, 7)]
    body = spelt([rows[k] for k in rng.permutation(len(rows))], *marks, minus)
    path = tmp_path_factory.mktemp("dialect") / "log.csv"
    save(path, top + body, encoding, separator, quoting=quoting, lineterminator=end)
    assert values(read(path)) == rows


def placed(tmp_path, header, cells, suffix=".csv", **options):
    rows = [[cell, *row[1:]] for cell, row in zip(cells, ROWS, strict=True)]
    return read(save(tmp_path / f"log{suffix}", [[header, *HEADER[1:]], *rows]), **options)


@pytest.mark.parametrize(
    ("header", "form"),
    [("里程", "DK54+{:03.0f}"), ("Where", "54+{:05.1f}"), ("Chainage (m)", "54{:03.0f}")],
)
def test_chainages(tmp_path, header, form):
    metres = [5, 80, 95, 110, 125, 140]
    drive = placed(tmp_path, header, map(form.format, metres))
    assert (drive.position.name, drive.position.tolist()) == (
        "chainage",
        [54000 + m for m in metres],
    )


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d 00:00",
        "%d.%m.%Y",
        "%m/%d/%y",
        "%d %b %Y",
        "%Y年%m月%d日",
        "%Y%m%d",
        None,
    ],
)
def test_dates(tmp_path, form):
    days = [datetime(2024, 3, day) for day in range(9, 15)]
    drive = placed(
        tmp_path, "Date", [f"{d:{form}}" if form else d for d in days], ".csv" if form else ".xlsx"
    )
    assert drive.position.tolist() == days


def test_a_marker_series_needs_no_header(tmp_path):
    drive = read(
        save(tmp_path / "m.csv", [[f"2016/5/{day} 15:30", -1.5 * day**2] for day in (3, 1, 2)])
    )
    assert drive.settlement.tolist() == [-1.5, -6.0, -13.5]
    assert drive.unit_assumed


def test_dates_show_a_drive_toward_lower_chainages(tmp_path):
    rows = [[f"K1+{900 - 2 * k}", f"2024-03-{k + 1:02}", *row[1:]] for k, row in enumerate(ROWS)]
    drive = read(save(tmp_path / "log.csv", [["Chainage", "Date", *HEADER[1:]], *rows]))
    assert drive.position.tolist() == [1900, 1898, 1896, 1894, 1892, 1890]
    assert drive.distance.tolist() == [0, 2, 4, 6, 8, 10]
    inspection.write_tidy(drive, tmp_path / "tidy.csv")
    assert values(read(tmp_path / "tidy.csv")) == values(drive)


def test_valid_utf_8_is_never_taken_for_another_encoding(tmp_path):
    rows = [
        ["position", "settlement_mm", "刀盘扭矩"],
        *([k, f"−{k**2 % 17}.5", 2000 + k**2] for k in range(30)),
    ]
    drive = read(save(tmp_path / "log.csv", rows))
    assert (list(drive.inputs), drive.settlement.count()) == (["刀盘扭矩"], 30)


def test_the_sheet_with_the_log_is_found(tmp_path):
    book = openpyxl.Workbook()
    for sheet, rows in (
        (book.active, [["a", "b"], [1, 2]]),
        (book.create_sheet("log"), [HEADER, *ROWS]),
    ):
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    assert (
        values(read(tmp_path / "book.xlsx"))
        == values(read(tmp_path / "book.xlsx", sheet="2"))
        == ROWS
    )


@pytest.mark.parametrize("position", ["Ring", "Date"])
def test_the_tidy_table_reads_back_unchanged(tmp_path, position):
    header = [position, "=1+1", "<b>", "沉降", "Soil", "Cutter head settlement"]
    places = [row[0] if position == "Ring" else f"2024-03-{row[0] - 100:02}" for row in ROWS]
    rows = [
        [p, *row[1:], "clay" if row[0] % 2 else "sand", -row[1] % 7]
        for p, row in zip(places, ROWS, strict=True)
    ]
    first = read(save(tmp_path / "log.csv", [header, *rows]))
    inspection.write_tidy(first, tmp_path / "one.csv")
    inspection.write_tidy(second := read(tmp_path / "one.csv"), tmp_path / "two.csv")
    assert (tmp_path / "one.csv").read_text() == (tmp_path / "two.csv").read_text()
    assert (
        (tmp_path / "one.csv").read_text().startswith("position,settlement_mm,'=1+1,<b>,Soil=clay")
    )
    pd.testing.assert_frame_equal(first.inputs, second.inputs, check_names=False)
    assert second.unit_assumed
