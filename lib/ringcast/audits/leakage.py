"""How much of a hindcast score comes from each leak, and what helps once they are closed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ringcast import metrics
from ringcast.datasets import published
from ringcast.drive import Drive
from ringcast.paper_a import hindcast
from ringcast.paper_a.features import Preprocessing
from ringcast.paper_a.gcn import GCN
from ringcast.paper_a.hindcast import LEAKS

CASES: dict[str, Collection[str]] = {
    "all open": LEAKS,
    **{f"{leak} closed": set(LEAKS) - {leak} for leak in LEAKS},
    **{f"only {leak} open": {leak} for leak in LEAKS},
    "all closed": (),
}
VARIANTS = {"whole series": Preprocessing(), "separately": Preprocessing(separately=True)}
PUBLISHED_R2 = published.A["table3"]["r2"][0]


def trials(
    drives: Sequence[Drive], leaks: Collection[str], steps: Preprocessing, model: GCN | None = None
) -> pd.DataFrame:
    """Train the graph network on each drive, with its place in the list as the seed.

    Gives its test scores, and those of repeating the last reading against the same target.
    """
    prepared = {drive: hindcast.prepare(drive, steps, leaks=leaks) for drive in set(drives)}
    cases = [replace(prepared[drive], seed=seed) for seed, drive in enumerate(drives)]
    rows = []
    for case, fitted in zip(cases, hindcast.fit(model or GCN(), cases), strict=True):
        count, readings = len(case.test), case.readings.to_numpy()
        target, predicted = (
            case.target.to_numpy()[-count:],
            fitted.predict(case.examples.X)[-count:],
        )
        own, last = (metrics.scores(target, p) for p in (predicted, readings[-count - 1 : -1]))
        raw = metrics.scores(readings[-count:], predicted)["rmse_mm"]
        rows.append((own["r2"], own["rmse_mm"], raw, last["r2"], last["rmse_mm"]))
    return pd.DataFrame(
        rows, columns=["r2", "rmse_mm", "rmse_readings_mm", "last_r2", "last_rmse_mm"]
    )


def every_case(data: Mapping[str, Sequence[Drive]]) -> pd.DataFrame:
    """`trials` for each kind of data, variant of the preprocessing and set of open leaks."""
    tables: dict[tuple[str, str, str], pd.DataFrame] = {}
    for kind, drives in data.items():
        for variant, steps in VARIANTS.items():
            for name, leaks in CASES.items():
                # The variants differ only in what these three leaks let through.
                same = steps.separately and not {"smoothing", "modes", "scoring"} & set(leaks)
                known = tables[kind, "whole series", name] if same else None
                tables[kind, variant, name] = (
                    trials(drives, leaks, steps) if known is None else known
                )
    return pd.concat(tables, names=["series", "variant", "case", "seed"]).reset_index()


def summary(results: pd.DataFrame) -> pd.DataFrame:
    """The spread of `every_case` over the seeds, and how often it reaches the paper's R2."""
    groups = results.groupby(["series", "variant", "case"], sort=False)
    return groups.agg(
        seeds=("r2", "size"),
        r2_p10=("r2", lambda r2: r2.quantile(0.1)),
        r2_median=("r2", "median"),
        r2_p90=("r2", lambda r2: r2.quantile(0.9)),
        reach_published=("r2", lambda r2: np.mean(r2 >= PUBLISHED_R2)),
        rmse_mm=("rmse_mm", "median"),
        last_r2=("last_r2", "median"),
        last_rmse_mm=("last_rmse_mm", "median"),
    ).reset_index()


def ablations(drives: Sequence[Drive]) -> pd.DataFrame:
    """Mean RMSE with all leaks closed, and its paired change when one part is taken away."""
    steps = Preprocessing()
    full = trials(drives, (), steps)
    errors = {
        "the whole method": full["rmse_mm"],
        "without EMD": trials(drives, (), replace(steps, imfs=0))["rmse_mm"],
        "without PCA": trials(drives, (), replace(steps, components=None))["rmse_mm"],
        "without the graph": trials(drives, (), steps, GCN(edges=False))["rmse_mm"],
        "last reading": full["last_rmse_mm"],
    }
    rows = [
        (name, e.mean(), *metrics.paired_interval(e - full["rmse_mm"]))
        for name, e in errors.items()
    ]
    return pd.DataFrame(rows, columns=["model", "rmse_mm", "change_mm", "low_mm", "high_mm"])


def share_with_a_mode(drives: Sequence[Drive]) -> float:
    """The share of training rows at which EMD, with the leaks closed, finds any surface mode."""
    cases = [hindcast.prepare(drive, leaks=()) for drive in drives]
    return float(np.mean([c.table["surface IMF 1"][c.examples.training] != 0 for c in cases]))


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
