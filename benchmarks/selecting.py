"""How often `select` names an input that does not matter, and how often it finds those that do.

Also how far the search's log evidence lies from the tests' float64 loop.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import show

from ringcast import bngr, select
from ringcast.datasets.noise import noise_drive
from ringcast.datasets.simulator import PLANTED, simulate_markers
from ringcast.parallel import spread
from ringcast.selection.significance import DriftTest

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from bngr_reference import reference

NOTHING = {
    kind: ([kind] * 12, kind) for kind in ("white", "random walk", "trend", "smooth", "steps")
}
NOTHING["even and heavy-tailed"] = (["even", "heavy-tailed"] * 6, "white")
NOTHING["white, 50 columns"] = (["white"] * 50, "white")


def alarm(kind, seed):
    """Whether the test against "no input matters" passes."""
    drive = noise_drive(seed, 126, *NOTHING[kind])
    return bool(DriftTest(drive.inputs, drive.settlement, drive.distance).forward(most=1))


def named(kind, seed):
    """Whether all of `select` names an input. It is slower, so it gets the first six inputs."""
    inputs, settlement = NOTHING[kind]
    return select(noise_drive(seed, 126, inputs[:6], settlement)).inputs["selected"].any()


def planted(case, seed):
    if case == "three of 12, paper B's kind":
        return simulate_markers(seed), set(PLANTED)
    inputs, errors = ["white"] * (50 if "50" in case else 12), "white"
    if "drift" in case:
        inputs, errors = ["white"] * 3 + ["random walk"] * 9, "random walk"
    drive = noise_drive(seed, 126, inputs, errors)
    X, rest = drive.inputs, drive.settlement / drive.settlement.std()
    if "pair" in case:
        return replace(drive, settlement=X.x1 * X.x2 + 0.4 * rest), {"x1", "x2"}
    effect = X.x1 + 1.5 * np.sin(1.5 * X.x2) + 0.7 * X.x3**2
    settlement = effect + (1.5 if "drift" in case else 0.5) * rest
    return replace(drive, settlement=settlement), {"x1", "x2", "x3"}


def found(case, seed):
    drive, causes = planted(case, seed)
    inputs = select(drive).inputs.query("selected")
    extra = [row for row in inputs.itertuples() if not causes & {row.input, *row.group.split("; ")}]
    return (
        causes <= set(inputs["input"]),
        bool(extra),
        any(row.verdict == "selected" for row in extra),
    )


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
        calls = [(kind, seed) for seed in range(5000, 5300)]
        rows.append({"columns": kind, "the test passes": np.mean(spread(alarm, calls, kind))})
        if "50" not in kind:
            rows[-1]["an input is named"] = np.mean(spread(named, calls[:50], kind))
    show("False alarms on tables of 126 rows", rows)
    rows = []
    for case in (
        "three of 12",
        "three of 50",
        "three of 12, paper B's kind",
        "three of 12, with drift",
        "a pair of 12",
    ):
        every, extra, sure = np.mean(
            spread(found, [(case, s) for s in range(5000, 5030)], case), axis=0
        )
        rows.append(
            {
                "planted": case,
                "all found": every,
                "another named too": extra,
                "with no caveat": sure,
            }
        )
    show("Recovery on 30 tables of 126 rows", rows)


if __name__ == "__main__":
    main()
