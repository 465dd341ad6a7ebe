import numpy as np
import pandas as pd

from ringcast import metrics
from ringcast.datasets.noise import noise_drive
from ringcast.selection.averaging import AveragedBNGR


def planted(rows=90):
    X = noise_drive(0, rows, ["white"] * 4).inputs
    return X, 3 * np.sin(X.x1) + X.x3 + np.random.default_rng(1).normal(0, 0.2, rows)


def test_row_order_and_monotonic_changes_of_scale_have_no_effect():
    X, y = planted()
    order = np.random.default_rng(0).permutation(len(y))
    other = AveragedBNGR().fit(np.exp(X).iloc[order], y.iloc[order])
    pd.testing.assert_frame_equal(other.models_, AveragedBNGR().fit(X, y).models_)


def test_it_includes_the_causes_and_predicts_new_rows():
    X, y = planted(200)
    model = AveragedBNGR().fit(X[:140], y[:140])
    assert model.inclusion_.round().tolist() == [1, 0, 1, 0]
    assert metrics.scores(y[140:], model.predict(X[140:]))["r2"] > 0.85


def test_neither_an_even_column_nor_a_tied_one_is_favoured():
    winners = []
    for seed in range(60):
        drive = noise_drive(seed, 50, ["even", "white", "heavy-tailed", "heavy-tailed"])
        X = drive.inputs.assign(x2=np.sign(drive.inputs.x2))
        winners.append(AveragedBNGR().fit(X, drive.settlement).inclusion_.idxmax())
    assert pd.Series(winners).value_counts(normalize=True).max() < 0.45
