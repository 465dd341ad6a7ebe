"""Paper A's whole method on each of some drives, reduced to the numbers that the paper reports."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from sklearn.base import clone

from ringcast import metrics
from ringcast.audits import stand_ins, tables
from ringcast.audits.variants import Variant, scores
from ringcast.drive import Drive
from ringcast.paper_a import ensemble, hindcast, pca
from ringcast.paper_a.boosting import XGBoost, random_search
from ringcast.paper_a.estimator import Model
from ringcast.paper_a.features import Preprocessing
from ringcast.paper_a.gcn import GCN
from ringcast.paper_a.hindcast import Hindcast
from ringcast.paper_a.lstm import LSTM, grid_search
from ringcast.paper_a.training import Recipe

BASELINES = {"lstm": LSTM, "xgboost": XGBoost}
# The paper's curves run on past epoch 200, so they are set against runs that are never stopped.
UNSTOPPED = Variant(model=GCN(recipe=Recipe(patience=None)))
OTHER_LAGS = [Variant(Preprocessing(lags=lags)) for lags in (1, 2, 4)]
MORE_COMPONENTS = Variant(Preprocessing(components=0.95))
ALL_ROWS = Variant(Preprocessing(drop_unlagged=False))


def search_winners(seeds: Sequence[int]) -> pd.DataFrame:
    """Each baseline's winning settings on a stand-in, one row for each setting."""
    return pd.DataFrame(
        {"seed": seed, "model": name, "setting": setting, "value": value}
        for seed in seeds
        for name, settings in _winners(stand_ins.A.draw(seed).drive(), 0).items()
        for setting, value in settings.items()
    )


def baselines() -> dict[str, Model]:
    """The baselines, at the settings that won on the shipped stand-in."""
    settings: dict[str, dict[str, Any]] = {name: {} for name in BASELINES}
    for _, name, setting, value in tables.read("A_winners").itertuples(index=False):
        settings[name][setting] = type(BASELINES[name]().get_params()[setting])(value)
    return {name: model(**settings[name]) for name, model in BASELINES.items()}


def of_stand_ins(seeds: Sequence[int]) -> pd.DataFrame:
    """`measure` on stand-ins, whose baselines reuse one search's winners."""
    drives = [stand_ins.A.draw(seed).drive() for seed in seeds]
    results = measure(drives, stand_ins.A.model_seeds(seeds), baselines())
    return results.set_axis(pd.Index(seeds, name="seed")).reset_index()


def of_drive(drive: Drive, seed: int) -> dict[str, Any]:
    """`measure` on one drive, with its own searches."""
    tuned = {name: BASELINES[name](**won) for name, won in _winners(drive, seed).items()}
    return measure([drive], [seed], tuned).iloc[0].to_dict()


def measure(
    drives: Sequence[Drive], seeds: Sequence[int], tuned: Mapping[str, Model]
) -> pd.DataFrame:
    """Tables 3 and 4 and Figures 6 and 9 to 12 in numbers, a row for each drive."""
    models = {"gcn": GCN(), **tuned}
    cases = Variant().prepare(drives, seeds)
    fitted = {name: hindcast.fit(model, cases) for name, model in models.items()}
    rows = [
        _variance(case) | _hold_out(case, predicted) | _lstm_losses(lstm.history_)
        for case, predicted, lstm in zip(
            cases, hindcast.predictions(fitted, cases), fitted["lstm"], strict=True
        )
    ]
    curves = UNSTOPPED.trials(cases).loc[:, "first_training_loss":].add_prefix("gcn_")
    results = pd.DataFrame(rows).join(curves).join(_rolling_origin(drives, seeds, models))

    def rmse_ratio(variant: Variant) -> pd.Series:
        return variant.trials(variant.prepare(drives, seeds))["rmse_mm"] / results["gcn_rmse_mm"]

    return results.assign(
        other_lags_ratio=pd.concat(map(rmse_ratio, OTHER_LAGS), axis=1).min(axis=1),
        more_components_ratio=rmse_ratio(MORE_COMPONENTS),
        all_rows_change=(rmse_ratio(ALL_ROWS) - 1).abs(),
    )


def predictions(seed: int) -> tuple[Hindcast, pd.DataFrame]:
    """One stand-in, and the three models' predictions behind its row of the results."""
    cases = Variant().prepare([stand_ins.A.draw(seed).drive()], stand_ins.A.model_seeds([seed]))
    fitted = {name: hindcast.fit(m, cases) for name, m in {"gcn": GCN(), **baselines()}.items()}
    return cases[0], hindcast.predictions(fitted, cases)[0]


def _winners(drive: Drive, seed: int) -> dict[str, dict[str, Any]]:
    cases = Variant().prepare([drive], [seed])
    searches = {"lstm": grid_search(), "xgboost": random_search(seed=seed)}
    winners = {}
    for name, search in searches.items():
        settings = clone(hindcast.fit(search, cases)[0].best_estimator_).get_params()
        winners[name] = {setting: settings[setting] for setting in search.candidates[0]}
    return winners


def _variance(case: Hindcast) -> dict[str, float]:
    training = case.table.to_numpy()[case.examples.training]
    shares = pca.reducer(0.95).fit(training)["pca"].explained_variance_ratio_
    return {
        "two_components": shares[:2].sum(),
        "three_components": shares[:3].sum(),
        "components_for_95": len(shares),
    }


def _hold_out(case: Hindcast, predicted: pd.DataFrame) -> dict[str, float]:
    found = {
        f"{name}_{score}": value
        for name, column in hindcast.with_rivals(predicted, case).items()
        for score, value in scores(case, column.to_numpy()).items()
    }
    cuts = {f"cut_{b}": 1 - found["gcn_rmse_mm"] / found[f"{b}_rmse_mm"] for b in BASELINES}
    weights = ensemble.weights(predicted, case.target)
    band, target = ensemble.combine(predicted, weights).loc[case.test], case.target[case.test]
    return found | cuts | {
        "least_cut": min(cuts.values()),
        "largest_error_mm": (band["mean"] - target).abs().max(),
        "gcn_weight_most": weights["gcn"][case.test].max(),
        "xgboost_training_weight": weights["xgboost"].drop(case.test).median(),
        "coverage": metrics.coverage(target, band["lower"], band["upper"]),
    }  # fmt: skip


def _lstm_losses(history: pd.DataFrame) -> dict[str, float]:
    return {
        "lstm_first_training_loss": history["training loss"].iloc[0],
        "lstm_usual_validation_loss": history["validation loss"].median(),
    }


def _rolling_origin(
    drives: Sequence[Drive], seeds: Sequence[int], models: Mapping[str, Model]
) -> pd.DataFrame:
    """The mean and the standard deviation of each score over each drive's blocks."""
    blocks = [hindcast.rolling_origin(d, seed=seed) for d, seed in zip(drives, seeds, strict=True)]
    cases = [case for each in blocks for case in each]
    drive = [k for k, each in enumerate(blocks) for _ in each]
    columns = {}
    for name, model in models.items():
        pairs = zip(cases, hindcast.fit(model, cases), strict=True)
        each = pd.DataFrame([scores(case, m.predict(case.examples.X)) for case, m in pairs], drive)
        for score in ("rmse_mm", "mae_mm", "r2"):
            columns[f"rolling_{name}_{score}"] = each[score].groupby(level=0).mean()
            columns[f"rolling_{name}_{score}_sd"] = each[score].groupby(level=0).std()
    return pd.DataFrame(columns)
