"""Hold each marker against its limits, and put the worst first."""

import numpy as np
import pandas as pd

from ringcast.limits import Limits, excesses
from ringcast.monitoring import movement
from ringcast.monitoring.records import days_since
from ringcast.site import Site

RED, AMBER, GREEN = "red", "amber", "green"
PAST_LIMIT, TOO_FAST = "past limit", "too fast"
FAST = "is over the rate limit"
SOON_DAYS = 3  # a limit that is likely to be passed by then is red
AMBER_CHANCE = 0.2
LEAST_RATE_DAYS = 0.75  # over less, noise would pass for a rate


def bounds(site: Site, limits: Limits | None) -> pd.DataFrame:
    """By marker, the `lower` and `upper` limit: those given, or the file's if they are tighter."""
    stated = site.readings.groupby("marker")[["limit_mm", "heave_limit_mm"]].last()
    sides = {}
    for name, sign in (("lower", -1.0), ("upper", 1.0)):
        trial = stated.reindex(site.markers.index).reset_index().assign(settlement_mm=sign)
        held = excesses(Site(site.markers, trial, stated_down=site.down), limits)  # type: ignore[arg-type]
        sides[name] = held.set_index("marker")["limit_mm"].fillna(sign * np.inf)
    return pd.DataFrame(sides).reindex(site.markers.index)


def latest(site: Site) -> pd.DataFrame:
    """By marker: its latest `date`, `settlement_mm`, `rate_mm_day`, and why it is in `doubt`.

    The rate is the change since the reading of a day or more before, or else as the file states.
    A marker that has a doubtful reading beside a measured one on that day keeps the measured one.
    """
    read = site.credible.assign(day=days_since(site.credible["time"], site.credible["time"].max()))
    read = read.fillna({"day": 0}).assign(doubt=~read.index.isin(site.measured.index))
    read = read.sort_values(["day", "doubt"], ascending=[True, False], kind="stable")
    last = read.drop_duplicates("marker", keep="last").set_index("marker")
    earlier = read[
        ~read["doubt"] & (read["day"] <= read["marker"].map(last["day"]) - LEAST_RATE_DAYS)
    ]
    before = earlier.drop_duplicates("marker", keep="last").set_index("marker")
    rate = (last["settlement_mm"] - before["settlement_mm"]) / (last["day"] - before["day"])
    table = {
        "date": last["time"],
        "settlement_mm": last["settlement_mm"],
        "rate_mm_day": rate.fillna(last["rate_mm_day"]).round(6),
        "rate_limit": read.groupby("marker")["rate_limit_mm_day"].last().abs().replace(0, np.nan),
        "doubt": last["reason"].where(last["doubt"]),
    }
    return pd.DataFrame(table).reindex(site.markers.index)


def ranked(table: pd.DataFrame, breaches: pd.DataFrame, down: int) -> pd.DataFrame:
    """The markers with a final `status`, `reason` and `alert`, worst first.

    Parameters:
        table: By marker, the columns of `bounds`, `latest` and `movement`, and the forecast.
        breaches: As `ringcast.limits.breaches` gives them.
        down: The sign of settlement.
    """
    now = table["settlement_mm"]
    excess = np.fmax(table["lower"] - now, now - table["upper"]).where(now != 0)
    worst = breaches.drop_duplicates("marker").set_index("marker").reindex(table.index)
    # A reading in another column, or a doubtful one, may be the one that is past the limit.
    is_past = (excess >= 0) | (worst["excess_mm"].notna() & ~(worst["time"] < table["date"]))
    is_fast = table["rate_mm_day"].abs() >= table["rate_limit"]
    breaks = table["status"] == movement.BREAKING_AWAY
    is_unseen = ~breaks & (
        table["date"] < table["date"].where(breaks).groupby(table["position"]).transform("max")
    )
    # Its forecast knows nothing of that, so a small chance would reassure without grounds.
    chance = table["p_beyond_limits"].mask(is_unseen & (table["p_beyond_limits"] < 0.5))
    reasons = pd.DataFrame(
        {
            "past": np.where(is_past, "has passed its limit", ""),
            "fast": np.where(is_fast, FAST, ""),
            "moved": table["reason"],
            "doubt": ("has a doubtful latest reading: " + table["doubt"].dropna().astype(str)),
            "unseen": np.where(is_unseen, "was not read while its section broke away", ""),
            "once": np.where(worst["excess_mm"].notna() & ~is_past, "once read past its limit", ""),
        },
        table.index,
    ).fillna("")
    to_check = (reasons[["moved", "doubt", "unseen", "once"]] != "").any(axis=1)
    is_soon = table["days_to_limit"] <= SOON_DAYS
    tiers = [breaks, is_past, is_soon, is_fast, to_check, table["p_beyond_limits"] >= AMBER_CHANCE]
    table = table.assign(
        status=np.select(
            [breaks, is_past, is_fast, to_check],
            [movement.BREAKING_AWAY, PAST_LIMIT, TOO_FAST, movement.CHECK],
            table["status"],
        ),
        reason=["; ".join(filter(None, row)) for row in reasons.to_numpy()],
        alert=np.select(tiers, [RED] * 4 + [AMBER] * 2, GREEN),
        p_beyond_limits=chance.mask(is_past, 1.0),
        days_to_limit=table["days_to_limit"].mask(is_past, 0),
    )
    order = pd.DataFrame(
        {
            "tier": np.select(tiers, range(len(tiers)), len(tiers)),
            "days": table["days_to_limit"],
            "speed": -table["rate_mm_day"].abs().where(breaks),
            "excess": -excess.where(is_past),
            "chance": -table["p_beyond_limits"].where(table["alert"] != GREEN),
            "depth": -down * table["forecast_mm"],
        }
    )
    return table.loc[order.sort_values([*order], kind="stable").index]
