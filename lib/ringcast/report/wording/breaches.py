"""The sentence that opens a summary when a reading has passed a limit."""

from typing import Any

import pandas as pd

from ringcast.phrases import show, some
from ringcast.quality.status import DRAWN, REZEROED, SHORT_CODE
from ringcast.site import BY_TIME, Site


def passed(breaches: pd.DataFrame, site: Site) -> list[str]:
    """One line on the worst breach on each side and the newest, or no line if there is none."""
    if breaches.empty:
        return []
    worst = breaches.groupby(breaches["limit_mm"] < 0).head(1)
    newest = breaches.sort_values(["time", "position"], ascending=[True, not site.decreasing])
    named = breaches.loc[worst.index.union(newest.index[-1:], sort=False)]
    line = "LIMIT PASSED: " + " ".join(_sentence(row, site) for row in named.itertuples())
    if len(others := breaches["marker"].drop(named.index).unique()):
        line += f" Also past a limit: {some(others)}."
    return [line]


def _sentence(breach: Any, site: Site) -> str:
    where = f"{site.kind} {show(breach.position)}"
    is_placed = site.kind not in BY_TIME and pd.notna(breach.position)
    name = str(breach.marker) + f" at {where}" * (is_placed and where not in str(breach.marker))
    when = "" if pd.isna(breach.time) else f" on {show(breach.time)}"
    when = when if isinstance(breach.time, pd.Timestamp) else when.replace("on", "on day")
    text = (
        f"{name.replace('the marker', 'The marker')} read {breach.settlement_mm:.1f} mm{when},"
        f" {breach.excess_mm:.1f} mm past the limit of {breach.limit_mm:g} mm"
    )
    if round(breach.latest_mm, 1) != round(breach.settlement_mm, 1):
        text += f" (its latest reading is {breach.latest_mm:.1f} mm)"
    own = site.readings[site.readings["marker"] == breach.marker]
    if (own["reason"][own["time"] <= breach.time] == REZEROED).any():
        text += ", counting its total before it started again from zero"
    return text + (", if that value was measured." if breach.reason in (DRAWN, SHORT_CODE) else ".")
