from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ringcast.datasets.shield_site import RING_M, simulate_site
from ringcast.monitoring.mixture import Mixture
from ringcast.monitoring.model import SiteModel
from ringcast.monitoring.switching import BLUNDER
from ringcast.site import Site

TODAY = 35


def lone(mm):
    readings = pd.DataFrame({"marker": "A", "time": range(len(mm)), "settlement_mm": mm})
    return Site(pd.DataFrame(index=["A"]), readings, stated_down="positive")


def without_face(site):
    return replace(site, readings=site.readings.assign(face=np.nan), rings=pd.DataFrame())


def without_offsets(site):
    return replace(site, markers=site.markers.assign(offset_m=np.nan))


@pytest.mark.parametrize(
    ("change", "second_tunnel"),
    [(replace, False), (replace, True), (without_face, False), (without_offsets, False)],
)
def test_markers_near_the_face_are_forecast_from_those_behind(change, second_tunnel):
    errors, last, inside = [], [], []
    for seed in range(100, 104):
        simulated = simulate_site(seed, second_tunnel=second_tunnel)
        site = change(simulated.site.as_of(simulated.truth.index[TODAY]))
        near = (site.markers.position - simulated.face.iloc[TODAY]).abs() * RING_M <= 30
        truth = simulated.truth.iloc[TODAY + 14][site.markers.index]
        made = SiteModel().fit(site).predict(14)
        errors += list((truth - made.quantile(0.5))[near].abs())
        last += list((truth - site.latest.settlement_mm)[near].abs())
        inside += list(truth.between(made.quantile(0.05), made.quantile(0.95)))
    assert np.mean(errors) < 0.4 * np.mean(last)
    assert np.mean(inside) > 0.85


def test_a_marker_with_no_reading_is_forecast_from_the_others():
    simulated = simulate_site(100)
    site = simulated.site
    model = SiteModel().fit(replace(site, readings=site.readings.query("marker != 'S9-4'")))
    forecast = model.predict(0).quantile(0.5)[site.markers.index.get_loc("S9-4")]
    assert forecast == pytest.approx(simulated.truth["S9-4"].iloc[-1], rel=0.12)


def test_the_face_is_found_from_the_markers_alone():
    simulated = simulate_site(101)
    site = without_face(simulated.site.as_of(simulated.truth.index[TODAY]))
    face = SiteModel().fit(site).face_
    assert face.at(0) / RING_M == pytest.approx(simulated.face.iloc[TODAY], abs=4)


def test_the_sign_and_the_direction_of_the_drive_change_nothing():
    site = simulate_site(102, markers=40, days=20).site
    readings = site.readings.eval("settlement_mm = -settlement_mm\nface = 900 - face")
    markers = site.markers.eval("position = 900 - position")
    turned = Site(markers, readings, decreasing=True, stated_down="positive")
    one, other = (SiteModel().fit(each).predict(7) for each in (site, turned))
    np.testing.assert_allclose(one.quantile(0.9), -other.quantile(0.1), atol=1e-3)


@pytest.mark.parametrize(
    ("then", "tomorrow"), [([14, 10], 10), ([14, 14], 14), ([12, 14, 16], 18.4)]
)
def test_the_next_reading_tells_a_blunder_from_a_step_or_a_breakaway(then, tomorrow):
    quiet = np.random.default_rng(0).normal(10, 0.2, 25)
    assert SiteModel().fit(lone([*quiet, then[0]])).regimes()[BLUNDER] == pytest.approx(
        0.5, abs=0.4
    )
    forecast = SiteModel().fit(lone([*quiet, *then])).predict(1).quantile(0.5)
    assert forecast == pytest.approx(tomorrow, abs=0.7)


def test_retraced_forecasts_are_those_that_were_possible_at_the_time():
    mm = np.cumsum(np.random.default_rng(1).normal(0.3, 0.5, 20))
    retraced = SiteModel().fit(lone(mm)).retrace(lead=3).quantile(0.95)
    assert retraced[11] == pytest.approx(SiteModel().fit(lone(mm[:12])).predict(3).quantile(0.95))


def test_a_mixture_agrees_with_scipy():
    weight, centre, scale = np.array([[[0.3], [0.7]], [[-2.0], [5.0]], [[1.0], [3.0]]])
    mixture = Mixture(weight, centre, scale)
    for chance in (0.01, 0.5, 0.9):
        value = mixture.quantile(chance)
        assert (weight * stats.t.cdf(value, 4, centre, scale)).sum() == pytest.approx(chance, 1e-3)
