import numpy as np
import pytest

from ringcast.datasets import simulator


def test_pecks_trough_holds_the_lost_volume():
    x = np.linspace(-100, 100, 20_001)
    trough_m = simulator.peck(2.0, cover_m=10.0) / 1000 * np.exp(-(x**2) / (2 * 6.55**2))
    assert -np.trapezoid(trough_m, x) == pytest.approx(0.02 * np.pi * 3.1**2)


def test_sections_have_the_papers_sizes_and_cover():
    for section, expected in [("first", (126, 10.641, 18.701)), ("second", (50, 8.566, 9.976))]:
        cover = simulator.simulate_markers(3, f"{section}_section").inputs["x2 cover depth (m)"]
        assert (len(cover), cover.min(), cover.max()) == expected
