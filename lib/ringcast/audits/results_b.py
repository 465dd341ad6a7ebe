"""Paper B's whole method on a drive, reduced to the numbers that the paper reports."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import lars_path

from ringcast import bngr, metrics
from ringcast.audits import stand_ins
from ringcast.bngr import holdout
from ringcast.bngr.sensitivity import response_curves, sensitivity
from ringcast.datasets.markers import PLANTED
from ringcast.datasets.published import B, named
from ringcast.drive import Drive

ADVANCE_RATE, SOIL_REMOVAL = 1, {11, 12}
OUTCOMES = {
    "exactly_planted": "exactly the three causes",
    "all_planted": "all three causes, perhaps with others",
    "only_planted": "no input but causes",
}
NEAR_THE_BOUND = 5.0  # a tenth of the prior's bound on v1


def of_stand_ins(seeds: Sequence[int]) -> pd.DataFrame:
    """A row for each stand-in: `measure`, and how well its planted inputs are found."""
    rows = []
    for seed, split_seed in zip(seeds, stand_ins.B.model_seeds(seeds), strict=True):
        draw = stand_ins.B.draw(seed)
        split = holdout.random_split(draw.drive(), split_seed)
        models = bngr.search(split.X_train, split.y_train)
        found = measure(split, models, draw.drive(1)) | _evidence(split, models)
        rows.append({"seed": seed, **found, **_recovery(split, models)})
    return pd.DataFrame(rows)


def of_drive(drive: Drive, second: Drive | None, seed: int) -> dict[str, Any]:
    """`measure` on a first section whose 12 inputs are in the paper's order."""
    split = holdout.random_split(drive, seed)
    return measure(split, bngr.search(split.X_train, split.y_train), second)


def measure(split: holdout.Split, models: pd.DataFrame, second: Drive | None) -> dict[str, Any]:
    """Table 1 and Figures 7 to 13 in numbers. `models` is the search on the training rows."""
    number = {name: k for k, name in enumerate(split.screening["input"], 1)}
    top = [{number[name] for name in names} for names in models.features[:10]]
    best = models.iloc[0]
    compared = [*models.features[:3], split.X_train.columns]
    scores = pd.DataFrame(holdout.validate(bngr.BNGR(), split, names).scores for names in compared)
    X = split.X_train[list(best.features)]
    order = sensitivity(response_curves(bngr.BNGR().fit(X, split.y_train), X))["input"]
    found = {
        **{f"model_{rank}": named(sorted(top[rank - 1])) for rank in (1, 2, 3)},
        "runners_up_extend": all(inputs > top[0] for inputs in top[1:3]),
        "plausibility": best.plausibility,
        "v1": best.v1,
        **_in_centimetres(best, predicted_rows=len(X) - 1),
        "with_advance_rate": sum(ADVANCE_RATE in inputs for inputs in top),
        "with_soil_removal": sum(bool(SOIL_REMOVAL & inputs) for inputs in top[:4]),
        **scores.loc[0, ["train_r2", "train_rmse_mm", "leave_one_out_r2", "test_r2"]],
        "all_inputs_test_r2": scores.test_r2[3],
        "all_inputs_loss": scores.test_r2[0] - scores.test_r2[3],
        "r2_falls": scores.test_r2[:3].is_monotonic_decreasing,
        "errors_grow": scores.test_error_sd_mm.is_monotonic_increasing,
        "sensitivity_order": named(number[name] for name in order),
    }
    if second is not None:
        extended = holdout.validate(bngr.BNGR(), holdout.extend(split, second), best.features)
        for part, rows in (("start", extended.train.loc["second"]), ("end", extended.test)):
            found[f"new_{part}_r2"] = metrics.scores(rows["observed"], rows["predicted"])["r2"]
    return found


def _in_centimetres(model: pd.Series, predicted_rows: int) -> dict[str, float]:
    """The entries of Table 1 that depend on the unit of settlement, converted from mm."""
    return {
        "v2": model.v2 / 100,
        "log10_likelihood": model.log_likelihood / np.log(10) + predicted_rows,
        "log10_evidence": model.log_evidence / np.log(10) + predicted_rows + 2,
    }


def _evidence(split: holdout.Split, models: pd.DataFrame) -> dict[str, float]:
    """Equation 16 against the integral, and how much rests on the prior's bound."""
    fits = [bngr.BNGR().fit(split.X_train[list(n)], split.y_train) for n in models.features[:10]]
    laplace = pd.Series([fit.log_evidence_laplace_ for fit in fits])
    return {
        "eq16_gap": (laplace - [fit.log_evidence_ for fit in fits]).abs().median(),
        "eq16_same_winner": laplace.fillna(-np.inf).argmax() == 0,
        "near_the_bound": models.plausibility[models.v1 > NEAR_THE_BOUND].sum(),
    }


def _recovery(split: holdout.Split, models: pd.DataFrame) -> dict[str, Any]:
    """Whether each method ranks the planted inputs first, and the test R² that they give."""
    X, y = split.X_train, split.y_train
    standardised = ((X - X.mean()) / X.std()).to_numpy()
    path = lars_path(standardised, (y - y.mean()).to_numpy(), method="lasso")[2]
    forest = RandomForestRegressor(100, random_state=0).fit(X, y)
    importance = {
        "bngr": bngr.inclusion(models, X),
        "lasso": pd.Series((path != 0).sum(axis=1), X.columns),  # the earlier in, the longer
        "forest": pd.Series(forest.feature_importances_, X.columns),
    }
    winner, planted = set(models.features[0]), set(PLANTED)
    return {
        "planted_test_r2": holdout.validate(bngr.BNGR(), split, PLANTED).scores["test_r2"],
        "exactly_planted": winner == planted,
        "all_planted": winner >= planted,
        "only_planted": winner <= planted,
        **{f"{name}_ranks": set(v.nlargest(3).index) == planted for name, v in importance.items()},
    }


def at_the_papers_noise(results: pd.DataFrame) -> pd.DataFrame:
    """The stand-ins on which the three true inputs give the paper's test R², to within 0.1.

    The search plays no part in this choice, so it does not favour drives where it succeeds.
    """
    return results[(results["planted_test_r2"] - B["test_r2"]).abs() <= 0.1]
