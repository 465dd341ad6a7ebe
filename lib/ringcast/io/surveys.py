"""Survey tables: one row per marker, one per marker and date, or markers by dates."""

import re

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io import cells, columns, positions
from ringcast.io.headers import roles, with_role
from ringcast.io.layout import Table
from ringcast.io.options import Options
from ringcast.io.samples import one_reading_each

MOVING_MM_PER_DAY = 0.1
NOISE_MM = 1.0  # a smaller change over the last readings can be the level's own
DAILY_NOISE_MM = 0.5  # likewise for the rate that a single survey reports
UNREACHED_MM = 2.0


def date_columns(table: Table) -> list[str]:
    """The headers that are dates, if the table is laid out as markers by dates."""
    dated = {
        name: re.sub(r"^\S+( \d\S*)?", "", name)
        for name in table.cells
        if cells.kind(name) == "date"
    }
    # A date may head a pair of columns, such as this time's change and the total.
    totals = [name for name, rest in dated.items() if "derived" not in roles(f"settlement {rest}")]
    return totals if len(totals) > 1 else []


def is_survey(table: Table, place: pd.Series, target: str | None) -> bool:
    """Whether a table follows markers, rather than logging a drive."""
    if place.name in ("date", "row") or target is None:
        return bool(date_columns(table)) and place.name != "row"
    if place.is_unique:
        return table.is_survey and bool(_rate_columns(table))
    if table.is_survey or with_role(table.cells, "marker"):
        return True
    known = with_role(table.cells, *columns.NEVER_INPUTS)
    dated = "date" in positions.candidates(table)
    return dated and len(known) == table.cells.shape[1] and place.value_counts().median() >= 3


def last_readings(
    table: Table, place: pd.Series, target: str | None, mm_per_unit: float, options: Options
) -> pd.DataFrame:
    """The `latest` reading at each position as written, which is `final` unless a marker moves."""
    visits = _visits(table, place, target, options).dropna()
    if visits.empty:
        raise InputError("It holds no readings.")
    markers = []
    for (position, name), rows in visits.groupby(["position", "marker"]):
        series = one_reading_each(rows["reading"].rename(target or name), rows["date"])
        label = f"{name} at " * bool(name) + f"{place.name} {positions.show(position)}"
        moving = _is_moving(series * mm_per_unit)
        markers.append((position, label, series.iloc[-1], series.index[-1], moving, rows.index[0]))
    found = pd.DataFrame(markers, columns=["position", "label", "latest", "date", "moving", "row"])
    if len(visits.drop_duplicates()) == len(found):  # one reading each, so only a rate can tell
        rates = [cells.numbers(table.cells[name], table.decimal) for name in _rate_columns(table)]
        found["moving"] = (
            bool(rates) and rates[0][found["row"]].abs().to_numpy() * mm_per_unit > DAILY_NOISE_MM
        )
    else:
        found["moving"] |= _is_unreached(found, mm_per_unit, options.decreasing)

    found["final"] = found["latest"]
    if found["moving"].any() and not options.keep_moving:
        left = ", ".join(found["label"][found["moving"]])
        table.notes.append(
            f"Markers that are still moving or not yet reached were left out: {left}."
        )
        found["final"] = found["final"].mask(found.groupby("position")["moving"].transform("any"))
    if not found["position"].is_unique:
        table.notes.append("Where markers share a position, the one that moved most is used.")
    return largest(found.set_index("position")[["final", "latest"]]).rename_axis(place.name)


def largest(readings: pd.DataFrame) -> pd.DataFrame:
    """At each position, the readings that lie farthest from zero."""
    return readings.sort_values("latest", key=np.abs, kind="stable").groupby(level=0).last()


def _rate_columns(table: Table) -> list[str]:
    return with_role(with_role(table.cells, "settlement", "survey"), "rate")


def _is_unreached(markers: pd.DataFrame, mm_per_unit: float, decreasing: bool) -> pd.Series:
    """Markers that have not gone down, and were lost early or lie ahead of a moving one."""
    down = np.sign(markers["latest"].sum()) * markers["latest"] * mm_per_unit
    quiet = down < UNREACHED_MM
    lost = quiet & (markers["date"] < markers["date"].median()) & (quiet.mean() < 0.5)
    from_the_front = slice(None, None, 1 if decreasing else -1)
    waiting = quiet[from_the_front].cummin()
    front = markers["moving"][from_the_front][~waiting]
    return lost | (waiting & bool(front.iloc[:1].any()))


def _visits(table: Table, place: pd.Series, target: str | None, options: Options) -> pd.DataFrame:
    """One row per reading, under its row number in the file."""
    names = with_role(table.cells, "marker")[:1]
    marker = table.cells[names[0]].ffill().astype(str) if names else ""
    where = pd.DataFrame({"position": place, "marker": marker}, place.index)
    if target is None:
        headers = date_columns(table)
        dates = cells.dates(
            pd.Series(headers, name="header").str.replace(r"(?i) (?![ap]m$)\D+$", "", regex=True),
            options.dates,
        )
        if dates.isna().any():
            raise InputError(
                f"Column {headers[dates.isna().argmax()]!r} is not a date, or repeats"
                " another. Correct it."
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
    dates = dates.ffill() if dates.count() < len(dates) / 2 else dates  # written once for a block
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
