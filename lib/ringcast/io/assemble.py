"""Put a log and its surveys together as a Site, or as a Drive."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.io import direction, joining, layout, positions, surveys, tidy
from ringcast.io.headers import roles
from ringcast.io.layout import Table
from ringcast.io.log import Log, read_log
from ringcast.io.options import Options, matching
from ringcast.io.source import Source, open_source, title_times
from ringcast.io.support import with_support
from ringcast.phrases import some
from ringcast.site import BY_TIME, MM_ASSUMED, SIMULATED, Site
from ringcast.view import drive_of

Given: TypeAlias = str | PathLike[str] | pd.DataFrame
UNUSED = "a column of the survey that is not used"
FEWEST_ROWS = 3  # of a log


def read(path: Given, **options: Any) -> Drive:
    """Read a ring log or a marker's series. A file that could be read two ways is refused.

    Parameters:
        path: A CSV, TSV, xlsx, xls or ods file, or a DataFrame with the same columns.
        options: The fields of `ringcast.io.options.Options`. `readings` takes one table or several.

    Returns:
        The drive, in mm and in the file's sign. Its `site` holds every reading.
    """
    return drive_of(_read(path, _listed(options.get("readings")), options))


def read_site(surveys: Given | Sequence[Given], log: Given | None = None, **options: Any) -> Site:
    """Read surveys, in any number of files and any layout, and perhaps the machine's `log`.

    Returns:
        Every marker and every reading, in mm and in the files' sign. Options are as for `read`.
    """
    if not (given := _listed(surveys) + _listed(options.get("readings"))):
        raise InputError("No survey was given.")
    return _read(log, given, options)


def as_drive(given: Drive | Given) -> Drive:
    """A drive, or the one in a table that needs no options, with its support inputs named."""
    return with_support(given if isinstance(given, Drive) else read(given))


def _read(log: Given | None, files: list[Given], keywords: dict[str, Any]) -> Site:
    options = replace(Options(**keywords), readings=None)
    logs = [] if log is None else _tables(log, options.sheet, options, settlement=not files)
    sheet = options.sheet if log is None else None
    tables = [table for file in files for table in _tables(file, sheet, options, settlement=True)]
    if len(logs) > 1:  # a workbook of daily reports
        logs, tables = [], logs + tables
    headers = dict.fromkeys(name for table in logs + tables for name in table.cells)
    with _naming([*logs, *tables][0].name):
        opening = replace(options, ignore=matching(options.ignore, headers))
    sources = [_open_log(table, opening, has_target=not tables) for table in logs]
    sources += [
        _open_survey(table, next(iter(sources[: len(logs)]), None), opening) for table in tables
    ]
    # A label says what an option said when the table was written.
    told = {name: value for source in sources for name, value in source.stored.options.items()}
    told |= {name: value for name, value in keywords.items() if name != "readings" and value}
    options = Options(**told | {"decreasing": False} if options.increasing else told)

    site = _site(sources, bool(logs), options)
    paths = [Path(file) for file in [log, *files] if isinstance(file, str | PathLike)]
    names = [_name(file) for file in _listed(keywords.get("readings"))]
    files_read = {
        "paths": [path.resolve() for path in paths],
        "sha256": {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths},
        "options": ({"readings": ", ".join(names)} if names else {}) | told,
    }
    site = replace(site, source=site.source | files_read).judged()
    with _naming(site.name):
        site = tidy.restored(site, sources[0].stored, sources[0].place)
        return _only_marker(site, options.marker) if options.marker else site


def _site(sources: list[Source], has_log: bool, options: Options) -> Site:
    first, notes = sources[0], list[str]()
    surveyed = sources[has_log:] or sources
    found = _visits(sources, surveyed, options)
    stated = found["unit"][found["main"]].drop_duplicates()
    unit = next(iter(stated.dropna()), None)
    with _naming(first.table.name):
        is_logged = has_log or (len(sources) == 1 and first.kind not in BY_TIME)
        log = read_log(first, options, unit) if is_logged else Log()
    kind = first.kind if has_log and first.kind != "row" else _kind(found, first)
    found = joining.placed(found, kind, log.rings)
    if has_log and len(sources) > 1:
        _check_overlap(found, first, surveyed[0])
    markers, readings = joining.tables(found, kind, notes)
    with _naming(first.table.name):
        decreasing = direction.runs_backward(first, log.rings, readings, options, notes)

    target = surveyed[0].target or ("the dated columns" if surveyed[0].spread else None)
    is_upward = bool(roles(target or "") & {"heave", "level"})
    labels = frozenset().union(*(source.stored.labels for source in sources))
    is_assumed = (
        stated.isna().any() or MM_ASSUMED in labels or not (len(stated) or "mm" in str(target))
    )
    rings = log.rings.drop(columns="ring", errors="ignore").set_axis(_index(log.rings.index, kind))
    return Site(
        markers,
        readings,
        rings[::-1] if decreasing else rings,
        log.inputs.set_axis(rings.index),
        cutter_head=log.cutter_head,
        kind=kind,
        decreasing=decreasing,
        stated_down=options.down or ("negative" if is_upward else None),
        name=first.table.name
        if has_log or len(sources) == 1
        else some([s.table.name for s in sources]),
        simulated=SIMULATED in labels,
        unit_assumed=bool(target and not options.unit and is_assumed),
        source={
            "position": first.place_column or options.position,
            "settlement": target,
            "unit": unit,
            "down": options.down,
        },
        set_aside=log.set_aside
        | {name: UNUSED for s in sources[has_log:] for name in surveys.unused(s)},
        notes=(*dict.fromkeys(note for source in sources for note in source.table.notes), *notes),
    )


def _visits(sources: list[Source], surveyed: list[Source], options: Options) -> pd.DataFrame:
    """The readings of the `surveyed` tables, and the other settlement columns of them all."""
    parts = []
    for source in sources:
        with _naming(source.table.name):
            own = [surveys.visits(source, options)] * any(source is each for each in surveyed)
            unit = next((unit for part in own for unit in part["unit"][:1]), options.unit)
            own += surveys.other_totals(source, options, unit)
            parts += [(source, part.assign(file=source.table.name)) for part in own]
    undated = [(s, part) for s, part in parts if s.follows_markers and part["time"].isna().all()]
    # One report can do without its date, but several cannot be put in order.
    with _naming(surveyed[0].table.name), suppress(*[InputError] * (len(surveyed) == 1)):
        times = title_times([source.table for source, _ in undated], options)
        for (_, part), time in zip(undated, times, strict=True):
            part["time"] = pd.Series(time, part.index, dtype="datetime64[s]")
    tables = [part for _, part in parts]
    if (
        len(kinds := {part["time"].dtype.kind == "M" for part in tables if part["time"].count()})
        > 1
    ):
        raise InputError("Some surveys give dates and others count days. Give them all dates.")
    if kinds == {False}:
        tables = [
            part if part["time"].count() else part.assign(time=float("nan")) for part in tables
        ]
    return pd.concat(tables, ignore_index=True)


def _kind(found: pd.DataFrame, first: Source) -> str:
    """The kind of position, where no log sets it."""
    if first.kind not in ("row", *BY_TIME):
        return first.kind
    for kind in ("ring", "chainage") if first.spread else ():
        if found[kind].notna().all():
            return kind
    if (
        first.follows_markers
        and found["time"].notna().all()
        and (first.spread or first.place_column or found["name"].duplicated().any())
    ):
        return "date" if found["time"].dtype.kind == "M" else "day"
    return first.kind


def _open_log(table: Table, options: Options, has_target: bool) -> Source:
    with _naming(table.name):
        log = open_source(table, options, is_survey=False, has_target=has_target)
        if (rows := len(log.place) * max(len(log.spread), 1)) < FEWEST_ROWS:
            raise InputError(
                f"It is too short: it has {rows} rows of data, and needs {FEWEST_ROWS}."
            )
        return log


def _open_survey(table: Table, log: Source | None, options: Options) -> Source:
    """Open a survey, on a kind of position that the log has too."""
    with _naming(table.name):
        if log:
            theirs = positions.candidates(table)
            kinds = [log.kind, *({"chainage"} & set(positions.candidates(log.table))), "position"]
            kinds += ["ring", "chainage"] * (log.kind == "position")
            shared = [name for kind in kinds for name in theirs.get(kind, [])]
            shared += [name for name in table.cells if name == log.place_column]
            options = replace(options, position=next(iter(shared), None))
        survey = open_source(table, options, is_survey=True)
        if log and not shared and not (survey.spread and survey.kind in BY_TIME):
            raise InputError(f"It has no {log.kind} column to join the log on.")
        if not survey.target and not survey.spread:
            raise InputError(
                "No settlement column was found. Name it with --target; if dates head the"
                " columns, give them years."
            )
        return survey


def _check_overlap(found: pd.DataFrame, log: Source, survey: Source) -> None:
    place = found["time" if log.kind in BY_TIME else "position"][found["main"]]
    first, last = log.place.min(), log.place.max()
    with _naming(survey.table.name):
        if place.isna().any():
            raise InputError(f"Marker {found['name'][place.isna().idxmax()]!r} has no {log.kind}.")
        if not place.between(first, last).any():
            span = some([first, last]).replace(", ", " to ")
            raise InputError(f"None of its positions lies within the log's, {log.kind} {span}.")


def _only_marker(site: Site, name: str) -> Site:
    """One marker's series, by time if it has dates."""
    if name not in site.markers.index:
        only = f", only {some(site.markers.index)}" if len(site.markers) else ""
        raise InputError(f"It has no marker {name!r}{only}.")
    readings = site.readings[site.readings["marker"] == name]
    site = replace(site, markers=site.markers.loc[[name]], readings=readings)
    if site.kind not in BY_TIME and readings["time"].notna().all():
        kind = "date" if readings["time"].dtype.kind == "M" else "day"
        empty = pd.DataFrame()
        site = replace(
            site, kind=kind, decreasing=False, rings=empty, inputs=empty, cutter_head=None
        )
    return site.judged()


def _index(place: pd.Index, kind: str) -> pd.Index:
    return positions.tidy_index(place).rename(kind)


def _tables(given: Given, sheet: str | None, options: Options, settlement: bool) -> list[Table]:
    if isinstance(given, pd.Series | pd.DataFrame):
        return [layout.from_frame(pd.DataFrame(given), options.decimal)]
    if not isinstance(given, str | PathLike):
        raise InputError(f"Give a file's path or a DataFrame, not {type(given).__name__}.")
    with _naming(_name(given)):
        return layout.load(Path(given), sheet, options.decimal, settlement)


def _listed(given: Any) -> list[Given]:
    if isinstance(given, list | tuple):
        return list(given)
    return [] if given is None else [given]


def _name(given: Given) -> str:
    return Path(given).name if isinstance(given, str | PathLike) else "DataFrame"


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
