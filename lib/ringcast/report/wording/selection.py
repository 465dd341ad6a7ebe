"""The sentences of `select`."""

from ringcast.selection.result import LIKE_DRIFT, Selection

MOST_NAMED = 5


def selection_answer(result: Selection) -> list[str]:
    """Which inputs go with the settlement, as sentences."""
    table = result.inputs
    lines = _selected(result) or [
        f"The data supports no input. In these {result.drive.settlement.count()} readings, none"
        " goes with the settlement by more than chance and drift along the drive would explain."
    ]
    if drifting := table["input"][table["verdict"] == LIKE_DRIFT].tolist():
        more = f" and {len(drifting) - MOST_NAMED} more" if len(drifting) > MOST_NAMED else ""
        lines.append(
            "These follow the settlement too, but no better than a drift in the ground would, so"
            f" this drive cannot show whether they matter:"
            f" {', '.join(drifting[:MOST_NAMED])}{more}."
        )
    return lines


def _selected(result: Selection) -> list[str]:
    leaders = result.inputs[result.inputs["input"].isin(result.curves)]
    if leaders.empty:
        return []
    named = [f"{row.input} ({row.sensitivity_pct:.0f}%)" for row in leaders.itertuples()]
    lines = [
        "These inputs go with the settlement, with their share of the response:"
        f" {', '.join(named)}."
    ]
    if lagged := leaders["input"][leaders["mean_lag"] >= 0.5].tolist():
        lines.append(f"These act through the rings before a reading too: {', '.join(lagged)}.")
    for group in filter(None, leaders["group"]):
        lines.append(f"These move almost as one, and cannot be told apart: {group}.")
    for term in result.found:
        if len(term.inputs) == 2:
            pair = " and ".join(term.inputs)
            lines.append(f"{pair} act together, which curves for one input at a time understate.")
    return lines


def selection_record(result: Selection) -> str:
    """How well the inputs predict parts of the drive that they have not seen."""
    own, mean, nearest = result.validation["rmse_mm"]
    text = (
        "On blocks of the drive that were left out, the inputs predict the settlement with an RMSE"
        f" of {own:.2f} mm. The mean gives {mean:.2f} mm, and the nearest reading outside the"
        f" block {nearest:.2f} mm."
    )
    if own >= min(mean, nearest):
        return f"{text} So the inputs do not help to predict it elsewhere on the drive."
    return text
