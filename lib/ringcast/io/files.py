"""From a file to sheets of cells. A text file is one sheet."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median_high, mode

import chardet
import pandas as pd

from ringcast.errors import InputError
from ringcast.io import workbooks
from ringcast.io.sheet import HEAD_ROWS, MOST_BYTES, MOST_ROWS, Sheet, check_limit, check_shape

ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be gb18030 cp1252 cp932".split()  # noqa: SIM905
OTHER_FORMATS = {
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\0": "a picture",
    rb"\x1f\x8b|7z\xbc|Rar!|\xfd7zXZ": "a compressed archive",
    rb"SQLite format|.{4}Standard (Jet|ACE)": "a database",
    rb"PAR1|\x89HDF|MATLAB \d": "a binary data file",
    rb'"(GROUP",|\*\*[A-Z]{4}")': "an AGS file",
    rb"\*?(11|41)\d{4}\+": "a Leica GSI file",
    rb"(?i)<(\?xml|!doctype|html|table|meta)": "HTML or XML, whatever its name",
    rb'\{\s*"|\[\s*[\[{]': "JSON",
}

csv.field_size_limit(MOST_BYTES)  # one cell of a tidy table holds a section's whole history


def sheets(path: Path, wanted: str | None = None) -> Iterator[Sheet]:
    """The one grid of a text file; or a workbook's visible sheets, or the one that is `wanted`."""
    if not path.is_file():
        raise InputError("It is a folder." if path.is_dir() else "There is no such file.")
    check_limit(path.stat().st_size, MOST_BYTES, "bytes")
    data = path.read_bytes()
    for signature, name in OTHER_FORMATS.items():
        if re.match(signature, data[:200].removeprefix(b"\xef\xbb\xbf").lstrip()):
            raise InputError(f"It is {name}, which is not read. Save its table as CSV or xlsx.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield from workbooks.sheets(data, wanted)
    elif wanted:
        raise InputError("--sheet was given, but this is a text file.")
    else:
        check_limit(data.count(b"\n"), MOST_ROWS, "rows")
        yield _text(_decoded(data))


def _decoded(data: bytes) -> str:
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=ENCODINGS, no_match_encoding="gb18030"
    )
    try:
        text = data.decode(found["encoding"] or "ascii").removeprefix("\ufeff").rstrip("\x1a")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text or re.search(r"[\x01-\x08\x0e-\x1b]", text[:10_000]):
        raise InputError(
            "It is not a workbook, nor text in UTF-8, UTF-16, GB18030, Windows-1252 or CP932."
        )
    return text


def _text(text: str) -> Sheet:
    if not text.strip():
        raise InputError("It is empty.")
    start = text[:8_000_000]
    separator = _separator(start)
    head, ends = _head(start, separator)
    widths = [len(row) for row in head if any(row)][-20:]
    if '"' in text and (mended := _without_stray_quotes(text, separator, mode(widths or [1]))):
        text, (head, ends) = mended, _head(mended[:8_000_000], separator)
    width = max(map(len, head))
    check_shape(text.count("\n"), width)
    unended = text.rpartition("\n")[2] if "\n" in text else ""
    final = next(csv.reader([unended], delimiter=separator), [])
    if 0 < len(final) < min(widths[-6:-1], default=0) and re.match(r"\W*\d", final[0]):
        raise InputError("Its last line stops short, so the file seems truncated. Save it again.")
    return Sheet("", head, partial(_text_body, text, separator, ends, width), ragged=True)


def _separator(text: str) -> str:
    """The first separator that gives all rows one width, or else that splits most of them.

    A comma comes last, since the others' files may be full of decimal commas.
    """
    widths = {mark: [len(row) for row in _head(text, mark)[0] if any(row)] for mark in "\t;|,"}
    splits = [mark for mark, each in widths.items() if median_high(each[-20:] or [1]) > 1]
    return next(iter([mark for mark in splits if len(set(widths[mark])) == 1] + splits), ",")


def _without_stray_quotes(text: str, separator: str, width: int) -> str | None:
    """The text without ditto marks and unclosed quotes, which would swallow rows; if it has any.

    A cell that truly runs over several lines leaves one of them short of cells.
    """
    *lines, unended = text.split("\n")
    edge = re.escape(separator)
    ditto = re.compile(rf'(?<![^{edge}])"(?![^{edge}\r])')
    unclosed = re.compile(rf'(?<![^{edge}])"(?=[^"]*$)')
    odd = [k for k, line in enumerate(lines) if line.count('"') % 2]
    if any(lines[k].count(separator) < width - 1 for k in odd):
        return None
    paired = [k for k, line in enumerate(lines) if f'{separator}"{separator}' in line]
    for k in odd + [k for k in paired if lines[k].count(separator) == width - 1]:
        lines[k] = ditto.sub("", lines[k])
        lines[k] = unclosed.sub("", lines[k], count=1) if lines[k].count('"') % 2 else lines[k]
    return "\n".join([*lines, ditto.sub("", unended)]) if odd or paired else None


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
