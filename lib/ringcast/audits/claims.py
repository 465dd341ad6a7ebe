"""The claims that need no site's data: where, what, our value, and the rule.

A claim's text may go on, after a semicolon, to say what our value measures.
"""

from collections.abc import Callable, Iterator
from math import floor
from typing import Any

import numpy as np
import pandas as pd

from ringcast.audits.rules import Rule, above, below, equal, gain, near
from ringcast.datasets.published import MODELS, A, B

Claims = Iterator[tuple[str, str, Any, Rule]]
Audits = Callable[..., pd.DataFrame]  # an audit's table, by its name and its index columns


def printed_in_a() -> Claims:
    """What paper A's own numbers settle."""
    three, four = A["table3"].set_index("model"), A["table4"].set_index("model")
    gcn, baselines = three.loc["gcn"], three.rmse.drop("gcn")
    for name, rmse in baselines.items():
        claim = f"Table 3 gives this cut in RMSE from {MODELS[name]}"
        yield "abstract", claim, 1 - gcn.rmse / rmse, above(A[f"rmse_reduction_{name}"])
    claim = "The text and Table 3 give the same errors; the GCN's RMSE in mm"
    yield "3.3", claim, gcn.rmse, near(10 * A["gcn_rmse_in_text_cm"], 0.051)
    spread = gcn.rmse / (1 - gcn.r2) ** 0.5
    claim = f"The baselines' R² are negative, at the test spread that the GCN implies, {spread:.2f}"
    yield "Table 3", claim, 1 - (baselines.min() / spread) ** 2, below(0, "<0")
    differing = int((three[["rmse", "mae"]] != four[["rmse", "mae"]]).sum(axis=None))
    claim = "Table 4 averages other test rings; its errors that differ from Table 3's, out of 6"
    yield "Table 4", claim, differing, above(1, "other blocks")

    sizes, rings = A["table2"].set_index("stage"), A["last_ring"] - A["first_ring"] + 1
    (nodes, inputs), edges = sizes.loc["input"], sizes.loc["edge list", "columns"]
    claim = "Nodes, given as an example; those left once rows without lags are dropped"
    yield "Table 2", claim, rings - A["lags"], equal(nodes)
    claim = "Inputs, given as an example; those left after PCA"
    yield "Table 2", claim, A["components"], equal(inputs)
    yield "Table 2", "Edges of a two-way chain of its nodes", 2 * (nodes - 1), equal(edges)
    links = sum(np.eye(nodes, k=k) for k in (-1, 0, 1))
    reach = np.count_nonzero(np.linalg.matrix_power(links, 3)[nodes // 2]) // 2
    yield "3.2", "Rings that three layers reach on each side", reach, equal(A["reach"])
    first = A["last_ring"] + 1 - round(0.2 * rings)
    yield "3.3", "First ring of the last 20%", first, equal(A["first_test_ring"])
    excess = A["gcn_late_validation_loss"][0] / A["gcn_final_training_loss"]
    claim = "Validation loss stays below training loss; their late ratio in section 3.3"
    yield "4", claim, excess, below(1, "<1")


def printed_in_b() -> Claims:
    """What paper B's own numbers settle."""
    yield "3", "Subsets of the 12 inputs", 2 ** len(B["inputs"]) - 1, equal(B["subsets"])
    one = B["table1"]
    share = one.evidence / one.evidence.sum()
    claim = "The best plausibility follows from the evidences"
    yield "Table 1", claim, share[0], near(one.plausibility[0], 0.001)
    claim = "The other nine follow from theirs; largest relative gap"
    yield "Table 1", claim, (share / one.plausibility - 1).abs().max(), below(0.05, 0)
    advance = sum(1 in inputs for inputs in one.inputs)
    yield "4.1", "Top-ten models in Table 1 that hold advance rate", advance, equal(0)
    removal = sum(bool({11, 12} & set(inputs)) for inputs in one.inputs[:4])
    yield "4.1", "Top-four models in Table 1 that hold soil removal", removal, equal(0)

    first, second = B["first_section"], B["second_section"]
    room = floor(first["length_m"] / B["rings_between_markers"] / B["ring_width_m"]) + 1
    claim = "The first section has room for its markers, 6 m apart"
    yield "2.2", claim, room, above(first["markers"])
    parts = B["new_section_training_markers"] + B["new_section_test_markers"]
    claim = "Training and test markers make up the second section"
    yield "4.3", claim, parts, equal(second["markers"])


def method_of_a(audit: Audits) -> Claims:
    """What the leakage audit settles."""
    moves = audit("A_one_reading", "variant")["moved_mm"]
    for variant, moved in moves.drop("leaks closed").items():
        measure = "mm that a ring's features move with 1 mm on its reading"
        claim = f"No leakage, as we read the text ({variant}); {measure}"
        yield "3.1, 3.2", claim, moved, below(1e-9, "no leakage")
    for where, part in (("3.1.2", "EMD"), ("3.1.4", "PCA"), ("3.2", "the graph")):
        row = audit("A_ablations", "drives", "model").loc["60 rougher rings", f"without {part}"]
        claim = f"Prediction gains from {part}; mm of RMSE gained, leaks closed and edges forward"
        yield where, claim, row.change_mm, gain(row.low_mm, row.high_mm)


def method_of_b(audit: Audits) -> Claims:
    """What the audit of BNGR settles."""
    found = audit("B_recovery", "noise_mm", "rows").loc[0, 120]
    claim = "BNGR finds the inputs that matter; share of drives of 120 rows with strong causes"
    yield "2.1.2", claim, found["BNGR"], above(0.9, "finds")
    claim = "BNGR filters out unrelated inputs; share of those drives with no other input chosen"
    yield "1", claim, found["BNGR names exactly them"], above(0.9, "filters out")
    r2 = audit("B_validation", "tables").loc["planted causes"]
    claim = "Irrelevant inputs spoil the prediction; median loss of test R²"
    yield "3", claim, r2["random split"] - r2["random split, all inputs"], above(0.05, "spoil")
    claim = "Eq. 16 approximates the evidence; median gap in its logarithm, with strong causes"
    gap = audit("B_laplace", "tables")["median_gap"]["planted causes"]
    yield "Eq. 16", claim, gap, below(0.5, "approximates")
