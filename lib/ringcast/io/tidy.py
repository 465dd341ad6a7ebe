"""The tidy table: a drive as ringcast writes it, which reads back with nothing lost.

Its plain columns are the `Drive`. Where the site holds more, the `survey` column has the rest as
JSON, each marker on the row nearest to it. The `data` column holds labels.
"""

import json
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.io.headers import with_role
from ringcast.io.layout import Table
from ringcast.quality.status import MEASURED, judge
from ringcast.site import BY_TIME, MARKER_COLUMNS, MM_ASSUMED, READING_COLUMNS, SIMULATED, Site

HEADER = "position,settlement_mm"
SURVEY = "survey"
OPTIONS: dict[str, dict[str, Any]] = {
    "positions decrease": {"decreasing": True},
    "as written": {"as_written": True},
    "moving markers kept": {"keep_moving": True},
    "down is negative": {"down": "negative"},
    "down is positive": {"down": "positive"},
}
KINDS = {f"by {kind}": kind for kind in ("ring", "chainage", "day")}
LABELS = {SIMULATED, MM_ASSUMED, *OPTIONS, *KINDS}


@dataclass(frozen=True)
class Stored:
    """The labels of a table, and its `survey` column, parsed, by row."""

    labels: frozenset[str] = frozenset()
    survey: dict[int, dict[str, Any]] = field(default_factory=dict)

    @property
    def kind(self) -> str | None:
        """The kind of position, if a label gives it."""
        return next((KINDS[label] for label in self.labels if label in KINDS), None)

    @property
    def options(self) -> dict[str, Any]:
        """The reader's options that the labels stand for."""
        return {k: v for label in self.labels for k, v in OPTIONS.get(label, {}).items()}


def table(drive: Drive) -> tuple[pd.DataFrame, str]:
    """A drive's tidy table, and the labels for its `data` column."""
    parts = [drive.position.to_series(name="position"), drive.settlement.rename("settlement_mm")]
    parts.append(drive.inputs)
    if drive.cutter_head is not None:
        parts.append(drive.cutter_head.rename("cutter_head_settlement_mm"))
    site, plain = drive.as_site(), replace(drive, site=None, moving=drive.moving.iloc[:0]).as_site()
    if holds_more := _holds_more(site, plain):
        parts.append(_survey(site, drive.position).rename(SURVEY))
    labels = {
        drive.caveat: bool(drive.caveat),
        "positions decrease": site.decreasing,
        "as written": _looks_doubtful(plain),
        "moving markers kept": drive.source.get("options", {}).get("keep_moving"),
        f"down is {drive.down}": drive.down != replace(site, stated_down=None).down,
        f"by {site.kind}": site.kind == "day" or (holds_more and site.kind in KINDS.values()),
    }
    return pd.concat(parts, axis=1), "; ".join(label for label, holds in labels.items() if holds)


def split(whole: Table) -> tuple[Table, Stored]:
    """A table without the columns that ringcast added to it, and what those say."""
    first = whole.cells[:1].to_dict("records")
    said = {name: set(str(cell).split("; ")) for row in first for name, cell in row.items()}
    labels = {name: words for name, words in said.items() if words <= LABELS}
    survey = {}
    if ",".join(whole.cells.columns[:2]) == HEADER and SURVEY in whole.cells:
        texts = whole.cells[SURVEY].dropna().astype(str)
        if texts.str.startswith("{").any():
            survey = {row: _parsed(row, text) for row, text in texts.items()}
    plain = whole.cells.drop(columns=[*labels, *[SURVEY] * bool(survey)])
    return replace(whole, cells=plain), Stored(frozenset().union(*labels.values()), survey)


def restored(site: Site, stored: Stored, place: pd.Series) -> Site:
    """The site of a tidy table, with its `survey` column in place of those rows' plain readings."""
    if not stored.survey:
        return site
    markers = [m | {"row": row} for row, cell in stored.survey.items() for m in cell["markers"]]
    try:
        lists = [{name: m[name] for name in READING_COLUMNS if name in m} for m in markers]
        parts = [
            pd.DataFrame(own).assign(marker=m["name"], row=m["row"])
            for m, own in zip(markers, lists, strict=True)
        ]
        kept = pd.concat(parts, ignore_index=True).infer_objects()
        kept = kept.assign(time=_times(kept["time"]) if "time" in kept else pd.NaT)
        for name, usual in {"status": MEASURED, "reason": "", "file": site.name}.items():
            kept[name] = kept[name].fillna(usual) if name in kept else usual
        places = pd.DataFrame(markers).drop_duplicates("name").set_index("name")
        places = places.reindex(columns=[*MARKER_COLUMNS]).astype(float)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"Column {SURVEY!r} is damaged ({error!r}). Write it again.") from None

    written = site.readings["written"].dropna()
    plain = site.readings.drop(columns=["written", "mm_per_unit", "main"]).loc[written.index]
    told = plain["row"].isin(kept["row"])
    pairs = set(zip(kept["row"], kept["settlement_mm"].round(6), strict=True))
    for row, value in zip(plain["row"][told], written[told].round(6), strict=True):
        if (row, value) not in pairs:
            raise InputError(
                f"Row {row}: settlement_mm is not among the readings in column {SURVEY!r}. Empty"
                " that row's cell there to use the new value."
            )
    added = plain[~told]
    if site.kind in BY_TIME:
        added = added.assign(marker=kept["marker"][0])
    else:
        places = pd.concat([places, site.markers.loc[added["marker"].unique()]])
    rings = pd.DataFrame(
        [cell.get("ring", {}) for cell in stored.survey.values()], place[[*stored.survey]]
    )
    rings = rings.assign(time=_times(rings["time"])) if "time" in rings else rings
    readings = pd.concat([kept, added.dropna(axis=1, how="all")] if len(added) else [kept])
    places = places[~places.index.duplicated()]
    return replace(site, markers=places, readings=readings, rings=rings.reindex(site.rings.index))


def _parsed(row: int, text: str) -> dict[str, Any]:
    try:
        return {"markers": []} | json.loads(text)
    except (ValueError, TypeError):
        raise InputError(
            f"Row {row}, column {SURVEY!r} is damaged; a spreadsheet may have cut it short. Write"
            " the table again."
        ) from None


def _times(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iuf":
        return column.astype(float)
    return pd.to_datetime(column, format="ISO8601").dt.as_unit("s")


def _holds_more(site: Site, plain: Site) -> bool:
    stated = ["face", "rate_mm_day", "limit_mm", "heave_limit_mm", "rate_limit_mm_day"]
    stated += ["time"] * (site.kind not in BY_TIME)
    has_more = site.credible[stated].notna().to_numpy().any() or site.markers["offset_m"].count()
    # The cutter head's and an earlier tunnel's readings have plain columns of their own.
    column = site.credible.get("column", pd.Series()).dropna()
    cutter = with_role(column.unique(), "cutter_head") * (site.cutter_head is not None)
    elsewhere = column.isin([*site.inputs, *cutter]).sum()
    return bool(has_more or len(site.credible) - elsewhere != len(plain.readings))


def _looks_doubtful(plain: Site) -> bool:
    """Whether reading the plain columns back would set any of their readings aside."""
    rows = plain.readings.assign(written=plain.readings["settlement_mm"], mm_per_unit=1, main=True)
    place = rows["marker"].map(plain.markers["position"])
    return bool(judge(rows, place, False, None)["reason"].ne("").any())


def _survey(site: Site, position: pd.Index) -> pd.Series:
    """For each row, its ring's time and chainage, and the markers nearest to it, as JSON."""
    readings = site.credible
    place = (
        readings["time"]
        if site.kind in BY_TIME
        else readings["marker"].map(site.markers["position"])
    )
    rows = position.get_indexer(place.fillna(position[0]), method="nearest")
    found: list[dict[str, Any]] = [{} for _ in position]
    for (row, name), own in readings[[*READING_COLUMNS]].groupby([rows, readings["marker"]]):
        own = own.mask(own.isin([MEASURED, ""])).dropna(axis=1, how="all").astype(object)
        lists = own.where(own.notna(), None).to_dict("list")
        marker = {"name": name, **site.markers.loc[name].dropna().to_dict(), **lists}
        found[row].setdefault("markers", []).append(marker)
    for row, ring in enumerate(site.rings.reindex(position).to_dict("records")):
        if known := {name: value for name, value in ring.items() if pd.notna(value)}:
            found[row]["ring"] = known
    texts = [json.dumps(cell, default=str, ensure_ascii=False, separators=",:") for cell in found]  # type: ignore[arg-type]
    return pd.Series(texts, position, dtype=object).replace("{}", np.nan)
