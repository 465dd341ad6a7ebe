import numpy as np
import pandas as pd
import pytest

import ringcast
from ringcast.datasets import simulator
from ringcast.resources import DATA


@pytest.mark.parametrize("name", simulator.stand_ins())
def test_the_stand_ins_are_the_simulators_and_read_as_simulated(name):
    table = simulator.stand_ins()[name]
    pd.testing.assert_frame_equal(pd.read_csv(DATA / name), table, check_dtype=False)
    drive = ringcast.read(DATA / name)
    assert drive.simulated
    np.testing.assert_array_equal(drive.settlement, table["surface settlement (mm)"])


def test_pecks_trough_holds_the_lost_volume():
    x = np.linspace(-100, 100, 20_001)
    trough_m = simulator.peck(2.0, cover_m=10.0) / 1000 * np.exp(-(x**2) / (2 * 6.55**2))
    assert -np.trapezoid(trough_m, x) == pytest.approx(0.02 * np.pi * 3.1**2)


def test_sections_have_the_papers_sizes_and_cover():
    for section, expected in [("first", (126, 10.641, 18.701)), ("second", (50, 8.566, 9.976))]:
        cover = simulator.simulate_markers(3, f"{section}_section").inputs["x2 cover depth (m)"]
        assert (len(cover), cover.min(), cover.max()) == expected
