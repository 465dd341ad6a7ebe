"""Our readings of paper A's gaps, as an experiment: change one, and see what follows.

The defaults were not chosen by these results.
"""

from collections.abc import Sequence

import pandas as pd

from ringcast.audits import placing, results_a, sites, stand_ins
from ringcast.audits.variants import Variant, scores
from ringcast.datasets.published import A
from ringcast.paper_a import hindcast
from ringcast.paper_a.features import Preprocessing
from ringcast.paper_a.gcn import GCN
from ringcast.paper_a.training import Recipe


class BiasCorrected(Recipe):
    """The recipe with the weight average divided by 1 - decay^step, as Adam does its moments."""

    def decay(self, step: int) -> float:
        """The share of the corrected average that is kept at a step, counted from 1."""
        return 1 - (1 - self.average) / (1 - self.average**step)


DEFAULT = "our default"
READINGS = {
    DEFAULT: Variant(),
    "target standardised": Variant(model=GCN(target_scaling="standard")),
    "narrower smoothing (sigma 0.5)": Variant(Preprocessing(half_width=1, sigma=0.5)),
    "wider smoothing (sigma 2)": Variant(Preprocessing(half_width=4, sigma=2)),
    "training and test rings smoothed apart": Variant(Preprocessing(separately=True)),
    "EMD residue as a feature": Variant(Preprocessing(residue=True)),
    "ring number as a feature": Variant(Preprocessing(ring_number=True)),
    "components for 95% of the variance": Variant(Preprocessing(components=0.95)),
    "no PCA": Variant(Preprocessing(components=None)),
    "no weight average": Variant(model=GCN(Recipe(average=0))),
    "average of 0.999 from the first step": Variant(model=GCN(Recipe(warm_up=False))),
    "average of 0.999, bias-corrected": Variant(model=GCN(BiasCorrected())),
    "no early stopping": Variant(model=GCN(Recipe(patience=None))),
    "last epoch kept, not the best": Variant(model=GCN(Recipe(restore_best=False))),
    # These two depart from the text, to see what it would take to give the paper's curves.
    "average of 0.99 (not as printed)": Variant(model=GCN(Recipe(average=0.99, warm_up=False))),
    "a tenth of the rate (not as printed)": Variant(model=GCN(rate=5e-4)),
}


def on_stand_ins(seeds: Sequence[int]) -> pd.DataFrame:
    """The network's scores and loss landmarks under each reading, beside XGBoost's RMSE."""
    drives = [stand_ins.A.draw(seed).drive() for seed in seeds]
    model_seeds, xgboost = stand_ins.A.model_seeds(seeds), results_a.baselines()["xgboost"]
    prepared, rival, tables = {}, {}, []
    for name, reading in READINGS.items():
        if (steps := reading.steps) not in prepared:
            cases = prepared[steps] = reading.prepare(drives, model_seeds)
            pairs = zip(cases, hindcast.fit(xgboost, cases), strict=True)
            rival[steps] = [scores(c, trees.predict(c.examples.X))["rmse_mm"] for c, trees in pairs]
        trials = reading.trials(prepared[steps]).drop(columns=["mae_mm", "rmse_readings_mm"])
        trials.insert(0, "reading", name)
        trials.insert(0, "seed", list(seeds))
        tables.append(trials.assign(xgboost_rmse_mm=rival[steps]))
    return pd.concat(tables)


def loss_curves(trials: pd.DataFrame) -> pd.DataFrame:
    """For each reading, the median of each landmark, and how many of the paper's are typical."""
    claims = {c.column.removeprefix("gcn_"): c for c in sites.wuhan() if c.where == "3.3"}
    rules = {column: claim.rule for column, claim in claims.items() if column in trials}
    rows = []
    for name, each in trials.groupby("reading", sort=False):
        shares = [placing.matches(each[column], rule).mean() for column, rule in rules.items()]
        rows.append(
            {
                "reading": name,
                **each[list(rules)].median(),
                "best_epoch_100_to_200": each["best_epoch"].between(100, 200).mean(),
                "typical_of_six": sum(placing.category(s) == placing.TYPICAL for s in shares),
            }
        )
    return pd.DataFrame(rows)


def conclusions(trials: pd.DataFrame) -> pd.DataFrame:
    """For each reading, the median R², and the share of drives that bear out each headline."""
    published, cut = A["table3"].r2[0], 1 - trials["rmse_mm"] / trials["xgboost_rmse_mm"]
    met = pd.DataFrame(
        {
            f"R² of {published} or more": trials["r2"] >= published,
            "the same, against the readings": trials["r2_readings"] >= published,
            "beats XGBoost": cut > 0,
            f"by {A['rmse_reduction_xgboost']:.0%}": cut >= A["rmse_reduction_xgboost"],
        }
    )
    medians = trials.groupby("reading", sort=False)["r2"].median().rename("median_r2")
    return medians.to_frame().join(met.groupby(trials["reading"]).mean()).reset_index()
