"""How often `select` names an input that does not matter, and how often it finds those that do.

Also how far the search's log evidence lies from the tests' float64 loop.
"""

import sys
from pathlib import Path

import numpy as np
from common import show

from ringcast import bngr
from ringcast.datasets.noise import noise_drive
from ringcast.parallel import spread

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from bngr_reference import reference
from selection_trials import NOTHING, PLANTINGS, false_alarm, recovery


def evidence_gap(rows, inputs):
    drive = noise_drive(rows, rows, ["white", "even", "heavy-tailed", "smooth"] * 3)
    X = drive.inputs.iloc[:, :inputs]
    y = X.x1 + np.sin(3 * X.x2) + drive.settlement
    top = bngr.search(X, y).head(20)
    calls = [(X[list(features)], y, 100) for features in top["features"]]
    exact = [each["log_evidence"] for each in spread(reference, calls, "subsets", threads=True)]
    return {
        "rows": rows,
        "inputs": inputs,
        "largest gap": (top["log_evidence"] - exact).abs().max(),
    }


def main():
    sizes = ((20, 12), (88, 12), (880, 12), (2000, 6))
    show("Log evidence of the top 20 subsets", [evidence_gap(*size) for size in sizes])
    rows = []
    for kind in NOTHING:
        rows.append({"columns": kind})
        for size in (30, 126):
            calls = [(kind, size, seed) for seed in range(5000, 5300)]
            rows[-1][f"{size} readings"] = np.mean(spread(false_alarm, calls, kind))
    show("False alarms on 300 tables", rows)
    rows = []
    for planting in PLANTINGS:
        calls = [(planting, seed) for seed in range(5000, 5100)]
        found, extra = np.mean(spread(recovery, calls, planting), axis=0)
        rows.append({"planted": planting, "all found": found, "another named too": extra})
    show("Recovery on 100 tables", rows)


if __name__ == "__main__":
    main()
