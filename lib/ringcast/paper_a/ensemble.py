"""Paper A, Eq. 9: the dynamically weighted ensemble (3.3)."""

import pandas as pd
from scipy.special import ndtri

EPSILON = 1e-6


def weights(
    predictions: pd.DataFrame, observed: pd.Series, window: int = 3, lead: int = 1
) -> pd.DataFrame:
    """Eq. 9: each model's weight is 1 / (MSE + 1e-6), divided by the sum over the models.

    Parameters:
        predictions: A column of mm for each model.
        observed: The settlement at the same rows, in mm.
        window: How many earlier rows make the mean squared error.
        lead: The window ends this many rows back.

    Returns:
        Weights that sum to 1 in each row. They are equal until an error exists.

    >>> models = pd.DataFrame({"a": [1.0, 1.0], "b": [2.0, 2.0]})
    >>> weights(models, pd.Series([0.0, 0.0])).round(2).to_numpy().tolist()
    [[0.5, 0.5], [0.8, 0.2]]
    """
    squared = predictions.sub(observed.loc[predictions.index], axis=0) ** 2
    mse = squared.shift(lead).rolling(window, min_periods=1).mean()
    inverse = (1 / (mse + EPSILON)).fillna(1)
    return inverse.div(inverse.sum(axis=1), axis=0)


def combine(predictions: pd.DataFrame, shares: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
    """The weighted mean in mm, with paper A's normal band from the models' weighted variance.

    That band measures how far the models disagree, not how far they err.

    Parameters:
        predictions: A column of mm for each model.
        shares: Their weights, from `weights`.
        level: The band's nominal probability.

    Returns:
        Columns `mean`, `deviation`, `lower` and `upper`, in mm.

    >>> models = pd.DataFrame({"a": [0.0], "b": [2.0]})
    >>> combine(models, pd.DataFrame({"a": [0.5], "b": [0.5]})).round(2).iloc[0].to_dict()
    {'mean': 1.0, 'deviation': 1.0, 'lower': -0.96, 'upper': 2.96}
    """
    mean = (shares * predictions).sum(axis=1)
    deviation = (shares * predictions.sub(mean, axis=0) ** 2).sum(axis=1) ** 0.5
    reach = ndtri(0.5 + level / 2) * deviation
    band = {"lower": mean - reach, "upper": mean + reach}
    return pd.DataFrame({"mean": mean, "deviation": deviation, **band})
