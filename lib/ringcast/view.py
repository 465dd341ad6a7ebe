"""A site seen as a drive: one settlement for each position."""

import numpy as np
import pandas as pd

from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.monitoring.finals import finals, shows_movement
from ringcast.phrases import show, some
from ringcast.site import BY_TIME, Site


def drive_of(site: Site) -> Drive:
    """One marker's series in time, or else the final settlement along the drive."""
    notes = [*site.notes, *site.doubts]
    if site.kind in BY_TIME:
        settlement, moving = _in_time(site), pd.Series(dtype=float)
        listed = pd.Index(site.readings["time"].dropna().unique())
    else:
        settlement, moving = _along_drive(site, notes)
        listed = pd.Index(site.markers["position"].dropna().unique())
    index = site.rings.index.union(settlement.index) if len(site.rings) else listed.sort_values()
    if index.dtype.kind == "f" and (index == index.round()).all():
        index = index.astype(int)
    index = index.sort_values(ascending=not site.decreasing).rename(site.kind)
    if index.empty:
        raise InputError(f"{site.name}: It holds no readings.")
    settlement = settlement.reindex(index).rename(None)
    return Drive(
        inputs=_filled(site.inputs.reindex(index), settlement, notes),
        settlement=settlement,
        cutter_head=None if site.cutter_head is None else site.cutter_head.reindex(index),
        moving=moving,
        name=site.name,
        simulated=site.simulated,
        unit_assumed=site.unit_assumed,
        down=site.down,
        source=site.source,
        set_aside=site.set_aside,
        notes=tuple(notes),
        site=site,
    )


def _in_time(site: Site) -> pd.Series:
    if len(names := site.measured["marker"].unique()) > 1:
        raise InputError(
            f"{site.name}: It holds {len(names):,} markers ({some(names)}), and this takes one."
            " Choose it with --marker, or use `ringcast monitor`."
        )
    return site.measured.set_index("time")["settlement_mm"]


def _along_drive(site: Site, notes: list[str]) -> tuple[pd.Series, pd.Series]:
    """By position: the final readings, and the latest ones where a marker is still moving."""
    latest = site.latest.sort_values("settlement_mm", key=np.abs, kind="stable")
    value = latest.groupby("position")["settlement_mm"].last()
    moving = pd.Series(False, value.index)
    is_kept = site.source.get("options", {}).get("keep_moving")
    if len(value) and shows_movement(site) and not is_kept:
        moving = finals(site)[0]["moving"]
    if moving.any():
        notes.append(
            "Markers that are still moving, not yet reached or beside a lost one are not learnt"
            f" from, at {site.kind} {some(value.index[moving])}."
        )
    if not latest["position"].is_unique:
        notes.append("Where markers share a position, models learn from the one that moved most.")
    final = value[~moving]
    if len(logged := site.rings.index):
        inside = (final.index >= logged.min()) & (final.index <= logged.max())
        if not inside.all():
            beyond = some([*map(show, final.index[~inside])])
            notes.append(f"Readings beyond the log are not learnt from, at {beyond}.")
        final = final[inside]
    return final, value[moving]


def _filled(inputs: pd.DataFrame, settlement: pd.Series, notes: list[str]) -> pd.DataFrame:
    """Fill from earlier rows, up to the last reading if there is one. Later blanks are unknown."""
    behind = settlement.notna()[::-1].cummax()[::-1] | settlement.isna().all()
    filled = inputs.fillna(inputs[behind].ffill())
    if gaps := int((inputs.isna() & filled.notna()).to_numpy().sum()):
        notes.append(f"{gaps:,} missing inputs were filled from earlier rows.")
    return filled
