"""The sentences of `select`."""

from ringcast.selection.result import Selection


def selection_answer(result: Selection) -> list[str]:
    """Which inputs go with the settlement, as sentences."""
    table, count = result.inputs, result.drive.settlement.count()
    chosen = table[table["selected"]]
    if chosen.empty:
        return [
            f"The data supports no input. In these {count} readings, none goes with the settlement"
            " by more than chance and drift along the drive would explain."
        ]
    leaders = chosen[chosen["input"].isin(result.curves)]
    named = [f"{row.input} ({row.sensitivity_pct:.0f}%)" for row in leaders.itertuples()]
    lines = [
        "These inputs go with the settlement, with their share of the response:"
        f" {', '.join(named)}."
    ]
    lines += [
        f"These move almost as one, and cannot be told apart: {g}." for g in leaders["group"] if g
    ]
    pairs = [term for term in result.found if len(term) == 2 and set(term) <= set(result.curves)]
    lines += [
        f"{a} and {b} act together, which curves for one input at a time understate."
        for a, b in pairs
    ]
    if len(doubtful := leaders["input"][leaders["verdict"] != "selected"]):
        lines.append(
            "Of those, these may only share a slow drift with the settlement:"
            f" {', '.join(doubtful)}."
        )
    if len(drifting := table["input"][table["verdict"] == "cannot be told from drift"]):
        lines.append(
            f"These fit too, but no better than the position alone does: {', '.join(drifting)}."
        )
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
