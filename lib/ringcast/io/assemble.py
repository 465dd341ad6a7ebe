"""Put a log, and perhaps its surveys, together as a Drive."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ringcast.drive import MM_ASSUMED, SIMULATED, Drive
from ringcast.errors import InputError
from ringcast.io import columns, joining, layout, positions, samples, surveys
from ringcast.io.headers import roles, with_role
from ringcast.io.options import Options
from ringcast.io.source import Source, open_source, runs_backward
from ringcast.io.support import with_support

FEWEST_ROWS = 3


def read(path: str | Path, **options: Any) -> Drive:
    """Read a ring log or a marker's series from CSV, TSV, xlsx, xls or ods.

    The keywords are the fields of `ringcast.io.options.Options`. Settlement comes back in
    mm and in the file's sign. A file that could be read in two ways raises `InputError`.
    """
    given, paths = Options(**options), [Path(path)]
    with _naming(paths[0]):
        log = survey = _open_log(paths[0], given)
        given = replace(given, decreasing=runs_backward(log, given))
        cutter, cutter_head = _cutter_head(log, given)
        used = {log.place_column or "", log.target or "", cutter, *surveys.date_columns(log.table)}
        inputs, set_aside = columns.inputs(log.table, used, log.place, log.written, given)
        inputs = samples.one_row_each(inputs, log.place, log.table.notes)
        readings = log.readings(given)
    if given.readings:
        paths.append(Path(given.readings))
        with _naming(paths[1]):
            table = replace(layout.load(paths[1], None, given.decimal), is_survey=True)
            survey = joining.open_surveys(table, log, given)
            readings = joining.joined(survey.readings(given), log, given)
            log.table.notes.extend(table.notes)
    settlement = readings["final"]

    index = positions.tidy_index(
        inputs.index.union(settlement.dropna().index).rename(log.place.name)
    )
    index = index[::-1] if given.decreasing else index
    settlement = settlement.reindex(index)
    inputs = _filled(inputs.reindex(index), settlement, log.table.notes)
    labels = log.labels | survey.labels
    target = survey.target or ("the dated columns" if surveys.date_columns(survey.table) else None)
    upward = "heave" in roles(target or "")
    return Drive(
        inputs=inputs,
        settlement=settlement,
        cutter_head=None if cutter_head is None else cutter_head.reindex(index),
        moving=readings["latest"][readings["final"].isna()].dropna(),
        name=paths[0].name,
        simulated=SIMULATED in labels,
        unit_assumed=bool(target and not given.unit and (not survey.unit or MM_ASSUMED in labels)),
        down=given.down
        or ("positive" if not upward and _lies_above_zero(settlement) else "negative"),
        source={
            "position": log.place_column or given.position,
            "settlement": target,
            "unit": survey.unit,
            "down": given.down,
            "paths": [file.resolve() for file in paths],
            "sha256": {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in paths},
            "options": {k: Path(v).name if k == "readings" else v for k, v in options.items() if v},
        },
        set_aside=dict.fromkeys(log.ignored, "left out by --ignore") | set_aside,
        notes=tuple(log.table.notes),
    )


def as_drive(given: Drive | str | Path) -> Drive:
    """A drive, or the one in a file that needs no options, with its support inputs named."""
    return with_support(given if isinstance(given, Drive) else read(given))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _open_log(path: Path, given: Options) -> Source:
    table = layout.load(path, given.sheet, given.decimal, settlement=not given.readings)
    log = open_source(table, given, is_log=True)
    if (rows := len(log.place)) < FEWEST_ROWS:
        raise InputError(f"It is too short: it has {rows} rows of data, and needs {FEWEST_ROWS}.")
    if not log.follows_markers:
        positions.check_one_drive(log.table, log.place)
    return log


def _cutter_head(log: Source, given: Options) -> tuple[str, pd.Series | None]:
    """The header and the readings of the settlement above the cutter head, if there is one."""
    found = [
        name for name in with_role(columns.totals(log.table), "cutter_head") if name != log.target
    ]
    if len(found) != 1 or log.follows_markers:
        return "", None
    written = columns.readings(log.table, found[0])[log.place.index]
    return found[0], log.logged(written, columns.unit(log.table, found[0], given) or log.unit)


def _filled(inputs: pd.DataFrame, settlement: pd.Series, notes: list[str]) -> pd.DataFrame:
    """Fill from earlier rows, up to the last reading if there is one. Later blanks are unknown."""
    behind = settlement.notna()[::-1].cummax()[::-1] | settlement.isna().all()
    filled = inputs.fillna(inputs[behind].ffill())
    if gaps := int((inputs.isna() & filled.notna()).to_numpy().sum()):
        notes.append(f"{gaps:,} missing inputs were filled from earlier rows.")
    return filled


def _lies_above_zero(settlement: pd.Series) -> bool:
    """By a drive's mean, or by where a marker went furthest. No lone blunder decides either."""
    if settlement.index.name == "date" and settlement.count() >= 3:
        return bool(settlement.dropna().rolling(3).median().agg(["min", "max"]).sum() > 0)
    return bool(settlement.clip(*settlement.quantile([0.1, 0.9])).sum() > 0)
