"""What a BNGR plausibility is worth, on tables where the truth is known."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import lars_path

from ringcast import bngr, metrics
from ringcast.bngr import holdout
from ringcast.datasets.simulator import PLANTED, simulate_markers
from ringcast.drive import Drive
from ringcast.selection.averaging import AveragedBNGR
from ringcast.selection.significance import DriftTest


def weakened(seed: int, noise_mm: float, inputs: int = 12) -> Drive:
    """A simulated section with extra noise on its settlement, and only its first inputs."""
    drive = simulate_markers(seed)
    noise = np.random.default_rng([seed, 1]).normal(0, noise_mm, len(drive))
    return replace(drive, inputs=drive.inputs.iloc[:, :inputs], settlement=drive.settlement + noise)


def winner(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The best model of paper B's search."""
    return bngr.search(X, y).iloc[0]


def agreement(winners: Iterable[pd.Series]) -> dict[str, float]:
    """How many different subsets win, how often the commonest does, and how sure they are."""
    table = pd.DataFrame(winners)
    counts = table["features"].value_counts(normalize=True)
    return {
        "runs": len(table),
        "different_winners": len(counts),
        "commonest_share": counts.iloc[0],
        "plausibility_least": table["plausibility"].min(),
        "plausibility_median": table["plausibility"].median(),
        "plausibility_most": table["plausibility"].max(),
    }


def laplace_errors(drives: Iterable[Drive]) -> dict[str, float]:
    """Eq. 16 against the integral, over the subsets of each drive's inputs that have a peak."""
    gaps, peakless = [], []
    for drive in drives:
        X, y = drive.inputs.to_numpy(), drive.settlement.to_numpy()
        subsets = list(product([False, True], repeat=X.shape[1]))[1:]
        fits = [bngr.BNGR().fit(X[:, subset], y) for subset in subsets]
        exact, laplace = np.array([(f.log_evidence_, f.log_evidence_laplace_) for f in fits]).T
        gaps += list(np.abs(laplace - exact))
        peakless.append(np.isnan(laplace[exact.argmax()]))
    defined = pd.Series(gaps).dropna()
    return {
        "subsets": len(gaps),
        "no_peak": 1 - len(defined) / len(gaps),
        "winner_has_no_peak": float(np.mean(peakless)),
        "median_gap": defined.median(),
        "gap_over_1": (defined > 1).mean(),
    }


def held_out_r2(rows: holdout.Split, inputs: Iterable[str] | None = None) -> float:
    """BNGR's R2 on the test rows, from `inputs` or else from those that win the search."""
    inputs = winner(rows.X_train, rows.y_train)["features"] if inputs is None else inputs
    return holdout.validate(bngr.BNGR(), rows, inputs).scores["test_r2"]


def held_out_scores(drive: Drive, seed: int) -> dict[str, float]:
    """Test R2 of the winner and of all inputs on a random 30%, and of the winner on the last."""
    random = holdout.random_split(drive, seed)
    blocked = holdout.split(
        drive, np.arange(cut := len(random.y_train)), np.arange(cut, len(drive))
    )

    averaged = AveragedBNGR().fit(blocked.X_train, blocked.y_train).predict(blocked.X_test)
    return {
        "random split": held_out_r2(random),
        "random split, all inputs": held_out_r2(random, random.X_train),
        "last 30%": held_out_r2(blocked),
        "last 30%, averaged BNGR": metrics.scores(blocked.y_test, averaged)["r2"],
    }


def recovery(rows: int, noise_mm: float, seeds: Sequence[int], inputs: int = 8) -> dict[str, float]:
    """The share of drives on which each method ranks the three planted inputs first."""
    found = []
    for seed in seeds:
        drive = weakened(seed, noise_mm, inputs)
        chosen = np.random.default_rng(seed).permutation(len(drive))[:rows]
        X, y = drive.inputs.iloc[chosen], drive.settlement.iloc[chosen]
        path = lars_path(
            ((X - X.mean()) / X.std()).to_numpy(), (y - y.mean()).to_numpy(), method="lasso"
        )[2]
        forest = RandomForestRegressor(100, random_state=seed).fit(X, y)
        importance = {
            "BNGR": bngr.inclusion(models := bngr.search(X, y), X),
            "averaged BNGR": AveragedBNGR().fit(X, y).inclusion_,
            "lasso": pd.Series((path != 0).sum(axis=1), X.columns),  # the earlier in, the longer
            "random forest": pd.Series(forest.feature_importances_, X.columns),
        }
        found.append({m: set(v.nlargest(3).index) == set(PLANTED) for m, v in importance.items()})
        found[-1]["BNGR names exactly them"] = models["features"][0] == PLANTED
    return {"rows": rows, "noise_mm": noise_mm, **pd.DataFrame(found).mean()}


def alarms(drive: Drive) -> dict[str, bool]:
    """Whether each rule claims that some input matters."""
    X, y = drive.inputs, drive.settlement
    return {
        "plausibility above 0.9": winner(X, y)["plausibility"] > 0.9,
        "drift test": bool(DriftTest(X, y, drive.position).forward(most=1)),
    }
