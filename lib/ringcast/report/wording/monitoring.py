"""The sentences and the short tables of `monitor`."""

from typing import Any

import numpy as np
import pandas as pd

from ringcast.monitoring import alerts, movement, replay
from ringcast.monitoring.monitor import Monitoring
from ringcast.phrases import show, some
from ringcast.report.wording import breaches
from ringcast.report.wording.cautions import cautions_for
from ringcast.report.wording.numbers import chance


def alarms(result: Monitoring) -> list[str]:
    """The line on passed limits, which comes before all else; no line if none was passed."""
    return breaches.passed(result.breaches, result.site)


def verdict(result: Monitoring) -> str:
    """The colour, and the markers that give it, each under the first heading that fits."""
    table, ahead = result.markers.set_index("marker"), result.options["ahead"]
    to_come = table["days_to_limit"].fillna(np.inf)
    groups = {
        "Breaking away": table["status"] == movement.BREAKING_AWAY,
        "Past a limit": to_come == 0,
        "Over the rate limit": table["reason"].str.contains(alerts.FAST),
        f"Likely to pass a limit within {alerts.SOON_DAYS} days": to_come.between(
            1, alerts.SOON_DAYS
        ),
        "To check": table["status"] == movement.CHECK,
        f"May pass a limit within {ahead} days": (to_come > alerts.SOON_DAYS)
        & (table["p_beyond_limits"] >= alerts.AMBER_CHANCE),
    }
    heading = pd.Series(np.select([*groups.values()], [*groups], ""), table.index)
    named = {what: table.index[heading == what] for what in groups}
    found = [f"{what}: {some(names)}." for what, names in named.items() if len(names)]
    has_limits = table["p_beyond_limits"].notna()
    if not found:
        near = f", or is likely to pass a limit within {ahead} days" * bool(has_limits.any())
        found = [f"No marker is seen to break away{near}."]
    if not has_limits.any():
        found.append("No limits were given, so no reading was held against one.")
    elif not has_limits.all():
        found.append(f"No limit was given for {some(table.index[~has_limits])}.")
    return " ".join([f"{result.verdict.upper()}.", *found])


def survey(result: Monitoring) -> str:
    """The date, the face and the count of markers."""
    site, model = result.site, result.model
    now, count = model.records_.now, len(result.markers)
    face = "The face's position is not known."
    if model.face_:
        how = ", if it has kept its pace since it was last given" * bool(model.face_.day[-1] < -1)
        how = ", judging by the markers" if model.face_.inferred else how
        face = f"The face is at {site.kind} {result.face:.0f}{how}."
    when = "The survey has no date." if now is None else f"Latest survey: {_day(now)}."
    return f"{when} {face} Markers: {count:,}. Downward is {site.down}."


def urgent(result: Monitoring) -> list[str]:
    """For another command's summary: a line on the worst marker that is about to do harm."""
    table = result.markers
    soon = table["days_to_limit"].between(1, alerts.SOON_DAYS)
    rows = table[soon | (table["status"] == movement.BREAKING_AWAY)]
    if rows.empty:
        return []
    others = f" Also {some(rows['marker'][1:])}." * (len(rows) > 1)
    return [
        f"WARNING: {_about(rows.iloc[0], result)}{others} `ringcast monitor` shows every marker."
    ]


def worst(result: Monitoring) -> str:
    """The first marker, with its values."""
    return f"Worst: {_about(result.markers.iloc[0], result)}"


def _about(row: pd.Series, result: Monitoring) -> str:
    options = result.options
    reads = "has no reading" if pd.isna(row.settlement_mm) else f"reads {row.settlement_mm:.1f} mm"
    text = f"{row.marker} {reads}" + f", and {row.reason}" * bool(row.reason)
    text += (
        f". In {options['ahead']} days: {row.forecast_mm:.1f} mm ({options['level']:.0%} band"
        f" {row.lower_mm:.1f} to {row.upper_mm:.1f} mm)."
    )
    if row.days_to_limit > 0:
        days = f"{row.days_to_limit:.0f} day{'s' * bool(row.days_to_limit > 1)}"
        text += f" It is likely to pass its limit in {days}."
    return text


def changes(result: Monitoring) -> str:
    """What is different from the survey before."""
    if not (before := result.before):
        return "There is no earlier survey to compare with."
    now, then = (each.markers.set_index("marker") for each in (result, before))
    then = then.reindex(now.index)
    found = [f"On {_day(before.model.records_.now)} the verdict was {before.verdict}."]
    if (advance := abs(result.face - before.face)) >= 0:
        unit = {"ring": " rings", "chainage": " m"}.get(result.site.kind, "")
        found.append(f"The face has since gone on by {advance:.0f}{unit}.")
    moved = (now["settlement_mm"] - then["settlement_mm"]).dropna()
    if moved.any():
        most = moved.abs().idxmax()
        found.append(f"The largest change since is {moved[most]:+.1f} mm, at {most}.")
    for colour in (alerts.RED, alerts.AMBER, alerts.GREEN):
        was = then["alert"].fillna(alerts.GREEN)
        if len(turned := now.index[(now["alert"] == colour) & (was != colour)]):
            found.append(f"Turned {colour}: {some(turned)}.")
    return " ".join(found)


def record(result: Monitoring) -> str:
    """How earlier forecasts fared."""
    past, level = result.replayed, result.options["level"]
    if past.empty:
        return "There are too few surveys to check earlier forecasts, so the bands are untested."
    whole = replay.score(past.assign(within_days=0, near_face=False)).iloc[0]
    text = (
        f"Over {whole.n:,} forecasts that could have been made on earlier mornings, the mean error"
        f" was {whole.error_mm:.2f} mm; repeating the last reading gave {whole.last_error_mm:.2f}"
        f" mm. The {level:.0%} band held {whole.coverage:.0%} of the readings."
    )
    cautions = cautions_for(whole.error_mm >= whole.last_error_mm, whole.coverage, level)
    return " ".join([text, *cautions])


def facts(result: Monitoring) -> dict[str, str]:
    """What was read and what was made of it, by topic."""
    site, shared = result.site, result.model.shared_
    counts = site.readings["status"].value_counts().items()
    found = {"Readings": ", ".join(f"{count:,} {status}" for status, count in counts)}
    if shared.common_mm_:
        found["Survey noise"] = (
            f"{shared.noise_mm_:.2f} mm a reading, and {shared.common_mm_:.2f} mm common to a day"
        )
    if shared.has_earlier_tunnel:
        found["Troughs"] = "this drive's alone: what markers read before the face came is taken off"
    return found | ({"Notes": notes} if (notes := " ".join([*site.notes, *site.doubts])) else {})


def marker_table(result: Monitoring) -> pd.DataFrame:
    """The markers as the report shows them."""
    table, ahead = result.markers, result.options["ahead"]
    days = _fixed(table["days_to_limit"], 0).replace({"": f"over {ahead}", "0": "passed"})
    shown = {
        "marker": table["marker"],
        result.site.kind: table["position"],
        "status": table["status"],
        "reads (mm)": _fixed(table["settlement_mm"]),
        "mm a day": _fixed(table["rate_mm_day"]),
        f"in {ahead} days": _fixed(table["forecast_mm"]),
        "band": _fixed(table["lower_mm"]) + " to " + _fixed(table["upper_mm"]),
        "chance past limit": table["p_beyond_limits"].dropna().map(chance),
        "days to limit": days.where(table["p_beyond_limits"].notna()),
    }
    return pd.DataFrame(shown).dropna(axis=1, how="all")


def section_table(result: Monitoring, positions: pd.Series) -> pd.DataFrame:
    """The troughs at some positions, each value with half the width of its band."""
    table = result.sections[result.sections["position"].isin(positions)]

    def value(name: str, decimals: int, times: float = 1) -> pd.Series:
        reach = times * (table[f"{name}_upper"] - table[name]).dropna()
        return _fixed(times * table[name].dropna(), decimals) + " ± " + _fixed(reach, decimals)

    shown = {
        result.site.kind: table["position"],
        "deepest (mm)": value("deepest_mm", 1),
        "centre (m)": value("centre_m", 1),
        "width i (m)": value("width_m", 1),
        "steepest slope (mm/m)": value("steepest_slope", 2, 1000),
        "volume loss (%)": value("volume_loss_pct", 2),
    }
    return pd.DataFrame(shown).dropna(axis=1, how="all")


def record_table(result: Monitoring) -> pd.DataFrame:
    """The scores of earlier forecasts, by how far ahead they looked."""
    scores = replay.score(result.replayed)
    scores = scores.sort_values(["near_face", "within_days"], ascending=[False, True])
    others = "others" if scores["near_face"].any() else "all"
    shown = {
        "markers": np.where(scores["near_face"], f"within {replay.NEAR_M} m of the face", others),
        "up to (days)": scores["within_days"],
        "forecasts": scores["n"],
        "mean error (mm)": _fixed(scores["error_mm"], 2),
        "last reading's (mm)": _fixed(scores["last_error_mm"], 2),
        "inside the band": scores["coverage"].map("{:.0%}".format),
    }
    return pd.DataFrame(shown)


def _fixed(values: pd.Series, decimals: int = 1) -> pd.Series:
    return values.map(lambda x: "" if pd.isna(x) else f"{x:z.{decimals}f}").astype(object)


def _day(time: Any) -> str:
    return show(time) if isinstance(time, pd.Timestamp) else f"day {show(time)}"
