"""Positions and lists, as a message should show them."""

from typing import Any

LISTED = 8


def show(position: object) -> str:
    """A position or a time as people write it."""
    if isinstance(position, float):
        return f"{position:.10g}"
    return str(position).removesuffix(" 00:00:00")


def some(values: Any) -> str:
    """The first few of many values.

    >>> some(range(1, 11))
    '1, 2, 3, 4, 5, 6, 7, 8 and 2 more'
    """
    more = f" and {len(values) - LISTED:,} more" if len(values) > LISTED else ""
    return ", ".join(map(show, list(values[:LISTED]))) + more
