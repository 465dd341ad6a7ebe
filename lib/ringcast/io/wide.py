"""Tables with a column for each date, or for each marker."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io import cells, dates, leaps, targets
from ringcast.io.headers import BRACKETS, CELLS, plain, roles, unit_of, with_role
from ringcast.io.layout import Table

PLACES = ("ring", "chainage", "offset")


def date_columns(table: Table) -> list[str]:
    """The headers that are dates, if the table is laid out as markers by dates."""
    dated = {
        name: re.sub(r"^\S+( \d\S*)?", "", name)
        for name in table.cells
        if cells.kind(BRACKETS.sub("", plain(name))) == "date"
    }
    # A date may head a pair of columns, such as this time's change and the total.
    totals = [name for name, rest in dated.items() if "derived" not in roles(f"settlement {rest}")]
    if not totals or (len(totals) == 1 and targets.totals(table)):
        return []
    later = table.cells.columns[table.cells.columns.get_loc(totals[0]) :].difference([*dated])
    for name in targets.numeric(replace(table, cells=table.cells[later])):
        if not roles(name) and not CELLS["summary"].fullmatch(plain(name)):
            raise InputError(
                f"Column {name!r} stands among the surveys, but is not headed by a date with a"
                " year. Correct it, or --ignore it."
            )
    return totals


def header_times(headers: list[str], order: str | None) -> pd.Series:
    """The date that heads each column."""
    bare = [re.sub(r"(?i) (?![ap]m$)\D+$", "", BRACKETS.sub("", plain(name))) for name in headers]
    text = pd.Series(bare, headers, name="header")
    times = dates.parse(text, order).rename("date")
    if times.isna().any():
        raise InputError(
            f"Column {times.isna().idxmax()!r} is not a date, or repeats another. Correct it."
        )
    leaps.check_far(times)
    leaps.misplaced(times, pd.Series(np.nan, headers))
    return times


def marker_columns(table: Table) -> list[str]:
    """The headers that are markers, if the table is laid out as dates by markers."""
    if with_role(table.cells, "marker"):
        return []
    named = targets.totals(table)
    found = named or [n for n in targets.numeric(table) if not roles(n) and not _is_other_unit(n)]
    in_order = pd.Series(0, table.cells.index)
    is_summed = len(named) > 1 and any(targets.total_of(table, n, in_order) for n in named[:3])
    return found if len(found) > 1 and not is_summed else []


def without_marker_rows(table: Table, time_column: str | None) -> Table:
    """A table of dates by markers, without the rows that give the markers' places."""
    return replace(
        table, cells=table.cells.drop(index=[*_marker_rows(table, time_column).values()])
    )


def marker_places(table: Table, time_column: str | None, markers: list[str]) -> pd.DataFrame:
    """The `ring`, `chainage` and `offset` of each marker: from rows so headed, or from its name."""
    names = pd.Series(
        [BRACKETS.sub("", n).strip() if unit_of(n) else n for n in markers], markers, name="header"
    )
    places = pd.DataFrame(
        {"ring": cells.rings(names.replace(BRACKETS, "", regex=True), "."), "offset": np.nan}
    )
    is_chainage = names.map(cells.kind) == "chainage"
    places["chainage"] = cells.chainages(names[is_chainage], ".") if is_chainage.any() else np.nan
    for role, row in _marker_rows(table, time_column).items():
        read = {"ring": cells.rings, "chainage": cells.chainages, "offset": cells.numbers}[role]
        places[role] = read(table.cells.loc[row, markers], table.decimal)
    return places.assign(name=names)


def _is_other_unit(header: str) -> bool:
    """Whether a header gives a unit that is no length, as a temperature's does."""
    remarks = BRACKETS.findall(plain(header))
    return not unit_of(header) and any(len(r) > 1 and CELLS["unit"].fullmatch(r) for r in remarks)


def _marker_rows(table: Table, time_column: str | None) -> dict[str, int]:
    first = table.cells[time_column].head(len(PLACES))
    return {role: row for row, cell in first.items() for role in PLACES if role in roles(str(cell))}
