"""Dates, times of day and counts of days, as people type them."""

import re
from datetime import date
from typing import Any

import pandas as pd

from ringcast.errors import InputError
from ringcast.io import cells
from ringcast.io.headers import plain

FIRST_SERIAL = 20_000  # a spreadsheet's count for 1954; a smaller number counts elapsed time
CENTURY_PIVOT = 69  # as in POSIX: 69 is 1969, and 68 is 2068
DAYS_PER = {
    r"\b(h|hrs?|hours?)\b|小时": 1 / 24,
    r"\b(mins?|minutes?)\b|分钟": 1 / 1440,
    r"\b(s|secs?|seconds?)\b|秒": 1 / 86400,
    r"\b(wk|weeks?)\b|周": 7.0,
    r"\bmonths?\b|月": 365.25 / 12,
    r"\b(yr|years?)\b|年": 365.25,
}
_UTC_OFFSET = re.compile(r"(:\d\d(?:\.\d+)?) ?(z|(utc|gmt)?([-+]\d\d?(:?\d\d)?)?)$", re.I)


def parse(column: pd.Series, order: str | None) -> pd.Series:
    """Dates and times on the site's own clock.

    `order` is `dmy`, `mdy` or `ymd`, and is needed where the cells do not show it.

    >>> parse(pd.Series(["15/02/98", "2024-03-14T00:00+08:00"]), None).astype(str).tolist()
    ['1998-02-15', '2024-03-14']
    """
    order = _order(column, order)

    def iso(cell: Any) -> str | None:
        text = _UTC_OFFSET.sub(r"\1", cells.bare(cell))
        if digits := re.fullmatch(r"((?:19|20)\d{6})(\.0)?", text):
            return digits[1]
        if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", text):  # a spreadsheet's count of days
            return str((pd.Timestamp("1899-12-30") + pd.Timedelta(days=float(text))).round("s"))
        if found := re.match(cells.YEAR_LAST + r"\b", text):
            day, month, digits_of_year = (found[order.index(part) + 1] for part in "dmy")
            year = int(digits_of_year)
            if year < 100:
                year += 1900 if year >= CENTURY_PIVOT else 2000
            return f"{year}-{month}-{day}{text[found.end() :]}" if int(month) <= 12 else None
        if cells.kind(cell) != "date":
            return None
        return re.sub(" ?[年月] ?", "-", text).replace("日", "").rstrip("-")

    stamps = pd.to_datetime(cells.each(column, iso), format="mixed", errors="coerce", utc=True)
    return stamps.dt.tz_localize(None).dt.as_unit("s")


def times_of_day(column: pd.Series) -> pd.Series:
    """How long after midnight each cell's time is, and zero where it has none."""
    text = cells.each(column, lambda cell: f"2000-01-01 {plain(cell)}")
    stamps = pd.to_datetime(text, format="mixed", errors="coerce")
    return (stamps - pd.Timestamp("2000-01-01")).fillna(pd.Timedelta(0)).dt.as_unit("s")


def elapsed_days(column: pd.Series, decimal: str | None) -> pd.Series:
    """A column of elapsed time in days. Its header may name another unit."""
    header = plain(column.name).lower().replace("_", " ")
    scale = next((days for unit, days in DAYS_PER.items() if re.search(unit, header)), 1.0)
    counts = column.replace(r"(?i)^\s*(day|第)\s*|\s*(d|days?|天)\s*$", "", regex=True)
    return (scale * cells.numbers(counts, decimal)).round(9)


def _order(column: pd.Series, order: str | None) -> str:
    parts = cells.each(column, lambda cell: re.match(cells.YEAR_LAST + r"\b", plain(cell))).dropna()
    if order == "ymd":
        return order
    firsts, lasts, days = ({match[k] for match in parts} for k in (1, 3, 0))
    if (
        not order
        and len(lasts) > max(len(firsts), 0.4 * min(len(days), 31))
        and max(map(int, lasts)) <= 31
    ):
        raise InputError(
            f"Column {column.name!r}: {parts.iloc[0][0]!r} may begin with its year. Give --dates"
            " ymd, dmy or mdy."
        )
    shown = {name for name, k in (("dmy", 1), ("mdy", 2)) if any(int(m[k]) > 12 for m in parts)}
    if len(shown) > 1 or not (order or shown or all(int(m[1]) == int(m[2]) for m in parts)):
        unclear = f"Column {column.name!r}: day and month are unclear in {parts.iloc[0][0]!r}."
        remedy = (
            "Both orders occur; write them all in one." if shown else "Give --dates dmy or mdy."
        )
        raise InputError(f"{unclear} {remedy}")
    # A spreadsheet set to the other order converts days up to 12 wrongly, and leaves the rest.
    stored = [cell for cell in column.dropna().unique() if isinstance(cell, date)] if shown else []
    swapped = [cell for cell in stored if cell.day != cell.month]
    if swapped and all(cell.day <= 12 for cell in stored):
        raise InputError(
            f"Row {column.eq(swapped[0]).idxmax()}, column {column.name!r}: only days up to 12 are"
            " stored as dates, so the spreadsheet may have swapped their day and month. Type them"
            " all as year-month-day."
        )
    return order or next(iter(shown), "dmy")
