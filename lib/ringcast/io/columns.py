"""Which column is the settlement, and which are inputs."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io import cells
from ringcast.io.headers import CELLS, MM_PER_UNIT, plain, roles, unit_of, with_role
from ringcast.io.interpolation import decimal_places
from ringcast.io.layout import POSITIONS, Table, some
from ringcast.io.options import Options, matching

LOGGER_GAPS = (999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 999999)
UNIT_RATIOS = np.outer([1, -1], [1e-3, 1e-2, 1 / 25.4, 0.1, 1, 10, 100, 1e3]).ravel()
MOST_CLASSES = 20
NEVER_INPUTS = {
    "settlement": "another settlement column",
    "survey": "another column of the survey",
    "counter": "a row counter",
    "date": "a timestamp",
    "ring": "another position",
    "chainage": "another position",
    "position": "another position",
    "marker": "a marker's name",
    "remark": "remarks",
}


def totals(table: Table) -> list[str]:
    """The columns of total settlement, the cutter head's among them."""
    named = with_role(table.cells, "settlement")
    return [
        name for name in named if "derived" not in roles(name) and not _is_words(table.cells[name])
    ]


def find_target(table: Table, options: Options, lone: bool) -> str | None:
    """The settlement column. With `lone`, the only numeric column counts, whatever its name."""
    if options.target:
        return matching(options.target, table.cells)[0]
    found = [name for name in totals(table) if "cutter_head" not in roles(name)]
    found = [name for name in found if not cells.blank(table.cells[name]).all()] or found[:1]
    if len(found) > 1:
        raise InputError(
            f"Columns {found[:10]} could each be the settlement. Name one with --target."
        )
    if lone and not found:
        numeric = [name for name in table.cells if cells.usual_kind(table.cells[name]) == "number"]
        numeric = [name for name in numeric if not roles(name) & {*POSITIONS, "counter", "marker"}]
        found = numeric if len(numeric) == 1 and not roles(numeric[0]) else []
    return next(iter(found), None)


def readings(table: Table, name: str) -> pd.Series:
    """A settlement column as written. A cell that is neither a number nor a gap is refused."""
    column = table.cells[name]
    if column.dtype.kind not in "iuf" and (unit := unit_of(name)):
        column = column.map(
            lambda cell: cell.strip().removesuffix(unit) if isinstance(cell, str) else cell
        )
    values = cells.numbers(column, table.decimal)
    unread = column[values.isna()]
    if len(wrong := unread[~cells.blank(unread)]):
        raise InputError(
            f"Row {wrong.index[0]}, column {name!r}: {wrong.iloc[0]!r} is not a number."
            " Correct it or empty it."
        )
    return values.mask(values.abs().isin(LOGGER_GAPS))


def unit(table: Table, name: str, options: Options) -> str | None:
    """The unit of a settlement column: from the option, its header or the sheet's title."""
    found = options.unit or unit_of(name) or table.unit
    if found and found not in MM_PER_UNIT:
        raise InputError(
            f"Column {name!r} is in {found}. Convert it to mm, cm or m, or give --unit."
        )
    return found


def inputs(
    table: Table, used: Collection[str], place: pd.Series, settlement: pd.Series, options: Options
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The inputs as numbers, one column to a class of text, and why the rest are set aside."""
    asked, kept, set_aside = matching(options.inputs, table.cells), {}, {}
    for name, column in table.cells.loc[place.index].items():
        if name in used:
            continue
        never = [reason for role, reason in NEVER_INPUTS.items() if role in roles(name)]
        if options.inputs is not None and name not in asked:
            found: dict[str, pd.Series] | str = "not among --inputs"
        elif never:
            found = never[0]
        else:
            found = _as_input(table, column, place, settlement, name in asked)
        if not isinstance(found, str):
            kept.update(found)
        elif name in asked:
            raise InputError(f"Column {name!r} cannot be an input: it is {found}.")
        else:
            set_aside[name] = found
    return pd.DataFrame(kept, place.index), set_aside


def _as_input(
    table: Table, column: pd.Series, place: pd.Series, settlement: pd.Series, asked: bool
) -> dict[str, pd.Series] | str:
    """The numeric columns that a column gives, or the reason that it gives none."""
    name = str(column.name)
    held = "number" if column.dtype.kind in "iuf" else cells.usual_kind(column)
    if held in ("date", "clock", "chainage"):
        return "another position" if held == "chainage" else "a timestamp"
    if held == "text" and cells.usual_kind(column := _without_unit(column)) == "text":
        return _classes(column)
    values = cells.numbers(column, table.decimal)
    if values.isna().all():
        return "empty"
    if _counts_rows(values.to_numpy(), place) and not asked and not roles(name):
        return "a row counter"
    if _repeats(values, settlement, place):
        return "a copy of the settlement or of its change"
    unread = column[values.isna()].dropna() if column.dtype.kind not in "iuf" else column[:0]
    if len(unread) and len(wrong := unread.index[~cells.blank(unread)]):
        table.notes.append(
            f"Column {name!r} has no number in rows {some(wrong)}; they count as missing."
        )
    return {name: values}


def _without_unit(column: pd.Series) -> pd.Series:
    """Cells such as `1.92 bar` as numbers, if they all have the one unit."""
    parts = column.dropna().astype(str).str.extract(r"^\s*([-+−]?[\d.,]+) ?(\D.*?)\s*$")
    units = parts[1].dropna().unique()
    if len(units) != 1 or not CELLS["unit"].fullmatch(plain(units[0])):
        return column
    return parts[0].reindex(column.index).fillna(column).rename(column.name)


def _classes(column: pd.Series) -> dict[str, pd.Series] | str:
    known = column[~cells.blank(column)]
    labels = known.map({cell: plain(cell).lower() for cell in known.unique()}).reindex(column.index)
    classes = sorted(labels.dropna().unique())
    repeated = 2 * len(classes) <= len(known) and 2 * len(known) >= len(column)
    if len(classes) == 1:
        return "the same text in every row"
    if len(classes) > MOST_CLASSES or not (repeated or "soil" in roles(str(column.name))):
        return "free text"
    return {f"{column.name}={c}": labels.eq(c).astype(float).where(labels.notna()) for c in classes}


def _is_words(column: pd.Series) -> bool:
    texts = column.dropna().head(200).astype(str)
    return cells.usual_kind(column) == "text" and not texts.str.match(r"\W*\d").any()


def _counts_rows(values: np.ndarray, place: pd.Series) -> bool:
    """Whether a column steps by one, down the file or along the drive."""
    if len(values) < 5 or np.ptp(values) != len(values) - 1:
        return False
    return any(
        (np.abs(np.diff(v)) == 1).all()
        for v in (values, values[place.to_numpy().argsort(kind="stable")])
    )


def _repeats(values: pd.Series, settlement: pd.Series, place: pd.Series) -> bool:
    """Whether a column is the settlement or its change, in any unit, sign, datum or rounding."""
    read = np.flatnonzero(settlement.notna() & values.notna())[:500]
    read = read[place.to_numpy()[read].argsort(kind="stable")]
    x, change = values.to_numpy()[read], np.diff(settlement.to_numpy()[read])
    if len(change) < 5 or np.ptp(change) <= 1e-6 * np.abs(change).max():
        return False
    step = 10.0 ** -decimal_places(x).max()
    for own in (np.diff(x), x[1:]):
        scale = UNIT_RATIOS[np.abs(UNIT_RATIOS - own @ change / (change @ change)).argmin()]
        slack = 1.001 * step + 1e-3 * abs(scale) * np.abs(change).max()
        if slack < abs(scale) * change.std() and np.abs(own - scale * change).max() <= slack:
            return True
    return False
