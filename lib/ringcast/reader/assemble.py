"""Put a log, and perhaps its surveys, together as a Drive."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ringcast.drive import MM_ASSUMED, SIMULATED, Drive
from ringcast.errors import InputError
from ringcast.reader import columns, layout, positions, samples, surveys
from ringcast.reader.headers import MM_PER_UNIT, with_role
from ringcast.reader.interpolation import find_readings
from ringcast.reader.layout import Table, some
from ringcast.reader.options import Options, matching

FEWEST_ROWS = 3


@dataclass(frozen=True)
class _Source:
    """A file's table, with its position and settlement columns found."""

    table: Table
    place: pd.Series
    place_column: str | None
    target: str | None
    written: pd.Series  # the settlement of each row, in the file's unit
    unit: str | None
    labels: set[str]
    ignored: list[str]


def read(path: str | Path, **options: Any) -> Drive:
    """Read a ring log or a marker's series from CSV, TSV, xlsx, xls or ods.

    The keywords are the fields of `ringcast.reader.options.Options`. Settlement comes back in
    mm and in the file's sign. A file that could be read in two ways raises `InputError`.
    """
    given = Options(**options)
    with _naming(path := Path(path)):
        log = survey = _open(path, given, is_log=True)
        if len(log.place) < FEWEST_ROWS:
            raise InputError(
                f"It is too short: it has {len(log.place)} rows of data, and needs {FEWEST_ROWS}."
            )
        own_survey = surveys.is_survey(log.table, log.place, log.target)
        if not own_survey:
            positions.check_one_drive(log.table, log.place)
        given = replace(given, decreasing=_runs_backward(log, given))
        cutter = _cutter_head(log)
        used = {log.place_column or "", log.target or "", *cutter, *surveys.date_columns(log.table)}
        inputs, set_aside = columns.inputs(log.table, used, log.place, log.written, given)
        inputs = samples.one_row_each(inputs, log.place, log.table.notes)
        settlement = _surveyed(log, given) if own_survey else _logged(log, log.written, log.unit)
        cutter_head = None
        for name in cutter:
            unit = columns.unit(log.table, name, given) or log.unit
            cutter_head = _logged(log, columns.readings(log.table, name)[log.place.index], unit)
    notes = log.table.notes
    if given.readings:
        with _naming(Path(given.readings)):
            survey = _open_surveys(Path(given.readings), log, given)
            settlement = _joined(_surveyed(survey, given), log, given)
            notes = notes + survey.table.notes

    index = positions.tidy_index(
        inputs.index.union(settlement.dropna().index).rename(log.place.name)
    )
    index = index[::-1] if given.decreasing else index
    inputs, settlement = inputs.reindex(index), settlement.reindex(index)
    # Positions after the last that has an input or a reading are planned, and stay empty.
    logged = (inputs.notna().any(axis=1) | settlement.notna())[::-1].cummax()[::-1]
    filled = inputs[logged].ffill().reindex(index)
    paths = [path.resolve(), *([Path(given.readings).resolve()] if given.readings else [])]
    if gaps := int((inputs.isna() & filled.notna()).to_numpy().sum()):
        notes.append(f"{gaps:,} missing inputs were filled from earlier rows.")
    labels = log.labels | survey.labels
    has_settlement = survey.target or surveys.date_columns(survey.table)
    return Drive(
        inputs=filled,
        settlement=settlement,
        cutter_head=None if cutter_head is None else cutter_head.reindex(index),
        name=path.name,
        simulated=SIMULATED in labels,
        unit_assumed=bool(has_settlement)
        and not given.unit
        and (not survey.unit or MM_ASSUMED in labels),
        down=given.down or ("positive" if settlement.sum() > 0 else "negative"),
        source={
            "position": log.place_column or given.position,
            "settlement": survey.target or ("the dated columns" if has_settlement else None),
            "unit": survey.unit,
            "down": given.down,
            "paths": paths,
            "sha256": {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in paths},
            "options": {k: Path(v).name if k == "readings" else v for k, v in options.items() if v},
        },
        set_aside=dict.fromkeys(log.ignored, "left out by --ignore") | set_aside,
        notes=tuple(notes),
    )


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _open(path: Path, given: Options, is_log: bool, table: Table | None = None) -> _Source:
    has_target = not (is_log and given.readings)
    table = table or layout.load(path, given.sheet, given.decimal, has_target)
    caveats = {
        name: set(str(table.cells[name].iloc[0]).split("; "))
        for name in table.cells[:1].dropna(axis=1)[:1]
        if len(table.cells)
    }
    caveats = {name: said for name, said in caveats.items() if said <= {SIMULATED, MM_ASSUMED}}
    ignored = matching(given.ignore, table.cells)
    table = replace(table, cells=table.cells.drop(columns=[*caveats, *ignored]))
    if table.cells.empty:
        raise InputError("It is too short: it has no rows of data.")

    kind, name = positions.choose(table, given)
    place = positions.parse(table, kind, name, given)
    dated = surveys.date_columns(table)
    target = None
    if has_target and not (dated and not given.target):
        target = columns.find_target(table, given, lone=kind == "date" or not is_log)
    if target is not None and target == name:
        raise InputError(f"Column {name!r} cannot be both the position and the settlement.")
    written = columns.readings(table, target) if target else pd.Series(np.nan, place.index)
    if (
        with_role(table.cells, "marker")
        and "date" in positions.candidates(table)
        and kind != "date"
    ):
        place = place.ffill()  # a marker's position is often written once, on its first row
    place = positions.check(place, written, table.notes)
    unit = columns.unit(table, target or "", given) if target or dated else None
    labels = set().union(*caveats.values())
    return _Source(table, place, name, target, written[place.index], unit, labels, ignored)


def _open_surveys(path: Path, log: _Source, given: Options) -> _Source:
    """Open the surveys on a kind of position that the log has too."""
    table = layout.load(path, None, given.decimal)
    theirs, ours = positions.candidates(table), [log.place.name, *positions.candidates(log.table)]
    shared = [
        theirs[kind][0] for kind in ours if kind in theirs and (kind != "date" or kind == ours[0])
    ]
    shared += [name for name in table.cells if name == log.place_column] + theirs.get(
        "position", []
    )
    if not shared:
        raise InputError(f"It has no {log.place.name} column to join the log on.")
    survey = _open(path, replace(given, position=shared[0], ignore=None), is_log=False, table=table)
    if not survey.target and not surveys.date_columns(table):
        raise InputError("No settlement column was found. Name it with --target.")
    return survey


def _cutter_head(log: _Source) -> list[str]:
    found = [
        name for name in with_role(columns.totals(log.table), "cutter_head") if name != log.target
    ]
    return found if len(found) == 1 else []


def _runs_backward(log: _Source, given: Options) -> bool:
    """Whether chainage falls as the shield advances, by the option or by the log's dates."""
    if given.decreasing or log.place.name != "chainage":
        return given.decreasing
    dated = positions.candidates(log.table).get("date", [])
    if dated and not surveys.is_survey(log.table, log.place, log.target):
        dates = positions.parse(log.table, "date", dated[0], given)[log.place.index]
        if dates.nunique() > 1 and dates.rank().corr(log.place.rank()) < -0.5:
            log.table.notes.append("Its dates show that the shield drove toward lower chainages.")
            return True
    log.table.notes.append(
        "The shield is taken to drive toward higher chainages; if not, give --decreasing."
    )
    return False


def _logged(log: _Source, written: pd.Series, unit: str | None) -> pd.Series:
    """A settlement column in mm, by position, without the values that were filled in."""
    values = samples.one_reading_each(written, log.place)
    by_date = log.place.name == "date"
    place = (values.index - values.index[0]).total_seconds() / 86400 if by_date else values.index
    read = values.where(find_readings(place, values, lone_lines=not by_date))
    if filled := values.count() - read.count():
        log.table.notes.append(
            f"{filled:,} values of {written.name!r} were filled in between surveys, and are"
            " set aside."
        )
    return (read * MM_PER_UNIT[unit or "mm"]).round(9)


def _surveyed(survey: _Source, given: Options) -> pd.Series:
    """Each position's final reading in mm."""
    if survey.target and survey.place.is_unique and not with_role(survey.table.cells, "marker"):
        return _logged(survey, survey.written, survey.unit)
    scale = MM_PER_UNIT[survey.unit or "mm"]
    return (
        scale * surveys.final_readings(survey.table, survey.place, survey.target, scale, given)
    ).round(9)


def _joined(readings: pd.Series, log: _Source, given: Options) -> pd.Series:
    """The readings on the log's positions. A chainage goes to the nearest logged ring."""
    logged = log.place.drop_duplicates().sort_values()
    if readings.index.name == "chainage":
        column = positions.candidates(log.table).get("chainage", [log.place_column])[0]
        along = (
            positions.parse(log.table, "chainage", column, given).groupby(log.place).mean().dropna()
        )
        rings = pd.Series(along.index, along.to_numpy()).sort_index()
        rings = rings[~rings.index.duplicated()]
        nearest = rings.reindex(
            readings.index, method="nearest", tolerance=np.median(np.diff(rings.index))
        )
        if log.place.name == "chainage":
            nearest = nearest.fillna(readings.index.to_series())
        elif len(beyond := nearest.index[nearest.isna()]):
            log.table.notes.append(
                "No ring is logged near these chainages, so their readings are set aside:"
                f" {some(beyond)}."
            )
        largest = readings.set_axis(nearest.to_numpy()).sort_values(key=np.abs, na_position="first")
        readings = largest[
            ~largest.index.duplicated(keep="last") & largest.index.notna()
        ].sort_index()
    inside = (readings.index >= logged.iloc[0]) & (readings.index <= logged.iloc[-1])
    if not inside.any():
        span = " to ".join(map(positions.show, logged.iloc[[0, -1]]))
        raise InputError(f"None of its positions lies within the log's, {log.place.name} {span}.")
    if len(outside := readings[~inside].dropna().index):
        log.table.notes.append(
            f"Readings beyond the log were set aside, at {some([*map(positions.show, outside)])}."
        )
    return readings[inside]
