"""Reduce several rows at one position, such as a machine's samples, to one."""

import pandas as pd

from ringcast.io.headers import with_role
from ringcast.phrases import some

STANDSTILL = 0.02  # of a signal's usual working value


def one_row_each(inputs: pd.DataFrame, place: pd.Series, notes: list[str]) -> pd.DataFrame:
    """The mean inputs at each position, over the rows in which the machine was working."""
    if place.is_unique:
        return inputs.set_axis(pd.Index(place)).sort_index()
    counts = place.value_counts()
    if counts.median() < 2:
        notes.append(
            f"Repeated rows were merged at {place.name}"
            f" {some(counts.index[counts > 1].sort_values())}."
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
