"""Write a command's tables, and the one self-contained page that explains them."""

import csv
import hashlib
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import pandas as pd

from ringcast.drive import Drive
from ringcast.io.output import first_line, not_ours, protect, staged, write_csv

PACKAGES = ("numpy", "pandas", "scipy", "numba", "torch")
PAGE = "report.html"
SIGN = "<title>ringcast "
RECORD = "run.csv"
WROTE = "wrote "
# Folders of format 1 have no checksums, so their tables are known by how they begin.
FORMAT_1 = {
    RECORD: "item,value",
    "forecast.csv": "position,forecast_mm,lower_mm,upper_mm,p_beyond_limits,checked",
    "backtest.csv": "position,model,observed_mm,forecast_mm,lower_mm,upper_mm",
    "scores.csv": "model,n,rmse_mm,mae_mm,r2,coverage,interval_score",
    "models.csv": "features,plausibility,log_likelihood,log_evidence,v1,v2",
    "inputs.csv": "input,inclusion,sensitivity_pct,selected",
    "curves.csv": "input,value,settlement_mm",
    "validation.csv": "model,n,rmse_mm",
}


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
    result: Result, tables: Mapping[str, pd.DataFrame | None], folder: Path, notebook: str | None
) -> None:
    """Write each table and `run.csv`, and a `notebook` of `notebooks/reports/` as a page.

    Nothing reaches `folder` until all of it is ready, and only ringcast's own files are replaced.
    An earlier table that is now None is removed, and so is an earlier page about these tables.
    """
    drive = result.drive
    written = {f"{name}.csv": table for name, table in tables.items() if table is not None}
    names = [*written, RECORD, *[PAGE] * bool(notebook)]
    protect(drive.source.get("paths", ()), [folder / name for name in names])
    for name in names:
        if (folder / name).exists() and not _is_ours(folder / name):
            raise not_ours(folder / name)
    stale = [folder / f"{name}.csv" for name, table in tables.items() if table is None]
    stale += [folder / PAGE] * (not notebook and _describes(folder / PAGE, written))
    stale = [path for path in stale if path.exists() and _is_ours(path)]

    with staged(folder) as draft:
        for name, table in written.items():
            write_csv(table, draft / name, digits=10, caveat=drive.caveat)
        if notebook:
            from ringcast.reproduce.reports import render  # only a page needs Jupyter

            with TemporaryDirectory() as scratch:
                (draft / PAGE).write_text(render(result, notebook, Path(scratch)), encoding="utf-8")
        earlier = {k: v for k, v in _sums(folder).items() if folder / k not in stale}
        sums = earlier | {file.name: _sha256(file) for file in draft.iterdir()}
        record = provenance(result) | {name: version(name) for name in PACKAGES}
        record |= {WROTE + name: digest for name, digest in sorted(sums.items())}
        rows = pd.DataFrame(record.items(), columns=["item", "value"])
        write_csv(rows, draft / RECORD, caveat=drive.caveat)
    for path in stale:
        path.unlink()


def _is_ours(path: Path) -> bool:
    """Whether ringcast wrote a file: by its checksum in `run.csv`, or as format 1 shows it."""
    if not path.is_file() or "ringcast" not in _record(path.parent):
        return False
    if path.name in (sums := _sums(path.parent)):
        return sums[path.name] == _sha256(path)
    if path.name == PAGE:
        return SIGN.encode() in path.read_bytes()[:1000]
    return first_line(path).startswith(FORMAT_1.get(path.name, "\n"))


def _describes(page: Path, names: Iterable[str]) -> bool:
    return page.is_file() and any(name.encode() in page.read_bytes() for name in names)


def _record(folder: Path) -> dict[str, str]:
    if not (folder / RECORD).is_file():
        return {}
    lines = (folder / RECORD).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return {row[0]: row[1] for row in csv.reader(lines) if len(row) > 1}


def _sums(folder: Path) -> dict[str, str]:
    return {k.removeprefix(WROTE): v for k, v in _record(folder).items() if k.startswith(WROTE)}


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
