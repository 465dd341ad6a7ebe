"""Survey tables: one row per marker, one per marker and date, or markers by dates."""

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.reader import cells, columns, positions
from ringcast.reader.headers import with_role
from ringcast.reader.layout import Table, some
from ringcast.reader.options import Options
from ringcast.reader.samples import one_reading_each

MOVING_MM_PER_DAY = 0.1
NOISE_MM = 1.0  # a smaller change over the last readings can be the level's own
UNREACHED_MM = 2.0


def date_columns(table: Table) -> list[str]:
    """The headers that are dates, if the table is laid out as markers by dates."""
    dated = [name for name in table.cells if cells.kind(name) == "date"]
    return dated if len(dated) > 1 else []


def is_survey(table: Table, place: pd.Series, target: str | None) -> bool:
    """Whether a table follows markers over time, rather than logging a drive."""
    if place.name in ("date", "row") or target is None:
        return bool(date_columns(table)) and place.name != "row"
    if place.is_unique:
        return False
    if with_role(table.cells, "marker"):
        return True
    known = with_role(table.cells, *columns.NEVER_INPUTS)
    dated = "date" in positions.candidates(table)
    return dated and len(known) == table.cells.shape[1] and place.value_counts().median() >= 3


def final_readings(
    table: Table, place: pd.Series, target: str | None, mm_per_unit: float, options: Options
) -> pd.Series:
    """The latest reading at each position, as written, leaving out markers that still move."""
    visits = _visits(table, place, target, options).dropna()
    if visits.empty:
        raise InputError("It holds no readings.")
    markers = []
    for (position, name), rows in visits.groupby(["position", "marker"]):
        series = one_reading_each(rows["reading"].rename(target or name), rows["date"])
        label = f"{name} at " * bool(name) + f"{place.name} {positions.show(position)}"
        markers.append((position, label, series.iloc[-1], _is_moving(series * mm_per_unit)))
    found = pd.DataFrame(markers, columns=["position", "label", "reading", "moving"])

    if len(visits.drop_duplicates()) > len(found) and not options.keep_moving:
        # Past the last marker that has moved, one that lies still is waiting for the shield.
        ahead = slice(None, None, 1 if options.decreasing else -1)
        quiet = found["reading"].abs() * mm_per_unit < UNREACHED_MM
        waiting = quiet[ahead].cummin()[ahead]
        front = found["moving"][~waiting][ahead]
        found["moving"] |= waiting & bool(len(front) and front.iloc[0])
        unfinished = found.groupby("position")["moving"].transform("any")
        if len(left := found["label"][found["moving"]]):
            table.notes.append(
                "Markers that are still moving or not yet reached were left out:"
                f" {some(left, len(left))}."
            )
        found["reading"] = found["reading"].mask(unfinished)
    if not found["position"].is_unique:
        table.notes.append(
            "Where several markers share a position, the one that moved most is used."
        )
    largest = found.sort_values("reading", key=np.abs, na_position="first").drop_duplicates(
        "position", keep="last"
    )
    return largest.set_index("position")["reading"].sort_index().rename_axis(place.name)


def _visits(table: Table, place: pd.Series, target: str | None, options: Options) -> pd.DataFrame:
    """One row per reading, under its row number in the file."""
    names = with_role(table.cells, "marker")[:1]
    marker = table.cells[names[0]].ffill().astype(str) if names else ""
    where = pd.DataFrame({"position": place, "marker": marker}, place.index)
    if target is None:
        headers = date_columns(table)
        dates = cells.dates(pd.Series(headers, name="header"), options.dates)
        if dates.isna().any():
            raise InputError(
                f"Column {headers[dates.isna().argmax()]!r} is not a date, or repeats another."
            )
        pairs = zip(headers, dates, strict=True)
        return pd.concat(
            where.assign(date=date, reading=columns.readings(table, name)) for name, date in pairs
        )
    readings = columns.readings(table, target)[place.index]
    dated = positions.candidates(table).get("date", [])
    if not dated or place.name == "date":
        if not names:
            one_reading_each(readings, place)
        return where.assign(date=pd.Timestamp(0), reading=readings)
    dates = positions.parse(table, "date", dated[0], options)[place.index]
    if (undated := dates.isna() & readings.notna()).any():
        raise InputError(f"Row {undated.idxmax()} has a reading but no date.")
    return where.assign(date=dates, reading=readings)


def _is_moving(series: pd.Series) -> bool:
    """Whether the last readings, in mm, show a trend. One reading cannot rule that out."""
    if len(series) < 2:
        return True
    age = ((series.index[-1] - series.index) / pd.Timedelta(days=1)).to_numpy()
    count = 2 if age[-2] >= 5 else max(3, min(len(age) // 3, (age <= 14).sum()))
    rate = abs(np.polyfit(age[-count:], series.iloc[-count:], 1)[0])
    return bool(rate > MOVING_MM_PER_DAY and rate * age[-count:][0] > NOISE_MM)
