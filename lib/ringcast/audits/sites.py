"""What the papers say of their own sites, and whether a drive is one of them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ringcast.audits.rules import Rule, above, below, equal, near, unsettled, within_factor
from ringcast.datasets.published import MODELS, A, B
from ringcast.datasets.simulator import simulate_markers, simulate_rings
from ringcast.drive import Drive

# Where, what, the rule, the table in `figures/` that holds our value, and how to find it there.
Claims = Iterator[tuple[str, str, Rule, str, Callable[[pd.DataFrame], Any]]]


def is_authors(paper: str, drive: Drive) -> bool:
    """Whether a measured drive fits all that paper `A` or `B` prints about its own.

    For A that is a reading on each of rings 295-325, with a cutter-head series. For B it is 126
    readings and 12 inputs in the paper's order, the second spanning the printed cover.
    """
    rings = drive.surveyed()
    stand_in = (simulate_rings if paper == "A" else simulate_markers)().settlement
    if drive.simulated or len(rings) != len(stand_in) or np.allclose(rings.settlement, stand_in):
        return False
    if paper == "A":
        printed = list(range(A["first_ring"], A["last_ring"] + 1))
        return rings.cutter_head is not None and rings.position.tolist() == printed
    if rings.inputs.shape[1] != len(B["inputs"]):
        return False
    cover = rings.inputs.iloc[:, 1]
    return bool(np.allclose([cover.min(), cover.max()], B["first_section"]["cover_m"], atol=0.5))


def wuhan() -> Claims:
    """What paper A says of its drive."""
    pca, many = "pca_variance", A["components_for_95_percent"]
    rule = near(A["variance_two_components"], 0.05)
    yield "3.1.4", "Variance in two components", rule, pca, _cell("cumulative", 1)
    rule = near(A["variance_three_components"], 0.05)
    yield "3.1.4", "Variance in three components", rule, pca, _cell("cumulative", 2)
    claim, rule = "Components for 95% of the variance", above(many + 1, f">{many}")
    yield "3.1.4", claim, rule, pca, lambda t: int((t.cumulative < 0.95).sum() + 1)
    yield from _scores("Table 3", "Hold-out", A["table3"], "table3_scores")
    yield from _scores("Table 4", "Rolling-origin", A["table4"], "table4_rolling_origin")

    gcn, lstm = "gcn_losses", "lstm_losses"
    claim, rule = "The GCN's best epoch", near(A["gcn_best_epoch"], 50)
    yield "3.3", claim, rule, gcn, lambda t: int(t.epoch[t["validation loss"].idxmin()])
    first, usual = A["gcn_first_losses"], "-".join(map(str, A["lstm_validation_loss"]))
    for claim, said, table, value in (
        ("GCN's first training", first["training"], gcn, _cell("training loss")),
        ("GCN's first validation", first["validation"], gcn, _cell("validation loss")),
        ("GCN's least training", f"<{A['gcn_final_training_loss']}", gcn, _least("training loss")),
        ("GCN's least validation", A["gcn_validation_loss"], gcn, _least("validation loss")),
        ("LSTM's least training", A["lstm_final_training_loss"], lstm, _least("training loss")),
        ("LSTM's usual validation", usual, lstm, lambda t: t["validation loss"].median()),
    ):
        rule = unsettled(said, "the paper does not say how its target is scaled")
        yield "3.3", f"The {claim} loss", rule, table, value

    blend, rule = "ensemble_scores", below(A["largest_error_mm"])
    yield "abstract", "Largest test error (mm)", rule, blend, _cell("largest_error_mm")
    claim, weight = "The GCN's greatest weight on the test rings", A["gcn_weight"]
    yield "abstract", claim, above(weight, f">{weight}"), blend, _cell("gcn_weight_most")
    claim, key = "XGBoost's median weight on the training rings", "xgboost_training_weight"
    yield "3.3", claim, near(A[key], 0.1), blend, _cell(key)
    rule = near(A["band_coverage"], 1 / 6)
    yield "3.3", "Coverage of the 95% band, on six rings", rule, blend, _cell("coverage")
    rule = unsettled(A["accuracy"], "the paper does not define accuracy")
    yield "5", "Prediction accuracy is at least 90%", rule, blend, lambda _: ""


def _scores(where: str, split: str, printed: pd.DataFrame, ours: str) -> Claims:
    for row, model in enumerate(printed["model"].map(MODELS)):
        for score in ("rmse", "mae"):
            mm = 10 * printed[score][row]  # the table is headed mm, but the text's cm fits a level
            claim = f"{split} {score.upper()} of {model} (mm, reading the table as cm)"
            yield where, claim, near(mm, mm / 4), ours, _cell(f"{score}_mm", row)
            if f"{score}_sd" in printed:
                mm = 10 * printed[f"{score}_sd"][row]
                claim = f"Its deviation over the blocks ({score.upper()}, {model})"
                yield where, claim, near(mm, mm / 2), ours, _cell(f"{score}_sd_mm", row)
        rule = below(0, r2) if (r2 := printed["r2"][row]) == "<0" else near(r2, 0.1)
        yield where, f"{split} R² of {model}", rule, ours, _cell("r2", row)


def hangzhou(inputs: Iterable[str]) -> Claims:
    """What paper B says of its drive. `inputs` are the file's names for its x1 to x12."""
    number = {name: k for k, name in enumerate(inputs, 1)}

    def numbers(models: pd.DataFrame, row: int) -> list[int]:
        return sorted(number[name] for name in models.features.get(row, "").split("; ") if name)

    one, top = B["table1"], "table1_models"
    for row, rank in enumerate(("best", "second", "third")):
        claim = f"Inputs of the {rank} model"
        yield "Table 1", claim, equal(one.inputs[row]), top, partial(numbers, row=row)
    rule = near(one.plausibility[0], 0.1)
    yield "Table 1", "The best model's plausibility", rule, top, _cell("plausibility")
    for v in ("v1", "v2"):
        yield "Table 1", f"The best model's {v}", within_factor(one[v][0], 3), top, _cell(v)
    claim = "Its evidence; log10, reading the settlement as mm"
    rule = near(round(evidence := np.log10(one.evidence[0]), 1), 3, evidence)
    yield "Table 1", claim, rule, top, lambda t: t.log_evidence[0] / np.log(10)
    claim = "Top-ten models that hold advance rate"
    yield "4.1", claim, equal(0), top, lambda t: sum(1 in numbers(t, row) for row in t.index)

    scores = "validation_scores"
    for claim, key, tolerance, ours in (
        ("Training R² of the best model", "training_r2", 0.02, _cell("train_r2")),
        ("Its training RMSE, read as mm", "training_rmse", 0.5, _cell("train_rmse_mm")),
        ("Its test R²", "test_r2", 0.15, _cell("test_r2")),
        ("Test R² with all inputs", "test_r2_all_inputs", 0.15, _cell("test_r2", 3)),
    ):
        yield "3", claim, near(B[key], tolerance), scores, ours
    claim = "Test R² falls from the first model to the third"
    yield "3", claim, equal(True), scores, lambda t: t.test_r2[:3].is_monotonic_decreasing
    claim = "The errors' deviation grows with the rank, and is largest with all inputs"
    yield "3", claim, equal(True), scores, lambda t: t.test_error_sd_mm[:4].is_monotonic_increasing
    claim, rule = "Inputs in order of sensitivity", equal(B["sensitivity_order"])
    yield "4.2", claim, rule, "sensitivity", lambda t: [number[name] for name in t.input]


def _cell(column: str, row: int = 0) -> Callable[[pd.DataFrame], Any]:
    return lambda table: table[column].get(row)


def _least(column: str) -> Callable[[pd.DataFrame], Any]:
    return lambda table: table[column].min()
