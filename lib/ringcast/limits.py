"""A site's limits, and the readings that have passed them."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ringcast.errors import InputError
from ringcast.site import Site

COLUMNS = ["marker", "position", "time", "settlement_mm", "limit_mm", "excess_mm", "latest_mm"]
COLUMNS += ["status", "reason", "file", "row"]


class Limits(NamedTuple):
    """The lowest and the highest reading allowed, in mm and in the file's sign."""

    lower: float = -np.inf
    upper: float = np.inf

    @classmethod
    def of(cls, given: Any, down: str) -> Self | None:
        """The limits that a user gave: none, one, or two of which one may be None or infinite.

        People often give a settlement limit without its sign, so a lone number on the side of
        heave is held both ways.

        >>> [tuple(Limits.of(given, "negative")) for given in ([10, -30], -30, 30)]
        [(-30.0, 10.0), (-30.0, inf), (-30.0, 30.0)]
        """
        if given is None:
            return None
        usage = "--limits takes one value in mm, or one on each side of zero, such as -30 10."
        try:
            stated = [float(value) for value in np.ravel(given).tolist() if value is not None]
        except (TypeError, ValueError):
            raise InputError(usage) from None
        values = sorted(value for value in stated if not np.isinf(value))
        if np.size(given) > 2 or np.isnan(values).any() or not np.any(values):
            raise InputError(usage)
        if len(values) == 2:
            if values[0] * values[1] > 0:
                raise InputError(f"{usage} {values[0]:g} and {values[1]:g} are on the same side.")
            return cls(*values)
        [limit] = values
        if np.size(given) == 1 and (limit > 0) == (down == "negative"):
            return cls(-abs(limit), abs(limit))
        return cls(lower=limit) if limit < 0 else cls(upper=limit)

    def __str__(self) -> str:
        if np.isinf(self).any():
            return f"the limit of {min(self, key=abs):g} mm"
        return f"the limits of {self.lower:g} and {self.upper:g} mm"


def excesses(site: Site, limits: Limits | None) -> pd.DataFrame:
    """Every reading that could be real, with its `position`, its `limit_mm` on its own side, and
    its `excess_mm` past it. That is the tighter of `limits` and any that the file states.
    """
    readings, (lower, upper) = site.credible, limits or Limits()
    value, stated = readings["settlement_mm"], readings["limit_mm"].replace(0, np.nan)
    heave, is_down = readings["heave_limit_mm"].abs(), (value < 0) == (site.down == "negative")
    # Given with the sign of heave, a limit is held both ways, as in `Limits.of`.
    both_ways = (stated > 0) == (site.down == "negative")
    own = stated.abs().where(is_down, heave.fillna(stated.abs().where(both_ways)))
    room = np.fmin(np.where(value < 0, -lower, upper), own)
    return readings.assign(
        position=readings["marker"].map(site.markers["position"]),
        limit_mm=np.copysign(room, value),
        excess_mm=(value.abs() - room).round(9),
    )


def breaches(site: Site, limits: Limits | None) -> pd.DataFrame:
    """The worst reading of each marker, on each side, that has reached or passed a limit.

    Returns:
        Worst first: the `marker`, its `position`, the `time`, `settlement_mm`, `limit_mm` and
        `excess_mm`; the marker's `latest_mm`; the reading's `status`, `reason`, `file`, `row`.
    """
    held = excesses(site, limits)
    latest = held.groupby("marker")["settlement_mm"].last()
    passed = held[(held["excess_mm"] >= 0) & (held["settlement_mm"] != 0)][::-1]
    passed = passed.sort_values("excess_mm", ascending=False, kind="stable")
    worst = passed[~passed[["marker"]].assign(side=passed["settlement_mm"] < 0).duplicated()]
    worst = worst.assign(latest_mm=worst["marker"].map(latest))
    return worst.reindex(columns=COLUMNS).reset_index(drop=True)
