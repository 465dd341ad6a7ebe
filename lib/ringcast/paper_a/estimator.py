"""The interface that paper A's models share: scikit-learn's, for rows in drive order."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin, clone

from ringcast.arrays import Floats, Mask
from ringcast.errors import InputError
from ringcast.parallel import spread

HELD_OUT = 0.2  # paper A validates on the last fifth of its rows
LEAST_SCALE_MM = 1e-6  # for a constant target


class Examples(NamedTuple):
    """The arguments of `Model.fit`, as a protocol prepares them."""

    X: Floats
    y: Floats
    validation: Mask

    @property
    def training(self) -> Mask:
        """The rows to learn from."""
        return np.isfinite(self.y) & ~self.validation


def hold_back(X: Floats, known: Floats) -> Examples:
    """Examples of which only the first rows have a reading, and the last fifth of those validate.

    Parameters:
        X: The features of all rows.
        known: The settlement of the first rows, in mm.

    Returns:
        Examples whose later targets are NaN.

    >>> hold_back(np.zeros((7, 1)), np.ones(5)).validation.astype(int).tolist()
    [0, 0, 0, 0, 1, 0, 0]
    """
    row, first = np.arange(len(X)), len(known) - max(1, round(HELD_OUT * len(known)))
    y = np.r_[known, np.full(len(X) - len(known), np.nan)]
    return Examples(X, y, validation=(row >= first) & (row < len(known)))


class Model(RegressorMixin, BaseEstimator):
    """A regressor of settlement that learns a scaled target.

    Attributes:
        offset_: What is subtracted from y to scale it, in mm.
        scale_: What it is then divided by, in mm.
        validation_loss_: The mean squared error of the scaled target on the validation rows.
    """

    target_scaling: str
    validation_loss_: float

    def fit(self, X: ArrayLike, y: ArrayLike, validation: ArrayLike | None = None) -> Self:
        """Learn from the rows that have a target and do not validate.

        Parameters:
            X: Features, one row for each ring in drive order. A model may draw on nearby rows.
            y: Settlement in mm, NaN where it is not known.
            validation: A mask of the rows that choose the epoch and the settings. Without any,
                the training rows do.

        Returns:
            The fitted model.
        """
        self._fit(self._scaled(X, y, validation))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predict a run of consecutive rings.

        Parameters:
            X: Features, one row for each ring in drive order.

        Returns:
            The settlement at each row, in mm.
        """
        return self.offset_ + self.scale_ * self._predict(_features(X)).astype(float)

    @classmethod
    def fit_many(cls, models: Sequence[Self], examples: Sequence[Examples]) -> list[Self]:
        """Fit each model to its own examples, sharing out the work.

        Parameters:
            models: Models of this class, which are left as they are. Their settings may differ.
            examples: The arguments of `fit` for each.

        Returns:
            Fitted copies, in the same order.
        """
        calls = [(clone(model), *each) for model, each in zip(models, examples, strict=True)]
        return spread(cls.fit, calls, cls.__name__)

    def for_protocol(self, seed: int, two_way: bool) -> Self:
        """An unfitted copy, with the two settings that a protocol decides.

        Parameters:
            seed: For all that is random in the model.
            two_way: Whether a row may draw on later rows. Only the graph network ever does.

        Returns:
            The copy.
        """
        return clone(self).set_params(random_state=seed)

    def _scaled(self, X: Any, y: Any, validation: Any) -> "Scaled":
        """Check the arguments of `fit`, and learn the target's scale from the training rows."""
        X, y = _features(X), np.asarray(y, dtype=float)
        validation = np.zeros(len(y), bool) if validation is None else np.asarray(validation)
        if not y.shape == validation.shape == (len(X),) or validation.dtype != bool:
            raise InputError("Each row of X needs one value of y, and one of the validation mask.")
        training = Examples(X, y, validation).training
        if not training.any() or not np.isfinite(y[validation]).all():
            raise InputError("A training row, and every validation row, must have a settlement.")
        self.offset_, self.scale_ = _offset_and_scale(y[training], self.target_scaling)
        scaled = np.where(training | validation, (y - self.offset_) / self.scale_, 0.0)
        return Scaled(X, scaled, training, validation if validation.any() else training)

    def _fit(self, data: "Scaled") -> None:
        raise NotImplementedError

    def _predict(self, X: Floats) -> NDArray:
        raise NotImplementedError


class Scaled(NamedTuple):
    """What a model learns from: the target is scaled, and zero where it is not known."""

    X: Floats
    y: Floats
    training: Mask
    validation: Mask


def _features(X: ArrayLike) -> Floats:
    features = np.asarray(X, dtype=float)
    if features.ndim != 2 or not np.isfinite(features).all():
        raise InputError("X must be a table of numbers without gaps.")
    return features


def _offset_and_scale(y: Floats, scaling: str) -> tuple[float, float]:
    if scaling == "minmax":
        return float(y.min()), max(float(np.ptp(y)), LEAST_SCALE_MM)
    if scaling == "standard":
        return float(y.mean()), max(float(y.std()), LEAST_SCALE_MM)
    raise InputError(f"target_scaling is 'minmax' or 'standard', not {scaling!r}.")
