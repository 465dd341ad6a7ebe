"""Which columns are inputs, and their values."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io import cells, targets
from ringcast.io.headers import CELLS, plain, roles
from ringcast.io.layout import Table
from ringcast.io.options import Options, matching
from ringcast.phrases import some

MISSING_CODES = (-999, -9999)
FEWEST_AHEAD = 3  # values past the last reading, which show that a column is known in advance
MOST_CLASSES = 20
NEVER_INPUTS = {
    "settlement": "another settlement column",
    "survey": "another column of the survey",
    "limit": "a limit",
    "offset": "a marker's offset",
    "initial_level": "a marker's initial level",
    "unit": "a unit",
    "face": "another position",
    "day": "a timestamp",
    "counter": "a row counter",
    "date": "a timestamp",
    "ring": "another position",
    "chainage": "another position",
    "position": "another position",
    "marker": "a marker's name",
    "remark": "remarks",
}


def of(
    table: Table, used: Collection[str], place: pd.Series, settlement: pd.Series, options: Options
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The inputs as numbers, one column to a class of text, and why the rest are set aside.

    `place` gives the rows, in order of position.
    """
    settlement = settlement[place.index]
    # Where numbers head the settlement, such as offsets, the other numbers head settlement too.
    is_numbered = any(cells.kind(name) == "number" for name in used)
    asked, kept, set_aside = matching(options.inputs, table.cells), {}, {}
    for name, column in table.cells.loc[place.index].items():
        if name in used:
            continue
        never = [reason for role, reason in NEVER_INPUTS.items() if role in roles(name)]
        never += [NEVER_INPUTS["settlement"]] * (is_numbered and cells.kind(name) == "number")
        if _is_known_ahead(name, column, settlement):
            never = []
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


def _is_known_ahead(name: str, column: pd.Series, settlement: pd.Series) -> bool:
    """Whether a settlement column is an earlier tunnel's: by its header, or by running on ahead."""
    about = roles(name)
    if "settlement" not in about or about & {"derived", "cutter_head"} or not settlement.count():
        return False
    last = np.flatnonzero(settlement.notna())[-1]
    ahead = ~cells.blank(column.iloc[last + 1 :])
    return "first_tunnel" in about or ahead.sum() >= FEWEST_AHEAD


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
    written = cells.numbers(column, table.decimal)
    is_code = np.isin(written.to_numpy(), MISSING_CODES)
    values = written.mask(is_code) if is_code.any() else written
    if values.isna().all():
        return "empty"
    if _counts_rows(values) and not asked and not roles(name):
        return "a row counter"
    if targets.is_copy(values, settlement) and not _is_known_ahead(name, column, settlement):
        return "a copy of the settlement or of its change"
    unread = (
        column[written.isna()].dropna().sort_index()
        if column.dtype.kind not in "iuf"
        else column.iloc[:0]
    )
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


def _counts_rows(values: pd.Series) -> bool:
    """Whether a column steps by one, along the drive or down the file."""
    if len(values) < 5 or np.ptp(values.to_numpy()) != len(values) - 1:
        return False
    return any((np.abs(np.diff(v)) == 1).all() for v in (values, values.sort_index()))
