"""The drives that the notebooks work on: a user's files, or else the stand-ins."""

from collections.abc import Mapping
from typing import Any

from ringcast.drive import Drive
from ringcast.io.assemble import read
from ringcast.resources import DATA

Options = Mapping[str, Any]


def load_rings(path: str | None, options: Options) -> Drive:
    """The drive for paper A: the file at `path`, read with `options`, or else the stand-in."""
    return read(path, **options) if path else read(DATA / "simulated_rings.csv")


def load_markers(path: str | None, options: Options) -> Drive:
    """The section for paper B: the file at `path`, read with `options`, or else the stand-in."""
    return read(path, **options) if path else read(DATA / "simulated_markers.csv")


def load_new_section(path: str | None, markers: str | None, options: Options) -> Drive | None:
    """Paper B's second section. The stand-in's never goes with a user's first section."""
    if path:
        return read(path, **options)
    return None if markers else read(DATA / "simulated_new_section.csv")


def load_example() -> Drive:
    """The simulated drive of 500 rings."""
    return read(DATA / "example_drive.csv")
