"""Save rows of cells in the ways that people do."""

import csv
import io
import zipfile
from itertools import zip_longest

import pandas as pd
import xlwt

HEADER = ["Ring", "Thrust (kN)", "Face pressure (bar)", "Settlement (mm)"]
ROWS = [
    [101, 12450.5, 1.85, -3.2],
    [102, 13020.0, 1.9, -5.75],
    [103, 12875.25, 2.05, None],
    [104, 14100.0, 1.75, -9.1],
    [105, 13560.75, 1.8, -6.4],
    [106, 12990.0, 2.1, -12.35],
]


def save(path, rows, encoding="utf-8", separator=",", **dialect):
    if path.suffix == ".xls":
        sheet = (book := xlwt.Workbook()).add_sheet("log")
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                if cell is not None:
                    sheet.write(i, j, cell)
        book.save(path)
    elif path.suffix in (".xlsx", ".ods"):
        table = pd.DataFrame(zip(*zip_longest(*rows), strict=True), dtype=object)
        engine = "odf" if path.suffix == ".ods" else "openpyxl"
        table.to_excel(path, header=False, index=False, engine=engine)
    else:
        csv.writer(text := io.StringIO(), delimiter=separator, **dialect).writerows(rows)
        path.write_bytes(text.getvalue().encode(encoding))
    assert format_of(path) == (path.suffix if path.suffix in (".xls", ".xlsx", ".ods") else "text")
    return path


def format_of(path):
    """What a file is by its content, whatever its name."""
    if not zipfile.is_zipfile(path):
        return ".xls" if path.read_bytes().startswith(b"\xd0\xcf\x11\xe0") else "text"
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return ".xlsx"
        return ".ods" if archive.read("mimetype").endswith(b"opendocument.spreadsheet") else "zip"


def spelt(rows, decimal=".", thousands="", minus="-"):
    marks = str.maketrans({".": decimal, ",": thousands, "-": minus})
    return [[f"{c:,}".translate(marks) if isinstance(c, float) else c for c in row] for row in rows]


def values(drive):
    table = pd.concat([drive.inputs, drive.settlement], axis=1).reset_index().astype(object)
    return table.where(table.notna(), None).to_numpy().tolist()
