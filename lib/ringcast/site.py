"""Everything that a site's files said, as tidy tables."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.phrases import some
from ringcast.quality.status import DOUBTFUL, MEASURED, OTHER_COLUMN, judge

SIMULATED = "simulated stand-in"
MM_ASSUMED = "mm assumed"
BY_TIME = ("date", "day")
MARKER_COLUMNS = {"position": np.nan, "chainage_m": np.nan, "offset_m": np.nan}
READING_COLUMNS = {
    "time": pd.NaT,
    "face": np.nan,
    "settlement_mm": np.nan,
    "status": MEASURED,
    "reason": "",
    "rate_mm_day": np.nan,
    "limit_mm": np.nan,
    "heave_limit_mm": np.nan,
    "rate_limit_mm_day": np.nan,
}
RING_COLUMNS = {"time": pd.NaT, "chainage_m": np.nan}


@dataclass(frozen=True, eq=False)
class Site:
    """The markers of one drive, every reading of them, and the machine's log.

    Columns that are not given are added empty. Settlement is in mm and in the files' sign. A time
    is a date, or a count of days where the file counts them.

    Attributes:
        markers: By unique name: `position` along the drive, `chainage_m`, and `offset_m` from the
            tunnel's axis.
        readings: In order of marker and time: `marker`, `time`, the position of the `face`,
            `settlement_mm`, a `status` from `ringcast.quality.status` and its `reason`; and the
            `rate_mm_day`, `limit_mm`, `heave_limit_mm` and `rate_limit_mm_day` that the file
            states. Those from files also have their `file`, `row`, the number as `written` and
            `mm_per_unit`; and whether they are of the `main` settlement, or else their `column`.
        rings: By position, in the order driven: the `time` it was driven, and its `chainage_m`.
        inputs: The machine's and the ground's columns, on the same index.
        cutter_head: The settlement above the cutter head in mm, by position, if it was measured.
        kind: What a position is: `ring`, `chainage`, `position` or `row`. It is `date` or `day`
            where the files give no place, and the log is then by time.
        decreasing: Whether positions fall as the shield advances.
        stated_down: The sign of settlement, if an option or a header gave it.
        name, simulated, unit_assumed, source, set_aside, notes: As in `Drive`.

    >>> readings = pd.DataFrame({"marker": "A", "time": [0, 7], "settlement_mm": [-1.0, -9.0]})
    >>> site = Site(pd.DataFrame({"position": [60]}, ["A"]), readings)
    >>> site.as_of(3).latest["settlement_mm"].to_dict()
    {'A': -1.0}
    """

    markers: pd.DataFrame
    readings: pd.DataFrame
    rings: pd.DataFrame = field(default_factory=pd.DataFrame)
    inputs: pd.DataFrame = field(default_factory=pd.DataFrame)
    cutter_head: pd.Series | None = field(default=None, kw_only=True)
    kind: str = "ring"
    decreasing: bool = False
    stated_down: Literal["negative", "positive"] | None = None
    name: str = "site"
    simulated: bool = False
    unit_assumed: bool = False
    source: dict[str, Any] = field(default_factory=dict)
    set_aside: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        readings = _with(self.readings, READING_COLUMNS)
        tables = {
            "markers": _with(self.markers, MARKER_COLUMNS).rename_axis("marker"),
            "readings": readings.sort_values(["marker", "time"], kind="stable", ignore_index=True),
            "rings": _with(self.rings, RING_COLUMNS),
            "inputs": self.inputs.reindex(self.rings.index),
        }
        for name, table in tables.items():
            object.__setattr__(self, name, table)

    @cached_property
    def measured(self) -> pd.DataFrame:
        """The readings that models may learn from."""
        return self.readings[self.readings["status"] == MEASURED]

    @cached_property
    def credible(self) -> pd.DataFrame:
        """The readings that could be real, all of which are held against the limits."""
        return self.readings[self.readings["status"].isin([MEASURED, DOUBTFUL])]

    @cached_property
    def latest(self) -> pd.DataFrame:
        """Each marker's latest measured reading beside its place, by marker."""
        last = self.measured.drop_duplicates("marker", keep="last")
        return last.set_index("marker").join(self.markers)

    @cached_property
    def down(self) -> str:
        """The sign of settlement: as stated, or else the side to which markers went furthest."""
        if self.stated_down:
            return self.stated_down
        # Medians of three readings, and clipped single ones, so that no lone blunder decides.
        marker, value = self.measured["marker"], self.measured["settlement_mm"]
        three = value.rolling(3).median()[marker == marker.shift(2)].groupby(marker)
        single = self.latest["settlement_mm"].drop(three.size().index)
        reach = np.r_[three.min() + three.max(), single.clip(*single.quantile([0.1, 0.9]))]
        return "positive" if reach @ np.abs(reach) > 0 else "negative"

    @cached_property
    def doubts(self) -> list[str]:
        """What was doubted or changed among the readings, by file and row, one sentence each."""
        if "row" not in self.readings:
            return []
        doubted = self.readings[~self.readings["reason"].isin(["", OTHER_COLUMN])].sort_values(
            "row"
        )
        several = self.readings["file"].nunique() > 1
        return [
            f"{'Rows' if len(rows) > 1 else 'Row'} {some(rows)}{f' of {file}' * several}: {reason}."
            for (file, reason), rows in doubted.groupby(["file", "reason"])["row"].unique().items()
        ]

    def as_of(self, time: pd.Timestamp | float) -> Self:
        """The site as it was known at `time`. Its readings are judged afresh, without later ones.

        Parameters:
            time: A date and time, or a count of days if the site counts them.

        Returns:
            The readings and dated rings up to `time`, and the markers that had been listed.
        """
        if self.readings["time"].isna().any():
            raise InputError(
                f"{self.name}: Some readings have no date, so no past can be replayed."
            )
        later = self.readings["time"] > time
        readings = self.readings[~later]
        unlisted = set(self.readings["marker"][later].unique()) - set(readings["marker"].unique())
        rings, driven = self.rings, self.rings["time"]
        if driven.dtype.kind == readings["time"].dtype.kind and driven.notna().any():
            rings = rings[driven.bfill() <= time]
        past = replace(self, markers=self.markers.drop(unlisted), readings=readings, rings=rings)
        return past.judged()

    def judged(self) -> Self:
        """The site with a value in mm, a status and a reason for each reading as `written`."""
        if "written" not in self.readings or self.readings.empty:
            return self
        options = self.source.get("options", {})
        place = self.readings["marker"].map(self.markers["position"])
        every, as_written = options.get("surveyed_every"), options.get("as_written", False)
        return replace(self, readings=judge(self.readings, place, as_written, every))


def _with(table: pd.DataFrame, defaults: dict[str, Any]) -> pd.DataFrame:
    missing = {name: value for name, value in defaults.items() if name not in table}
    return pd.concat([table, pd.DataFrame(missing, table.index)], axis=1) if missing else table
