"""The machine's side of a log: when and where each ring was driven, and its inputs."""

from dataclasses import dataclass, field

import pandas as pd

from ringcast.errors import InputError
from ringcast.io import inputs, positions, samples, targets, units
from ringcast.io.headers import with_role
from ringcast.io.options import Options
from ringcast.io.source import Source
from ringcast.quality.status import MEASURED, judge
from ringcast.site import BY_TIME


@dataclass(frozen=True)
class Log:
    """The `rings`, `inputs` and `cutter_head` of a `Site`, and the columns that were set aside."""

    rings: pd.DataFrame = field(default_factory=pd.DataFrame)
    inputs: pd.DataFrame = field(default_factory=pd.DataFrame)
    cutter_head: pd.Series | None = None
    set_aside: dict[str, str] = field(default_factory=dict)


def read_log(source: Source, options: Options, unit: str | None) -> Log:
    """A log by position. A table of surveys with no inputs says nothing of the rings driven."""
    table, place = source.table, source.place
    cutter = [n for n in with_role(targets.totals(table), "cutter_head") if n != source.target]
    cutter = cutter if len(cutter) == 1 and not source.follows_markers else []
    used = {source.place_column or "", source.target or "", *cutter, *source.spread}
    found, set_aside = inputs.of(table, used, place[source.order], source.written, options)
    set_aside = dict.fromkeys(source.ignored, "left out by --ignore") | set_aside
    if source.follows_markers and found.columns.empty:
        return Log(set_aside=set_aside)
    found = samples.one_row_each(found, place[found.index], table.notes)
    rings = _rings(source, options).reindex(found.index)
    above = _cutter_head(source, cutter[0], options, unit) if cutter else None
    return Log(rings, found, above, set_aside)


def _rings(source: Source, options: Options) -> pd.DataFrame:
    """The log's other ways to say where and when. One that cannot be read is noted, and no more."""
    table, found = source.table, {}
    columns = {kind: names[0] for kind, names in positions.candidates(table).items()}
    wanted = {"day": "time", "date": "time", "chainage": "chainage_m", "ring": "ring"}
    if source.follows_markers or source.kind in BY_TIME:  # its dates are the surveys'
        wanted = {"chainage": "chainage_m"}
    for kind in (kind for kind in wanted if kind in columns):
        try:
            values = positions.parse(table, kind, columns[kind], options)[source.place.index]
        except InputError as error:
            table.notes.append(f"The log's {kind} is not used. {error}")
        else:
            by_ring = values.groupby(source.place)
            found[wanted[kind]] = by_ring.mean() if kind == "chainage" else by_ring.max()
    return pd.DataFrame(found)


def _cutter_head(source: Source, name: str, options: Options, unit: str | None) -> pd.Series:
    """The measured settlement above the cutter head in mm, by position."""
    written = targets.values(source.table, name)[source.place.index].groupby(source.place).first()
    scale = units.MM_PER_UNIT[
        units.of_column(name, source.table.unit, options.unit) or unit or "mm"
    ]
    number = pd.Series(range(len(written)), dtype=float)
    by_time = source.kind in BY_TIME
    rows = {"marker": 0 if by_time else number, "time": written.index if by_time else pd.NaT}
    readings = pd.DataFrame(
        rows | {"written": written.to_numpy(), "mm_per_unit": scale, "main": True}
    )
    place = number * float("nan") if by_time else pd.Series(written.index)
    judged = judge(readings, place, options.as_written, options.surveyed_every)
    return judged["settlement_mm"].where(judged["status"] == MEASURED).set_axis(written.index)
