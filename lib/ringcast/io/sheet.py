"""A grid of cells from any file, and the limits on its size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ringcast.errors import InputError

MOST_BYTES = 1_000_000_000  # of a file, and of a workbook once unpacked
MOST_ROWS = 3_000_000
MOST_COLUMNS = 6_000
MOST_CELLS = 100_000_000
HEAD_ROWS = 120  # in which the titles and headers must end

Span = tuple[tuple[int, int], tuple[int, int]]  # first and last row and column, from 0


@dataclass(frozen=True)
class Sheet:
    """A grid of cells. `body(skip, decimal)` gives the rows after the first `skip`."""

    name: str
    head: list[list[Any]]
    body: Callable[[int, str], pd.DataFrame]
    ragged: bool = False  # whether a stray separator can push cells into the wrong column
    merged: Sequence[Span] = ()
    uncalculated: Sequence[int] = ()  # rows, from 1, that hold a formula with no stored value


def check_shape(rows: int, columns: int) -> None:
    """Refuse a grid that is too large."""
    check_limit(rows, MOST_ROWS, "rows")
    check_limit(columns, MOST_COLUMNS, "columns")
    check_limit(rows * columns, MOST_CELLS, "cells")


def check_limit(count: int, most: int, what: str) -> None:
    """Refuse a file that has more than the `most` of something."""
    if count > most:
        raise InputError(f"It has {count:,} {what}; the limit is {most:,}. Save a part of it.")
