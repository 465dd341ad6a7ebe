"""Other files of the kinds in `cases/reading`."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from saving import save

from ringcast import InputError, read
from ringcast.io.assemble import read_site
from ringcast.report.inspection import write_tidy

DAYS = pd.date_range("2024-03-10", periods=14, freq="7D")
ISO = DAYS.strftime("%Y-%m-%d").tolist()
CHANGE = np.random.default_rng(1).uniform(-3, -0.2, 14).round(1)
TOTAL = CHANGE.cumsum().round(1)
BEFORE = (TOTAL - CHANGE).round(1)


def table(**columns):
    header = [name.replace("_", " ") for name in columns]
    return [
        header,
        *map(list, zip(*(np.asarray(c).tolist() for c in columns.values()), strict=True)),
    ]


def series(header, values, dates=ISO, **more):
    return table(Date=dates, **{header: values}, **more)


SAME = {
    "inches": series("Settlement (in)", TOTAL / 25.4),
    "feet in a title": [["Settlement in feet"], *series("Settlement", TOTAL / 304.8)],
    "microns": series("沉降（微米）", TOTAL * 1000),
    "unit column": series("Settlement", TOTAL / 1000, Unit=["m"] * 14),
    "another column's unit": [
        ["Level unit: m; settlement unit: cm"],
        *series("Settlement", TOTAL / 10),
    ],
    "total by numbers": series("Settlement (mm)", CHANGE, **{"S (mm)": TOTAL}),
    "total beside a change": series("Change (mm)", CHANGE, **{"Total (mm)": TOTAL}),
    "total, newest first": series("沉降(mm)", CHANGE[::-1], ISO[::-1], **{"累计(mm)": TOTAL[::-1]}),
    "total before, unnamed": series("Settlement (mm)", TOTAL, Old=BEFORE),
    "initial level": series("Level (m)", (20 + TOTAL / 1000).round(4), Initial_level=[20] * 14),
    "months": series(
        "Settlement (mm)",
        TOTAL,
        [f"{d:%b %Y}" for d in pd.date_range("2023", periods=14, freq="MS")],
    ),
    "Chinese months": series(
        "沉降(mm)", TOTAL, [f"{2023 + k // 12}年{k % 12 + 1}月" for k in range(14)]
    ),
    "hours": table(**{"Time (h)": np.arange(14) * 6, "Settlement (mm)": TOTAL}),
    "to date": series("Settlement today (mm)", CHANGE, **{"Settlement to date (mm)": TOTAL}),
    "above a datum": series("RL (mAOD)", (20 + TOTAL / 1000).round(4), Baseline=[20] * 14),
    "all values": [["All values in metres"], *series("Settlement", TOTAL / 1000)],
    "weekdays": series("Settlement (mm)", TOTAL, DAYS.strftime("%a %d/%m/%Y")),
    "re-zeroed early": series(
        "Settlement (mm)", np.r_[TOTAL[:5], 0, TOTAL[6:] - TOTAL[5]].round(1)
    ),
    "zulu": series("Settlement (mm)", TOTAL, [f"{day}T23:30:00Z" for day in ISO]),
    "unclosed quote": series("Settlement (mm)", TOTAL, Remarks=["ok"] * 14),
    "a row moved to the end": series(
        "Settlement (mm)", np.r_[TOTAL[:3], TOTAL[4:], TOTAL[3]], [*ISO[:3], *ISO[4:], ISO[3]]
    ),
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_series(tmp_path, form):
    path = save(tmp_path / "m.csv", SAME[form])
    path.write_text(path.read_text().replace(",ok", ',"about', 2))
    drive = read(path)
    lost = CHANGE[5] * (np.arange(14) >= 5) * (form == "re-zeroed early")  # while it was replaced
    np.testing.assert_allclose(drive.settlement, TOTAL - lost)
    assert (list(drive.inputs), drive.unit_assumed, drive.down) == ([], False, "negative")


def retyped(row, date):
    return series("Settlement (mm)", TOTAL, [*ISO[:row], date, *ISO[row + 1 :]])


REFUSED = {
    "Row 15: date 2024-04-09 leaps": retyped(13, "2024-04-09"),
    "Row 6: date 2024-07-04 leaps": retyped(4, "2024-07-04"),
    "Row 7: ring 51 leaps": table(Ring=[*range(10, 15), 51, *range(16, 40)], Settlement=range(30)),
    "Column '2023-04-07'": [
        ["Ring", *ISO[:4], "2023-04-07", *ISO[5:]],
        *([r, *TOTAL] for r in range(3)),
    ],
    "is in '0.1 mm'": series("Settlement (0.1 mm)", TOTAL),
    "is in 'thou'": [["Units: thou"], *series("Settlement", TOTAL)],
    "may begin with its year": series("Settlement", TOTAL, DAYS.strftime("%y.%m.%d")),
    "'3.1' is not a date": series("Settlement", TOTAL, DAYS.strftime("%m.%d")),
    "'9 Jun' stands among": [["Ring", *ISO[:-1], "9 Jun"], *([r, *TOTAL] for r in range(3))],
    "Row 16 heads .* anew": [
        *series("Settlement (mm)", TOTAL),
        ["Date", "Settlement (m)"],
        ["2024-06-16", -0.04],
    ],
    "'Level'. could each be": table(
        Marker=[*"abc"],
        Ring=[1, 2, 3],
        Initial_level=[20] * 3,
        Level=[19.97] * 3,
        Settlement=[-1, -2, -1],
    ),
    "Row 15 has no date": retyped(13, None),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals(tmp_path, cause):
    with pytest.raises(InputError, match=cause):
        read(save(tmp_path / "m.csv", REFUSED[cause]))


@pytest.mark.parametrize(
    ("data", "name"),
    [(b"%PDF-1.7\n", "a PDF"), (b"<html><table>", "HTML"), (b'{"a": [1]}', "JSON")],
)
def test_another_format_is_named(tmp_path, data, name):
    (tmp_path / "log.xls").write_bytes(data)
    with pytest.raises(InputError, match=f"It is {name}"):
        read(tmp_path / "log.xls")


def test_levels_under_the_name_of_settlement(tmp_path):
    drive = read(save(tmp_path / "m.csv", series("Settlement (m)", (20 + TOTAL / 1000).round(4))))
    np.testing.assert_allclose(drive.settlement, TOTAL - TOTAL[0], atol=1e-6)


def test_dates_by_markers_with_their_places_and_the_face(tmp_path):
    rows = series("A", TOTAL, B=TOTAL / 2, Face_ring=range(50, 64))
    rows[1:1] = [["Ring", 55, 55, None], ["Offset (m)", 0, -6, None]]
    site = read_site(save(tmp_path / "s.csv", rows))
    assert site.markers[["position", "offset_m"]].to_numpy().tolist() == [[55, 0], [55, -6]]
    assert site.latest[["face", "settlement_mm"]].loc["B"].tolist() == [63, TOTAL[-1] / 2]


@pytest.mark.parametrize("dated_by", ["title", "file", "sheet"])
def test_daily_reports_make_one_history(tmp_path, dated_by):
    book, paths = openpyxl.Workbook(), []
    for k in (2, 0, 1):
        rows = table(Marker=["a", "b"], Ring=[5, 9], **{"Settlement (mm)": [TOTAL[k], -1.0]})
        sheet = book.create_sheet(ISO[k])
        for row in rows:
            sheet.append(row)
        title = [[f"Survey of {DAYS[k]:%d %b %Y}"]] * (dated_by == "title")
        name = f"report_{DAYS[k]:%Y%m%d}" if dated_by == "file" else f"r{k}"
        paths.append(save(tmp_path / f"{name}.csv", title + rows))
    book.save(tmp_path / "book.xlsx")
    history = read_site(tmp_path / "book.xlsx" if dated_by == "sheet" else paths).readings[:3]
    assert history.set_index("time")["settlement_mm"].to_dict() == dict(
        zip(DAYS[:3], TOTAL, strict=False)
    )


def test_undated_reports_that_differ_are_refused(tmp_path):
    paths = [save(tmp_path / f"{k}.csv", table(Ring=[5, 9], Settlement=[-k, -1])) for k in (3, 4)]
    with pytest.raises(InputError, match=r"3.csv.*4.csv.*Give each survey its date"):
        read_site(paths)


def test_an_edited_tidy_table_never_loses_the_edit(tmp_path):
    rows = table(Marker=[*"abcd"], Ring=[5, 5, 7, 9], **{"Settlement (mm)": [-3, 1, -4, -6]})
    write_tidy(read(save(tmp_path / "s.csv", rows)), tidy := tmp_path / "tidy.csv")
    text = tidy.read_text()
    tidy.write_text(text + "11,-44,,by ring\n")
    assert read(tidy).site.credible["settlement_mm"].tolist() == [-3, 1, -4, -6, -44]
    tidy.write_text(text.replace("9,-6,", "9,-44,"))
    with pytest.raises(InputError, match="Row 4: settlement_mm is not among"):
        read(tidy)
