"""How often `select` names an input that does not matter, and how often it finds those that do."""

from dataclasses import replace

import numpy as np
from common import show

from ringcast import select
from ringcast.noise import noise_drive
from ringcast.parallel import spread
from ringcast.significance import DriftTest
from ringcast.simulator import PLANTED, simulate_markers

NOTHING = {
    kind: ([kind] * 12, kind) for kind in ("white", "random walk", "trend", "smooth", "steps")
}
NOTHING["even and heavy-tailed"] = (["even", "heavy-tailed"] * 6, "white")
NOTHING["white, 50 columns"] = (["white"] * 50, "white")


def alarm(kind, seed):
    """`select` names an input only if this test passes, so this bounds its rate from above."""
    drive = noise_drive(seed, 126, *NOTHING[kind])
    return bool(DriftTest(drive.inputs, drive.settlement, drive.distance).forward(most=1))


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
    return replace(drive, settlement=effect + (1.5 if "drift" in case else 0.5) * rest), {
        "x1",
        "x2",
        "x3",
    }


def found(case, seed):
    drive, causes = planted(case, seed)
    inputs = select(drive).inputs.query("selected")
    extra = [row for row in inputs.itertuples() if not causes & {row.input, *row.group.split("; ")}]
    return (
        causes <= set(inputs["input"]),
        bool(extra),
        any(row.verdict == "selected" for row in extra),
    )


def main():
    rates = {kind: spread(alarm, [(kind, s) for s in range(5000, 5300)], kind) for kind in NOTHING}
    show(
        "False alarms on 300 tables of 126 rows",
        [{"columns": k, "share": np.mean(v)} for k, v in rates.items()],
    )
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
