"""Paper A's graph network under other readings of the text, or with a part taken away."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ringcast import metrics
from ringcast.audits import stand_ins
from ringcast.drive import Drive
from ringcast.paper_a import hindcast
from ringcast.paper_a.features import Preprocessing
from ringcast.paper_a.gcn import GCN
from ringcast.paper_a.hindcast import LEAKS, Hindcast


@dataclass(frozen=True)
class Variant:
    """The preprocessing, the network and the open leaks. The defaults are our reading."""

    steps: Preprocessing = field(default_factory=Preprocessing)
    model: GCN = field(default_factory=GCN)
    leaks: Collection[str] = LEAKS

    def prepare(self, drives: Sequence[Drive], seeds: Sequence[int]) -> list[Hindcast]:
        """Each drive, ready for a model with its seed."""
        return [
            hindcast.prepare(drive, self.steps, seed=seed, leaks=self.leaks)
            for drive, seed in zip(drives, seeds, strict=True)
        ]

    def trials(self, cases: Sequence[Hindcast]) -> pd.DataFrame:
        """Train the network on each case. Gives its `scores` and its `landmarks`."""
        pairs = zip(cases, hindcast.fit(self.model, cases), strict=True)
        return pd.DataFrame(
            scores(case, model.predict(case.examples.X)) | landmarks(model.history_)
            for case, model in pairs
        )


def scores(case: Hindcast, predicted: Any) -> dict[str, float]:
    """Scores on the test rings, against the target and against the readings."""
    test = slice(-len(case.test), None)
    target, readings = (
        metrics.scores(series.to_numpy()[test], predicted[test])
        for series in (case.target, case.readings)
    )
    return {
        "rmse_mm": target["rmse_mm"],
        "mae_mm": target["mae_mm"],
        "r2": target["r2"],
        "rmse_readings_mm": readings["rmse_mm"],
        "r2_readings": readings["r2"],
    }


def landmarks(history: pd.DataFrame) -> dict[str, float]:
    """The points of a loss curve that the paper quotes in describing its Figure 10b."""
    training, validation = history["training loss"], history["validation loss"]
    return {
        "first_training_loss": training.iloc[0],
        "first_validation_loss": validation.iloc[0],
        "training_loss_at_50": training.loc[:50].iloc[-1],
        "validation_loss_by_100": validation.loc[:100].min(),
        "least_training_loss": training.min(),
        "best_epoch": validation.idxmin(),
    }


def compare(
    variants: Mapping[str, Variant], drives: Mapping[int, Drive], model_seeds: Sequence[int]
) -> pd.DataFrame:
    """The scores of each named variant on each drive, by the drive's seed."""
    tables = []
    for name, variant in variants.items():
        trials = variant.trials(variant.prepare(list(drives.values()), model_seeds))
        tables.append(trials.assign(seed=list(drives), variant=name))
    return pd.concat(tables)[["seed", "variant", "rmse_mm", "r2", "r2_readings"]]


def on_stand_ins(variants: Mapping[str, Variant], seeds: Sequence[int]) -> pd.DataFrame:
    """`compare` on paper A's stand-ins."""
    drives = {seed: stand_ins.A.draw(seed).drive() for seed in seeds}
    return compare(variants, drives, stand_ins.A.model_seeds(seeds))
