"""Paper A's second baseline: XGBoost, tuned by a seeded random search (3.3)."""

from collections.abc import Sequence
from itertools import islice, product
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from xgboost import Booster, QuantileDMatrix

from ringcast.paper_a.model import Problem
from ringcast.parallel import spread

Settings = dict[str, Any]


def random_settings(count: int = 30, seed: int = 0) -> list[Settings]:
    """Draws from paper A's ranges, the learning rate on a log scale."""
    rng = np.random.default_rng(seed)
    return [
        {
            "n_estimators": int(rng.integers(100, 500, endpoint=True)),
            "max_depth": int(rng.integers(3, 8, endpoint=True)),
            "learning_rate": round(0.01 * 30 ** rng.random(), 3),
            "subsample": round(rng.uniform(0.6, 1.0), 2),
            "colsample_bytree": round(rng.uniform(0.6, 1.0), 2),
        }
        for _ in range(count)
    ]


class Boosted:
    """Fits each candidate, by default `random_settings()`, and keeps the least validation loss.

    Attributes:
        predictions_: The winner's settlement in mm at every row, for each problem.
        trials_: Every candidate with its validation loss, best first, for each problem.
    """

    def __init__(self, candidates: Sequence[Settings] | None = None) -> None:
        self.candidates = candidates

    def fit(self, *problems: Problem) -> Self:
        """Search the candidates for each problem."""
        candidates = self.candidates or random_settings()
        calls = list(product(problems, candidates))
        tried = iter(spread(_boost, calls, "trees", threads=True))
        self.predictions_, self.trials_ = [], []
        for problem in problems:
            predictions = np.array(list(islice(tried, len(candidates))))
            losses = ((predictions - problem.scaled_target)[:, problem.tune] ** 2).mean(axis=1)
            trials = pd.DataFrame(candidates).assign(**{"validation loss": losses})
            self.predictions_.append(problem.to_mm(predictions[losses.argmin()]))
            self.trials_.append(
                trials.sort_values("validation loss", kind="stable", ignore_index=True)
            )
        return self

    @property
    def searches(self) -> bool:
        """Whether there are settings to choose between."""
        return not self.candidates or len(self.candidates) > 1

    def tuned(self) -> Self:
        """An unfitted copy that keeps to the settings that won on the first problem."""
        return type(self)(self.trials_[0].drop(columns="validation loss").to_dict("records")[:1])


def _boost(problem: Problem, settings: Settings) -> NDArray:
    """What `XGBRegressor` predicts, without the callbacks that keep threads waiting."""
    rows = QuantileDMatrix(
        problem.features[problem.fit], problem.scaled_target[problem.fit], nthread=1
    )
    parameters = settings | {"nthread": 1, "seed": problem.seed}
    rounds = parameters.pop("n_estimators", 100)
    booster = Booster(parameters, [rows])
    for number in range(rounds):
        booster.update(rows, number)
    return booster.inplace_predict(problem.features)
