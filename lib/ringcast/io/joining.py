"""Put the readings of all the files on one kind of position, and name their markers."""

from collections import Counter

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.io import surveys
from ringcast.io.units import MM_PER_UNIT
from ringcast.phrases import show
from ringcast.site import BY_TIME

STATED = {
    "rate": "rate_mm_day",
    "limit": "limit_mm",
    "heave_limit": "heave_limit_mm",
    "rate_limit": "rate_limit_mm_day",
}
KEPT = ["marker", "time", "face", "file", "row", "written", "mm_per_unit", "main", "column"]


def placed(found: pd.DataFrame, kind: str, rings: pd.DataFrame) -> pd.DataFrame:
    """The readings with their `position`, and that of the `face`, in the site's `kind`."""
    if kind in BY_TIME:
        return found.assign(position=np.nan, face=np.nan)
    own = found["position"].fillna(found["ring" if kind != "chainage" else "chainage"])
    if kind == "position":
        own = own.fillna(found["chainage"])
    if kind == "chainage":
        return found.assign(position=_snapped(own, rings.index), face=found["face_chainage"])
    along = rings["chainage_m"].dropna() if "chainage_m" in rings else pd.Series(dtype=float)
    if along.nunique() < 2:
        along = found["chainage"].groupby(own).mean().dropna()
    if along.nunique() < 2:
        return found.assign(position=own, face=found["face_ring"])
    by_chainage = _snapped(_rings_at(found["chainage"], along), rings.index, whole=True)
    face = found["face_ring"].fillna(_rings_at(found["face_chainage"], along))
    return found.assign(position=own.fillna(by_chainage), face=face)


def tables(found: pd.DataFrame, kind: str, notes: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The markers and the readings of a `Site`."""
    found = found.sort_values("time", kind="stable", ignore_index=True)
    places = ["position", "chainage", "offset"]
    # A chainage or an offset is often written only once, and tells unnamed markers apart.
    apart = found[["chainage", "offset"]].where(found["name"] == "")
    keys = pd.concat([found[["name", "position"]], apart], axis=1)
    number = keys.groupby([*keys], dropna=False).ngroup()
    markers = found[["name", *places]].groupby(number).first()
    labels = _labels(markers, kind)
    mm_per_unit = found["unit"].map(MM_PER_UNIT).fillna(1.0).astype(float)
    found = found.assign(marker=labels.to_numpy()[number], mm_per_unit=mm_per_unit)
    found["written"] = surveys.from_levels(found, number, notes)
    stated = {
        new: found[old] * found[f"{old}_unit"].fillna(mm_per_unit)
        for old, new in STATED.items()
        if old in found
    }
    readings = found.reindex(columns=KEPT).assign(**stated)[
        _first_of_each(found, number, markers, kind)
    ]
    markers = markers[places].set_axis(["position", "chainage_m", "offset_m"], axis=1)
    return markers.set_axis(pd.Index(labels)).sort_values("position", kind="stable"), readings


def _rings_at(chainage: pd.Series, along: pd.Series) -> pd.Series:
    """The ring at each chainage, carrying on at the mean ring length past the log's ends."""
    rings = along.index.to_series().groupby(along.to_numpy()).first()
    x, y = rings.index.to_numpy(dtype=float), rings.to_numpy(dtype=float)
    beyond = chainage - chainage.clip(x[0], x[-1])
    return np.interp(chainage, x, y) + beyond * (y[-1] - y[0]) / (x[-1] - x[0])


def _snapped(place: pd.Series, logged: pd.Index, whole: bool = False) -> pd.Series:
    """Each place at the nearest logged position, if one is within a ring of it."""
    rest = place.round() if whole else place
    if len(logged) < 2:
        return rest
    order = logged.sort_values().astype(float)
    distinct = place.dropna().unique()
    nearest = order.to_series().reindex(
        distinct, method="nearest", tolerance=np.median(np.diff(order))
    )
    return place.map(nearest).fillna(rest)


def _labels(markers: pd.DataFrame, kind: str) -> pd.Series:
    """A name for each marker: its own if no other has it, and otherwise with its place."""
    where = ["" if np.isnan(x) else f"{kind} {show(x)}" for x in markers["position"].tolist()]
    names = markers["name"].tolist()
    counts = Counter(names)
    labels = [
        name if name and counts[name] == 1 else " at ".join(filter(None, [name, place]))
        for name, place in zip(names, where, strict=True)
    ]
    for column in ("offset", "chainage"):
        counts = Counter(labels)
        labels = [
            f"{label}, {column} {show(x)} m" if counts[label] > 1 and not np.isnan(x) else label
            for label, x in zip(labels, markers[column].tolist(), strict=True)
        ]
    seen: Counter[str] = Counter()
    for k, label in enumerate(each or "the marker" for each in labels):
        seen[label] += 1
        labels[k] = label if seen[label] == 1 else f"{label} #{seen[label]}"
    return pd.Series(labels)


def _first_of_each(
    found: pd.DataFrame, number: pd.Series, markers: pd.DataFrame, kind: str
) -> pd.Series:
    """One row for each marker and time. Two that differ cannot both be right."""
    visit = pd.DataFrame({"marker": number, "time": found["time"]})
    if not (repeated := visit.duplicated(keep=False)).any():
        return ~repeated
    mm = (found["written"] * found["mm_per_unit"]).round(6).where(found["main"])
    read = visit.assign(mm=mm)[repeated].dropna(subset="mm").drop_duplicates()
    if len(clashes := read.index[read.duplicated(["marker", "time"])]):
        second = found.loc[clashes[0]]
        same = (read["marker"] == number[clashes[0]]) & (
            read["time"].isna() | (read["time"] == second["time"])
        )
        first = found.loc[same.idxmax()]
        raise InputError(_clash(first, second, kind, many=len(clashes) > 2))
    # A blank gives way to a reading, and of other columns' values the furthest from zero stands.
    by_size = found["written"].abs().sort_values(ascending=False, kind="stable").index
    return ~visit.loc[by_size].duplicated().sort_index()


def _clash(first: pd.Series, second: pd.Series, kind: str, many: bool) -> str:
    rows = f"{first['file']}: Rows {first['row']} and {second['row']}"
    remedy = "Correct or delete one."
    if first["file"] != second["file"]:
        rows = f"{first['file']}: Row {first['row']}, and row {second['row']} of {second['file']},"
        if pd.isna(first["time"]):
            remedy = "Give each survey its date, in a column, its title or its file's name."
    elif many and pd.isna(first["time"]):
        remedy = (
            "If the sheet holds two drives, save each by itself; if surveys over time, give them"
            " with --readings, and with their dates."
        )
    what = first["marker"]
    if what == "the marker":
        what = f"{kind} {show(first['time'])}"
    elif pd.notna(first["time"]):
        what += f" on {show(first['time'])}"
    return f"{rows} give {what} different readings. {remedy}"
