import numpy as np
import pytest

from ringcast.datasets.noise import KINDS, noise_drive
from ringcast.selection.significance import DriftTest


@pytest.mark.parametrize("kind", KINDS)
def test_false_alarms_stay_rare_under_drift(kind):
    drives = [noise_drive(seed, 60, [kind] * 8, kind) for seed in range(1000, 1100)]
    assert (
        np.mean([bool(DriftTest(d.inputs, d.settlement, d.position).forward(1)) for d in drives])
        <= 0.1
    )


def test_effects_are_found_through_drift_also_of_a_pair():
    drive = noise_drive(0, 126, ["white"] * 8, "random walk")
    X = drive.inputs
    y = drive.settlement + 2 * X.x2**2 + 3 * X.x5 * X.x7
    assert set(DriftTest(X, y, drive.position).forward(most=2)) == {("x2",), ("x5", "x7")}


def test_a_straight_line_has_nothing_to_explain():
    drive = noise_drive(0, 40, ["white", "trend"])
    assert DriftTest(drive.inputs.round(), np.arange(40.0), drive.position).forward() == {}
