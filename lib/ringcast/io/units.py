"""The unit of a settlement column. One that is stated but unknown is refused."""

import re

import pandas as pd

from ringcast.errors import InputError
from ringcast.io.headers import BRACKETS, CELLS, plain, roles, unit_of, with_role

MM_PER_UNIT = {
    "mm": 1.0,
    "cm": 10.0,
    "dm": 100.0,
    "m": 1000.0,
    "μm": 0.001,
    "in": 25.4,
    "ft": 304.8,
}
LEVELS = r"(?i)\b(levels?|elevations?)\b|高程|标高"
_ALL = r"(?i)\b(all )?(values|readings|figures)( are)? in\b"
_SCALED = r"(?:[×x*] ?)?(?:0[.,]0*1|1/10+|1?0*e-\d|10 ?\^?-\d|10+) ?[×x*]? ?[a-zμ毫厘米]+"


def of_column(header: str, title: str | None, given: str | None) -> str | None:
    """The unit that the option gives, or else the header, or else the title; if any does.

    >>> of_column("Settlement (left)", "cm", None), of_column("Settlement [inches]", "cm", None)
    ('cm', 'in')
    """
    if given:
        return given
    remarks = [inside.strip() for inside in BRACKETS.findall(plain(header).lower())]
    scaled = [each for each in remarks if re.fullmatch(_SCALED, each)]
    words = [each for each in remarks if re.fullmatch(r"[^\W\d]+\.?|[%‰'\"′]+", each)]
    unknown = [each for each in words if not CELLS["qualifier"].fullmatch(each)]
    found = next(filter(None, [*scaled, unit_of(header), *unknown, title]), None)
    return found and _known(found, f"Column {header!r}")


def of_cells(column: pd.Series) -> pd.Series:
    """The unit of each row, from a column of units. A blank cell repeats the one above."""
    stated = column.dropna().drop_duplicates()
    known = {
        cell: _known(unit_of(f"({cell})") or plain(cell), f"Row {row}")
        for row, cell in stated.items()
    }
    return column.map(known).ffill().bfill()


def of_titles(texts: list[str], of_levels: bool = False) -> str | None:
    """The one unit that titles and group headers give for the settlement, and not for another.

    >>> [of_titles([title]) for title in ("Unit: cm", "Chainage unit: m", "沉降表 单位：mm")]
    ['cm', None, 'mm']
    """
    units = set()
    for clause in re.split(r"[;,|]", plain(";".join(texts))):
        stated = re.search(r"(.*?)(?:\bunits?\b|单位)\W*(?:are |is |in )*(\S+)", clause, re.I)
        subject = re.split(r"[.:()]", stated[1])[-1].strip() if stated else clause
        about = roles(subject)
        is_total = "settlement" in about and not about & {"derived", "cutter_head"}
        if subject and not (is_total or re.search(LEVELS if of_levels else _ALL, subject)):
            continue
        if not stated:
            units.add(unit_of(clause.rstrip(". ")))
        elif re.fullmatch(f"{_SCALED}|[a-z]+", word := stated[2].lower().rstrip(".)")):
            units.add(word if word[0].isdigit() else unit_of(f"({word})") or word)
        else:  # 单位 also means a firm
            units.add(unit_of(f"({word})"))
    units -= {None}
    return units.pop() if len(units) == 1 else None


def column_of_units(headers: pd.Index) -> str | None:
    """The header of a column that gives each row's unit."""
    return next(iter(with_role(headers, "unit")), None)


def _known(unit: str, where: str) -> str:
    if unit not in MM_PER_UNIT:
        raise InputError(
            f"{where} is in {unit!r}, which is not among {', '.join(MM_PER_UNIT)}. Convert it, or"
            " give --unit."
        )
    return unit
