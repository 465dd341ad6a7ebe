import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saving import HEADER, ROWS, save

from ringcast import InputError, read


def dated(*days):
    return [["Date", "Settlement"], *([day, -(k**2)] for k, day in enumerate(days))]


AMBIGUOUS = {
    "each be the settlement.*--target": [[*HEADER, "地表变形"], *([*row, 1] for row in ROWS)],
    "Rows 3 and 8 give ring 102 different": [HEADER, *ROWS, [102, 1, 2, -8]],
    "day and month.*--dates": dated("01/02/2024", "02/02/2024", "03/02/2024"),
    "Both orders": dated("13/02/2024", "02/14/2024", "03/02/2024"),
    "Rows 2 and 4 give date 2024-02-01 different": dated("2024-02-01", "2024-02-02", "2024-02-01"),
    "Row 3, column 'Date'": dated("2024-02-01", "2024-02-31", "2024-03-01"),
    "Row 8: the ring starts again.*two drives": [HEADER, *ROWS, *([*r[:3], -1.0] for r in ROWS)],
    "'Line' names two drives": [
        [*HEADER, "Line"],
        *([*r, "left" if r[0] < 104 else "right"] for r in ROWS),
    ],
    "each be the position": [HEADER * 2, *([*r, r[0] + 7, *r[1:]] for r in ROWS)],
    "Row 4, column 'Settlement.*'-1O.2'": [HEADER, *ROWS[:2], [103, 1, 2, "-1O.2"], *ROWS[3:]],
    "Row 4, column 'Ring'": [HEADER, *ROWS[:2], ["1O3", 1, 2, 3], *ROWS[3:]],
    "Row 4 has no ring": [HEADER, *ROWS[:2], [None, 1, 2, 3], *ROWS[3:]],
    "Row 4: ring 1030 lies far": [HEADER, *ROWS[:2], [1030, 1, 2, 3], *ROWS[3:]],
    "Row 4 has more cells": [HEADER, *ROWS[:2], [103, 1, 2, -3, 5], *ROWS[3:]],
    "comma in '-1,250'.*--decimal": [
        ["Ring", "Settlement"],
        [1, "-1,250"],
        [2, "-3,125"],
        [3, "-2,500"],
    ],
    "is in 'mil'.*--unit": [[*HEADER[:3], "Settlement (mil)"], *ROWS],
    "Row 5 starts another drive": [HEADER, *ROWS[:3], ["右线"], *ROWS[3:]],
    "Row 8: ring 1070 lies far": [HEADER, *ROWS, [1070, 1, 2, 3]],
    "too short": [HEADER, *ROWS[:2]],
    "no rows of numbers": [HEADER],
}


@pytest.mark.parametrize("cause", AMBIGUOUS)
def test_the_message_names_the_place_and_the_remedy(tmp_path, cause):
    with pytest.raises(InputError, match=f"^log.csv: .*{cause}"):
        read(save(tmp_path / "log.csv", AMBIGUOUS[cause]))


def test_the_named_options_settle_it(tmp_path):
    days = save(tmp_path / "days.csv", AMBIGUOUS["day and month.*--dates"])
    assert [read(days, dates=order).position[0].month for order in ("dmy", "mdy")] == [2, 1]
    commas = save(tmp_path / "commas.csv", AMBIGUOUS["comma in '-1,250'.*--decimal"])
    assert [read(commas, decimal=mark).settlement[1] for mark in ",."] == [-1.25, -1250]


def test_two_sheets_with_settlement_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name in ("left", "right"):
            pd.DataFrame(ROWS, columns=HEADER).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(InputError, match=r"'left', 'right'.*--sheet"):
        read(tmp_path / "book.xlsx")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \r\n\r\n", "empty"),
        (np.random.default_rng(0).bytes(5000), "not a workbook, nor text"),
        (b"PK\x03\x04 half a workbook", "damaged"),
        (b"\xd0\xcf\x11\xe0 half an old workbook", "damaged"),
        (b"ring,a,settlement\n1,2,3\n2,3,4\n3,5,7\n4,1", "truncated"),
        (b'ring,a,settlement\n1,2,3\n2,3,4\n3,5,7\n4,1,"5', "truncated"),
        (b"1,2\n" * 3_000_001, "rows; the limit"),
        (b"1," * 6_001 + b"\n", "columns; the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_and_huge_files_get_one_line(tmp_path, data, cause):
    (tmp_path / "log.csv").write_bytes(data)
    with pytest.raises(InputError, match=cause) as caught:
        read(tmp_path / "log.csv")
    assert "\n" not in str(caught.value)


def test_workbooks_that_unpack_to_something_huge_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(101_000_000))
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["CZZ1000000"] = 1
    book.save(tmp_path / "sparse.xlsx")
    for name, cause in (("bomb", "when unpacked"), ("sparse", "cells; the limit")):
        with pytest.raises(InputError, match=cause):
            read(tmp_path / f"{name}.xlsx")


CELL = st.sampled_from(
    [
        *HEADER,
        "Date",
        "Marker",
        "Chainage",
        "mm",
        "",
        "",
        "-",
        "x y",
        "Total",
        "K1+200",
        "2024-01-02",
        "2024-01-03",
        "1,5",
        "1e999",
        True,
        0,
        1,
        2,
        3,
        -2.5,
    ]
)


@settings(max_examples=400)
@given(
    st.lists(CELL, max_size=4),
    st.lists(st.lists(CELL, min_size=1, max_size=4), max_size=8),
    st.integers(0, 6),
)
def test_no_table_ends_in_a_traceback(tmp_path_factory, header, noise, rows):
    path = tmp_path_factory.mktemp("junk") / "log.csv"
    try:
        drive = read(save(path, [header, *(row[: len(header)] for row in ROWS[:rows]), *noise]))
    except InputError as error:
        assert str(error).startswith("log.csv: ")
    else:
        assert len(drive) == len(drive.inputs) > 0
