"""The sheets of an xlsx, xls or ods workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any
from xml.etree import ElementTree

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ringcast.errors import InputError
from ringcast.io.sheet import HEAD_ROWS, MOST_BYTES, Sheet, Span, check_limit, check_shape

_FORMULA = re.compile(
    rb'<c r="[A-Z]+(\d+)"([^>]*)>\s*<f\b(?:[^>]*/>|[^<]*</f>)\s*(?:<v>([^<]*)</v>)?'
)
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, ElementTree.ParseError)


def sheets(data: bytes, wanted: str | None) -> Iterator[Sheet]:
    """The visible sheets, or the one that is `wanted` by name or number."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        parts = archive.namelist() if archive else []
        if archive:
            _check_archive(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in _names(book, wanted):
            sheet = book.get_sheet_by_name(name, load_merged_cells="content.xml" not in parts)
            check_shape(*(1 + index for index in sheet.end or (0, 0)))
            if archive and "content.xml" in parts:
                merged, uncalculated = _ods_extras(archive.read("content.xml"), name)
            else:
                merged = sheet.merged_cell_ranges or []
                is_xlsx = archive and "xl/workbook.xml" in parts
                uncalculated = _xlsx_uncalculated(archive, name) if archive and is_xlsx else []
            head = sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS)
            yield Sheet(name, head, partial(_body, sheet), False, merged, uncalculated)
    except _DAMAGE as error:
        raise InputError(f"The workbook is damaged, truncated or locked ({error}).") from None


def _names(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    grids = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in grids if sheet.visible == SheetVisibleEnum.Visible]
    if wanted is None:
        return names
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    if (chosen := (numbered | {s.name: s.name for s in grids}).get(str(wanted))) is None:
        raise InputError(f"It has no sheet {wanted!r}, only {names}.")
    return [chosen]


def _body(sheet: Any, skip: int, decimal: str) -> pd.DataFrame:
    body = pd.DataFrame(sheet.to_python(skip_empty_area=False)[skip:], dtype=object)
    return body.mask(body == "").infer_objects()


def _check_archive(archive: zipfile.ZipFile) -> None:
    """Refuse before calamine allocates: it holds every cell up to the farthest one in use."""
    parts = archive.namelist()
    if not any(name.startswith("xl/") or name == "content.xml" for name in parts):
        what = "a Word document" if "word/document.xml" in parts else "a zip archive"
        raise InputError(f"It is {what}, not a workbook. Save its table as CSV or xlsx.")
    unpacked = sum(part.file_size for part in archive.infolist())
    packed = sum(part.compress_size for part in archive.infolist())
    check_limit(unpacked, min(MOST_BYTES, max(100_000_000, 100 * packed)), "bytes when unpacked")
    for name in parts:
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            xml = archive.read(name)
            last_row = re.compile(rb'<row r="(\d+)"').match(
                xml, xml.rfind(b'<row r="', 0, xml.rfind(b"</c>"))
            )
            far = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml))
            columns = [
                sum((c - 64) * 26**k for k, c in enumerate(letters[::-1])) for letters in far
            ]
            check_shape(int(last_row[1]) if last_row else 0, max(columns, default=1))


def _xlsx_uncalculated(archive: zipfile.ZipFile, name: str) -> list[int]:
    """The rows with a formula that no spreadsheet has run, which calamine shows as empty or 0."""
    book = archive.read("xl/workbook.xml")
    entries = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    link = next(_attributes(entry)["id"] for entry in entries if entry.get("name") == name)
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    xml = archive.read("xl/" + target.lstrip("/").removeprefix("xl/"))
    formulas = _FORMULA.findall(xml) if b"<f" in xml else []
    # XlsxWriter stores 0 for every result, and asks for a calculation on opening.
    zeros = b"fullCalcOnLoad" in book and all(value == b"0" for *_, value in formulas)
    return [int(row) for row, kind, value in formulas if zeros or not (value or b'"str"' in kind)]


def _ods_extras(xml: bytes, name: str) -> tuple[list[Span], list[int]]:
    """The merged cells, and the rows with an uncalculated formula. calamine gives neither."""
    merged: list[Span] = []
    uncalculated: list[int] = []
    if b"rows-spanned" not in xml and b":formula=" not in xml:
        return merged, uncalculated
    tables = ElementTree.fromstring(xml).iterfind(".//{*}table")
    table = next(each for each in tables if _attributes(each).get("name") == name)
    row = 0
    for line in table.iterfind(".//{*}table-row"):
        column = 0
        for element in line:
            cell = _attributes(element)
            if (height := int(cell.get("number-rows-spanned", 1))) > 1:
                merged.append(((row, column), (row + height - 1, column)))
            if "formula" in cell and "value-type" not in cell and not len(element):
                uncalculated.append(row + 1)
            column += int(cell.get("number-columns-repeated", 1))
        row += int(_attributes(line).get("number-rows-repeated", 1))
    return merged, uncalculated


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
