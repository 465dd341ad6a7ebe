"""Where along the drive, or when, each row is."""

import re

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io import cells, dates
from ringcast.io.headers import POSITIONS, roles, with_role
from ringcast.io.layout import Table
from ringcast.io.options import Options, matching
from ringcast.io.sheet import check_limit
from ringcast.phrases import show, some

MOST_POSITIONS = 100_000


def candidates(table: Table) -> dict[str, list[str]]:
    """The columns that could be a position, by kind, in order of precedence.

    Where the face is counts only if nothing else gives a place.
    """
    found = _by_kind(table)
    places = [name for kind in ("ring", "chainage", "position") for name in found[kind]]
    faces = with_role(places, "face")
    left_out = faces if len(faces) < len(places) else []
    kept = {kind: [n for n in names if n not in left_out] for kind, names in found.items()}
    return {kind: names for kind, names in kept.items() if names}


def face_columns(table: Table, kind: str) -> dict[str, str]:
    """The columns that say where the face was, by `ring` or `chainage`. Bare ones are of `kind`."""
    taken = [name for names in candidates(table).values() for name in names]
    found = {}
    for name in (name for name in with_role(table.cells, "face") if name not in taken):
        is_ring, is_chainage = re.search("(?i)ring|环", name), name in _by_kind(table)["chainage"]
        found["ring" if is_ring or not (is_chainage or kind == "chainage") else "chainage"] = name
    return found


def time_column(table: Table) -> tuple[str, str] | None:
    """The kind and the header of the column that says when, if there is one."""
    found = candidates(table)
    return next(((kind, found[kind][0]) for kind in ("date", "day") if kind in found), None)


def _by_kind(table: Table) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {kind: [] for kind in POSITIONS}
    for name, column in table.cells.items():
        named = [kind for kind in POSITIONS if kind in roles(name)]
        if column.dtype.kind in "iuf" and not named:
            continue
        held = cells.usual_kind(column)
        if held in ("chainage", "date"):
            found[held].append(name)
        elif named and held not in ("empty", "clock"):
            counts = named[0] == "date" and not re.search("(?i)date|month|日期|月", name)
            is_elapsed = counts and cells.numbers(column, ".").min() < dates.FIRST_SERIAL
            found["day" if is_elapsed else named[0]].append(name)
    return found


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
        values = dates.parse(column, options.dates)
        clocks = [n for n in with_role(table.cells, "date") if n != name]
        clocks = [n for n in clocks if cells.usual_kind(table.cells[n]) == "clock"]
        if clocks and (values.dropna() == values.dropna().dt.normalize()).all():
            values += dates.times_of_day(table.cells[clocks[0]])
    elif kind == "day":
        values = dates.elapsed_days(column, table.decimal)
    else:
        values = (cells.chainages if kind == "chainage" else cells.rings)(column, table.decimal)
    in_km = kind == "chainage" and "km" in re.findall("[a-z]+", name.lower())
    if in_km and cells.usual_kind(column) == "number":
        values = (1000 * values).round(6)
    unread = column[values.isna()]
    if len(wrong := unread[~cells.blank(unread)]):
        wanted = "date with a year" if kind == "date" else kind
        raise InputError(
            f"Row {wrong.index[0]}, column {name!r}: {str(wrong.iloc[0])!r} is not a {wanted}."
        )
    return values.rename(kind)


def check(place: pd.Series, holds_reading: pd.Series, notes: list[str]) -> pd.Series:
    """Drop the rows with no position, unless a reading would be lost with them."""
    nowhere = place.index[place.isna()]
    lost = nowhere[holds_reading[nowhere].to_numpy(dtype=bool)]
    if len(lost) or len(nowhere) > max(1, len(place) / 5):
        row = (lost if len(lost) else nowhere)[0]
        raise InputError(f"Row {row} has no {place.name}. Fill it in or delete the row.")
    if len(nowhere):
        notes.append(f"Rows with no {place.name} were set aside: {some(nowhere)}.")
    check_limit(place.nunique(), MOST_POSITIONS, "positions")
    return place.dropna()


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


def tidy_index(index: pd.Index) -> pd.Index:
    """Whole numbers as integers."""
    whole = index.dtype.kind == "f" and (index == index.round()).all()
    return index.astype(int) if whole else index
