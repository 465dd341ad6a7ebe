"""One file's table, with its position and its settlement found."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ringcast.drive import DECREASING, MM_ASSUMED, SIMULATED
from ringcast.errors import InputError
from ringcast.io import columns, positions, samples, surveys
from ringcast.io.headers import MM_PER_UNIT, with_role
from ringcast.io.interpolation import find_readings
from ringcast.io.layout import Table
from ringcast.io.options import Options, matching

OWN_LABELS = {SIMULATED, MM_ASSUMED, DECREASING}


@dataclass(frozen=True)
class Source:
    """A log or a survey, row by row.

    Attributes:
        place: The position of each row that has one. Its name is the kind of position.
        written: The settlement of those rows, in the file's unit.
        labels: What a table written by ringcast says of itself.
    """

    table: Table
    place: pd.Series
    place_column: str | None
    target: str | None
    written: pd.Series
    unit: str | None
    labels: set[str]
    ignored: list[str]

    @property
    def follows_markers(self) -> bool:
        """Whether it is a survey table, rather than the log of a drive."""
        return surveys.is_survey(self.table, self.place, self.target)

    def readings(self, options: Options) -> pd.DataFrame:
        """The `latest` reading in mm by position, and the same where it is `final`."""
        if not self.follows_markers:
            readings = self.logged(self.written, self.unit)
            return pd.DataFrame({"final": readings, "latest": readings})
        scale = MM_PER_UNIT[self.unit or "mm"]
        readings = surveys.last_readings(self.table, self.place, self.target, scale, options)
        return (scale * readings).round(9)

    def logged(self, written: pd.Series, unit: str | None) -> pd.Series:
        """A settlement column in mm, by position, without the values that were filled in."""
        values = samples.one_reading_each(written, self.place)
        place, by_date = values.index, self.place.name == "date"
        if by_date:
            place = (place - place[0]) / pd.Timedelta(days=1)
        read = values.where(find_readings(place, values, lone_lines=not by_date))
        if filled := values.count() - read.count():
            self.table.notes.append(
                f"{filled:,} values of {written.name!r} were filled in, not surveyed, and are"
                " set aside."
            )
        return (read * MM_PER_UNIT[unit or "mm"]).round(9)


def open_source(table: Table, options: Options, is_log: bool) -> Source:
    """Find the position and the settlement. A log has none of its own if surveys are given."""
    first_row = table.cells[:1].to_dict("records")
    said = {name: set(str(cell).split("; ")) for row in first_row for name, cell in row.items()}
    labels = {name: words for name, words in said.items() if words <= OWN_LABELS}
    ignored = matching(options.ignore, table.cells)
    table = replace(table, cells=table.cells.drop(columns=[*labels, *ignored]))
    if table.cells.empty:
        raise InputError("It is too short: it has no rows of data.")

    kind, name = positions.choose(table, options)
    place = positions.parse(table, kind, name, options)
    dated, target = surveys.date_columns(table), None
    if not (is_log and options.readings) and (options.target or not dated):
        target = columns.find_target(table, options, lone=kind == "date" or not is_log)
    if target is not None and target == name:
        raise InputError(f"Column {name!r} cannot be both the position and the settlement.")
    written = columns.readings(table, target) if target else pd.Series(np.nan, place.index)
    for marker in with_role(table.cells, "marker")[: kind != "date"]:
        # A marker's position is often written only once.
        place = place.fillna(place.groupby(table.cells[marker].ffill()).transform("first"))
    place = positions.check(place, written, table.notes)
    unit = columns.unit(table, target or "", options) if target or dated else None
    caveats = set().union(*labels.values())
    return Source(table, place, name, target, written[place.index], unit, caveats, ignored)


def runs_backward(log: Source, options: Options) -> bool:
    """Whether chainage falls as the shield advances."""
    if options.decreasing or DECREASING in log.labels:
        return True
    if log.place.name != "chainage":
        return False
    dated, read = positions.candidates(log.table).get("date"), np.flatnonzero(log.written.notna())
    sign = None
    if dated and not log.follows_markers:
        dates = positions.parse(log.table, "date", dated[0], options)[log.place.index]
        sign = dates.nunique() > 1 and dates.rank().corr(log.place.rank()) < -0.5 and "its dates"
    elif log.place.is_monotonic_decreasing and len(read) > 1:
        unread_ahead = read[0] < np.median(np.diff(read)) <= len(log.place) - 1 - read[-1]
        sign = unread_ahead and "its unread last rows"
    log.table.notes.append(
        f"By {sign}, the shield drove toward lower chainages."
        if sign
        else "The shield is taken to drive toward higher chainages; if not, give --decreasing."
    )
    return bool(sign)
