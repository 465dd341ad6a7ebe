"""Write a command's tables, and the one self-contained page that explains them."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import pandas as pd

from ringcast.drive import Drive
from ringcast.io.output import protect, write_csv

PACKAGES = ("numpy", "pandas", "scipy", "numba", "torch")
PAGE = "report.html"
SIGN = "<title>ringcast "


class Result(Protocol):
    """What a command found on a drive, and the options that it was given."""

    @property
    def drive(self) -> Drive:
        """The drive that was given."""

    @property
    def options(self) -> dict[str, Any]:
        """The options that were given."""


def provenance(result: Result) -> dict[str, str]:
    """The version, the options and the checksums behind a result."""
    source = result.drive.source
    options = source.get("options", {}) | result.options
    given = ", ".join(f"{name} = {value}" for name, value in options.items() if value is not None)
    sums = {f"SHA-256 of {name}": digest for name, digest in source.get("sha256", {}).items()}
    return {"ringcast": version("ringcast"), "options": given} | sums


def write(
    result: Result, tables: Mapping[str, pd.DataFrame], folder: Path, notebook: str | None
) -> None:
    """Write each table and `run.csv`, and a `notebook` of `notebooks/reports/` as a page.

    Nothing reaches `folder` until all of it is ready.
    """
    drive, record = result.drive, provenance(result) | {name: version(name) for name in PACKAGES}
    tables = {**tables, "run": pd.DataFrame(record.items(), columns=["item", "value"])}
    names = [f"{name}.csv" for name in tables] + [PAGE] * bool(notebook)
    protect(drive.source.get("paths", ()), [folder / name for name in names])
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
        for name, table in tables.items():
            write_csv(table, Path(draft, f"{name}.csv"), digits=10, caveat=drive.caveat)
        if notebook:
            from ringcast.reproduce.reports import render  # only a page needs Jupyter

            Path(draft, PAGE).write_text(render(result, notebook, Path(draft)), encoding="utf-8")
        for name in names:
            Path(draft, name).replace(folder / name)
    # An earlier page would describe tables that are no longer there.
    if not notebook and (old := folder / PAGE).exists():
        text = old.read_text(encoding="utf-8", errors="replace")
        if SIGN in text and any(f"{name}.csv" in text for name in tables):
            old.unlink()
