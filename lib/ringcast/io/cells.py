"""What kind of thing a cell holds; and numbers, rings and chainages, as people type them."""

import re
from collections.abc import Callable, Iterable
from datetime import date, time, timedelta
from typing import Any

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io.headers import CELLS, plain

_NUMBER = re.compile(r"[-+]?(\d[\d.,' ]*|[.,]\d+)(e[-+]?\d+)?", re.I)
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_RING = re.compile(r"(?:ring|r|no\.?|#|第)? ?(-?\d+) ?环?", re.I)
_CHAINAGE = re.compile(r"([a-z左右线]*)[ .]*(\d+) ?\+ ?(\d+)(?:[.,](\d+))?", re.I)
_YEAR_FIRST = r"\d{4} ?[-/.年] ?\d{1,2} ?[-/.月] ?\d{1,2}"
YEAR_LAST = r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NAMED = rf"\d{{1,2}}[ -]{_MONTH}[ ,-]+\d{{2,4}}|{_MONTH}\.? \d{{1,2}},? \d{{4}}"
_MONTH_ONLY = rf"(19|20)\d\d[-/年](0?[1-9]|1[012])月?|(\d\d?[-/]|{_MONTH}[ -])(19|20)\d\d"
DAY = re.compile(f"{_YEAR_FIRST}|{YEAR_LAST}|{_NAMED}", re.I)
_DATE = re.compile(rf"({DAY.pattern})(日?[ t].*|日)?|{_MONTH_ONLY}", re.I)
_DATE_WORDS = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? (?=\d|\w+ \d)|(?<=\d)(st|nd|rd|th)(?=,? )", re.I
)
_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?", re.I)


def kind(cell: Any) -> str:
    """`empty`, `missing`, `number`, `chainage`, `date`, `clock` or `text`.

    >>> [kind(cell) for cell in ("#DIV/0!", "−1 234,5", "DK54+380", "2016/5/25 15:30", "clay")]
    ['missing', 'number', 'chainage', 'date', 'text']
    """
    if isinstance(cell, str):
        if _PLAIN_NUMBER.fullmatch(cell):  # most cells, and much the quickest test
            return "number"
        text = bare(cell)
        forms = {"number": _NUMBER, "chainage": _CHAINAGE, "clock": _CLOCK}
        for name, pattern in {"missing": CELLS["missing"], "date": _DATE, **forms}.items():
            if pattern.fullmatch(text):
                return name if text else "empty"
        return "text"
    if pd.isna(cell):
        return "empty"
    if isinstance(cell, date):
        return "date"
    return "clock" if isinstance(cell, time | timedelta) else "number"


def blank(column: pd.Series) -> pd.Series:
    """Which cells are empty or marked as missing."""
    if column.dtype.kind in "iufb":
        return ~np.isfinite(column.astype(float))
    return each(column, lambda cell: kind(cell) in ("empty", "missing")).ne(False)


def usual_kind(column: pd.Series) -> str:
    """The commonest kind among a column's values, judged on at most 200 of them."""
    values = column.dropna()
    kinds = [kind(cell) for cell in values.iloc[:: len(values) // 200 + 1].tolist()]
    filled = [k for k in kinds if k not in ("empty", "missing")]
    return max(sorted(set(filled)), key=filled.count, default="empty")


def decimal_marks(cells: Iterable[Any]) -> set[str]:
    """The decimal marks that these cells prove. `1,234` proves nothing.

    >>> decimal_marks(["1,234", "12"]), decimal_marks(["1.234,5"]), decimal_marks(["0,125"])
    (set(), {','}, {','})
    """
    marks: set[str] = set()
    for cell in {cell for cell in cells if isinstance(cell, str)}:
        if ("." in marks and _PLAIN_NUMBER.fullmatch(cell)) or kind(cell) != "number":
            continue
        text = bare(cell)
        if used := re.findall("[.,]", text):
            if len(used) > 1 and len(set(used)) == 1:
                marks.add(".,".replace(used[0], ""))
            elif not re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", text):
                marks.add(used[-1])
    return marks


def numbers(column: pd.Series, decimal: str | None) -> pd.Series:
    """A column as floats, NaN where a cell is no number. `decimal` is the file's usual mark."""
    if column.dtype.kind in "iufb":
        floats = column.to_numpy(dtype=float)
        return pd.Series(
            np.where(np.isfinite(floats), floats, np.nan), column.index, name=column.name
        )
    unique = column.dropna().unique()
    own = decimal_marks(unique[:: len(unique) // 1000 + 1])
    usual = own.pop() if len(own) == 1 else decimal

    def parse(cell: Any) -> float:
        if kind(cell) != "number":
            return np.nan
        if not isinstance(cell, str):
            return float(cell)
        text = bare(cell)
        mark = next(iter(decimal_marks([text])), usual)
        if mark is None and "," in text:
            raise InputError(
                f"Row {column.eq(cell).idxmax()}, column {column.name!r}: the comma in {cell!r}"
                " could mark decimals or thousands. Give --decimal , or --decimal ."
            )
        whole, _, fraction = text.partition(mark or ".")
        grouped = re.fullmatch(r"[-+]?(\d*|\d{1,3}([.,' ]\d{3})+)(e[-+]?\d+)?", whole, re.I)
        if not grouped or re.search(r"[.,' ]", fraction):
            return np.nan
        return float(re.sub(r"[.,' ]", "", whole) + (f".{fraction}" if fraction else ""))

    values = each(column, parse).astype(float)
    if any(isinstance(cell, str) and cell.rstrip().endswith(("%", "％")) for cell in unique):
        values = _one_scale(values, column.astype(str).str.contains("[%％]"))
    return values.mask(blank(values))


def _one_scale(values: pd.Series, per_cent: pd.Series) -> pd.Series:
    """A spreadsheet stores 130% as 1.3, unless the cell is text. Give the text the same scale."""
    is_fraction = 10 * values[~per_cent].abs().median() < values[per_cent].abs().median()
    return values.mask(per_cent, values / 100) if is_fraction else values


def rings(column: pd.Series, decimal: str | None) -> pd.Series:
    """Ring numbers, also when written as `R105` or `105环`."""
    values = numbers(column, decimal)
    if len(words := column[values.isna()].dropna()):
        named = each(words, lambda cell: (found := _RING.fullmatch(plain(cell))) and found[1])
        values = values.fillna(named.astype(float))
    return values


def chainages(column: pd.Series, decimal: str | None) -> pd.Series:
    """Chainages in metres, from `DK54+380`, `12+345.6` or a bare number of metres."""
    found = each(column, lambda cell: _CHAINAGE.fullmatch(plain(cell))).dropna()
    prefixes = sorted({match[1].upper() for match in found})
    if len({prefix[:1] for prefix in prefixes} & set("ZY左右")) > 1:
        raise InputError(
            f"Column {column.name!r} holds two drives, {prefixes}. Save each by itself."
        )
    if len(found) and all(len(match[3]) == 2 for match in found):
        raise InputError(
            f"Column {column.name!r}: {found.iloc[0][0]!r} could count kilometres or hundreds."
            " Write three digits after the plus."
        )
    metres = found.map(lambda m: 1000 * int(m[2]) + float(f"{m[3]}.{m[4] or 0}")).astype(float)
    return numbers(column, decimal).fillna(metres).round(6)


def label(cell: Any) -> str:
    """A cell as a name, without the apostrophe that keeps a spreadsheet from running it."""
    text = f"{cell:.10g}" if isinstance(cell, float) else " ".join(str(cell).split())
    return re.sub(r"^'(?=[-=+@])", "", text)


def bare(cell: Any) -> str:
    """A cell without an apostrophe for text, a per cent sign or a weekday; a dash is a minus."""
    text = plain(cell).removeprefix("'").removesuffix("%").strip()
    return re.sub(r"^[-–—] ?(?=[\d.,])", "-", _DATE_WORDS.sub("", text))


def each(column: pd.Series, convert: Callable[[Any], Any]) -> pd.Series:
    """Convert each distinct value once. Empty cells give None."""
    codes, unique = pd.factorize(column)
    converted = np.fromiter([*map(convert, unique.tolist()), None], dtype=object)
    return pd.Series(converted[codes], column.index, dtype=object, name=column.name)
