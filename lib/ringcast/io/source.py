"""One file's table, with the place, the marker and the time of each row, and its settlement."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io import cells, dates, leaps, positions, targets, tidy, wide
from ringcast.io.headers import roles, with_role
from ringcast.io.inputs import NEVER_INPUTS
from ringcast.io.layout import Table
from ringcast.io.options import Options
from ringcast.phrases import some
from ringcast.site import BY_TIME


@dataclass(frozen=True)
class Source:
    """A log or a survey, row by row.

    Attributes:
        place: The position of each row that has one. Its name is the kind of position.
        marker: The name of each row's marker, which may be empty.
        time: When each row was surveyed, if the table follows markers and says.
        target: The header of the settlement, if one column holds it.
        written: That column, in the file's unit.
        spread: The headers of the settlement, if each stands for a date or for a marker.
        follows_markers: Whether it is a table of surveys, rather than the log of a drive.
        stored: What a table that ringcast wrote says beyond its plain columns.
    """

    table: Table
    place: pd.Series
    place_column: str | None
    marker: pd.Series
    time: pd.Series
    target: str | None
    written: pd.Series
    spread: list[str]
    follows_markers: bool
    stored: tidy.Stored
    ignored: list[str]

    @property
    def kind(self) -> str:
        """The kind of position."""
        return str(self.place.name)

    @cached_property
    def order(self) -> pd.Index:
        """The rows, in order of position and time."""
        return _series(self.place, self.marker, self.time).index


def open_source(table: Table, options: Options, is_survey: bool, has_target: bool = True) -> Source:
    """Find a table's positions and settlement. A log has no target if surveys are given."""
    table, stored = tidy.split(table)
    ignored = [name for name in options.ignore or () if name in table.cells]
    table = replace(table, cells=table.cells.drop(columns=ignored))
    if table.cells.empty:
        raise InputError("It is too short: it has no rows of data.")

    kind, name = positions.choose(table, options)
    spread = [] if options.target or not has_target else wide.date_columns(table)
    if (
        (is_survey or (has_target and options.marker))
        and kind in BY_TIME
        and not (options.target or spread)
    ):
        spread = wide.marker_columns(table)
    dated = wide.without_marker_rows(table, name) if spread and kind in BY_TIME else table
    place = positions.parse(dated, kind, name, options).rename(stored.kind or kind)
    marker = _markers(dated)
    if kind not in BY_TIME and marker.ne("").any():  # a position is often written only once
        place = place.fillna(place.groupby(marker).transform("first"))

    follows = is_survey or bool(spread) or (has_target and _follows_markers(table, place, marker))
    time = place if place.name in BY_TIME else _survey_times(dated, options, follows and not spread)
    target = None
    if has_target and not spread:
        series = _series(place, marker, time)
        target = targets.find(table, options, series, lone=follows or place.name in BY_TIME)
    if target is not None and target == name:
        raise InputError(f"Column {name!r} cannot be both the position and the settlement.")
    written = targets.values(table, target) if target else pd.Series(np.nan, place.index)
    # Where the readings are spread over columns, every row of numbers holds some.
    holds = dated.cells[spread].notna().any(axis=1) if spread else written.notna()
    if pd.isna(place.iloc[-1]) and _is_total(table, target):
        holds.iloc[-1] = False
    place = positions.check(place, holds, table.notes)
    rows, follows = place.index, follows and bool(target or spread)
    if time.notna().any() and (undated := (time.isna() & written.notna())[rows]).any():
        raise InputError(f"Row {undated.idxmax()} has a reading but no date.")
    source = Source(
        table,
        place,
        name,
        marker[rows],
        time[rows],
        target,
        written[rows],
        spread,
        follows,
        stored,
        ignored,
    )
    _check_order(source)
    return source


def title_times(tables: list[Table], options: Options) -> list[pd.Timestamp]:
    """The day of each report by its title. Where a title names two, it is the later."""
    written = pd.Series([table.dated for table in tables], name="title").explode()
    days = dates.parse(written.reset_index(drop=True), options.dates)
    return days.groupby(written.index).max().tolist()


def _is_total(table: Table, target: str | None) -> bool:
    """Whether the last row's settlement is the sum or the mean of those above it."""
    *above, last = targets.values(table, target).fillna(np.inf) if target else [np.inf]
    read = [value for value in above if np.isfinite(value)]
    return len(read) > 1 and bool(np.isclose([np.sum(read), np.mean(read)], last, 0, 0.051).any())


def _markers(table: Table) -> pd.Series:
    for name in with_role(table.cells, "marker")[:1]:
        names = cells.each(table.cells[name], lambda cell: cells.label(cell) or None)
        return names.ffill().fillna("")
    return pd.Series("", table.cells.index, dtype=object)


def _follows_markers(table: Table, place: pd.Series, marker: pd.Series) -> bool:
    """Whether a table names markers, or visits each position on several dates and logs nothing."""
    if marker.ne("").any() or with_role(table.cells, "offset"):
        return True
    if place.name in BY_TIME or place.is_unique or not positions.time_column(table):
        return False
    logged = [name for name in table.cells if not roles(name) & set(NEVER_INPUTS)]
    return not logged and place.value_counts().median() >= 2


def _survey_times(table: Table, options: Options, wanted: bool) -> pd.Series:
    if not wanted or not (found := positions.time_column(table)):
        return pd.Series(pd.NaT, table.cells.index, dtype="datetime64[s]")
    time = positions.parse(table, *found, options)
    return time.ffill() if time.count() <= len(time) / 2 else time  # written once for a block


def _series(place: pd.Series, marker: pd.Series, time: pd.Series) -> pd.Series:
    """A number for the series that each row belongs to, in the order of those series' rows.

    A series is a marker in time or, if none is read twice, the whole drive.
    """
    along = np.zeros(len(place)) if place.name in BY_TIME else place.to_numpy()
    name = pd.factorize(marker)[0]
    order = np.lexsort([time.to_numpy(), name, along])
    number = np.r_[0, (np.diff(along[order]) != 0) | (np.diff(name[order]) != 0)].cumsum()
    is_repeated = time.notna().any() and number[-1] < len(number) - 1
    return pd.Series(number * is_repeated, place.index[order])


def _check_order(source: Source) -> None:
    """Refuse mistyped positions and dates, and note the rows that are merely misplaced."""
    place, time, written = source.place, source.time, source.written
    leaps.check_far(place)
    if not source.follows_markers:
        positions.check_one_drive(source.table, place)
    if time.notna().any():
        time = time.dropna().rename("date" if time.dtype.kind == "M" else "day")
        leaps.check_far(time)
        series = _series(place, source.marker, source.time)[time.index]
        step = time.groupby(series).diff()
        forward, back = step > step * 0, step < step * 0
        mixed = series.isin(series[forward]) & series.isin(series[back])
        strays = [leaps.misplaced(each, written) for _, each in time[mixed].groupby(series[mixed])]
    else:
        strays = [] if source.follows_markers else [leaps.misplaced(place, written)]
    if rows := sorted(row for each in strays for row in each):
        source.table.notes.append(f"Rows that were out of order were sorted: {some(rows)}.")
