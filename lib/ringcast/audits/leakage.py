"""How much of a hindcast score comes from each leak, and what helps once they are closed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ringcast import metrics
from ringcast.audits import stand_ins, variants
from ringcast.audits.variants import Variant
from ringcast.datasets.noise import noise_drive
from ringcast.datasets.published import A
from ringcast.forecasting.backtest import backtest
from ringcast.paper_a import hindcast
from ringcast.paper_a.features import Preprocessing
from ringcast.paper_a.gcn import GCN
from ringcast.paper_a.hindcast import LEAKS
from ringcast.paper_a.training import Recipe

PUBLISHED_R2 = A["table3"]["r2"][0]
NUDGED_RING = 322
CASES = {
    "all open": Variant(),
    **{f"{leak} closed": Variant(leaks=set(LEAKS) - {leak}) for leak in LEAKS},
    "all closed": Variant(leaks=()),
}
SMOOTHED = {
    "whole series": Variant(),
    "training and test rings apart": Variant(Preprocessing(separately=True)),
}
CHOICES = SMOOTHED | {
    "no weight average": Variant(model=GCN(Recipe(average=0))),
    "average of 0.999 from the first step": Variant(model=GCN(Recipe(warm_up=False))),
    "no PCA": Variant(Preprocessing(components=None)),
    "wider smoothing (sigma 2)": Variant(Preprocessing(half_width=4, sigma=2)),
}
PARTS = {
    "whole": Variant(),
    "without EMD": Variant(Preprocessing(imfs=0)),
    "without PCA": Variant(Preprocessing(components=None)),
    "without the graph": Variant(model=GCN(edges=False)),
}
ABLATIONS = {
    f"{protocol}, {part}": replace(variant, leaks=leaks)
    for protocol, leaks in (("hindcast", LEAKS), ("forecast", ()))
    for part, variant in PARTS.items()
}
FORECASTERS = ["mean", "last", "gcn", "xgboost", "bngr"]  # the LSTM's grid takes minutes


def one_reading(seeds: Sequence[int]) -> pd.DataFrame:
    """The most that a test ring's features move, in mm, when 1 mm is added to its own reading."""
    rows = []
    for seed in seeds:
        drive = stand_ins.A.draw(seed).drive()
        nudged = replace(drive, settlement=drive.settlement + (drive.position == NUDGED_RING))
        for name, variant in (SMOOTHED | {"leaks closed": CASES["all closed"]}).items():
            before, after = (
                hindcast.prepare(each, variant.steps, leaks=variant.leaks).table.loc[NUDGED_RING]
                for each in (drive, nudged)
            )
            rows.append((seed, name, (after - before).abs().max()))
    return pd.DataFrame(rows, columns=["seed", "variant", "moved_mm"])


def on_noise(compared: Mapping[str, Variant], seeds: Sequence[int]) -> pd.DataFrame:
    """`variants.compare` on independent noise of the paper's shape."""
    drives = {seed: noise_drive(seed, 31, ["white"] * 10, cutter_head=True) for seed in seeds}
    return variants.compare(compared, drives, seeds)


def forecasts_of_noise(seeds: Sequence[int]) -> pd.DataFrame:
    """Each model's one-step forecasts of independent noise."""
    tables = []
    for seed in seeds:
        drive = noise_drive(seed, 45, ["white"] * 5, cutter_head=True)
        tables.append(backtest(drive, FORECASTERS).forecasts.assign(seed=seed))
    return pd.concat(tables)[["seed", "position", "model", "observed_mm", "forecast_mm"]]


def summary(trials: pd.DataFrame) -> pd.DataFrame:
    """For each variant, the median R² and the share of series that reach the paper's.

    With the scoring leak closed, the target is the readings, and the two ways of scoring agree.
    """
    r2 = trials.set_index("variant")[["r2", "r2_readings"]]
    r2 = r2.set_axis(["smoothed", "readings"], axis=1)
    medians = r2.groupby(level=0, sort=False).median().add_prefix("median R², ")
    reached = (r2 >= PUBLISHED_R2).groupby(level=0).mean()
    return medians.join(reached.add_prefix("share reaching it, "))


def saving(errors: pd.Series, rivals: pd.Series) -> tuple[float, float, float]:
    """The share of a rival's error that is saved, and its 95% interval, paired by drive.

    It is 1 less the geometric mean of the ratios, so that a few huge errors cannot decide it.

    >>> round(saving(pd.Series([1.0, 2.0, 30.0]), pd.Series([1.0, 4.0, 120.0]))[0], 2)
    0.5
    """
    share, low, high = 1 - np.exp(-np.array(metrics.paired_interval(np.log(rivals / errors))))
    return float(share), float(low), float(high)


def gains(ablations: pd.DataFrame) -> pd.DataFrame:
    """The `saving` in RMSE that each part brings under each protocol, and how often it helps."""
    errors = ablations.pivot(index="seed", columns="variant", values="rmse_mm")
    rows = []
    for name in ABLATIONS:
        protocol, _, part = name.partition(", without ")
        if part:
            whole, without = errors[f"{protocol}, whole"], errors[name]
            rows.append((protocol, part, *saving(whole, without), (whole < without).mean()))
    return pd.DataFrame(rows, columns=["protocol", "part", "saving", "low", "high", "helps_on"])


def against_the_mean(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Each model's RMSE, and how far its squared error exceeds the mean's, with a 95% interval.

    `forecasts` joins the backtests of series whose readings are independent.
    """
    squares = (forecasts["forecast_mm"] - forecasts["observed_mm"]) ** 2
    errors = {
        name: e.to_numpy() for name, e in squares.groupby(forecasts["model"].to_numpy(), sort=False)
    }
    rows = [
        (name, len(e), e.mean() ** 0.5, *metrics.paired_interval(e - errors["mean"]))
        for name, e in errors.items()
    ]
    return pd.DataFrame(
        rows, columns=["model", "n", "rmse_mm", "excess_mm2", "low_mm2", "high_mm2"]
    )
