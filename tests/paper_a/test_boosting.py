import numpy as np
import pandas as pd
from xgboost import XGBRegressor

from ringcast.paper_a.boosting import XGBoost, random_search


def test_draws_fill_the_papers_ranges():
    names = ["n_estimators", "max_depth", "learning_rate", "subsample", "colsample_bytree"]
    drawn = pd.DataFrame(random_search(3000).candidates)[names]
    np.testing.assert_allclose(drawn.min(), [100, 3, 0.01, 0.6, 0.6], rtol=0.01)
    np.testing.assert_allclose(drawn.max(), [500, 8, 0.3, 1, 1], rtol=0.01)


def test_a_fit_is_xgbregressors_on_the_scaled_training_rows(make_examples):
    examples, [settings] = make_examples(), random_search(1).candidates
    X, y = examples.X[examples.training], examples.y[examples.training]
    theirs = XGBRegressor(**settings, n_jobs=1, random_state=5).fit(X, (y - y.min()) / np.ptp(y))
    ours = XGBoost(**settings, random_state=5).fit(*examples).predict(examples.X)
    np.testing.assert_allclose(ours, y.min() + np.ptp(y) * theirs.predict(examples.X))
