"""What a BNGR plausibility is worth, on tables where the truth is known."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ringcast import bngr, metrics
from ringcast.audits import stand_ins
from ringcast.bngr import holdout
from ringcast.datasets.noise import KINDS, noise_drive
from ringcast.datasets.published import B
from ringcast.drive import Drive
from ringcast.selection.averaging import AveragedBNGR
from ringcast.selection.significance import DriftTest

MARKERS = B["first_section"]["markers"]
TRAINING_ROWS = round(B["training_share"] * MARKERS)


def winner(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The best model of paper B's search."""
    return bngr.search(X, y).iloc[0]


def on_noise(seeds: Sequence[int]) -> pd.DataFrame:
    """The winner among 12 inputs of noise; and whether an evenly spread one wins among six."""
    rows = []
    for seed in seeds:
        white = noise_drive(seed, TRAINING_ROWS, ["white"] * len(B["inputs"]))
        best = winner(white.inputs, white.settlement)
        shaped = noise_drive(seed, TRAINING_ROWS, ["even"] + ["heavy-tailed"] * 5)
        X, y = shaped.inputs, shaped.settlement
        rows.append(
            {
                "seed": seed,
                "plausibility": best.plausibility,
                "inputs": len(best.features),
                "even_wins": "x1" in winner(X, y).features,
                "even_wins_averaged": "x1" in AveragedBNGR().fit(X, y).models_.features[0],
            }
        )
    return pd.DataFrame(rows)


def stability(seeds: Sequence[int]) -> pd.DataFrame:
    """On each stand-in, whether the winner survives another row order, and another split."""
    rows = []
    for seed in seeds:
        drive = stand_ins.B.draw(seed).drive()
        first, second = (holdout.random_split(drive, seed + k) for k in range(2))
        X, y = first.X_train, first.y_train
        best = winner(X, y).features
        averaged = {AveragedBNGR(seed=k).fit(X, y).models_.features[0] for k in range(2)}
        rows.append(
            {
                "seed": seed,
                "another row order": winner(X[::-1], y[::-1]).features == best,
                "another split": winner(second.X_train, second.y_train).features == best,
                "other row orders, averaged BNGR": len(averaged) == 1,
            }
        )
    return pd.DataFrame(rows)


def validation(seeds: Sequence[int]) -> pd.DataFrame:
    """`held_out_scores` on each stand-in, and on unrelated random walks of its size."""
    rows = []
    for seed in seeds:
        walks = noise_drive(seed, MARKERS, ["random walk"] * len(B["inputs"]), "random walk")
        drives = {"stand-ins": stand_ins.B.draw(seed).drive(), "unrelated random walks": walks}
        rows += [{"seed": seed, "tables": k, **held_out_scores(d, seed)} for k, d in drives.items()]
    return pd.DataFrame(rows)


def false_alarms(seeds: Sequence[int]) -> pd.DataFrame:
    """`alarms` on each kind of table in which none of six inputs matters."""
    return pd.DataFrame(
        {"seed": seed, "tables": kind, **alarms(noise_drive(seed, MARKERS, [kind] * 6, kind))}
        for seed in seeds
        for kind in KINDS
    )


def true_alarms(seeds: Sequence[int]) -> pd.DataFrame:
    """`alarms` on each stand-in, where three inputs do matter."""
    return pd.DataFrame({"seed": seed, **alarms(stand_ins.B.draw(seed).drive())} for seed in seeds)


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


def alarms(drive: Drive) -> dict[str, bool]:
    """Whether each rule claims that some input matters."""
    X, y = drive.inputs, drive.settlement
    return {
        "plausibility above 0.9": winner(X, y)["plausibility"] > 0.9,
        "drift test": bool(DriftTest(X, y, drive.position).forward(most=1)),
    }
