import numpy as np
import pandas as pd
from xgboost import XGBRegressor

from ringcast import workers
from ringcast.paper_a.boosting import Boosted, random_settings


def test_draws_fill_the_papers_ranges():
    drawn = pd.DataFrame(random_settings(3000))
    np.testing.assert_allclose(drawn.min(), [100, 3, 0.01, 0.6, 0.6], rtol=0.01)
    np.testing.assert_allclose(drawn.max(), [500, 8, 0.3, 1, 1], rtol=0.01)


def test_the_better_candidate_wins_and_can_be_reused(make_problem):
    problem = make_problem(80, tune=20)
    idle, working = ({"n_estimators": 50, "learning_rate": rate} for rate in (1e-4, 0.2))
    model = Boosted([idle, working]).fit(problem)
    assert model.tuned().candidates == [working]
    assert (model.predictions_[0] - problem.target)[problem.tune].std() < 2
    np.testing.assert_array_equal(model.tuned().fit(problem).predictions_, model.predictions_)


def test_each_fit_equals_xgbregressor_whatever_runs_beside_it(make_problem):
    problems, [settings] = [make_problem(seed=seed) for seed in range(6)], random_settings(1)
    with workers(2):
        predictions = Boosted([settings]).fit(*problems).predictions_
    for problem, ours in zip(problems, predictions, strict=True):
        X, y = problem.features, problem.scaled_target
        theirs = XGBRegressor(**settings, n_jobs=1, random_state=problem.seed)
        theirs.fit(X[problem.fit], y[problem.fit])
        np.testing.assert_array_equal(ours, problem.to_mm(theirs.predict(X)))
