"""Every model has one interface: scikit-learn's."""

import inspect
import pickle
import pkgutil
from importlib import import_module

import numpy as np
import pytest
from sklearn.base import clone, is_regressor
from sklearn.utils import estimator_checks

from ringcast.bngr import BNGR, GRNN
from ringcast.bngr.estimators import KernelRegressor
from ringcast.paper_a.boosting import XGBoost
from ringcast.paper_a.estimator import Model
from ringcast.paper_a.gcn import GCN
from ringcast.paper_a.lstm import LSTM
from ringcast.paper_a.search import Search
from ringcast.paper_a.training import Network, Recipe
from ringcast.selection.averaging import AveragedBNGR

BASES = {KernelRegressor, Model, Network}
BRIEF = Recipe(epochs=20)
MODELS = [GRNN(), BNGR(), AveragedBNGR(), GCN(recipe=BRIEF), LSTM(8, recipe=BRIEF), XGBoost()]
MODELS += [Search(LSTM(recipe=BRIEF), [{"units": 4}, {"units": 8}])]


def test_no_model_is_left_out_of_these_tests():
    modules = [
        import_module(found.name)
        for package in (
            f"ringcast.{name}" for name in ("paper_a", "bngr", "selection", "forecasting")
        )
        for found in pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
    ]
    models = {
        kind
        for module in modules
        for _, kind in inspect.getmembers(module, inspect.isclass)
        if kind.__module__ == module.__name__ and hasattr(kind, "fit")
    }
    assert models - BASES == set(map(type, MODELS))


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_a_model_stores_fits_predicts_and_travels(model, make_examples):
    X, y, _ = make_examples()
    X.flags.writeable = y.flags.writeable = False
    estimator_checks.check_no_attributes_set_in_init("model", model)
    model = clone(model)
    assert is_regressor(model)
    assert model.fit(X, y) is model
    predicted = model.predict(X)
    assert predicted.shape == y.shape
    assert y.min() - y.std() < predicted.mean() < y.max() + y.std()  # in the unit of y
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), predicted)
    np.testing.assert_array_equal(clone(model).fit(X, y).predict(X), predicted)
