"""Join the surveys of a second file to a log."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io import positions, surveys
from ringcast.io.layout import Table, some
from ringcast.io.options import Options
from ringcast.io.source import Source, open_source


def open_surveys(table: Table, log: Source, options: Options) -> Source:
    """Open the surveys on a kind of position that the log has too."""
    theirs = positions.candidates(table)
    kinds = [
        log.place.name,
        *(kind for kind in positions.candidates(log.table) if kind == "chainage"),
    ]
    shared = [name for kind in (*kinds, "position") for name in theirs.get(kind, [])]
    shared += [name for name in table.cells if name == log.place_column]
    if not shared:
        raise InputError(f"It has no {log.place.name} column to join the log on.")
    survey = open_source(table, replace(options, position=shared[0], ignore=None), is_log=False)
    if not survey.target and not surveys.date_columns(table):
        raise InputError(
            "No settlement column was found. Name it with --target; if dates head the"
            " columns, give them years."
        )
    return survey


def joined(readings: pd.DataFrame, log: Source, options: Options) -> pd.DataFrame:
    """The readings on the log's kind of position. Final ones must lie within it."""
    if readings.index.name == "chainage":
        readings = _at_nearest_rings(readings, log, options)
    first, last = log.place.min(), log.place.max()
    inside = (readings.index >= first) & (readings.index <= last)
    if not inside.any():
        span = f"{log.place.name} {positions.show(first)} to {positions.show(last)}"
        raise InputError(f"None of its positions lies within the log's, {span}.")
    if outside := [*map(positions.show, readings["final"][~inside].dropna().index)]:
        log.table.notes.append(f"Readings beyond the log were set aside, at {some(outside)}.")
    return readings[inside | readings["final"].isna()]


def _at_nearest_rings(readings: pd.DataFrame, log: Source, options: Options) -> pd.DataFrame:
    column = positions.candidates(log.table).get("chainage", [log.place_column])[0]
    along = positions.parse(log.table, "chainage", column, options).groupby(log.place).mean()
    rings = along.index.to_series().groupby(along.to_numpy()).first()
    reach = np.median(np.diff(rings.index))
    nearest = rings.reindex(readings.index, method="nearest", tolerance=reach)
    if log.place.name == "chainage":
        nearest = nearest.fillna(readings.index.to_series())
    elif len(far := nearest.index[nearest.isna()]):
        log.table.notes.append(f"Readings with no logged ring near were set aside, at {some(far)}.")
    return surveys.largest(readings.set_axis(nearest.to_numpy())[nearest.notna().to_numpy()])
