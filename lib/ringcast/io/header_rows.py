"""Tell a sheet's titles, header rows and units row from its data."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from ringcast.io import cells
from ringcast.io.headers import CELLS, POSITIONS, plain, roles, with_role

Row = list[Any]


@dataclass(frozen=True)
class Header:
    """The column names, the count of rows above the data, and the text of the titles."""

    names: list[str]
    skip: int
    titles: list[str] = field(default_factory=list)


def find(head: list[Row]) -> Header | None:
    """The header of the table that starts among these rows, if they hold any data."""
    width = max(map(len, head), default=0)
    grid = [row + [""] * (width - len(row)) for row in head]
    kinds = [[cells.kind(cell) for cell in row] for row in grid]
    filled = [k for k, row in enumerate(kinds) if set(row) - {"empty"}]
    data = _data_rows(kinds, filled)
    # Numbers may head columns too. The first row that names a position is then the header.
    naming = (k for k in filled if with_role(_words(grid[k], kinds[k]), *POSITIONS))
    if (first := next(naming, None)) == min(data, default=-1) and _heads_numbers(kinds, first):
        data.remove(first)
    if not data:
        return None
    # Titles may hold numbers too, so the data is known by three such rows together.
    run = next((r for k, r in enumerate(filled) if data.issuperset(filled[k : k + 3])), min(data))
    text = {k: [cells.label(cell) for cell in grid[k]] for k in filled if k < run and k not in data}
    named = [k for k in text if not _is_units(text[k])]
    if not named:
        return Header([""] * width, min(data))
    used = max(width - kinds[k].count("empty") for k in data)  # a title may be wider still
    widest = max(named, key=lambda k: (min(sum(map(bool, text[k])), used), k))
    if 2 * sum(map(bool, text[widest])) <= width - kinds[run].count("empty") and not with_role(
        text[widest][1:], *POSITIONS, "settlement"
    ):
        titles = [cell for row in text.values() for cell in row if cell]
        return Header([""] * width, min(row for row in data if row > widest), titles)
    start = min(row for row in data if row > widest)

    names = text[widest]
    if widest - 1 in named and _is_group_row(text[widest - 1], names):
        names = _joined(text[widest - 1], names)
    for k in (k for k in text if widest < k < start):
        if _is_units(text[k]):
            names = [_with_unit(name, unit) for name, unit in zip(names, text[k], strict=True)]
        elif any(text[k][1:]):
            names = _joined(names, text[k])
    above = [cell for k in text if k != widest or k + 1 in text for cell in text[k]]
    return Header(names, start, [cell for cell in above if cell])


def _words(row: Row, kinds: list[str]) -> list[str]:
    return [str(cell) for cell, kind in zip(row, kinds, strict=True) if kind == "text"]


def _heads_numbers(kinds: list[list[str]], row: int) -> bool:
    """Whether one of a row's words stands over a column that holds none."""
    over = [k for k, kind in enumerate(kinds[row]) if kind == "text"]
    return any(all(below[k] != "text" for below in kinds[row + 1 : row + 4]) for k in over)


def _data_rows(kinds: list[list[str]], filled: list[int]) -> set[int]:
    """The rows whose cells are mostly of the kind that their columns hold lower down."""
    lower = [kinds[k] for k in filled[len(filled) // 2 :]]
    usual = []
    for column in zip(*lower, strict=True):
        counts = Counter(kind for kind in column[::-1] if kind not in ("empty", "missing"))
        usual.append(counts.most_common(1)[0][0] if counts else "text")

    def fit(row: list[str]) -> int:
        pairs = zip(row, usual, strict=True)
        return sum(
            1 if a == b else -1 for a, b in pairs if b != "text" and a not in ("empty", "missing")
        )

    return {k for k in filled if fit(kinds[k]) > 0}


def _is_units(row: list[str]) -> bool:
    given = [plain(cell) for cell in row if cell]
    units = [bool(CELLS["unit"].fullmatch(cell)) for cell in given]
    return 2 * sum(units) > len(given) and not with_role(given, "settlement")


def _with_unit(name: str, unit: str) -> str:
    bare = plain(unit).strip("()[]-–—/ ")
    return f"{name} ({bare})" if name and bare else name


def _is_group_row(upper: list[str], lower: list[str]) -> bool:
    """Whether a row heads groups of columns, unlike a title or a `Project: X` pair."""
    used = [k for k, cell in enumerate(upper) if cell]
    if any(re.search(r"\D: ?\S", plain(cell)) for cell in upper):
        return False
    return (
        any(not lower[k] for k in used)
        or len(used) == len(upper) > 2
        or used != list(range(len(used)))
    )


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Names from two header rows. A merged cell has its text in its first column only."""
    counts, names = Counter(lower), []
    groups: Iterator[str] = accumulate(upper, lambda left, cell: cell or left)
    for own, group, name in zip(upper, groups, lower, strict=True):
        if not name:
            names.append(own)
        elif CELLS["unit"].fullmatch(plain(name)) and own:
            names.append(_with_unit(own, name))
        else:
            telling = roles(group) - {"soil", "marker", *POSITIONS} or (own and roles(own))
            needed = (
                counts[name] > 1
                or "limit" in roles(group)
                or cells.kind(group) == "date"
                or (telling and not roles(name) - {"survey", "soil"})
            )
            names.append(
                f"{group} {name}".strip() if needed and cells.kind(name) != "date" else name
            )
    return names
