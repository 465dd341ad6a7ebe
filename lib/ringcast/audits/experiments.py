"""Every experiment that is too slow for a notebook, and how its table is renewed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from ringcast.audits import leakage, readings, results_a, results_b, selection, tables
from ringcast.audits.leakage import on_noise
from ringcast.audits.stand_ins import A, B, StandIns
from ringcast.audits.variants import on_stand_ins
from ringcast.parallel import spread


@dataclass(frozen=True)
class Experiment:
    """`run` gives the rows for some of the `seeds`, whichever others they are batched with."""

    run: Callable[[Sequence[int]], pd.DataFrame]
    seeds: Callable[[], Sequence[int]]
    batch: int


def _first(drives: StandIns, count: int) -> Callable[[], Sequence[int]]:
    return lambda: drives.seeds()[:count]


def _shipped() -> list[int]:
    return [A.shipped()]


# In order: later ones read the tables of earlier ones.
EXPERIMENTS = {
    "A_drives": Experiment(A.accept, lambda: range(A.draws), 5000),
    "B_drives": Experiment(B.accept, lambda: range(B.draws), 1000),
    "A_winners": Experiment(results_a.search_winners, _shipped, 1),
    "A_results": Experiment(results_a.of_stand_ins, A.seeds, 26),
    "A_readings": Experiment(readings.on_stand_ins, _first(A, 100), 50),
    "A_one_reading": Experiment(leakage.one_reading, _shipped, 1),
    "A_ablations": Experiment(partial(on_stand_ins, leakage.ABLATIONS), _first(A, 100), 50),
    "A_leaks": Experiment(partial(on_stand_ins, leakage.CASES), _first(A, 50), 50),
    "A_leaks_on_noise": Experiment(partial(on_noise, leakage.CASES), lambda: range(50), 50),
    "A_noise": Experiment(partial(on_noise, leakage.CHOICES), lambda: range(200), 50),
    "A_forecasts_of_noise": Experiment(leakage.forecasts_of_noise, lambda: range(2), 1),
    "B_results": Experiment(results_b.of_stand_ins, B.seeds, 8),
    "B_noise": Experiment(selection.on_noise, lambda: range(100), 5),
    "B_stability": Experiment(selection.stability, _first(B, 20), 2),
    "B_validation": Experiment(selection.validation, _first(B, 16), 2),
    "B_false_alarms": Experiment(selection.false_alarms, lambda: range(50), 10),
    "B_true_alarms": Experiment(selection.true_alarms, _first(B, 20), 5),
}


def renew(name: str) -> None:
    """Run an experiment on all of its seeds, on the cores or the cluster, and store its table."""
    experiment = EXPERIMENTS[name]
    seeds, size = experiment.seeds(), experiment.batch
    batches = [(seeds[start : start + size],) for start in range(0, len(seeds), size)]
    tables.write(name, pd.concat(spread(experiment.run, batches, name)))
