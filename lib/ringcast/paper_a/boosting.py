"""Paper A's second baseline: XGBoost, tuned by a seeded random search (3.3)."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import loguniform, randint, uniform
from sklearn.model_selection import ParameterSampler
from xgboost import XGBRegressor

from ringcast.arrays import Floats
from ringcast.paper_a.estimator import Model, Scaled
from ringcast.paper_a.search import Search

RANGES = {
    "n_estimators": randint(100, 501),
    "max_depth": randint(3, 9),
    "learning_rate": loguniform(0.01, 0.3),
    "subsample": uniform(loc=0.6, scale=0.4),
    "colsample_bytree": uniform(loc=0.6, scale=0.4),
}


class XGBoost(Model):
    """`XGBRegressor` at one setting, on the same scaled target as the networks.

    Parameters:
        n_estimators, max_depth, learning_rate, subsample, colsample_bytree: The five settings
            that the paper tunes, with XGBoost's own meanings and defaults.
        target_scaling: `minmax` (0 to 1 on the training rows) or `standard`.
        random_state: The seed of the samples of rows and columns.

    Attributes:
        regressor_: The fitted `XGBRegressor`.

    >>> XGBoost().fit([[0], [0], [1], [1]], [-5, -5, -20, -20]).predict([[1]]).round().tolist()
    [-20.0]
    """

    def __init__(
        self,
        n_estimators: int = 100,
        max_depth: int = 6,
        learning_rate: float = 0.3,
        subsample: float = 1.0,
        colsample_bytree: float = 1.0,
        target_scaling: str = "minmax",
        random_state: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.target_scaling = target_scaling
        self.random_state = random_state

    def _fit(self, data: Scaled) -> None:
        settings = {name: getattr(self, name) for name in RANGES}
        self.regressor_ = XGBRegressor(**settings, n_jobs=1, random_state=self.random_state)
        self.regressor_.fit(data.X[data.training], data.y[data.training])
        errors = self._predict(data.X[data.validation]) - data.y[data.validation]
        self.validation_loss_ = float(np.mean(errors**2))

    def _predict(self, X: Floats) -> NDArray:
        return self.regressor_.predict(X)


def random_search(draws: int = 30, seed: int = 0) -> Search:
    """XGBoost over settings drawn from the paper's ranges, the learning rate on a log scale.

    Parameters:
        draws: How many settings to try.
        seed: The seed of the draws.

    Returns:
        An unfitted search.
    """
    return Search(XGBoost(), list(ParameterSampler(RANGES, draws, random_state=seed)))
