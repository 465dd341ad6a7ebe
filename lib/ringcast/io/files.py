"""From a text file or a workbook to rows of cells, within the limits of size."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ringcast.errors import InputError

MOST_BYTES = 1_000_000_000  # of a file, and of a workbook once unpacked
MOST_ROWS = 3_000_000
MOST_COLUMNS = 4_000
MOST_CELLS = 100_000_000
HEAD_ROWS = 120  # in which the titles and headers must end
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]


@dataclass(frozen=True)
class Sheet:
    """A grid of cells. `body(skip, decimal)` gives the rows after the first `skip`."""

    name: str
    head: list[list[Any]]
    body: Callable[[int, str], pd.DataFrame]
    ragged: bool = False  # whether a stray separator can push cells into the wrong column
    merged: Sequence[tuple[tuple[int, int], tuple[int, int]]] = ()  # first and last row, column


def sheets(path: Path, wanted: str | None = None) -> Iterator[Sheet]:
    """The one grid of a text file; or a workbook's visible sheets, or the one that is `wanted`."""
    if not path.is_file():
        raise InputError("It is a folder." if path.is_dir() else "There is no such file.")
    check_limit(path.stat().st_size, MOST_BYTES, "bytes")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield from _workbook(data, wanted)
    elif wanted:
        raise InputError("--sheet was given, but this is a text file.")
    else:
        yield _text(data)


def _text(data: bytes) -> Sheet:
    check_limit(data.count(b"\n"), MOST_ROWS, "rows")
    matches = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=10)
    # Other bytes are seldom valid UTF-8 by chance, while a few symbols can mislead the ranking.
    utf_8 = [
        each for each in matches if "utf_8" in each.could_be_from_charset and b"\0" not in data
    ]
    match = next(iter(utf_8), matches.best())
    text = "\0" if match is None else str(match).removeprefix("\ufeff").rstrip("\x1a")
    if "\0" in text or re.search(r"[\x01-\x08\x0e-\x1b]", text[:10_000]):
        raise InputError(
            "It is not a workbook, nor text in UTF-8, UTF-16, GB18030 or Windows-1252."
        )
    if not text.strip():
        raise InputError("It is empty.")

    # A comma comes last, since the others' files may be full of decimal commas.
    start = text[:8_000_000]
    for separator in "\t;|,":
        head, ends = _head(start, separator)
        widths = [len(row) for row in head if any(row)][-20:]
        if 2 * sum(width > 1 for width in widths) >= len(widths):
            break
    width = max(map(len, head))
    _check_shape(text.count("\n"), width)
    unended = text.rpartition("\n")[2] if "\n" in text else ""
    final = next(csv.reader([unended], delimiter=separator), [])
    if 0 < len(final) < min(widths[-6:-1], default=0) and re.match(r"\W*\d", final[0]):
        raise InputError("Its last line stops short, so the file seems truncated. Save it again.")
    return Sheet("", head, partial(_text_body, text, separator, ends, width), ragged=True)


def _head(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first records, and where each starts and ends in the text."""
    stream, rows, ends = io.StringIO(text, newline=""), [], [0]
    try:
        for row in islice(
            csv.reader(stream, delimiter=separator, skipinitialspace=True), HEAD_ROWS
        ):
            rows.append(row)
            ends.append(stream.tell())
    except csv.Error as error:
        raise InputError(f"Row {len(rows) + 1} is not CSV: {error}.") from None
    return rows, ends


def _text_body(
    text: str, separator: str, ends: list[int], width: int, skip: int, decimal: str
) -> pd.DataFrame:
    try:
        return pd.read_csv(
            io.BytesIO(text[ends[skip] :].encode()),
            sep=separator,
            decimal=decimal,
            names=range(width),
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if line := re.search(r"in line (\d+)", str(error)):
            raise InputError(f"Row {int(line[1]) + skip} has more cells than the header.") from None
        raise InputError("A quotation mark is never closed, so the file seems truncated.") from None


def _workbook(data: bytes, wanted: str | None) -> Iterator[Sheet]:
    try:
        if data.startswith(b"PK"):
            _check_unpacked(zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in grids if sheet.visible == SheetVisibleEnum.Visible]
        if wanted is not None:
            numbered = {str(number): name for number, name in enumerate(names, 1)}
            if (chosen := (numbered | {s.name: s.name for s in grids}).get(str(wanted))) is None:
                raise InputError(f"It has no sheet {wanted!r}, only {names}.")
            names = [chosen]
        is_ods = b"opendocument" in data[:200]  # calamine gives no merged cells for these
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            _check_shape(*(1 + index for index in sheet.end or (0, 0)))
            head = sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS)
            yield Sheet(
                name, head, partial(_sheet_body, sheet), merged=sheet.merged_cell_ranges or ()
            )
    except (CalamineError, zipfile.BadZipFile, zipfile.zlib.error, EOFError) as error:  # type: ignore[attr-defined]
        raise InputError(f"The workbook is damaged, truncated or locked ({error}).") from None


def _sheet_body(sheet: Any, skip: int, decimal: str) -> pd.DataFrame:
    body = pd.DataFrame(sheet.to_python(skip_empty_area=False)[skip:], dtype=object)
    return body.mask(body == "").infer_objects()


def _check_unpacked(archive: zipfile.ZipFile) -> None:
    """Refuse before calamine allocates: it holds every cell up to the farthest one in use."""
    unpacked = sum(part.file_size for part in archive.infolist())
    packed = sum(part.compress_size for part in archive.infolist())
    check_limit(unpacked, min(MOST_BYTES, max(100_000_000, 100 * packed)), "bytes when unpacked")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            xml = archive.read(name)
            last_row = re.compile(rb'<row r="(\d+)"').match(
                xml, xml.rfind(b'<row r="', 0, xml.rfind(b"</c>"))
            )
            far = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml))
            columns = [
                sum((c - 64) * 26**k for k, c in enumerate(letters[::-1])) for letters in far
            ]
            _check_shape(int(last_row[1]) if last_row else 0, max(columns, default=1))


def _check_shape(rows: int, columns: int) -> None:
    check_limit(rows, MOST_ROWS, "rows")
    check_limit(columns, MOST_COLUMNS, "columns")
    check_limit(rows * columns, MOST_CELLS, "cells")


def check_limit(count: int, most: int, what: str) -> None:
    """Refuse a file that has more than the `most` of something."""
    if count > most:
        raise InputError(f"It has {count:,} {what}; the limit is {most:,}. Save a part of it.")
