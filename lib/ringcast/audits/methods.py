"""The claims about a method itself, which data with a known truth can test."""

from collections.abc import Iterator

from ringcast.audits import leakage, results_b, tables
from ringcast.audits.arithmetic import Claim
from ringcast.audits.placing import share_of
from ringcast.audits.rules import below, gain, mostly, unsettled

PARTS = {
    "EMD": ("3.1.2", "The modes from EMD give a stronger basis for prediction."),
    "PCA": ("3.1.4", "PCA makes the prediction more robust."),
    "the graph": ("3.2", "Joining adjacent rings in a graph improves the prediction."),
}
PROTOCOLS = {
    "hindcast": "under the paper's protocol, as we read it",
    "forecast": "in a forecast with forward edges, which is our test and not the paper's",
}


# fmt: off
def of_a() -> Iterator[Claim]:
    """What the experiments on paper A's stand-ins settle."""
    moved = tables.read("A_one_reading").set_index("variant")["moved_mm"]
    for variant, reading in (("whole series", "on the whole series"),
                             ("training and test rings apart", "on training and test rings apart")):
        yield Claim("3.1, 3.2", "Fitting the preprocessing on the training rings avoids leakage.",
                    "mm that a test ring's features move with 1 mm on its own reading, if"
                    f" smoothing and EMD run {reading}. This judges our reading, and only the"
                    " authors' code could show what they ran",
                    moved[variant], below(1e-9, "no leakage"))
    for protocol, part, share, low, high, _ in leakage.gains(tables.read("A_ablations")).to_numpy():
        yield Claim(*PARTS[part], f"share of RMSE saved on the stand-ins, {PROTOCOLS[protocol]}",
                    share, gain(low, high))
    results = tables.read("A_results")
    singles = results[["gcn_rmse_mm", "lstm_rmse_mm", "xgboost_rmse_mm"]]
    claim = "The dynamic ensemble improves global robustness and local accuracy."
    share, low, high = leakage.saving(results["ensemble_rmse_mm"], singles.mean(axis=1))
    yield Claim("4", claim, "share of RMSE saved on the stand-ins, against its three models' mean"
                " RMSE", share, gain(low, high))
    share, low, high = leakage.saving(results["ensemble_rmse_mm"], results["gcn_rmse_mm"])
    yield Claim("4", claim, "share of RMSE saved on the stand-ins, against the GCN alone", share,
                unsettled("gains", f"the 95% interval is {low:.2f} to {high:.2f}, but the paper"
                          " names no rival, and notebook 15 tries a measured drive"))


def of_b() -> Iterator[Claim]:
    """What the experiments on paper B's stand-ins settle."""
    results = tables.read("B_results")
    alike = results_b.at_the_papers_noise(results)
    noise = "share of stand-ins, with 88 rows, 12 inputs and the paper's noise, on which"
    for where, claim, measure, hits, said in (
        ("2.1.2", "BNGR extracts the relevant inputs.",
         f"{noise} the best model holds all three causes", alike["all_planted"], "extracts"),
        ("1", "BNGR filters out unrelated inputs.",
         f"{noise} the best model holds no other input", alike["only_planted"], "filters out"),
        ("3", "Irrelevant inputs distort the distances and spoil the prediction.",
         f"{noise} all 12 give a lower test R² than the best model", alike["all_inputs_loss"] > 0,
         "spoil"),
        ("Eq. 16", "Equation 16 approximates the evidence.",
         "share of stand-ins on which it picks the same best model as the integral, of the top ten",
         results["eq16_same_winner"], "approximates"),
        ("3", "The choice of prior has no effect on the selection.",
         "share of stand-ins on which models with v1 above a tenth of its bound have under 1% of"
         " the plausibility", results["near_the_bound"] < 0.01, "no effect"),
    ):
        found = share_of(hits)
        yield Claim(where, claim, measure, found.share, mostly(found.low, found.high, said))
# fmt: on
