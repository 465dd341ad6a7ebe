"""Turn a ring log into a Drive."""

import io
from collections.abc import Sequence
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd

from ringcast.drive import SIMULATED, Drive
from ringcast.errors import InputError
from ringcast.headers import MM_PER_UNIT, unit_of, with_role
from ringcast.interpolation import find_readings


def read(
    path: str | Path,
    *,
    position: str | None = None,
    target: str | None = None,
    inputs: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    unit: str | None = None,
) -> Drive:
    """Read a CSV file with one header row and one row per ring.

    The ring and settlement columns are found by their headers, unless `position` and `target`
    name them. Every other numeric column is an input, or only those in `inputs`, less those in
    `ignore`. Settlement is converted to mm from `unit` or its header's unit.
    """
    path = Path(path)
    table = _table(path)
    labels = table.columns[table.eq(SIMULATED).all()]
    table = table.drop(columns=labels)
    for name in (position, target, *(inputs or ()), *ignore):
        if name is not None and name not in table:
            raise InputError(f"{path.name} has no column {name!r}.")
    headers = [name for name in table if name not in ignore]
    settlements = with_role(headers, "settlement")
    totals = [name for name in settlements if name not in with_role(settlements, "derived")]
    cutter = [name for name in with_role(totals, "cutter_head") if name != target]
    position = position or _only(with_role(headers, "ring"), "ring", "--position")
    target = target or _only([n for n in totals if n not in cutter], "settlement", "--target")

    rings = _numbers(table[position])
    if rings.isna().any() or rings.duplicated().any():
        row = rings.index[rings.isna() | rings.duplicated()][0] + 2
        raise InputError(f"Row {row}: {position!r} is empty or repeats an earlier row.")
    index = pd.Index(pd.to_numeric(rings, downcast="integer").tolist(), name="ring")
    table = table.set_axis(index).sort_index()

    numeric = table.apply(pd.to_numeric, errors="coerce").replace([np.inf, -np.inf], np.nan)
    set_aside = {}
    for name in table.columns.drop([position, target, *cutter[:1]]):
        if name in ignore or (inputs is not None and name not in inputs):
            set_aside[name] = "left out by an option"
        elif name in settlements:
            set_aside[name] = "another settlement column"
        elif with_role([name], "counter") or with_role([name], "ring"):
            set_aside[name] = "a row counter"
        elif numeric[name].count() <= table[name].count() / 2:
            set_aside[name] = "holds no numbers"
    kept = numeric.drop(columns=[position, target, *cutter[:1], *set_aside])

    settlement = _settlement(table[target], unit)
    filled = table[target].count() - settlement.count()
    return Drive(
        inputs=kept.astype(float).ffill(),
        settlement=settlement,
        cutter_head=_settlement(table[cutter[0]], unit) if cutter else None,
        name=path.name,
        simulated=not labels.empty,
        unit_assumed=not (unit or unit_of(target)),
        set_aside=set_aside,
        notes=(f"{filled} rows of filled-in settlement were set aside.",) if filled else (),
    )


def _table(path: Path) -> pd.DataFrame:
    try:
        encodings = ["utf_8", "utf_16", "gb18030", "cp1252"]
        text = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=encodings).best()
        return pd.read_csv(io.StringIO(str(text or "")), dtype=str).dropna(how="all")
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path.name} as CSV: {error}") from error


def _only(candidates: list[str], role: str, option: str) -> str:
    if len(candidates) != 1:
        found = f"Several columns could be the {role}: {candidates}." if candidates else ""
        raise InputError(f"{found or f'No {role} column was found.'} Name it with {option}.")
    return candidates[0]


def _numbers(cells: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(cells, errors="coerce")
    if len(wrong := cells[numbers.isna() & cells.notna()]):
        raise InputError(f"Column {cells.name!r} holds {wrong.iloc[0]!r}, which is not a number.")
    return numbers.astype(float)


def _settlement(cells: pd.Series, unit: str | None) -> pd.Series:
    unit = unit or unit_of(str(cells.name)) or "mm"
    if unit not in MM_PER_UNIT:
        raise InputError(f"Unknown unit {unit!r} for {cells.name!r}. Give --unit mm, cm or m.")
    values = _numbers(cells)
    return values.where(find_readings(values.index, values)) * MM_PER_UNIT[unit]
