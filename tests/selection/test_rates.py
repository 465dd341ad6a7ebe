"""The rates that docs/selecting.md gives, on other seeds, with room only for sampling error."""

import numpy as np
import pytest
from selection_trials import NOTHING, PLANTINGS, false_alarm, recovery


def test_false_alarms_stay_near_three_per_cent():
    alarms = np.array([[false_alarm(k, 60, seed) for seed in range(1000, 1050)] for k in NOTHING])
    assert alarms.mean() <= 0.04
    assert alarms.mean(axis=1).max() <= 0.08


@pytest.mark.parametrize("planting", PLANTINGS)
def test_planted_inputs_are_found_and_few_others(planting):
    found, extra = np.sum([recovery(planting, seed) for seed in range(1000, 1015)], axis=0)
    slow_cause = "paper B" in planting
    assert found >= (13 if slow_cause else 15)
    assert extra <= (3 if slow_cause else 1)
