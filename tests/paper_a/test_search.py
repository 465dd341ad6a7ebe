import numpy as np
import pytest
from sklearn.base import clone

from ringcast.cache import shared_results
from ringcast.paper_a.boosting import XGBoost
from ringcast.paper_a.search import Search

RATES = [{"learning_rate": rate} for rate in (1e-4, 0.2, 1e-3)]


def test_the_winner_has_the_least_loss_and_can_be_reused(make_examples):
    examples = make_examples(80, held_out=20)
    search = Search(XGBoost(), RATES).fit(*examples)
    assert search.trials_["learning_rate"].tolist() == [0.2, 1e-3, 1e-4]
    assert search.validation_loss_ == pytest.approx(search.trials_["validation loss"][0])
    again = clone(search.best_estimator_).fit(*examples)
    np.testing.assert_array_equal(again.predict(examples.X), search.predict(examples.X))


def test_one_run_searches_once_for_the_same_data_and_seed(make_examples, monkeypatch):
    fits, fit = [], XGBoost._fit
    monkeypatch.setattr(XGBoost, "_fit", lambda *given: fits.append(1) or fit(*given))
    with shared_results():
        for data, seed, searches in [(0, 0, 1), (0, 0, 1), (1, 0, 2), (0, 1, 3)]:
            Search(XGBoost(), RATES).for_protocol(seed, True).fit(*make_examples(seed=data))
            assert len(fits) == searches * len(RATES)
