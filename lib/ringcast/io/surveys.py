"""Every value of a table that could be a reading, one to a row."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io import cells, positions, targets, units, wide
from ringcast.io.headers import plain, roles, unit_of, with_role
from ringcast.io.options import Options
from ringcast.io.source import Source
from ringcast.site import BY_TIME

NUMBER = r"[-+]?\d+(?:\.\d+)?"
LOWEST_LEVEL_MM = 5_000  # no marker settles so far, and then moves so little
LEVEL_RANGE_MM = 1_000


def visits(source: Source, options: Options) -> pd.DataFrame:
    """The table's readings of its main settlement, with the file's row and unit.

    Returns:
        `name`, `ring`, `chainage`, `position`, `offset` and `time`; the number as `written`, its
        `unit`, and the `level` that it is to be taken from; and what else the row says of it.
    """
    rows = _rows(source, options)
    if not source.spread:
        found = rows.assign(written=source.written, unit=_unit(source, source.target, options))
        # In a log, a blank is just a ring with no marker.
        return found if source.follows_markers else found[source.written.notna()]
    table = source.table
    if source.kind in BY_TIME:
        columns = wide.marker_places(table, source.place_column, source.spread)
        table = wide.without_marker_rows(table, source.place_column)
    else:
        columns = wide.header_times(source.spread, options.dates).to_frame("time")
    # Their brackets may hold any remark, so only a known unit counts.
    columns["unit"] = [
        units.of_column(f"({unit_of(name) or ''})", table.unit, options.unit)
        for name in source.spread
    ]
    written = np.array([targets.values(table, name)[rows.index] for name in source.spread])
    down, across = (
        np.tile(range(len(rows)), len(columns)),
        np.repeat(range(len(columns)), len(rows)),
    )
    found = rows.drop(columns=columns.columns, errors="ignore").iloc[down]
    spread = {name: column.to_numpy()[across] for name, column in columns.items()}
    return found.assign(**spread, written=written.ravel())


def other_totals(source: Source, options: Options, unit: str | None) -> list[pd.DataFrame]:
    """The readings in its other columns of total settlement. With no unit, they are in `unit`."""
    found = []
    for name in targets.totals(source.table):
        written = cells.numbers(source.table.cells[name], source.table.decimal)[source.order]
        is_main = name == source.target or name in source.spread
        if (
            not is_main
            and written.count()
            and not targets.is_copy(written, source.written[source.order])
        ):
            with suppress(InputError):  # in a unit that we do not know, it is only set aside
                own = units.of_column(name, source.table.unit, None) or unit
                rows = _rows(source, options).assign(
                    written=written, unit=own, main=False, column=name
                )
                named = (rows["name"] + f" {name}").str.strip()
                found.append(rows.assign(name=named).dropna(subset="written"))
    return found


def unused(source: Source) -> list[str]:
    """A survey's columns of numbers that have no known meaning."""
    taken = {source.target, *source.spread}
    rest = source.table.cells[[n for n in source.table.cells if n not in taken and not roles(n)]]
    return targets.numeric(replace(source.table, cells=rest))


def from_levels(found: pd.DataFrame, marker: pd.Series, notes: list[str]) -> pd.Series:
    """The values as `written`, with levels turned into the change from each marker's first.

    The rows are in order of time. Levels are known by their header, or by lying far from zero.
    """
    written, mm_per_unit = found["written"], found["mm_per_unit"]
    if not (found["is_level"].any() or (written.abs() * mm_per_unit).max() > LOWEST_LEVEL_MM):
        return written
    usual = written.groupby(marker).transform("median")
    near = written.where((written - usual).abs() * mm_per_unit < LEVEL_RANGE_MM)
    steady = (
        near.notna().groupby(marker).transform("sum")
        > written.notna().groupby(marker).transform("sum").clip(lower=2) * 0.9
    )
    far = steady & (usual.abs() * mm_per_unit > LOWEST_LEVEL_MM)
    is_level = found["is_level"] | far
    if not is_level.any():
        return written
    notes.append("Levels were turned into settlement since each marker's first or initial level.")
    datum = found["datum"].fillna(near.groupby(marker).transform("first"))
    return written.mask(is_level, (written - datum).round(9))


def _rows(source: Source, options: Options) -> pd.DataFrame:
    """What each row says of its marker and its survey."""
    table, rows = source.table, source.place.index
    found = pd.DataFrame({"name": source.marker, "time": source.time, "row": rows, "main": True})
    found[["ring", "chainage", "position", "offset", "face_ring", "face_chainage"]] = np.nan
    if source.kind not in BY_TIME:
        found[source.kind if source.kind in ("ring", "chainage") else "position"] = source.place
    found["is_level"] = (
        table.holds_levels if source.spread else "level" in roles(source.target or "")
    )
    numbers = {"offset": "offset", "datum": "initial_level"}
    for column, role in numbers.items():
        names = with_role(table.cells, role)
        found[column] = cells.numbers(table.cells[names[0]], table.decimal) if names else np.nan
    for title in table.titles:  # such as "Initial level: 23.456 m"
        label, _, value = plain(title).partition(":")
        if "initial_level" in roles(label) and (number := re.search(NUMBER, value)):
            found["datum"] = found["datum"].fillna(float(number[0]))
    if not source.follows_markers:
        return found.assign(**_stated(source, "limit"))
    for name in with_role(table.cells, "offset")[:1]:
        found["offset"] *= units.MM_PER_UNIT.get(unit_of(name) or "m", 1000) / 1000
    for name in positions.candidates(table).get("chainage", [])[:1]:
        found["chainage"] = positions.parse(table, "chainage", name, options)
    for kind, name in positions.face_columns(table, source.kind).items():
        found[f"face_{kind}"] = positions.parse(table, kind, name, options)
    return found.assign(**_stated(source, "limit", "rate"))


def _stated(source: Source, *wanted: str) -> dict[str, pd.Series]:
    """The rate and the limits that the table gives beside each reading, with their units."""
    table, found = source.table, dict[str, pd.Series]()
    for name in reversed(with_role(table.cells, *wanted)):
        about, text = roles(name), table.cells[name]
        values = {"rate": cells.numbers(text, table.decimal)}
        if "limit" in about:
            wider, narrower = _limits_in_words(text[values["rate"].isna()])
            kind = (
                "rate_" if about & {"rate", "rate_limit"} else "heave_" * ("heave_limit" in about)
            )
            values = {f"{kind}limit": values["rate"].fillna(wider)}
            if not kind and narrower.count():
                values["heave_limit"] = narrower.reindex(text.index)
        elif not about & {"settlement", "survey"}:  # such as the machine's advance rate
            continue
        own = units.MM_PER_UNIT.get((unit_of(name) or "").partition("/")[0].strip(), np.nan)
        for column, numbers in values.items():
            found |= {column: numbers, f"{column}_unit": pd.Series(own, text.index)}
    return found


def _limits_in_words(column: pd.Series) -> tuple[pd.Series, pd.Series]:
    """A limit such as `≤20 mm`. Of a pair such as `+10/-20`, the wider and the narrower."""

    def pair(cell: object) -> tuple[float, float]:
        found = sorted(map(float, re.findall(NUMBER, plain(cell))), key=abs) or [np.nan]
        return (found[-1], found[0]) if found[0] * found[-1] < 0 else (found[0], np.nan)

    pairs = cells.each(column, pair).dropna()
    both = pd.DataFrame(pairs.tolist(), pairs.index, ["wider", "narrower"], dtype=float)
    return both["wider"], both["narrower"]


def _unit(source: Source, header: str | None, options: Options) -> pd.Series | str | None:
    if header is None:
        return None
    if not options.unit and (column := units.column_of_units(source.table.cells.columns)):
        return units.of_cells(source.table.cells[column][source.place.index])
    stated = units.of_column(
        header, None if "level" in roles(header) else source.table.unit, options.unit
    )
    return stated or ("m" if "level" in roles(header) else None)
