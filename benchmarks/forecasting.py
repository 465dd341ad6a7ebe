"""The default forecaster beside its peers, one reading ahead from the 20th on.

The seeds here are not those that its settings were chosen on.
"""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from common import show
from statsforecast.models import AutoARIMA, AutoETS, AutoTheta, Naive
from xgboost import XGBRegressor

from ringcast import InputError, backtest, forecast, metrics
from ringcast.datasets import field
from ringcast.datasets.noise import noise_drive
from ringcast.datasets.simulator import simulate_drive, simulate_marker, simulate_markers
from ringcast.forecasting.backtest import score
from ringcast.parallel import spread

SEEDS = range(1000, 1012)
LEADS = (1, 3, 5)
CHANGE = 40  # the last ring before a sudden change
PEERS = {
    "last, textbook band": Naive,
    "AutoETS": AutoETS,
    "AutoARIMA": AutoARIMA,
    "AutoTheta": AutoTheta,
}


def logs(kind):
    """Drives of 100 readings, with a marker on every ring or on every fifth."""
    return [
        simulate_drive(s, 100 * every, every, kind)
        for s, every in zip(SEEDS, [1, 5] * 6, strict=True)
    ]


def with_idle_columns(drive, seed):
    idle = noise_drive(seed, len(drive), ["white", "smooth"] * 21).inputs
    return replace(drive, inputs=drive.inputs.join(idle))


DRIVEN = {kind: logs(kind) for kind in ("linear", "lagged", "nonlinear")}
DRIVEN["lagged, 50 columns"] = list(map(with_idle_columns, logs("lagged"), SEEDS))
DRIVEN["paper B's kind"] = [simulate_markers(seed) for seed in SEEDS]
IDLE = {"ground alone": logs("irrelevant"), "one marker": [simulate_marker(s) for s in SEEDS]}
IDLE |= {
    k: [noise_drive(s, 100, [k] * 8, k) for s in SEEDS] for k in ("white", "random walk", "trend")
}


def changed(seed, kind):
    """A drive that suddenly drops 12 mm, sinks 1.5 mm a ring, or gains 6 mm of scatter."""
    rings = CHANGE + 15
    drive = simulate_drive(seed, rings, 1, ["linear", "irrelevant"][seed % 2])
    since = np.maximum(drive.position - CHANGE, 0)
    change = {
        "step": -12.0 * (since > 0),
        "ramp": -1.5 * since,
        "rough patch": np.random.default_rng(seed).normal(0, 6, rings) * (since > 0),
    }
    return replace(drive, settlement=drive.settlement + change[kind])


def by_lead(drives, since=None):
    """Coverage and interval score at each lead, or only of forecasts made after ring `since`."""
    cells = {}
    for lead in LEADS:
        start = since + lead if since else 20
        tables = [backtest(d, ["ringcast"], start=start, lead=lead).forecasts for d in drives]
        scores = score(pd.concat(tables)).iloc[0]
        cells[f"{lead} ahead"] = f"{scores.coverage:.1%}, {scores.interval_score:.3g}"
    return cells


def against_xgboost(drive):
    rings = drive.surveyed()
    X, y = rings.inputs.to_numpy(), rings.settlement.to_numpy()
    trees = [XGBRegressor(n_jobs=1).fit(X[:t], y[:t]).predict(X[[t]])[0] for t in range(20, len(y))]
    return backtest(drive, ["ringcast"]).scores.rmse_mm[0], metrics.scores(y[20:], trees)["rmse_mm"]


def with_peers(drive):
    warnings.simplefilter("ignore")
    y, tables = (
        drive.settlement.dropna().to_numpy(),
        [backtest(drive, ["ringcast", "last"]).forecasts],
    )
    for name, peer in PEERS.items():
        made = [peer().forecast(y[:t], h=1, level=[90]) for t in range(20, len(y))]
        rows = [[np.asarray(each[key])[0] for key in ("mean", "lo-90", "hi-90")] for each in made]
        table = pd.DataFrame(rows, columns=["forecast_mm", "lower_mm", "upper_mm"])
        tables.append(table.assign(model=name, observed_mm=y[20:]))
    return pd.concat(tables, ignore_index=True)


def paired(units):
    """Scores over all `units`, and each model's excess over ringcast, with 95% intervals."""
    table = score(pd.concat(units)).drop(columns="r2")
    each = pd.concat([score(unit).set_index("model") for unit in units], keys=range(len(units)))
    for column, name in (("mae_mm", "MAE"), ("interval_score", "interval score")):
        wide = each[column].unstack()
        gaps = [metrics.paired_interval(wide[model] - wide["ringcast"]) for model in table["model"]]
        table[f"excess {name}"] = ["", *(f"{low:.2f} to {high:.2f}" for _, low, high in gaps[1:])]
    return table


def exceedances(seed):
    """Stated probabilities, and whether the limit was passed, up to five readings ahead."""
    kinds = ["linear", "lagged", "nonlinear", "irrelevant", None]
    kind = kinds[seed % 5]
    drive = simulate_drive(seed, 80, 1, kind) if kind else simulate_marker(seed)
    rng = np.random.default_rng(seed)
    known = rng.integers(20, 75)
    cut = replace(drive, settlement=drive.settlement.where(np.arange(80) < known)).take(
        slice(known + 5)
    )
    recent = drive.settlement.iloc[known - 10 : known]
    limits = (min(recent.iloc[-1] - rng.uniform(0, 2) * recent.std(), -0.01), 1000)
    p = forecast(cut, limits=limits).forecasts["p_beyond_limits"].to_numpy()
    return pd.DataFrame(
        {"stated": p, "happened": drive.settlement.iloc[known : known + 5].to_numpy() < limits[0]}
    )


def main():
    rows = []
    for kind, drives in DRIVEN.items():
        ours, trees = np.mean(spread(against_xgboost, [(d,) for d in drives], kind), axis=0)
        rows.append({"drives": kind, "RMSE (mm)": ours, "XGBoost": trees, "ratio": ours / trees})
    show("Simulated drives where settings drive the settlement", rows)

    rows = []
    for kind, drives in IDLE.items():
        rmse = pd.concat(backtest(d).scores for d in drives).groupby("model").rmse_mm.mean()
        rows.append(
            {
                "drives": kind,
                **rmse,
                "ratio to the better": rmse["ringcast"] / rmse[["last", "mean"]].min(),
            }
        )
    show("Simulated drives where they do not (RMSE, mm)", rows)

    groups = {"simulated": [d for drives in (DRIVEN | IDLE).values() for d in drives]}
    try:
        groups |= {"Line 3": [field.line3()], "26 markers": field.markers()}
    except InputError as error:
        print(f"\nNo field data: {error}")
    else:
        line3 = with_peers(*groups["Line 3"])
        show(
            "Line 3, paired by forecast",
            paired([u for _, u in line3.groupby(line3.groupby("model").cumcount())]),
        )
        show(
            "26 markers, paired by marker",
            paired(spread(with_peers, [(m,) for m in groups["26 markers"]], "markers")),
        )

    rows = [{"data": name, **by_lead(drives)} for name, drives in groups.items()]
    for kind in ("step", "ramp", "rough patch"):
        drives = [changed(seed, kind) for seed in range(1000, 1040)]
        rows.append({"data": f"after a {kind}", **by_lead(drives, since=CHANGE)})
    show("Share of readings inside the 90% band, and its interval score in mm", rows)

    events = pd.concat(spread(exceedances, [(seed,) for seed in range(2000, 3000)], "limits"))
    bins = pd.cut(events["stated"], [0, 0.01, 0.05, 0.2, 0.5, 0.8, 1]).rename("probability")
    table = events.groupby(bins, observed=True).agg(
        n=("stated", "size"), stated=("stated", "mean"), happened=("happened", "mean")
    )
    show(
        "Calibration of p_beyond_limits on simulations",
        table.reset_index().astype({"probability": str}),
    )


if __name__ == "__main__":
    main()
