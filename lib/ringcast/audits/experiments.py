"""Every experiment that is too slow for a notebook, and how its table is renewed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from ringcast.audits import stand_ins, tables
from ringcast.parallel import spread


@dataclass(frozen=True)
class Experiment:
    """`run` gives the rows for some of the `seeds`, whichever others they are batched with."""

    run: Callable[[Sequence[int]], pd.DataFrame]
    seeds: Callable[[], Sequence[int]]
    batch: int


# In order: later ones read the tables of earlier ones.
EXPERIMENTS = {
    "A_drives": Experiment(stand_ins.A.accept, lambda: range(stand_ins.A.draws), 5000),
    "B_drives": Experiment(stand_ins.B.accept, lambda: range(stand_ins.B.draws), 1000),
}


def renew(name: str) -> None:
    """Run an experiment on all of its seeds, on the cores or the cluster, and store its table."""
    experiment = EXPERIMENTS[name]
    seeds, size = experiment.seeds(), experiment.batch
    batches = [(seeds[start : start + size],) for start in range(0, len(seeds), size)]
    tables.write(name, pd.concat(spread(experiment.run, batches, name)))
