"""What a user can say about a file, where the file does not say it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from ringcast.errors import InputError


def _option(about: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": about})


@dataclass(frozen=True)
class Options:
    """The keywords of `ringcast.read`, and the options of every command that reads a file."""

    readings: list[Path] | None = _option("A file of surveys. Give it once for each file.")
    position: str | None = _option("Header of the position column, or 'row' for the row order.")
    target: str | None = _option("Header of the settlement column.")
    marker: str | None = _option("Read only the marker of this name.")
    inputs: list[str] | None = _option("Use only these inputs, separated by commas.")
    ignore: list[str] | None = _option("Columns to leave out, separated by commas.")
    sheet: str | None = _option("A workbook's sheet, by name or counting from 1.")
    unit: Literal["mm", "cm", "m", "in", "ft"] | None = _option("Unit of the settlement.")
    down: Literal["negative", "positive"] | None = _option("The sign of settlement.")
    dates: Literal["dmy", "mdy", "ymd"] | None = _option(
        "Order of day and month, as in 01/02/2024."
    )
    decimal: Literal[".", ","] | None = _option("The decimal mark, as in 1,234.")
    decreasing: bool = _option("The shield drove toward lower chainages.", False)
    increasing: bool = _option("The shield drove toward higher chainages.", False)
    as_written: bool = _option(
        "Take every number for a reading, even if it looks filled in.", False
    )
    surveyed_every: float | None = _option(
        "Only the first row, the last, and one every so many rings, metres or days were surveyed."
    )
    keep_moving: bool = _option("Keep markers that are still moving.", False)

    def __post_init__(self) -> None:
        if self.decreasing and self.increasing:
            raise InputError("Give --decreasing or --increasing, not both.")
        if self.surveyed_every is not None and (self.as_written or not self.surveyed_every > 0):
            raise InputError("--surveyed-every takes a spacing above 0, and no --as-written.")
        for name, hint in ((each.name, each.type) for each in fields(self)):
            choices, value = next(iter(get_args(hint)), None), getattr(self, name)
            if get_origin(choices) is Literal and value not in (None, *get_args(choices)):
                raise InputError(f"--{name} must be one of {get_args(choices)}, not {value!r}.")


def matching(asked: Sequence[str] | str | None, headers: Iterable[str]) -> list[str]:
    """The headers that a user named: exactly, or else without their case, prefix and unit.

    >>> matching(["thrust, a,b"], ["[28]Thrust (kN)", "a", "b"])
    ['[28]Thrust (kN)', 'a', 'b']
    """
    from ringcast.io.headers import words

    known, found = list(headers), []
    for name in [asked] if isinstance(asked, str) else map(str, asked or ()):
        alike = [name] if name in known else [h for h in known if words(h) == words(name) != ""]
        alike = alike or [
            h for h in known if words(h).endswith(f" {words(name)}") and "," not in name
        ]
        if not alike and "," in name:
            found += matching([part.strip() for part in name.split(",") if part.strip()], known)
        elif len(alike) != 1:
            listed = (alike or known)[:30]
            raise InputError(
                f"It has {'more than one' if alike else 'no'} column {name!r}. Choose from"
                f" {listed}."
            )
        found += alike
    return found
