"""Where along the drive, or when, each row is."""

import re

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io import cells
from ringcast.io.files import check_limit
from ringcast.io.headers import roles, with_role
from ringcast.io.layout import POSITIONS, Table, some
from ringcast.io.options import Options, matching

MOST_POSITIONS = 100_000
MOST_DAYS_LATE = 330  # any more may be a mistyped year


def candidates(table: Table) -> dict[str, list[str]]:
    """The columns that could be a position, by kind, in order of precedence."""
    found: dict[str, list[str]] = {kind: [] for kind in POSITIONS}
    for name, column in table.cells.items():
        named = [kind for kind in POSITIONS if kind in roles(name)]
        held = "number" if column.dtype.kind in "iuf" and not named else cells.usual_kind(column)
        if held in ("chainage", "date"):
            found[held].append(name)
        elif named and held not in ("empty", "clock"):
            found[named[0]].append(name)
    return {kind: names for kind, names in found.items() if names}


def choose(table: Table, options: Options) -> tuple[str, str | None]:
    """The kind of position and its column. Without one, the kind is `row`."""
    found = candidates(table)
    if options.position == "row" and "row" not in table.cells:
        return "row", None
    if options.position:
        [name, *_] = matching(options.position, table.cells)
        return next((kind for kind in found if name in found[kind]), "position"), name
    for kind, names in found.items():
        if len(names) > 1 and any(not table.cells[n].equals(table.cells[names[0]]) for n in names):
            raise InputError(
                f"Columns {names} could each be the position. Name one with --position; if they"
                " belong to two drives, save each by itself."
            )
        return kind, names[0]
    return "row", None


def parse(table: Table, kind: str, name: str | None, options: Options) -> pd.Series:
    """The position of each row, missing where the cell is empty."""
    if name is None:
        return pd.Series(np.arange(1, len(table.cells) + 1), table.cells.index, name=kind)
    column = table.cells[name]
    if kind == "date":
        values = cells.dates(column, options.dates)
    else:
        values = (cells.chainages if kind == "chainage" else cells.rings)(column, table.decimal)
    in_km = kind == "chainage" and "km" in re.findall("[a-z]+", name.lower())
    if in_km and cells.usual_kind(column) == "number":
        values = (1000 * values).round(6)
    unread = column[values.isna()]
    if len(wrong := unread[~cells.blank(unread)]):
        wanted = "date with a year" if kind == "date" else kind
        raise InputError(
            f"Row {wrong.index[0]}, column {name!r}: {wrong.iloc[0]!r} is not a {wanted}."
        )
    return values.rename(kind)


def check(place: pd.Series, readings: pd.Series, notes: list[str]) -> pd.Series:
    """Drop the rows with no position, and refuse positions that cannot be right."""
    nowhere = place.index[place.isna()]
    # An unlabelled last row is a total. Anywhere else, a reading with no position would be lost.
    lost = readings[nowhere.drop(place.index[-1], errors="ignore")].dropna().index
    if len(lost) or len(nowhere) > max(1, len(place) / 5):
        row = (lost if len(lost) else nowhere)[0]
        raise InputError(f"Row {row} has no {place.name}. Fill it in or delete the row.")
    if len(nowhere):
        notes.append(f"Rows with no {place.name} were set aside: {some(nowhere)}.")
    place = place.dropna()
    distinct = place.drop_duplicates().sort_values()
    check_limit(len(distinct), MOST_POSITIONS, "positions")
    if len(distinct) > 5:
        span = distinct.iloc[-2] - distinct.iloc[1]
        for end, inner in ((0, 1), (-1, -2)):
            row = distinct.index[end]
            far = abs(distinct.iloc[end] - distinct.iloc[inner]) > 2 * span
            # A first reading may well come long before the rest, and a close-out survey long after.
            in_order, is_first = row in place.index[[0, -1]], end == 0
            closing = place.name == "date" and distinct.diff().iloc[-1].days < MOST_DAYS_LATE
            if far and not (in_order and (is_first or closing)):
                raise InputError(
                    f"Row {row}: {place.name} {show(place[row])} lies far from all the"
                    " others. Is it mistyped?"
                )
    return place


def check_one_drive(table: Table, place: pd.Series) -> None:
    """Refuse a sheet that names two lines, or whose rings start again."""
    for name in with_role(table.cells, "line"):
        lines = table.cells[name].dropna().unique().tolist()
        if 1 < len(lines) <= 4:
            raise InputError(
                f"Column {name!r} names two drives, {lines}. Save each by itself, or --ignore it."
            )
    visits = place[place.ne(place.shift())]
    rising = visits.iloc[0] <= visits.iloc[:2].iloc[-1]
    back = visits < visits.shift() if rising else visits > visits.shift()
    if 0 < back.sum() <= 2 and visits.duplicated().sum() >= max(3, len(visits) / 5):
        raise InputError(
            f"Row {back.idxmax()}: the {place.name} starts again at {show(visits[back.idxmax()])},"
            " as if two drives share the sheet. Save each by itself."
        )


def show(position: object) -> str:
    """A position as people write it."""
    if isinstance(position, float):
        return f"{position:.10g}"
    return str(position).removesuffix(" 00:00:00")


def tidy_index(index: pd.Index) -> pd.Index:
    """Whole numbers as integers."""
    whole = index.dtype.kind == "f" and (index == index.round()).all()
    return index.astype(int) if whole else index
