"""Reduce several rows at one position, such as a machine's samples, to one."""

import pandas as pd

from ringcast.errors import InputError
from ringcast.io.headers import with_role
from ringcast.io.layout import some
from ringcast.io.positions import show

STANDSTILL = 0.02  # of a signal's usual working value


def one_reading_each(readings: pd.Series, place: pd.Series) -> pd.Series:
    """The reading at each position. Two that differ cannot both be right."""
    groups = readings.groupby(place)
    if len(clashes := (different := groups.min() < groups.max()).index[different]):
        rows = readings[place == clashes[0]].dropna().drop_duplicates().index[:2]
        remedy = "Correct or delete one."
        if len(clashes) > 2:
            remedy = (
                "If the sheet holds two drives, save each by itself; if surveys over time,"
                " give them with --readings."
            )
        raise InputError(
            f"Rows {rows[0]} and {rows[1]} give {place.name} {show(clashes[0])} different"
            f" readings in {readings.name!r}. {remedy}"
        )
    return groups.first()


def one_row_each(inputs: pd.DataFrame, place: pd.Series, notes: list[str]) -> pd.DataFrame:
    """The mean inputs at each position, over the rows in which the machine was working."""
    if place.is_unique:
        return inputs.set_axis(pd.Index(place)).sort_index()
    counts = place.value_counts()
    if counts.median() < 2:
        notes.append(
            f"Repeated rows were merged at {place.name}"
            f" {some([*map(show, counts.index[counts > 1].sort_values())])}."
        )
        return inputs.groupby(place).mean()
    signals = with_role(inputs, "advance")[:1] + with_role(inputs, "rotation")[:1]
    signals = signals or with_role(inputs, "thrust")[:1] + with_role(inputs, "torque")[:1]
    sizes = inputs[signals].abs()  # a cutter head turns both ways
    usual = sizes.where(sizes >= sizes.clip(upper=sizes.quantile(0.99), axis=1).mean()).median()
    working = ~(sizes <= STANDSTILL * usual).any(axis=1)
    standstill = f", leaving out {(~working).sum():,} at standstill by {signals}" if signals else ""
    untold = "" if signals else " No speed, thrust or torque column shows standstill."
    notes.append(f"{len(place):,} samples were averaged by {place.name}{standstill}.{untold}")
    return inputs[working].groupby(place[working]).mean().reindex(counts.index.sort_values())
