"""The one checked table that everything after the reader works on."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.phrases import show
from ringcast.site import BY_TIME, MM_ASSUMED, SIMULATED, Site


@dataclass(frozen=True, eq=False)
class Drive:
    """Inputs and settlement along one drive, on one index of positions in the order driven.

    The index's name says what a position is: `ring`, `chainage` (m), `date`, `day`, `position` or
    `row`.

    Attributes:
        inputs: Numeric machine and ground columns, in the file's own units. A value is
            missing only before its column's first value, or after the last reading.
        settlement: Surface settlement in mm, in the file's sign; NaN where nothing was read.
        cutter_head: Settlement above the cutter head in mm, if it was measured.
        moving: The latest reading in mm, by position, of markers left out as still moving.
        name: The file's name.
        simulated: Whether the numbers come from the simulator.
        unit_assumed: Whether mm is a guess, because nothing gave the unit.
        down: The sign of downward movement, `negative` or `positive`.
        source: What the file or an option gave for `position`, `settlement`, `unit` and `down`;
            and the files' `paths`, their `sha256`, and the reader's `options`.
        set_aside: The reason for each column of the file that is not used.
        notes: What else was done to the file, one sentence each.
        support: The inputs that hold the ground up, such as face pressure and grout.
        site: Everything that the files said, of which this is a view; None for part of a drive.

    >>> rings = pd.Index([1, 2, 3], name="ring")
    >>> drive = Drive(pd.DataFrame(index=rings), pd.Series([-1.0, None, -3.0], rings))
    >>> drive.surveyed().position.tolist()
    [1, 3]
    """

    inputs: pd.DataFrame
    settlement: pd.Series
    cutter_head: pd.Series | None = None
    name: str = "drive"
    simulated: bool = False
    unit_assumed: bool = False
    down: str = "negative"
    source: dict[str, Any] = field(default_factory=dict)
    set_aside: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    moving: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    support: tuple[str, ...] = ()
    site: Site | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not (np.diff(self.distance) > 0).all():
            raise InputError(f"{self.name}: positions must run one way, with none twice.")
        for part in (self.inputs, *self.series.values()):
            if not part.index.equals(self.position):
                raise InputError(f"{self.name}: inputs and settlement must share their positions.")
            if np.isinf(part.to_numpy(dtype=float)).any():
                raise InputError(f"{self.name}: a value is infinite.")

    def __len__(self) -> int:
        return len(self.settlement)

    @property
    def position(self) -> pd.Index:
        """The position of each row."""
        return self.settlement.index

    @property
    def distance(self) -> np.ndarray:
        """How far each row is from the first, in rings, metres or days."""
        if isinstance(self.position, pd.DatetimeIndex):
            return np.asarray((self.position - self.position.min()) / pd.Timedelta(days=1))
        place = self.position.to_numpy(dtype=float)
        return (place - place[:1]) * (np.sign(place[-1] - place[0]) if len(place) else 1)

    @property
    def downward(self) -> int:
        """The sign of settlement, -1 or 1."""
        return -1 if self.down == "negative" else 1

    @property
    def series(self) -> dict[str, pd.Series]:
        """The settlement series that the drive has, in mm, by name."""
        if self.cutter_head is None:
            return {"surface": self.settlement}
        return {"surface": self.settlement, "cutter head": self.cutter_head}

    @property
    def label(self) -> str:
        """Where the numbers come from, for the face of a figure or a table."""
        if self.simulated:
            return SIMULATED
        return f"from {self.name}" + (f" ({MM_ASSUMED})" if self.unit_assumed else "")

    @property
    def caveat(self) -> str:
        """What every output must say of these numbers, if anything."""
        return "; ".join([SIMULATED] * self.simulated + [MM_ASSUMED] * self.unit_assumed)

    def require(self, readings: int, order: bool = True) -> None:
        """Refuse a drive with too few readings or, if the `order` matters, with no position."""
        if self.source and not self.source["settlement"]:
            remedy = "Name it with --target, or give the surveys with --readings."
            raise InputError(f"{self.name}: No settlement column was found. {remedy}")
        if order and self.source and not self.source["position"]:
            remedy = "Name it with --position, or give --position row if the rows are in order."
            raise InputError(f"{self.name}: No ring, chainage or date column was found. {remedy}")
        if (count := self.settlement.count()) < readings:
            moving = f" Markers still move at {len(self.moving)} more positions; try `monitor`."
            raise InputError(
                f"{self.name}: It has {count} readings, and this needs {readings}."
                + moving * bool(len(self.moving))
            )

    def as_site(self) -> Site:
        """The site of which this is a view, or else one that holds just these readings."""
        if self.site is not None:
            return self.site
        kind, read = str(self.position.name or "position"), self.settlement.dropna()
        read = read.combine_first(self.moving) if len(self.moving) else read
        readings = pd.DataFrame({"settlement_mm": read.to_numpy()})
        if kind in BY_TIME or isinstance(read.index, pd.DatetimeIndex):
            kind, markers = kind if kind in BY_TIME else "date", pd.DataFrame(index=["the marker"])
            readings = readings.assign(marker="the marker", time=read.index)
        else:
            names = [f"{kind} {show(position)}" for position in read.index]
            markers = pd.DataFrame({"position": read.index}, names)
            readings = readings.assign(marker=names)
        return Site(
            markers,
            readings,
            pd.DataFrame(index=self.position),
            self.inputs,
            kind=kind,
            decreasing=len(self) > 1 and self.position.is_monotonic_decreasing,
            stated_down="negative" if self.down == "negative" else "positive",
            name=self.name,
            simulated=self.simulated,
            unit_assumed=self.unit_assumed,
        )

    def take(self, rows: Any) -> Self:
        """The drive at some of its rows: a slice, a mask or increasing row numbers."""
        return replace(
            self,
            inputs=self.inputs.iloc[rows],
            settlement=self.settlement.iloc[rows],
            cutter_head=None if self.cutter_head is None else self.cutter_head.iloc[rows],
            site=None,  # it would bring the other rows' readings along
        )

    def surveyed(self) -> Self:
        """The rows that hold a surface reading, each with the latest cutter-head reading."""
        read = self.settlement.notna().to_numpy()
        latest = None if self.cutter_head is None else self.cutter_head.ffill()
        usable = latest is not None and latest[read].notna().any()
        view = replace(self, cutter_head=latest if usable else None).take(read)
        return replace(view, site=self.site)
