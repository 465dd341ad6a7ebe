"""Choose a baseline's settings by the least validation loss (3.3)."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from ringcast.arrays import Floats
from ringcast.cache import computed_once
from ringcast.paper_a.estimator import Model


class Search(Model):
    """Fits a model at each candidate setting, and keeps the best.

    scikit-learn's searches would cut the validation rows off from their neighbours, and then
    refit without them to stop on.

    Parameters:
        estimator: The model to tune.
        candidates: The settings to try, as from `ParameterGrid` or `ParameterSampler`.

    Attributes:
        best_estimator_: The fitted winner. Its clones reuse the winning settings.
        trials_: Every candidate with its `validation loss`, best first.
    """

    def __init__(self, estimator: Model, candidates: Sequence[Mapping[str, Any]]) -> None:
        self.estimator = estimator
        self.candidates = candidates

    def fit(self, X: ArrayLike, y: ArrayLike, validation: ArrayLike | None = None) -> Self:
        """Fit every candidate, with the arguments of `Model.fit`."""
        self.best_estimator_, self.trials_ = computed_once(
            _search, self.estimator, self.candidates, (X, y, validation)
        )
        self.validation_loss_ = self.best_estimator_.validation_loss_
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The winner's prediction, in mm."""
        return self.best_estimator_.predict(X)

    def for_protocol(self, seed: int, two_way: bool) -> Self:
        """As `Model.for_protocol`, for every candidate."""
        return clone(self).set_params(estimator=self.estimator.for_protocol(seed, two_way))


def _search(
    estimator: Model, candidates: Sequence[Mapping[str, Any]], examples: Any
) -> tuple[Model, pd.DataFrame]:
    models = [clone(estimator).set_params(**settings) for settings in candidates]
    fitted = estimator.fit_many(models, [examples] * len(models))
    losses = [model.validation_loss_ for model in fitted]
    trials = pd.DataFrame(candidates).assign(**{"validation loss": losses})
    ranked = trials.sort_values("validation loss", kind="stable", ignore_index=True)
    return fitted[np.argmin(losses)], ranked
