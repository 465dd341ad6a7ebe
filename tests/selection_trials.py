"""Simulated trials of `select`, which its tests and its benchmark share."""

from dataclasses import replace

import numpy as np

from ringcast.datasets.noise import noise_drive
from ringcast.datasets.simulator import PLANTED, simulate_drive, simulate_markers
from ringcast.selection.readings import Readings
from ringcast.selection.select import decide

NOTHING = {
    kind: ([kind] * 12, kind) for kind in ("white", "random walk", "trend", "smooth", "steps")
}
NOTHING["even and heavy-tailed"] = (["even", "heavy-tailed"] * 6, "white")
NOTHING["white, 50 columns"] = (["white"] * 50, "white")


def false_alarm(kind, rows, seed):
    """Whether an input is selected from a table in which none matters."""
    return bool(decide(Readings.of(noise_drive(seed, rows, *NOTHING[kind]))).selected)


def three(seed, inputs, errors="white", size=0.5):
    drive = noise_drive(seed, 126, inputs, errors)
    X, rest = drive.inputs, drive.settlement / drive.settlement.std()
    effect = X.x1 + 1.5 * np.sin(1.5 * X.x2) + 0.7 * X.x3**2
    return replace(drive, settlement=effect + size * rest), {"x1", "x2", "x3"}


def pair(seed):
    drive = noise_drive(seed, 126, ["white"] * 12)
    rest = drive.settlement / drive.settlement.std()
    return replace(drive, settlement=drive.inputs.x1 * drive.inputs.x2 + 0.4 * rest), {"x1", "x2"}


def lagged(seed):
    drive = simulate_drive(seed)
    return drive, set(drive.inputs.columns[:3])


PLANTINGS = {
    "three of 12": lambda seed: three(seed, ["white"] * 12),
    "three of 50": lambda seed: three(seed, ["white"] * 50),
    "three of 12, paper B's kind": lambda seed: (simulate_markers(seed), set(PLANTED)),
    "three of 12, with drift": lambda seed: three(
        seed, ["white"] * 3 + ["random walk"] * 9, "random walk", 1.5
    ),
    "a pair of 12": pair,
    "three of 8, felt over four rings": lagged,
}


def recovery(planting, seed):
    """Whether every cause is selected, and whether an input outside their groups is too."""
    drive, causes = PLANTINGS[planting](seed)
    decision = decide(Readings.of(drive))
    groups = [set(decision.groups[name]) for name in decision.selected]
    return causes <= set().union(*groups), any(causes.isdisjoint(group) for group in groups)
