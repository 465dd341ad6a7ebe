"""Fill the gaps in a model's inputs, from its training rows alone."""

import pandas as pd
from sklearn.impute import SimpleImputer


def imputer() -> SimpleImputer:
    """The rule of `fill_missing`, as an unfitted step for a scikit-learn pipeline."""
    return SimpleImputer(strategy="median", keep_empty_features=True)


def fill_missing(inputs: pd.DataFrame, training: pd.DataFrame) -> pd.DataFrame:
    """Give each missing input its column's training median, or zero if training has no value.

    Parameters:
        inputs: The rows to fill, each column in its own unit.
        training: The rows that a model may learn from, with the same columns.

    Returns:
        The inputs without gaps. The given table is not changed.

    >>> thrust = pd.DataFrame({"thrust": [None, 1.0, 2.0, 9.0, 100.0]})
    >>> fill_missing(thrust, thrust[:4])["thrust"].tolist()
    [2.0, 1.0, 2.0, 9.0, 100.0]
    """
    if not inputs.isna().any(axis=None):
        return inputs
    filled = imputer().fit(training.to_numpy(float)).transform(inputs.to_numpy(float))
    return pd.DataFrame(filled, inputs.index, inputs.columns)
