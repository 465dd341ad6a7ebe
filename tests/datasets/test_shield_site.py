import numpy as np
import pytest

from ringcast.datasets.shield_site import DIAMETER_M, simulate_site


def test_readings_scatter_about_the_truth_and_start_ahead_of_the_face():
    simulated = simulate_site(1)
    readings = simulated.site.readings.join(simulated.site.markers, on="marker")
    truth = simulated.truth.stack().loc[list(zip(readings.time, readings.marker, strict=True))]
    error = np.abs(readings.settlement_mm - truth.to_numpy())
    assert 0.1 < error.median() < 0.4
    assert error.max() > 4
    first = readings.drop_duplicates("marker")
    assert (first.face < first.position).all()


def test_the_stated_volume_loss_is_the_area_of_the_trough():
    simulated = simulate_site(2)
    section = simulated.site.markers.query("position == 25")
    area_m2 = -np.trapezoid(simulated.truth[section.index].iloc[-1], section.offset_m) / 1000
    stated = simulated.volume_loss_pct[25].iloc[-1] / 100 * np.pi * DIAMETER_M**2 / 4
    assert area_m2 == pytest.approx(stated, rel=0.06)


def test_a_breakaway_changes_one_marker_by_its_rate():
    broken = simulate_site(3, breakaway=(50, 2.0))
    extra = simulate_site(3).truth - broken.truth
    assert extra.columns[extra.any()].tolist() == [broken.breakaway]
    assert extra[broken.breakaway].iloc[[50, 53]].tolist() == pytest.approx([0, 6])
