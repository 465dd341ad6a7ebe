from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ringcast import InputError
from ringcast.datasets.rings import draw
from ringcast.paper_a import hindcast
from ringcast.paper_a.features import Preprocessing
from ringcast.paper_a.gcn import GCN
from ringcast.paper_a.smoothing import smooth
from ringcast.paper_a.training import Recipe

DRIVE = draw(0).drive()


def test_the_split_is_the_papers():
    case = hindcast.prepare(DRIVE)
    assert case.table.index.tolist() == list(range(298, 326))
    assert case.test.tolist() == list(range(320, 326))
    assert case.examples.X.shape == (28, 3)
    assert case.table.shape[1] == DRIVE.inputs.shape[1] + 2 * (3 + 3)
    assert case.table["surface lag 1"][321] == smooth(DRIVE.settlement)[320] == case.target[320]


@pytest.mark.parametrize("separately", [False, True])
def test_only_the_whole_series_reading_lets_test_readings_into_training_rows(separately):
    changed = replace(DRIVE, settlement=DRIVE.settlement - 9 * (DRIVE.position >= 320))
    one, two = (
        hindcast.prepare(d, Preprocessing(separately=separately)).examples for d in (DRIVE, changed)
    )
    assert np.allclose(one.X[one.training], two.X[two.training]) == separately
    assert np.allclose(one.y[one.training], two.y[two.training]) == separately


def test_scaling_and_pca_ignore_the_test_rows():
    inputs = DRIVE.inputs.mul(np.where(DRIVE.position >= 320, 7, 1), axis=0)
    one, two = (hindcast.prepare(d).examples for d in (DRIVE, replace(DRIVE, inputs=inputs)))
    np.testing.assert_allclose(one.X[one.training], two.X[two.training])


def test_rolling_origin_blocks_train_on_all_before_them():
    cases = hindcast.rolling_origin(DRIVE)
    assert [(c.test[0], c.test[-1]) for c in cases] == [(314, 317), (318, 321), (322, 325)]
    assert [c.examples.training.sum() for c in cases] == [16, 20, 24]


def test_nodes_are_the_surveyed_rings_even_with_late_columns():
    late = DRIVE.position > 305
    sparse = replace(
        DRIVE,
        settlement=DRIVE.settlement.where(DRIVE.position % 2 == 1),
        cutter_head=DRIVE.cutter_head.where(late),
        inputs=DRIVE.inputs.assign(late=np.where(late, 1.0, np.nan)),
    )
    case = hindcast.prepare(sparse)
    assert case.table.index.tolist() == list(range(301, 326, 2))
    assert np.isfinite(case.examples.X).all()


def test_scores_are_given_against_the_smoothed_series_and_the_readings():
    case = hindcast.prepare(DRIVE)
    scores = case.score(pd.DataFrame({"smoothed": case.target, "raw": case.readings})).round(9)
    assert scores["rmse_mm"][0] == scores["rmse_readings_mm"][1] == 0 < scores["rmse_mm"][1]


def test_a_short_drive_is_refused():
    with pytest.raises(InputError, match="needs 10 readings, not 9"):
        hindcast.prepare(DRIVE.take(slice(9)))


def test_each_case_gives_its_model_the_seed_and_the_edges():
    cases = [hindcast.prepare(DRIVE, seed=3), hindcast.prepare(DRIVE, seed=4, leaks=())]
    fitted = hindcast.fit(GCN(Recipe(epochs=2)), cases)
    assert [(model.random_state, model.two_way) for model in fitted] == [(3, True), (4, False)]
