"""What the papers report of their own sites, and which of our results answers each claim."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ringcast.audits.rules import Rule, above, below, equal, near, unsettled, within_factor
from ringcast.datasets.published import MODELS, A, B, named
from ringcast.drive import Drive
from ringcast.errors import InputError

ACCEPTED_ON = "The stand-ins were accepted on this fact."
PLANTED = "These three inputs were planted as the causes."
IN_CENTIMETRES = (
    "The text gives no unit. Table 1's likelihood implies errors about a tenth of those behind its"
    " test R², so we read that table in cm. Read in mm, no stand-in comes near it."
)
TEXT_UNIT = "Table 3 is headed mm, but the text says cm. We read cm, and give the value here in mm."
GUESSED_BLOCKS = "The paper gives no block size. Ours, of four rings, is a guess that matters."
ON_OUR_READING = "This turns on open choices, such as the smoothing's width (notebook 5)."
SHORT = {"gcn": "GCN", "lstm": "LSTM", "xgboost": "XGBoost"}
SCORES = {"rmse": "RMSE", "mae": "MAE"}


@dataclass(frozen=True)
class SiteClaim:
    """A result that a paper reports for its site.

    Attributes:
        notebook: The notebook that reproduces it.
        where: Its section or table in the paper.
        claim: The result, as a sentence.
        measure: What we measure for it, short enough to label a figure.
        rule: What the authors' data would have to give.
        column: Its column in the results, if we measure it.
        placed: Whether the stand-ins can say anything of it.
        note: Why they cannot, or what to bear in mind.
    """

    notebook: str
    where: str
    claim: str
    measure: str
    rule: Rule
    column: str = ""
    placed: bool = True
    note: str = ""


def require_authors(paper: str, drive: Drive) -> None:
    """Refuse a drive that is given as the authors' but is not what paper `A` or `B` describes."""
    rings, first = drive.surveyed(), B["first_section"]
    if drive.simulated:
        raise InputError(f"--authors-data: {drive.name} is labelled as simulated.")
    if paper == "A":
        printed = list(range(A["first_ring"], A["last_ring"] + 1))
        fits = rings.cutter_head is not None and rings.position.tolist() == printed
        needs = f"surface and cutter-head readings on each of rings {printed[0]}-{printed[-1]}"
    else:
        fits = rings.inputs.shape == (first["markers"], len(B["inputs"])) and np.allclose(
            rings.inputs.iloc[:, 1].agg(["min", "max"]), first["cover_m"], atol=0.5
        )
        needs = f"{first['markers']} readings and the 12 inputs in its order, with cover second"
    if not fits:
        raise InputError(f"--authors-data: paper {paper} has {needs}, and {drive.name} does not.")


def wuhan() -> list[SiteClaim]:
    """What paper A reports of its drive."""
    return [*_hold_out(), *_rolling_origin(), *_ensemble(), *_losses(), *_features()]


# fmt: off
def _hold_out() -> Iterator[SiteClaim]:
    table = A["table3"].set_index("model")
    r2 = table.r2["gcn"]
    yield SiteClaim("05", "Table 3", f"GCN-SSPM reaches an R² of {r2} on the last 20% of rings.",
                    "GCN R², against the smoothed series", near(r2, 0.1), "gcn_r2",
                    note=ON_OUR_READING)
    yield SiteClaim("05", "Figure 9", f"GCN-SSPM tracks the measurements, with an R² of {r2}.",
                    "GCN R², against the readings", near(r2, 0.1), "gcn_r2_readings",
                    note="The paper does not say which series Table 3 is scored against.")
    yield SiteClaim("06", "4", "GCN-SSPM is more accurate than both baselines.",
                    "cut in RMSE from the better baseline", above(0, ">0"), "least_cut")
    for model in ("lstm", "xgboost"):
        cut = A[f"rmse_reduction_{model}"]
        claim = f"GCN-SSPM reduces RMSE by over {cut:.0%} compared with {MODELS[model]}."
        yield SiteClaim("06", "abstract", claim, f"cut in RMSE from {SHORT[model]}",
                        above(cut, f">{cut:g}"), f"cut_{model}", note=ON_OUR_READING)
    for model, row in table.iterrows():
        for score, name in SCORES.items():
            mm = round(10 * row[score], 2)  # the table is headed mm, but the text's cm fits a level
            claim = f"The hold-out {name} of {MODELS[model]} is {row[score]} cm."
            yield SiteClaim("06", "Table 3", claim, f"{SHORT[model]} {name} (mm)",
                            near(mm, mm / 4), f"{model}_{score}_mm", note=TEXT_UNIT)
        if model != "gcn":
            yield SiteClaim("06", "Table 3", f"The hold-out R² of {MODELS[model]} is negative.",
                            f"{SHORT[model]} R²", below(0, "<0"), f"{model}_r2")


def _rolling_origin() -> Iterator[SiteClaim]:
    for model, row in A["table4"].set_index("model").iterrows():
        start, column = f"Over rolling origins, {MODELS[model]}'s", f"rolling_{model}"
        for score, name in SCORES.items():
            mm, sd = round(10 * row[score], 2), round(10 * row[f"{score}_sd"], 2)
            label = f"rolling {SHORT[model]} {name}"
            yield SiteClaim("06", "Table 4", f"{start} mean {name} is {row[score]} cm.",
                            f"{label} (mm)", near(mm, mm / 4), f"{column}_{score}_mm",
                            note=f"{TEXT_UNIT} {GUESSED_BLOCKS}")
            yield SiteClaim("06", "Table 4", f"{start} {name} varies by {row[f'{score}_sd']} cm.",
                            f"{label}, SD (mm)", near(sd, sd / 2), f"{column}_{score}_mm_sd",
                            note=f"{TEXT_UNIT} {GUESSED_BLOCKS}")
        said, rule = ("negative", below(0, "<0")) if model != "gcn" else (row.r2, near(row.r2, 0.1))
        yield SiteClaim("06", "Table 4", f"{start} mean R² is {said}.",
                        f"rolling {SHORT[model]} R²", rule, f"{column}_r2", note=GUESSED_BLOCKS)
        if model == "gcn":
            yield SiteClaim("06", "Table 4", f"{start} R² varies by {row.r2_sd}.",
                            "rolling GCN R², SD", near(row.r2_sd, 0.1), f"{column}_r2_sd",
                            note=GUESSED_BLOCKS)


def _ensemble() -> Iterator[SiteClaim]:
    error, weight = A["largest_error_mm"], A["gcn_weight"]
    yield SiteClaim("07", "abstract", f"The prediction error stays within ±{error} mm.",
                    "ensemble's largest test error (mm)", below(error, f"≤{error}"),
                    "largest_error_mm", note="The paper names no model here; we take the ensemble.")
    yield SiteClaim("07", "abstract",
                    f"The ensemble gives GCN-SSPM over {weight:.0%} of the weight where the ground"
                    " is sensitive to disturbance.",
                    "GCN's greatest test weight", above(weight, f">{weight}"), "gcn_weight_most")
    yield SiteClaim("07", "3.3", "XGBoost's weight approaches 1 on most training rings.",
                    "XGBoost's median training weight",
                    above(A["xgboost_training_weight"] - 0.1, "near 1"), "xgboost_training_weight")
    yield SiteClaim("07", "3.3", "The 95% interval covers close to 95% of the values.",
                    "coverage of the six test rings", above(5 / 6 - 0.01, "near 0.95"), "coverage")
    yield SiteClaim("07", "5", "The prediction accuracy is at least 90%.", "",
                    unsettled(A["accuracy"], "the paper does not define accuracy"), placed=False,
                    note="There is nothing to measure.")


def _losses() -> Iterator[SiteClaim]:
    first, start = A["gcn_first_losses"], "GCN-SSPM's"
    for claim, measure, loss, column in (
        ("training loss starts at", "first training loss", first["training"],
         "first_training_loss"),
        ("validation loss starts at", "first validation loss", first["validation"],
         "first_validation_loss"),
        ("training loss falls, within 50 epochs, to", "training loss at epoch 50",
         A["gcn_training_loss_at_50"], "training_loss_at_50"),
        ("validation loss falls, within 100 epochs, to about", "validation loss by epoch 100",
         A["gcn_validation_loss"], "validation_loss_by_100"),
    ):
        yield SiteClaim("05", "3.3", f"{start} {claim} {loss}.", f"GCN {measure}",
                        within_factor(loss, 2), f"gcn_{column}")
    least, epoch = A["gcn_final_training_loss"], A["gcn_best_epoch"]
    yield SiteClaim("05", "3.3", f"{start} training loss declines to below {least}.",
                    "GCN least training loss", below(least, f"<{least}"), "gcn_least_training_loss")
    yield SiteClaim("05", "3.3", f"{start} validation loss is least at around epoch {epoch}.",
                    "GCN best epoch", near(epoch, 50), "gcn_best_epoch")

    start, loss = f"{MODELS['lstm']}'s", A["lstm_first_training_loss"]
    yield SiteClaim("06", "3.3", f"{start} training loss starts at about {loss}.",
                    "LSTM first training loss", within_factor(loss, 2), "lstm_first_training_loss")
    low, high = A["lstm_validation_loss"]
    yield SiteClaim("06", "3.3", f"{start} validation loss stays between {low} and {high}.",
                    "LSTM median validation loss",
                    within_factor((low + high) / 2, 2, f"{low}-{high}"),
                    "lstm_usual_validation_loss")
    yield SiteClaim("06", "3.3", f"{start} training loss converges to the order of 0.0001.", "",
                    unsettled(A["lstm_final_training_loss"], "our runs stop before they converge"),
                    placed=False, note="The baseline stops early on the stand-ins.")


def _features() -> Iterator[SiteClaim]:
    yield SiteClaim("04", "3.3", "Three lags are the optimal choice.",
                    "best RMSE with 1, 2 or 4 lags, over 3's", above(1, "≥1"), "other_lags_ratio")
    yield SiteClaim("04", "3.1.4", "Prediction does not improve beyond three components.",
                    "RMSE with 95% of variance, over 3's", above(1, "≥1"), "more_components_ratio")
    yield SiteClaim("04", "3.1.5", "Dropping incomplete rows does not materially affect results.",
                    "change in RMSE if rows are kept", below(0.25, "small"), "all_rows_change")
    for count in ("two", "three"):
        share = A[f"variance_{count}_components"]
        claim = f"The first {count} components explain about {share:.0%} of the variance."
        yield SiteClaim("04", "3.1.4", claim, f"variance in {count} components", near(share, 0.05),
                        f"{count}_components", placed=False, note=ACCEPTED_ON)
    many = A["components_for_95_percent"]
    yield SiteClaim("04", "3.1.4", "Explaining 95% of the variance takes more than six components.",
                    "components for 95%", above(many + 1, f">{many}"), "components_for_95",
                    placed=False, note=ACCEPTED_ON)


def hangzhou() -> list[SiteClaim]:
    """What paper B reports of its two sections."""
    return [*_selection(), *_validation()]


def _selection() -> Iterator[SiteClaim]:
    table = B["table1"]
    best = table.iloc[0]
    yield SiteClaim("08", "Table 1", "The most plausible model holds cover depth, pitching angle"
                    " and rolling angle.", "inputs of the best model", equal(named(best.inputs)),
                    "model_1", note=PLANTED)
    for rank, place in ((2, "second"), (3, "third")):
        inputs = named(table.inputs[rank - 1])
        yield SiteClaim("08", "Table 1", f"The {place} model holds {inputs}.",
                        f"inputs of the {place} model", equal(inputs), f"model_{rank}",
                        placed=False, note="The stand-ins give the extra inputs no effect.")
    yield SiteClaim("08", "4.1", "The second and third models add inputs to those of the best.",
                    "next two models extend the best", equal(True), "runners_up_extend")
    yield SiteClaim("08", "Table 1", f"The best model's plausibility is {best.plausibility}.",
                    "plausibility", near(best.plausibility, 0.1), "plausibility")
    yield SiteClaim("08", "Table 1", f"The best model's smoothing scale factor is {best.v1:g}.",
                    "smoothing scale v1", within_factor(best.v1, 3), "v1")
    yield SiteClaim("08", "Table 1", f"The best model's error scale factor is {best.v2:g}.",
                    "error scale v2 (cm²)", within_factor(best.v2, 3), "v2", note=IN_CENTIMETRES)
    for name in ("likelihood", "evidence"):
        yield SiteClaim("08", "Table 1", f"The best model's {name} is {best[name]:g}.",
                        f"log10 of the {name}", near(round(np.log10(best[name]), 1), 3),
                        f"log10_{name}", note=IN_CENTIMETRES)
    yield SiteClaim("08", "4.1", "Advance rate is in none of the top ten models.",
                    "top-ten models with advance rate", equal(0), "with_advance_rate")
    yield SiteClaim("08", "4.1", "Soil removal is in none of the top four models.",
                    "top-four models with soil removal", equal(0), "with_soil_removal")


def _validation() -> Iterator[SiteClaim]:
    for claim, measure, key, tolerance, column in (
        ("The best model's training R²", "training R²", "training_r2", 0.02, "train_r2"),
        ("The best model's training RMSE", "training RMSE (mm)", "training_rmse", 0.5,
         "train_rmse_mm"),
        ("The best model's test R²", "test R²", "test_r2", 0.15, "test_r2"),
        ("With all 12 inputs, the test R²", "test R² with all inputs", "test_r2_all_inputs", 0.15,
         "all_inputs_test_r2"),
    ):
        yield SiteClaim("09", "3", f"{claim} is {B[key]}.", measure, near(B[key], tolerance),
                        column)
    yield SiteClaim("09", "3", "R² diminishes from the first model to the third.",
                    "test R² falls with rank", equal(True), "r2_falls")
    yield SiteClaim("09", "3", "The errors' standard deviation grows with the model's rank, and"
                    " is largest with all inputs.", "errors grow with rank", equal(True),
                    "errors_grow")
    yield SiteClaim("10", "4.2", "Settlement is most sensitive to cover depth, then to pitching"
                    " angle, then to rolling angle.", "order of sensitivity",
                    equal(named(B["sensitivity_order"])), "sensitivity_order", placed=False,
                    note="The simulator draws the three causes' strengths at random.")
    note = "The paper prints no score, so the threshold is ours."
    yield SiteClaim("11", "4.3", "At the start of the new section, which is trained on, the"
                    " estimates are almost identical to the measurements.",
                    "R² at the new section's start", above(0.9, "almost identical"), "new_start_r2",
                    note=note)
    yield SiteClaim("11", "4.3", "On the rest of the new section, the estimates approximate the"
                    " measurements.", "R² at the new section's end", above(0, "approximates"),
                    "new_end_r2", note=note)
# fmt: on
