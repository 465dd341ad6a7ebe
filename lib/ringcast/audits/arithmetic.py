"""The claims that the papers' own printed numbers can settle."""

from collections.abc import Iterator
from math import floor
from typing import Any, NamedTuple

import numpy as np

from ringcast.audits.rules import Rule, above, below, equal, near, unsettled
from ringcast.datasets.published import MODELS, A, B


class Claim(NamedTuple):
    """Where a paper says it, the sentence, what we measure, our value, and the test of that."""

    where: str
    claim: str
    measure: str
    ours: Any
    rule: Rule


def of_a() -> list[Claim]:
    """Paper A's numbers, set against each other."""
    return [*_scores(), *_sizes(), *_losses()]


# fmt: off
def _scores() -> Iterator[Claim]:
    three, four = A["table3"].set_index("model"), A["table4"].set_index("model")
    gcn, baselines = three.loc["gcn"], three.rmse.drop("gcn")
    for name, rmse in baselines.items():
        cut = A[f"rmse_reduction_{name}"]
        yield Claim("abstract", f"Table 3 shows an RMSE over {cut:.0%} below {MODELS[name]}'s.",
                    "the cut that Table 3 gives", 1 - gcn.rmse / rmse, above(cut))
    text_cm = A["gcn_rmse_in_text_cm"]
    yield Claim("3.3", f"GCN-SSPM's RMSE is {text_cm} cm in the text and {gcn.rmse} mm in Table 3.",
                "Table 3's value in mm, against the text's; its heading may be a slip for cm",
                gcn.rmse, near(10 * text_cm, 0.051))
    spread = gcn.rmse / (1 - gcn.r2) ** 0.5
    yield Claim("Table 3", "Both baselines have a negative R².",
                f"the better one's, at the spread of {spread:.2f} that the GCN's row implies",
                1 - (baselines.min() / spread) ** 2, below(0, "<0"))
    differing = int((three[["rmse", "mae"]] != four[["rmse", "mae"]]).sum(axis=None))
    yield Claim("Table 4", "Table 4's means over blocks are other results than Table 3's.",
                "of its six mean errors, those that differ from Table 3's in any digit. That none"
                " does may be a slip in copying, and does not say that no blocks were run",
                differing, above(1, "means over blocks"))


def _sizes() -> Iterator[Claim]:
    sizes, rings = A["table2"].set_index("stage"), A["last_ring"] - A["first_ring"] + 1
    (nodes, inputs), edges = sizes.loc["input"], sizes.loc["edge list", "columns"]
    yield Claim("Table 2", f"The graph has a node for each ring, for example {nodes}.",
                "rings from 295 to 325, before incomplete rows are dropped", rings, equal(nodes))
    yield Claim("Table 2", f"Each node has F features after preprocessing, for example {inputs}.",
                "components that section 3.1.4 keeps", A["components"],
                unsettled(inputs, "it is an example, and may count the features before PCA"))
    yield Claim("Table 2", f"The two-way chain has {edges} edges.",
                "twice one less than its nodes", 2 * (nodes - 1), equal(edges))
    links = sum(np.eye(nodes, k=k) for k in (-1, 0, 1))
    reach = np.count_nonzero(np.linalg.matrix_power(links, 3)[nodes // 2]) // 2
    yield Claim("3.2", "Three graph layers reach three rings on each side.",
                "rings reached", reach, equal(A["reach"]))
    yield Claim("3.3", f"The test set, the last 20%, starts at ring {A['first_test_ring']}.",
                "its first ring", A["last_ring"] + 1 - round(0.2 * rings),
                equal(A["first_test_ring"]))
    points, (closest, _) = A["settlement_points"], A["point_spacing_m"]
    yield Claim("2", f"There are {points} settlement points, about 5 to 10 m apart.",
                f"metres per ring, if all lay along the {rings} rings",
                closest * (points - 1) / (rings - 1),
                unsettled(points, "the points also run across the tunnel, and no width is given"))


def _losses() -> Iterator[Claim]:
    late = A["gcn_late_validation_loss"][0]
    yield Claim("4", "GCN-SSPM's validation loss stays below its training loss throughout.",
                "their ratio late in training, from section 3.3, which says only 'during certain"
                " intervals'", late / A["gcn_final_training_loss"], below(1, "<1"))
    yield Claim("3.3", "The validation loss is least at around epoch 150, training stops after 50"
                " epochs without a gain, and the curve goes on beyond epoch 200.",
                "the epoch at which such a run would stop", A["gcn_best_epoch"] + A["patience"],
                unsettled(">200", "150 is approximate, and the curve may come from a full run"))
    rmse = A["table3"].set_index("model").rmse
    needed = A["lstm_validation_loss"][0] * (rmse["gcn"] / rmse["lstm"]) ** 2
    yield Claim("3.3", "The validation losses of Figure 10 and the errors of Table 3 come from the"
                " same rings.",
                "the GCN loss that Table 3 implies, beside the LSTM's 0.08", needed,
                unsettled(f"{A['gcn_validation_loss']} by epoch 100",
                          "the text does not give the least loss"))


def of_b() -> Iterator[Claim]:
    """Paper B's numbers, set against each other."""
    yield Claim("3", f"The 12 inputs give {B['subsets']:,} candidate models.",
                "their non-empty subsets", 2 ** len(B["inputs"]) - 1, equal(B["subsets"]))
    table = B["table1"]
    share = table.evidence / table.evidence.sum()
    yield Claim("Table 1", "The best model's plausibility is its share of the evidence.",
                "that share, from the printed evidences", share[0],
                near(table.plausibility[0], 0.001))
    yield Claim("Table 1", "The other nine plausibilities agree with their printed evidences.",
                "the largest relative gap", (share / table.plausibility - 1).abs().max(),
                below(0.05, "agree"))
    yield Claim("4.1", "Table 1's ten models leave out advance rate.", "those that hold it",
                sum(1 in inputs for inputs in table.inputs), equal(0))
    yield Claim("4.1", "Table 1's first four models leave out soil removal.", "those that hold it",
                sum(bool({11, 12} & set(inputs)) for inputs in table.inputs[:4]), equal(0))
    first, second = B["first_section"], B["second_section"]
    room = floor(first["length_m"] / B["rings_between_markers"] / B["ring_width_m"]) + 1
    yield Claim("2.2", f"The first section gives {first['markers']} markers, about 6 m apart.",
                "markers that its length has room for", room, above(first["markers"]))
    parts = B["new_section_training_markers"] + B["new_section_test_markers"]
    yield Claim("4.3", "The second section's 50 markers are split into 34 and 16.", "their sum",
                parts, equal(second["markers"]))
# fmt: on
