import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import (
    Akima1DInterpolator,
    CubicSpline,
    PchipInterpolator,
    make_interp_spline,
)

from ringcast.quality.interpolation import filled_in
from ringcast.quality.placeholders import blank_zeros


def find_readings(position, settlement):
    x, y = np.asarray(position, float), np.asarray(settlement, float)
    read = ~np.isnan(y)
    read[read] = ~blank_zeros(y[read])
    read[read] = ~filled_in(x[read], y[read])
    return read


def survey(seed, spacing=5, count=40, spread=5.0):
    rng = np.random.default_rng(seed)
    rings = np.arange(count) * spacing
    return rings, (-20 + np.cumsum(rng.normal(0, spread, count))).round(2)


def drawn(rings, readings):
    every = np.arange(rings[0], rings[-1] + 1)
    return every, np.interp(every, rings, readings)


@pytest.mark.parametrize("spacing", [2, 3, 5, 10])
@pytest.mark.parametrize("seed", range(5))
def test_lines_between_surveys_are_set_aside(seed, spacing):
    rings, readings = survey(seed, spacing)
    every, values = drawn(rings, readings)
    assert every[find_readings(every, values)].tolist() == rings.tolist()


@pytest.mark.parametrize("spread", [1.5, 5.0])
def test_rounding_to_a_tenth_does_not_hide_the_lines(spread):
    false = lost = 0
    for seed in range(30):
        rings, readings = survey(seed, spread=spread)
        every, values = drawn(rings, readings)
        found = set(every[find_readings(every, values.round(1))])
        false += len(found - set(rings))
        lost += len(set(rings) - found)
    # Of 4,680 drawn rows and 1,200 readings. A corner within the rounding cannot be seen.
    assert false <= 5
    assert lost <= 240


def test_irregular_surveys_are_found():
    rng = np.random.default_rng(0)
    rings = np.cumsum(rng.integers(2, 9, 40))
    every, values = drawn(rings, rng.normal(-20, 5, 40).round(2))
    found = every[find_readings(every, values.round(4))]
    assert set(rings[1:-1]) <= set(found) <= set(rings)


@pytest.mark.parametrize("noise", [0.03, 0.1, 0.3, 3.0])
@pytest.mark.parametrize("decimals", [0, 1, 2])
def test_real_readings_are_all_kept(noise, decimals):
    days = np.arange(120)
    for seed in range(20):
        rng = np.random.default_rng(seed)
        trough = -30 / (1 + np.exp(-(days - 40) / rng.uniform(2, 15)))
        assert find_readings(days, rng.normal(trough, noise).round(decimals)).all()


def test_readings_that_line_up_or_stay_flat_are_kept():
    rings, values = survey(0, spacing=1, count=60)
    values[10:15] = [-10.0, -10.5, -11.0, -11.5, -12.0]
    values[25:55] = -14.2
    assert find_readings(rings, values).all()


def test_one_filled_gap_among_real_readings_is_set_aside():
    rings, values = survey(1, spacing=1, count=80)
    values[30:41] = np.linspace(values[30], values[40], 11).round(2)
    assert rings[~find_readings(rings, values)].tolist() == list(range(31, 40))


@pytest.mark.parametrize("cut", [1, 2, 3])
def test_a_file_cut_along_a_line_does_not_start_or_end_on_a_reading(cut):
    rings, readings = survey(2)
    every, values = (part[cut:-cut] for part in drawn(rings, readings))
    assert every[find_readings(every, values)].tolist() == rings[1:-1].tolist()


def test_rows_beside_a_reading_whose_row_is_missing_are_not_readings():
    rings, readings = survey(3)
    every, values = drawn(rings, readings)
    kept = ~np.isin(every, [49, 50, 55, 122])
    found = every[kept][find_readings(every[kept], values[kept])]
    assert set(found) - {56} == set(rings) - {50, 55}  # that one has a reading's decimals


def test_lines_drawn_by_row_across_missing_rings_are_set_aside():
    rings, readings = survey(4)
    rows, values = drawn(rings, readings)
    position = rows + 2 * (rows > 52)
    assert rows[find_readings(position, values)].tolist() == rings.tolist()


def test_readings_carried_forward_count_once():
    rings, readings = survey(5)
    every = np.arange(200)
    assert every[find_readings(every, np.repeat(readings, 5))].tolist() == rings.tolist()


def test_a_missing_value_is_not_a_reading():
    assert find_readings([1, 2, 3], [1.0, np.nan, 2.0]).tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("spacing", "count", "scatter"), [(10, 6, 3.0), (10, 15, 0.7), (5, 7, 3.0)]
)
def test_few_or_slight_corners_are_found_after_rounding(spacing, count, scatter):
    missed = 0
    for seed in range(20):
        readings = np.random.default_rng(seed).normal(-12, scatter, count)
        every, values = drawn(spacing * np.arange(count), readings)
        missed += find_readings(every, values.round(1)).sum() > count + 2
    assert missed <= 1


@pytest.mark.parametrize("decimals", [1, 2])
@pytest.mark.parametrize(("height", "width"), [(3, 8), (3, 40), (20, 8), (20, 40)])
def test_a_smooth_curve_is_not_taken_for_lines(height, width, decimals):
    rings = np.arange(300)
    assert find_readings(rings, (height * np.sin(rings / width) - 30).round(decimals)).all()


def test_zeros_for_no_reading_are_set_aside_and_real_zeros_kept():
    rings, values = survey(0, spacing=1, count=30, spread=1)
    for unread in (rings % 3 > 0, rings > 24):
        assert (find_readings(rings, np.where(unread, 0, values)) == ~unread).all()
    assert find_readings(range(9), [0, 0, 0.3, 0, -0.4, 0, -2.1, -6.5, -9.8]).all()


@pytest.mark.parametrize("spline", [CubicSpline, PchipInterpolator, Akima1DInterpolator])
@pytest.mark.parametrize("spacing", [4, 5, 7, 10])
@pytest.mark.parametrize("decimals", [2, 6])
def test_splines_between_regular_surveys_are_set_aside(spline, spacing, decimals):
    for seed in range(5):
        rings, readings = survey(seed, spacing)
        every = np.delete(np.arange(2, rings[-1] - 1), range(51, 131))
        found = every[find_readings(every, spline(rings, readings)(every).round(decimals))]
        edges = {2, 52, 133, every[-1]}  # where the file is cut, a value may be a reading
        assert set(found) - edges == set(rings) & set(every) - edges


def test_a_dragged_reading_or_a_zero_at_the_end_is_set_aside():
    readings = np.random.default_rng(0).normal(-14, 2, 40).round(1)
    for tail in ([readings[-1]] * 6, [0]):
        found = find_readings(range(40 + len(tail)), np.r_[readings, tail])
        assert np.flatnonzero(found).tolist() == list(range(40))


@pytest.mark.parametrize("draw", [partial(make_interp_spline, k=1), CubicSpline])
def test_lone_readings_after_a_filled_stretch_are_kept(draw):
    rings, readings = survey(6, count=21)
    values = np.r_[draw(rings, readings)(np.arange(101)).round(2), np.full(29, np.nan)]
    values[lone := [108, 114, 122, 129]] = [-15, -22, -32, -44]
    assert np.flatnonzero(find_readings(range(130), values)).tolist() == [*rings, *lone]


def real_looking(seed):
    """A random walk, or a smooth curve with little or no noise, as a survey would round it."""
    rng = np.random.default_rng(seed)
    x = np.arange(count := rng.integers(10, 150)) / count
    if seed % 2:
        return (
            -rng.uniform(0, 20) + rng.normal(-0.1, rng.choice([0.5, 1, 3]), count).cumsum()
        ).round()
    middle, width = rng.uniform(0.2, 1), rng.uniform(0.05, 0.4)
    shape = [
        np.exp(-0.5 * ((x - middle) / width) ** 2),
        1 / (1 + np.exp((middle - x) / width)),
        x / (x + width),
        1 + np.sin(x / width + middle) / 2,
    ][rng.integers(4)]
    noise = rng.normal(0, rng.choice([0, 0.03, 0.1, 0.3]), count)
    return (-rng.uniform(5, 50) * shape + noise).round(rng.integers(0, 3))


def test_real_looking_series_keep_their_last_and_deepest_reading():
    for seed in range(int(os.environ.get("RINGCAST_DRAWS", 200))):
        y = real_looking(seed)
        kept = find_readings(np.arange(len(y)), y)
        assert (kept[-1], y[kept].min()) == (True, y.min()), seed


def test_a_few_scattered_readings_are_all_kept():
    rng = np.random.default_rng(0)
    for count in rng.integers(6, 25, 300):
        assert find_readings(range(count), rng.normal(-12, 2, count).round(1)).all()


@pytest.mark.skipif("RINGCAST_FIELD_DATA" not in os.environ, reason="needs the measured drive")
def test_line_3_cut_at_each_reading_keeps_that_reading():
    table = pd.read_csv(Path(os.environ["RINGCAST_FIELD_DATA"], "line3-left.csv"))
    rings, values = table.iloc[:, 0].to_numpy(), table["地表沉降"].to_numpy()
    readings = np.flatnonzero(find_readings(rings, values))
    assert len(readings) == 57
    assert all(find_readings(rings[: row + 1], values[: row + 1])[-1] for row in readings)
