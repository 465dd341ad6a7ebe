"""Show what the reader understood, and write it as a tidy table."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.io import tidy
from ringcast.io.assemble import read
from ringcast.io.output import first_line, not_ours, protect, write_csv
from ringcast.phrases import show


def facts(drive: Drive) -> dict[str, str]:
    """What was read, in plain words, by topic."""
    source, readings = drive.source, drive.settlement.dropna()
    first, last = map(show, drive.position[[0, -1]])
    found = {"Data": drive.label}
    found["Position"] = "none found, so rows are in the file's order; --position names a column"
    if source.get("position"):
        found["Position"] = f"{drive.position.name}, from {source['position']!r}"
    found["Rows"] = f"{len(drive):,}, from {first} to {last}"
    found["Settlement"] = "none found; --target names a column, and --readings a file"
    if source.get("settlement"):
        span = f", from {readings.min():g} to {readings.max():g} mm" if len(readings) else ""
        found["Settlement"] = f"{source['settlement']!r}: {len(readings):,} readings{span}"
        unit = source["unit"] if source["unit"] == "mm" else f"{source['unit']}, converted to mm"
        found["Unit"] = (
            "not given, so mm is assumed; --unit sets it" if drive.unit_assumed else unit
        )
        how = "as given" if source["down"] else "inferred from the readings; --down sets it"
        found["Sign"] = f"downward is {drive.down} ({how})"
    if drive.site is not None and len(drive.site.readings) > len(readings):
        counts = drive.site.readings["status"].value_counts().items()
        statuses = ", ".join(f"{count:,} {status}" for status, count in counts)
        found["Values"] = (
            f"{statuses}; {drive.site.measured['marker'].nunique():,} markers are measured"
        )
        if len(others := drive.site.readings.get("column", pd.Series()).dropna().unique()):
            found["Values"] += f". {', '.join(map(repr, others))}: held against the limits too"
    if drive.cutter_head is not None:
        found["Cutter head"] = f"{drive.cutter_head.count():,} readings, never a same-row input"
    found["Inputs"] = (
        f"{drive.inputs.shape[1]:,}" + ": " * bool(drive.inputs.shape[1]) + ", ".join(drive.inputs)
    )
    reasons = [f"{name!r} ({reason})" for name, reason in drive.set_aside.items()]
    found["Set aside"] = ", ".join(reasons) or "no column"
    return found | ({"Notes": " ".join(drive.notes)} if drive.notes else {})


def write_tidy(drive: Drive, path: Path) -> None:
    """Write `position`, `settlement_mm` and the inputs, in a form that reads back unchanged."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"The tidy table is a CSV file, so --out must end in .csv, unlike {path}.")
    protect(drive.source.get("paths", ()), [path])
    if path.exists() and not _is_tidy(path):
        raise not_ours(path)
    _write(drive, path)


def _write(drive: Drive, path: Path) -> None:
    table, labels = tidy.table(drive)
    write_csv(table, path, digits=12, caveat=labels)


def _is_tidy(path: Path) -> bool:
    """Whether a file is just as ringcast would write it, and so holds nobody's own work."""
    if not path.is_file() or not first_line(path).startswith(tidy.HEADER):
        return False
    with TemporaryDirectory() as scratch:
        try:
            _write(read(path), again := Path(scratch, path.name))
        except InputError:
            return False
        found, expected = (
            pd.read_csv(file, dtype=str).drop(columns=[tidy.SURVEY, "data"], errors="ignore")
            for file in (path, again)
        )
    return found.equals(expected)
