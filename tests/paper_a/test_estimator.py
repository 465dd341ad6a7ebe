import pickle

import numpy as np
import pytest
from sklearn.base import clone

from ringcast import InputError, parallel, workers
from ringcast.paper_a.boosting import XGBoost
from ringcast.paper_a.gcn import GCN
from ringcast.paper_a.lstm import LSTM
from ringcast.paper_a.training import Recipe

QUICK = Recipe(epochs=30)
MODELS = [GCN(QUICK), LSTM(8, rate=0.02, recipe=QUICK), XGBoost(20, subsample=0.7)]
every_model = pytest.mark.parametrize("model", MODELS, ids=["gcn", "lstm", "xgboost"])


@every_model
@pytest.mark.parametrize(("scaling", "spread"), [("minmax", np.ptp), ("standard", np.std)])
def test_a_stored_model_predicts_with_the_loss_it_reports(make_examples, model, scaling, spread):
    X, y, validation = make_examples()
    fitted = clone(model).set_params(target_scaling=scaling).fit(X, y, validation)
    errors = (pickle.loads(pickle.dumps(fitted)).predict(X) - y) / spread(y[~validation])
    assert np.mean(errors[validation] ** 2) == pytest.approx(fitted.validation_loss_, rel=1e-4)


def test_the_target_runs_from_0_to_1_on_the_training_rows():
    model = XGBoost().fit(np.eye(4), [-4, -10, -99, np.nan], np.arange(4) == 2)
    assert (model.offset_, model.scale_) == (-10, 6)


@every_model
def test_the_seed_decides_the_fit(make_examples, model):
    examples = make_examples()
    one, same, other = (
        model.for_protocol(seed, True).fit(*examples).predict(examples.X) for seed in (1, 1, 2)
    )
    assert one.tolist() == same.tolist() != other.tolist()


@every_model
def test_a_constant_target_is_predicted_at_rows_without_one(make_examples, model):
    X, y = make_examples().X, np.r_[np.full(20, -7.0), np.full(4, np.nan)]
    np.testing.assert_allclose(clone(model).fit(X, y).predict(X), -7, atol=1e-4)


def test_fits_in_other_processes_come_back_the_same(make_examples, monkeypatch):
    examples = [make_examples(seed=seed) for seed in range(3)]
    monkeypatch.setattr(parallel, "PROCESS_SECONDS", 1e-9)
    with workers(2):
        fitted = LSTM.fit_many([MODELS[1]] * 3, examples)
    for model, each in zip(fitted, examples, strict=True):
        np.testing.assert_array_equal(model.history_, clone(model).fit(*each).history_)


@pytest.mark.parametrize(
    ("X", "y", "validation", "cause"),
    [
        ([[1], [np.nan]], [1, 2], None, "without gaps"),
        ([[1], [2]], [1, 2, 3], None, "one value of y"),
        ([[1], [2]], [1, 2], [0, 1], "validation mask"),
        ([[1], [2]], [1, 2], [True, True], "training row"),
        ([[1], [2]], [1, np.nan], [False, True], "every validation row"),
    ],
)
def test_mistakes_are_named(X, y, validation, cause):
    with pytest.raises(InputError, match=cause):
        GCN().fit(X, y, validation)


def test_an_unknown_scaling_is_refused(make_examples):
    with pytest.raises(InputError, match="'minmax' or 'standard'"):
        GCN(target_scaling="0-1").fit(*make_examples())
