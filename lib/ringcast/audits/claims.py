"""The ledger: every quantitative claim of the papers, with a verdict computed from numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import floor, log10
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ringcast.audits.sites import is_authors
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.published import A, B
from ringcast.resources import DATA

REPRODUCED, NOT_REPRODUCED = "reproduced", "not reproduced"
INCONSISTENT, NEEDS_DATA = "inconsistent", "needs the authors' data"
COLUMNS = ["paper", "where", "claim", "published", "ours", "data", "verdict", "notebook", "rule"]
MODELS = {"gcn": "GCN", "lstm": "LSTM+GRU+Attention", "xgboost": "XGBoost"}


@dataclass(frozen=True)
class Rule:
    """What must be true of our value for a claim to hold."""

    text: str
    holds: Callable[..., Any]


def near(value: float, tolerance: float) -> Rule:
    """Ours must lie within `tolerance` of `value`."""
    return Rule(f"within {tolerance:.2g} of {value:g}", lambda ours: abs(ours - value) <= tolerance)


def above(bound: float) -> Rule:
    """Ours must be at least `bound`."""
    return Rule(f"at least {bound:g}", lambda ours: ours >= bound)


def below(bound: float) -> Rule:
    """Ours must be at most `bound`."""
    return Rule(f"at most {bound:g}", lambda ours: ours <= bound)


def equal(value: Any) -> Rule:
    """Ours must equal `value`."""
    return Rule(f"equal to {_text(value)}", lambda ours: ours == value)


def of_printed_numbers() -> pd.DataFrame:
    """Claims that the papers' own numbers settle."""
    return _judged(_printed(), "printed numbers", INCONSISTENT, {"A": "14", "B": "14"})


def of_the_methods(audits: Path = DATA / "audit") -> pd.DataFrame:
    """Claims about a method, which simulated data can settle. They rest on the audits' tables."""
    return _judged(_methods(audits), "simulated", NOT_REPRODUCED, {"A": "12", "B": "13"})


def _judged(
    claims: Iterator[tuple], data: str, failure: str, notebooks: dict[str, str]
) -> pd.DataFrame:
    rows = []
    for paper, *claim, ours, rule in claims:
        verdict = REPRODUCED if rule.holds(ours) else failure
        rows.append((paper, *claim, ours, data, verdict, notebooks[paper], rule.text))
    return _table(rows)


def of_the_site(paper: str, drive: Drive, results: Path) -> pd.DataFrame:
    """Claims about a paper's own site. Only the authors' data gets a verdict.

    Our values come from the tables that `ringcast reproduce` wrote for `drive` in `results`.
    """
    judged, rows = is_authors(paper, drive), []
    claims = _wuhan() if paper == "A" else _hangzhou(drive)
    for where, claim, published, notebook, file, value, rule in claims:
        path = results / f"{paper}_{file}.csv"
        table = pd.read_csv(path) if path.exists() else None
        ours = value(table) if table is not None and drive.label in table["data"][0] else None
        if judged and ours is None:
            raise InputError(
                f"Notebook {notebook} has not been run on {drive.name} in this folder."
            )
        verdict = NEEDS_DATA if not judged else REPRODUCED if rule.holds(ours) else NOT_REPRODUCED
        rows.append(
            (paper, where, claim, published, ours, drive.label, verdict, notebook, rule.text)
        )
    if paper == "A":
        claim = "Prediction accuracy is at least 90%"
        rule = "none: the paper does not define accuracy, so its data alone would not settle it"
        rows.append(("A", "5", claim, A["accuracy"], None, "none", NEEDS_DATA, "14", rule))
    return _table(rows)


def _printed() -> Iterator[tuple]:
    three, four, sizes = (A[f"table{k}"].set_index(A[f"table{k}"].columns[0]) for k in (3, 4, 2))
    gcn, rings = three.loc["gcn"], A["last_ring"] - A["first_ring"] + 1
    for name in ("lstm", "xgboost"):
        claimed, ours = A[f"rmse_reduction_{name}"], 1 - gcn.rmse / three.rmse[name]
        yield (
            "A",
            "abstract",
            f"Table 3 gives this cut in RMSE from {MODELS[name]}",
            claimed,
            ours,
            above(claimed),
        )
    for score in ("rmse", "mae"):
        in_text = A[f"gcn_{score}_in_text_cm"] * 10
        claim = f"The text and Table 3 give the same {score.upper()}, in mm"
        yield "A", "3.3", claim, in_text, gcn[score], near(in_text, 0.051)
    spread = gcn.rmse / (1 - gcn.r2) ** 0.5
    best = max(1 - (three.rmse[name] / spread) ** 2 for name in ("lstm", "xgboost"))
    claim = f"The baselines' R² are negative, at the test spread that the GCN implies, {spread:.2f}"
    yield "A", "Table 3", claim, "<0", best, below(0)
    repeats = int((three[["rmse", "mae"]] == four[["rmse", "mae"]]).sum(axis=None))
    claim = (
        "Table 4 averages other blocks than Table 3's; how many of its 6 errors differ,"
        " where none is possible but improbable"
    )
    yield "A", "Table 4", claim, "other blocks", 6 - repeats, above(1)
    nodes, inputs = sizes.loc["input"]
    yield (
        "A",
        "Table 2",
        "Nodes left once rows without lags are dropped",
        nodes,
        rings - A["lags"],
        equal(nodes),
    )
    yield "A", "Table 2", "Inputs left after PCA", inputs, A["components"], equal(inputs)
    edges = sizes["columns"]["edge list"]
    yield (
        "A",
        "Table 2",
        "Edges of a two-way chain of its nodes",
        edges,
        2 * (nodes - 1),
        equal(edges),
    )
    links = sum(np.eye(nodes, k=k) for k in (-1, 0, 1))
    reach = np.count_nonzero(np.linalg.matrix_power(links, 3)[nodes // 2]) // 2
    yield (
        "A",
        "3.2",
        "Rings that three layers reach on each side",
        A["reach"],
        reach,
        equal(A["reach"]),
    )
    first = A["last_ring"] + 1 - round(0.2 * rings)
    yield (
        "A",
        "3.3",
        "First ring of the last 20%",
        A["first_test_ring"],
        first,
        equal(A["first_test_ring"]),
    )
    excess = A["gcn_late_validation_loss"][0] / A["gcn_final_training_loss"]
    claim = "Validation loss stays below training loss; their late ratio in section 3.3"
    yield "A", "4", claim, "<1", excess, below(1)

    one, markers = B["table1"], B["first_section"]["markers"]
    yield (
        "B",
        "3",
        "Subsets of the 12 inputs",
        B["subsets"],
        2 ** len(B["inputs"]) - 1,
        equal(B["subsets"]),
    )
    share = one.evidence / one.evidence.sum()
    claim = "The best plausibility follows from the evidences"
    yield "B", "Table 1", claim, one.plausibility[0], share[0], near(one.plausibility[0], 0.001)
    claim = "The other nine follow from theirs; largest relative gap"
    yield "B", "Table 1", claim, 0, (share / one.plausibility - 1).abs().max(), below(0.05)
    yield (
        "B",
        "4.1",
        "Top-ten models in Table 1 that hold advance rate",
        0,
        sum(1 in s for s in one.inputs),
        equal(0),
    )
    removal = sum(bool({11, 12} & set(s)) for s in one.inputs[:4])
    yield "B", "4.1", "Top-four models in Table 1 that hold soil removal", 0, removal, equal(0)
    room = (
        floor(B["first_section"]["length_m"] / B["rings_between_markers"] / B["ring_width_m"]) + 1
    )
    yield (
        "B",
        "2.2",
        "The first section has room for its markers, 6 m apart",
        markers,
        room,
        above(markers),
    )
    total = B["second_section"]["markers"]
    parts = B["new_section_training_markers"] + B["new_section_test_markers"]
    yield (
        "B",
        "4.3",
        "Training and test markers make up the second section",
        total,
        parts,
        equal(total),
    )


def _methods(audits: Path) -> Iterator[tuple]:
    def table(name: str, *index: str) -> pd.DataFrame:
        return pd.read_csv(audits / f"audit_{name}.csv", index_col=list(index)).sort_index()

    for reading, moved in table("A_one_reading", "reading")["moved_mm"].items():
        claim = (
            f"No leakage, on our reading ({reading}); mm that a ring's features move with 1"
            " mm on its reading"
        )
        yield "A", "3.1, 3.2", claim, "no leakage", moved, below(1e-9)
    gains = table("A_ablations", "model")
    for where, part in (("3.1.2", "EMD"), ("3.1.4", "PCA"), ("3.2", "the graph")):
        gain = gains.loc[f"without {part}"]
        claim = f"Prediction gains from {part}; mm of RMSE gained with all leaks closed"
        text = (
            f"its interval, {gain.low_mm:.2f} to {gain.high_mm:.2f}, shows a gain; failing"
            " that shows no loss either"
        )
        yield (
            "A",
            where,
            claim,
            "gains",
            gain.change_mm,
            Rule(text, lambda _, low=gain.low_mm: low > 0),
        )

    found = table("B_recovery", "noise_mm", "rows").loc[0, 120]
    claim = "BNGR finds the inputs that matter; share of drives of 120 rows with strong causes"
    yield "B", "2.1.2", claim, "finds", found["BNGR"], above(0.9)
    claim = "BNGR filters out unrelated inputs; share of those drives with no other input chosen"
    yield "B", "1", claim, "filters out", found["BNGR names exactly them"], above(0.9)
    r2 = table("B_validation", "tables").loc["planted causes"]
    claim = "Irrelevant inputs spoil the prediction; median loss of test R²"
    yield "B", "3", claim, "spoil", r2["random split"] - r2["random split, all inputs"], above(0.05)
    for kind, gap in table("B_laplace", "tables")["median_gap"].items():
        claim = f"Eq. 16 approximates the evidence ({kind}); median gap in its logarithm"
        yield "B", "Eq. 16", claim, "approximates", gap, below(0.5)


def _wuhan() -> Iterator[tuple]:
    """Where, claim, published value, notebook, table, our value from that table, and the rule."""

    def cell(row: int, column: str) -> Callable[[pd.DataFrame], Any]:
        return lambda table: table[column][row]

    two, three, many = (
        A["variance_two_components"],
        A["variance_three_components"],
        A["components_for_95_percent"],
    )
    pca = ("04", "pca_variance")
    yield "3.1.4", "Variance in two components", two, *pca, cell(1, "cumulative"), near(two, 0.05)
    yield (
        "3.1.4",
        "Variance in three components",
        three,
        *pca,
        cell(2, "cumulative"),
        near(three, 0.05),
    )
    yield (
        "3.1.4",
        "Components for 95% of the variance",
        f">{many}",
        *pca,
        lambda t: int((t.cumulative < 0.95).sum() + 1),
        above(many + 1),
    )

    for where, file, name in (
        ("Table 3", "table3_scores", "Hold-out"),
        ("Table 4", "table4_rolling_origin", "Rolling-origin"),
    ):
        printed = A[where.lower().replace(" ", "")]
        for row, model in enumerate(printed["model"]):
            for score in ("rmse", "mae"):
                cm = printed[score][row]  # the table is headed mm, but the text's cm fits a level
                claim = f"{name} {score.upper()} of {MODELS[model]} (mm, reading the table as cm)"
                yield (
                    where,
                    claim,
                    10 * cm,
                    "06",
                    file,
                    cell(row, f"{score}_mm"),
                    near(10 * cm, 2.5 * cm),
                )
                if f"{score}_sd" in printed:
                    sd, claim = (
                        10 * printed[f"{score}_sd"][row],
                        f"Its deviation over the blocks ({score.upper()}, {MODELS[model]})",
                    )
                    yield (
                        where,
                        claim,
                        sd,
                        "06",
                        file,
                        cell(row, f"{score}_mm_sd"),
                        near(sd, sd / 2),
                    )
            r2 = printed["r2"][row]
            rule = below(0) if r2 == "<0" else near(r2, 0.1)
            yield where, f"{name} R² of {MODELS[model]}", r2, "06", file, cell(row, "r2"), rule

    epoch, losses = A["gcn_best_epoch"], ("05", "gcn_losses")
    yield (
        "3.3",
        "The GCN's best epoch",
        epoch,
        *losses,
        lambda t: int(t.epoch[t["validation loss"].idxmin()]),
        near(epoch, 50),
    )
    for kind, loss in A["gcn_first_losses"].items():
        yield (
            "3.3",
            f"The GCN's first {kind} loss",
            loss,
            *losses,
            cell(0, f"{kind} loss"),
            near(loss, loss / 2),
        )
    loss = A["gcn_final_training_loss"]
    yield (
        "3.3",
        "The GCN's least training loss",
        f"<{loss}",
        *losses,
        lambda t: t["training loss"].min(),
        below(loss),
    )
    loss = A["gcn_validation_loss"]
    yield (
        "3.3",
        "The GCN's least validation loss",
        loss,
        *losses,
        lambda t: t["validation loss"].min(),
        near(loss, loss / 2),
    )
    loss, losses = A["lstm_final_training_loss"], ("06", "lstm_losses")
    yield (
        "3.3",
        "The LSTM's least training loss",
        loss,
        *losses,
        lambda t: t["training loss"].min(),
        below(10 * loss),
    )
    low, high = A["lstm_validation_loss"]
    yield (
        "3.3",
        "The LSTM's usual validation loss",
        f"{low}-{high}",
        *losses,
        lambda t: t["validation loss"].median(),
        near((low + high) / 2, (high - low) / 2),
    )

    blend, error, cover = ("07", "ensemble_scores"), A["largest_error_mm"], A["band_coverage"]
    yield (
        "abstract",
        "Largest test error (mm)",
        error,
        *blend,
        cell(0, "largest_error_mm"),
        below(error),
    )
    weight = A["gcn_weight"]
    yield (
        "abstract",
        "The GCN's greatest weight on the test rings",
        f">{weight}",
        *blend,
        cell(0, "gcn_weight_most"),
        above(weight),
    )
    weight = A["xgboost_training_weight"]
    yield (
        "3.3",
        "XGBoost's median weight on the training rings",
        weight,
        *blend,
        cell(0, "xgboost_training_weight"),
        near(weight, 0.1),
    )
    yield (
        "3.3",
        "Coverage of the 95% band, on six rings",
        cover,
        *blend,
        cell(0, "coverage"),
        near(cover, 1 / 6),
    )


def _hangzhou(drive: Drive) -> Iterator[tuple]:
    number = {name: k for k, name in enumerate(drive.inputs, 1)}  # the paper's x1 to x12

    def numbers(features: str) -> list[int]:
        return sorted(number[name] for name in features.split("; "))

    one, models = B["table1"], ("08", "table1_models")
    for row, name in enumerate(("best", "second", "third")):
        inputs = one.inputs[row]
        yield (
            "Table 1",
            f"Inputs of the {name} model",
            inputs,
            *models,
            lambda t, row=row: numbers(t.features[row]),
            equal(inputs),
        )
    yield (
        "Table 1",
        "The best model's plausibility",
        one.plausibility[0],
        *models,
        lambda t: t.plausibility[0],
        near(one.plausibility[0], 0.1),
    )
    for scale in ("v1", "v2"):
        printed = one[scale][0]
        rule = Rule(
            f"within a factor of 3 of {printed:g}", lambda ours, p=printed: p / 3 <= ours <= 3 * p
        )
        yield (
            "Table 1",
            f"The best model's {scale}",
            printed,
            *models,
            lambda t, scale=scale: t[scale][0],
            rule,
        )
    evidence = log10(one.evidence[0])
    yield (
        "Table 1",
        "Its evidence; log10, reading the settlement as mm",
        evidence,
        *models,
        lambda t: t.log_evidence[0] / np.log(10),
        near(round(evidence, 1), 3),
    )
    yield (
        "4.1",
        "Top-ten models that hold advance rate",
        0,
        *models,
        lambda t: sum(1 in numbers(f) for f in t.features),
        equal(0),
    )

    scores = ("09", "validation_scores")
    for claim, key, row, column, tolerance in (
        ("Training R² of the best model", "training_r2", 0, "train_r2", 0.02),
        ("Its training RMSE, read as mm", "training_rmse", 0, "train_rmse_mm", 0.5),
        ("Its test R²", "test_r2", 0, "test_r2", 0.15),
        ("Test R² with all inputs", "test_r2_all_inputs", 3, "test_r2", 0.15),
    ):
        yield (
            "3",
            claim,
            B[key],
            *scores,
            lambda t, row=row, column=column: t[column][row],
            near(B[key], tolerance),
        )
    yield (
        "3",
        "Test R² falls from the first model to the third",
        True,
        *scores,
        lambda t: t.test_r2[:3].is_monotonic_decreasing,
        equal(True),
    )
    claim = "The errors' deviation grows with the rank, and is largest with all inputs"
    yield (
        "3",
        claim,
        True,
        *scores,
        lambda t: t.test_error_sd_mm[:4].is_monotonic_increasing,
        equal(True),
    )
    order = B["sensitivity_order"]
    yield (
        "4.2",
        "Inputs in order of sensitivity",
        order,
        "10",
        "sensitivity",
        lambda t: [number[name] for name in t.input],
        equal(order),
    )


def _table(rows: list[tuple]) -> pd.DataFrame:
    table = pd.DataFrame([map(_text, row) for row in rows], columns=COLUMNS)
    parts = table["claim"].str.partition("; ")
    return table.assign(claim=parts[0], measure=parts[2])


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(f"x{number}" for number in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
