"""One draw from a simulator of a paper's site."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ringcast.arrays import Floats
from ringcast.datasets import published
from ringcast.drive import Drive

RING, SURFACE, CUTTER_HEAD = "ring", "surface settlement (mm)", "cutter head settlement (mm)"

# Plain arrays, because most draws are rejected and a DataFrame would cost more than the draw.
Log = Mapping[str, Floats]


@dataclass(frozen=True)
class Draw:
    """The log of each section, and the `traits` drawn for what the paper leaves open."""

    sections: tuple[Log, ...]
    traits: dict[str, float]

    def drive(self, section: int = 0) -> Drive:
        """One section as a drive, labelled as simulated."""
        table = pd.DataFrame(self.sections[section]).set_index(RING)
        surface = table.pop(SURFACE)
        cutter_head = table.pop(CUTTER_HEAD) if CUTTER_HEAD in table else None
        return Drive(table, surface, cutter_head, "simulation", simulated=True)


def levelled(rng: np.random.Generator, settlement_mm: Floats) -> Floats:
    """What a level of paper A's accuracy reads, in mm."""
    return rng.normal(settlement_mm, published.A["level_accuracy_mm"]).round(2)


def mixed(first: Floats, second: Floats, share: float) -> Floats:
    """A blend of two independent series of unit variance, with `share` of it from the first."""
    return share**0.5 * first + (1 - share) ** 0.5 * second


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """A number between `low` and `high`, each doubling being as likely as any other."""
    return low * (high / low) ** rng.random()
