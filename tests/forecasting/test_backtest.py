from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from ringcast import InputError, backtest
from ringcast.audits.leakage import against_the_mean
from ringcast.datasets.noise import noise_drive
from ringcast.datasets.rings import draw
from ringcast.forecasting.forecasters import FORECASTERS
from ringcast.forecasting.refitting import paper_a
from ringcast.paper_a import hindcast
from ringcast.paper_a.boosting import random_search
from ringcast.paper_a.gcn import GCN
from ringcast.paper_a.lstm import grid_search
from ringcast.paper_a.training import Recipe
from ringcast.report.loading import load_rings

MODELS = [*FORECASTERS, "ensemble"]
# The real models with smaller searches, which still choose settings and an epoch.
LSTM = grid_search([8, 12], [0.2], [1e-3, 2e-2])
LSTM.set_params(estimator__recipe=Recipe(20, patience=5))
QUICK = {
    "gcn": partial(paper_a, GCN(recipe=Recipe(epochs=40, patience=10))),
    "lstm": partial(paper_a, LSTM),
    "xgboost": partial(paper_a, random_search(3)),
}


def sparse_drive(seed):
    drive = draw(seed).drive()
    unread = drive.position.isin([299, 306, 307, 319])
    return replace(drive, inputs=drive.inputs.iloc[:, :4], settlement=drive.settlement.mask(unread))


def with_another_future(drive, unknown_from, inputs_after, seed):
    rng = np.random.default_rng(seed)
    unknown, later = drive.position >= unknown_from, drive.position > inputs_after
    return replace(
        drive,
        settlement=drive.settlement + unknown * rng.normal(0, 30, len(drive)),
        cutter_head=drive.cutter_head + unknown * rng.normal(0, 30, len(drive)),
        inputs=drive.inputs * (1 + later[:, None] * rng.normal(size=drive.inputs.shape)),
    )


@settings(max_examples=6, phases=[Phase.generate])
@given(st.integers(0, 999), st.integers(20, 25), st.integers(1, 3))
def test_no_model_moves_when_the_future_changes(seed, row, lead):
    drive = sparse_drive(seed)
    read = drive.surveyed().position
    other = with_another_future(drive, read[row - lead] + 1, read[row], seed)
    one, two = (backtest(d, MODELS, lead=lead, forecasters=QUICK).forecasts for d in (drive, other))
    columns, past = ["forecast_mm", "lower_mm", "upper_mm"], one["position"] <= read[row]
    assert set(one["model"][past]) == set(MODELS)
    assert np.isfinite(one[columns]).all(axis=None)
    np.testing.assert_allclose(one[past][columns], two[past][columns], rtol=0, atol=1e-5)
    assert (
        (one[~past][columns] != two[~past][columns]).any(axis=1).groupby(one["model"]).any().all()
    )


@pytest.mark.parametrize("model", [GCN(), LSTM, random_search(3)], ids=["gcn", "lstm", "xgboost"])
def test_the_hindcast_fails_that_test(model):
    drive = sparse_drive(0)
    cases = [hindcast.prepare(d) for d in (drive, with_another_future(drive, 323, 323, seed=0))]
    one, two = hindcast.predictions({"model": hindcast.fit(model, cases)}, cases)
    assert abs(one["model"][323] - two["model"][323]) > 0.01


@pytest.mark.parametrize("leak", [None, *hindcast.LEAKS[:-1]])
def test_each_leak_alone_lets_the_future_in_and_none_is_left(leak):
    drive = load_rings(None, {})  # on some raw draws, no future moves the best epoch
    start = 322
    other = with_another_future(drive, start, start, seed=0)
    cases = [hindcast.prepare(d, leaks=[leak] if leak else []) for d in (drive, other)]
    one, two = hindcast.predictions({"gcn": hindcast.fit(GCN(), cases)}, cases)
    assert (abs(one["gcn"][start] - two["gcn"][start]) > 1e-4) == bool(leak)


def test_closing_the_scoring_leak_makes_the_readings_the_target():
    case = hindcast.prepare(drive := draw(0).drive(), leaks=hindcast.LEAKS[:-1])
    assert case.target.tolist() == drive.settlement.tolist()[3:]


def test_on_noise_no_model_beats_the_mean_by_more_than_chance():
    drives = [noise_drive(seed, 40, ["white"] * 3, cutter_head=True) for seed in range(50, 55)]
    runs = [backtest(drive, MODELS, forecasters=QUICK).forecasts for drive in drives]
    table = against_the_mean(pd.concat(runs, ignore_index=True))
    assert (table["n"] == 100).all()
    assert (table["high_mm2"] >= 0).all()


def test_baselines_count_readings_not_rings():
    drive = sparse_drive(0)
    readings = drive.settlement.dropna()
    table = backtest(drive, ["last", "mean"], start=12, lead=3).forecasts.set_index(
        ["model", "position"]
    )
    assert table.loc["last"].index.tolist() == readings.index[12:].tolist()
    assert table["forecast_mm"]["last", 321] == readings[317]
    assert table["forecast_mm"]["mean", 321] == pytest.approx(readings.loc[:317].mean())


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_bands_hold_about_their_level(level):
    scores = backtest(noise_drive(0, 3000, [], "random walk"), ["last"], level=level).scores
    assert scores["coverage"][0] == pytest.approx(level, abs=0.06)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"models": ["gnc"]}, "Unknown models"),
        ({"level": 90}, "between 0 and 1"),
        ({"lead": 0}, "at least 1"),
        ({"lead": 7}, "--start of at least 24"),
        ({"start": 31}, "31 readings"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        backtest(draw(0).drive(), **options)
