"""Which column is the settlement, and its values."""

import numpy as np
import pandas as pd

from ringcast.arrays import Floats, Mask
from ringcast.errors import InputError
from ringcast.io import cells
from ringcast.io.headers import POSITIONS, roles, unit_of, with_role
from ringcast.io.layout import Table
from ringcast.io.options import Options, matching
from ringcast.io.units import MM_PER_UNIT
from ringcast.quality.rounding import resolution

UNIT_RATIOS = np.outer([1, -1], [1e-3, 1e-2, 1 / 25.4, 0.1, 1, 10, 100, 1e3]).ravel()
COMPARED_ROWS = 500
SUMMED = {"settlement", "survey", "derived", "previous"}  # roles of a total or its terms
LEVEL_ROUNDING_MM = 1.0
MOST_LEVEL_CHANGE = 3.0  # in m; a level that ranges further is not a marker's


def totals(table: Table) -> list[str]:
    """The columns whose headers say total settlement, the cutter head's among them."""
    named = with_role(table.cells, "settlement")
    return [
        name for name in named if "derived" not in roles(name) and not _is_words(table.cells[name])
    ]


def find(table: Table, options: Options, series: pd.Series, lone: bool) -> str | None:
    """The settlement column.

    Parameters:
        series: A label for the marker of each row, in order of marker and time.
        lone: Whether levels, or the only numeric column, count if no header says settlement.
    """
    if options.target:
        return matching(options.target, table.cells)[0]
    found = [name for name in totals(table) if not roles(name) & {"cutter_head", "first_tunnel"}]
    found = [name for name in found if not cells.blank(table.cells[name]).all()] or found[:1]
    changes = found or [n for n in with_role(numeric(table), "derived", "survey") if unit_of(n)]
    sums = {name: total_of(table, name, series) for name in changes}
    for name, total in sums.items():
        if total and found:
            table.notes.append(
                f"{total!r} is the running total of {name!r}, and is the settlement."
            )
    found = list(dict.fromkeys(total or name for name, total in sums.items() if total or found))
    if found and (level := _other_level(table, found[0])):
        found.append(level)
    if len(found) > 1:
        raise InputError(
            f"Columns {found[:10]} could each be the settlement. Name one with --target."
        )
    if lone and not found:
        unnamed = numeric(table)
        found = [name for name in with_role(unnamed, "level") if _is_level(table, name, series)]
        found = found or [name for name in unnamed if len(unnamed) == 1 and not roles(name)]
    return next(iter(found), None)


def numeric(table: Table) -> list[str]:
    """The columns of numbers that say neither where nor when."""
    labels = with_role(table.cells, *POSITIONS, "counter", "marker", "offset", "face", "limit")
    return [
        name
        for name, column in table.cells.drop(columns=labels).items()
        if (column.dtype.kind in "iuf" and column.count()) or cells.usual_kind(column) == "number"
    ]


def values(table: Table, name: str) -> pd.Series:
    """A settlement column as written. A cell that is neither a number nor a gap is refused."""
    column = table.cells[name]
    if column.dtype.kind not in "iuf" and (unit := unit_of(name)):
        column = column.map(
            lambda cell: cell.strip().removesuffix(unit) if isinstance(cell, str) else cell
        )
    numbers = cells.numbers(column, table.decimal)
    unread = column[numbers.isna()]
    if len(wrong := unread[~cells.blank(unread)]):
        raise InputError(
            f"Row {wrong.index[0]}, column {name!r}: {wrong.iloc[0]!r} is not a number."
            " Correct it or empty it."
        )
    return numbers


def is_copy(column: pd.Series, settlement: pd.Series) -> bool:
    """Whether a column is the settlement, its change or its value a survey earlier.

    That is so in any unit, sign, datum or rounding. Both are in order of position or time.
    """
    x, y = column.to_numpy(), settlement.to_numpy()
    both = np.flatnonzero(~np.isnan(x + y))[:COMPARED_ROWS]
    x, y = x[both], y[both]
    if len(y) < 6 or np.ptp(np.diff(y)) <= 1e-6 * np.abs(np.diff(y)).max():
        return False
    scale = _unit_ratio(x, y)
    is_near = np.sqrt(np.mean((x / scale - y) ** 2)) < min(y.std() / 3, np.abs(y).mean() / 10)
    pairs = [(np.diff(x), np.diff(y)), (x[1:], np.diff(y)), (x[1:], y[:-1])]
    return bool(is_near) or any(_agree(a, b, x).all() for a, b in pairs)


def total_of(table: Table, change: str, series: pd.Series) -> str | None:
    """The column that sums `change`: from row to row, or onto the total before in the same row."""
    read = series[table.cells[change][series.index].notna()].iloc[:COMPARED_ROWS]
    names = [name for name in numeric(table) if unit_of(name) or not roles(name) - SUMMED]
    rows = table.cells.loc[read.index]
    values = {
        name: cells.numbers(rows[name], table.decimal).to_numpy() for name in {*names, change}
    }
    own, earlier = values[change], with_role(names, "previous")
    starts = np.diff(read.to_numpy(), prepend=-1) != 0
    for name in (name for name in names if name != change and name not in earlier):
        total = values[name]
        down_rows = np.where(starts, np.nan, np.diff(total, prepend=np.nan))
        for step in (down_rows, *(total - values[before] for before in earlier)):
            both = ~np.isnan(step + own)
            if (
                both.sum() >= 4
                and _agree(step[both], own[both], total[both], own[both]).mean() > 0.8
            ):
                return name
    return None


def _agree(x: Floats, y: Floats, x_written: Floats, y_written: Floats | None = None) -> Mask:
    """Where x is y in some unit and sign, to within the rounding of the columns that they come
    from, if that is too fine for chance.
    """
    scale, spread = _unit_ratio(x, y), y.std()
    miss = np.abs(x / scale - y)
    if np.mean(miss < spread) < 0.8:
        return np.zeros(len(y), dtype=bool)
    steps = [resolution(x_written) / abs(scale), 0 if y_written is None else resolution(y_written)]
    slack = 1.001 * max(steps) + 1e-3 * np.abs(y).max()
    return miss <= (slack if slack < spread else 1e-9)


def _unit_ratio(x: Floats, y: Floats) -> float:
    ratios = np.sort(x[y != 0] / y[y != 0])
    middle = ratios[len(ratios) // 2] if len(ratios) else 1.0
    return float(UNIT_RATIOS[np.abs(UNIT_RATIOS - middle).argmin()])


def _other_level(table: Table, settlement: str) -> str | None:
    """A column of levels whose fall from the initial level is not this settlement."""
    pair = [with_role(table.cells, role)[:1] for role in ("level", "initial_level")]
    if not all(pair):
        return None
    level, initial, own = (
        cells.numbers(table.cells[n], table.decimal) for n in (*pair[0], *pair[1], settlement)
    )
    to_mm = [
        MM_PER_UNIT.get(unit_of(name) or usual, 1.0)
        for name, usual in ((pair[0][0], "m"), (settlement, "mm"))
    ]
    miss = ((level - initial).abs() * to_mm[0] - own.abs() * to_mm[1]).abs().median()
    return pair[0][0] if miss > LEVEL_ROUNDING_MM else None


def _is_level(table: Table, name: str, series: pd.Series) -> bool:
    """Whether a column follows markers' levels: in time, or from a level that is given."""
    levels = cells.numbers(table.cells[name], table.decimal).groupby(series)
    if with_role(table.cells, "initial_level"):
        return True
    spread = levels.quantile(0.9) - levels.quantile(0.1)
    in_mm = unit_of(name) == "mm"
    return bool(levels.count().max() > 1 and spread.max() < MOST_LEVEL_CHANGE * 1000**in_mm)


def _is_words(column: pd.Series) -> bool:
    texts = column.dropna().head(200).astype(str)
    return cells.usual_kind(column) == "text" and not texts.str.match(r"\W*\d").any()
