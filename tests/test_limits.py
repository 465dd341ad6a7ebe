import os

import numpy as np
import pandas as pd
import pytest
from saving import save

from ringcast import InputError, forecast, read
from ringcast.limits import Limits, breaches
from ringcast.report.wording.breaches import passed

DRAWS = int(os.environ.get("RINGCAST_DRAWS", 120))
LAYOUTS = [
    "log",
    "filled",
    "series",
    "markers",
    "long",
    "markers by dates",
    "dates by markers",
    "reports",
]


def drawn_files(rng, folder):
    """A drive in a random form, one of whose markers last read `value` mm; and how to read it."""
    layout, sign = rng.choice(LAYOUTS), rng.choice([-1, 1])
    decimals, (unit, scale) = (
        rng.integers(0, 3),
        [("mm", 1), ("cm", 10), ("m", 1000)][rng.integers(3)],
    )
    count = rng.integers(10, 40)
    gaps = rng.integers(1, 9, count) if rng.random() < 0.5 else np.full(count, rng.integers(1, 11))
    rings, days = (
        100 + gaps.cumsum(),
        pd.Timestamp("2024-01-13") + pd.to_timedelta(gaps.cumsum(), "D"),
    )
    walk = rng.normal(0, rng.choice([0.1, 1, 3]), count).cumsum()
    final = sign * (rng.uniform(2, 20) + walk).clip(-8, 28)
    value = sign * (30 + rng.exponential(8) if rng.random() < 0.6 else -10 - rng.exponential(8))
    value = np.round(value, rng.choice([decimals, 1]))
    header, days = f"Settlement ({unit})", days.strftime("%Y-%m-%d")

    def written(values):
        return np.round(np.divide(values, scale), 9)

    log = pd.DataFrame({"Ring": np.arange(100, rings[-1] + rng.integers(1, 8))})
    log["Thrust"] = rng.normal(9000, 500, len(log)).round()
    if layout in ("log", "filled", "series", "markers"):
        final = final.round(decimals)
        final[-1 if layout == "series" or rng.random() < 0.5 else rng.integers(count)] = value
        surveys = [pd.DataFrame({"Ring": rings, header: written(final)})]
        if layout == "series":
            log, surveys = pd.DataFrame({"Date": days, header: written(final)}), []
        elif layout != "markers":
            column = pd.Series(final, rings).reindex(log["Ring"])
            if layout == "filled":
                how = rng.choice(["index", "pchip", "cubicspline", "held"])
                fill = (
                    column.ffill()
                    if how == "held"
                    else column.interpolate(how, limit_area="inside")
                )
                column = column.fillna(fill.round(rng.choice([decimals, 2, 6])))
            log[header], surveys = written(column.to_numpy()), []
    else:
        visits = rng.integers(2, 7)
        grid = (final[:, None] + rng.normal(0, 0.3, (count, visits))).round(decimals)
        grid[rng.random(grid.shape) < 0.05] = np.nan
        grid[rng.integers(count), -1] = value
        wide = pd.DataFrame(
            written(grid), pd.Index(rings, name="Ring"), days[:visits].rename("Date")
        )
        long = wide.stack().rename(header).reset_index()
        long.insert(0, "Marker", "M" + long["Ring"].astype(str))
        surveys = {
            "long": [long.sort_values(rng.choice(["Date", "Ring"]), kind="stable")],
            "markers by dates": [wide.reset_index()],
            "dates by markers": [wide.T.add_prefix("Ring ").reset_index()],
            "reports": [day for _, day in long.groupby("Date")],
        }[layout]
    paths = [folder / f"{k}.csv" for k in range(len(surveys) + 1)]
    for path, table in zip(paths, [log, *surveys], strict=True):
        table.to_csv(path, index=False)
    options = {"readings": paths[1:], "unit": unit if "by" in layout else None}
    return paths[0], options, sorted([30 * sign, -10 * sign]), value


def test_a_latest_reading_past_a_limit_is_named_or_the_file_is_refused(tmp_path):
    refused = 0
    for seed in range(DRAWS):
        path, options, limits, value = drawn_files(np.random.default_rng(seed), tmp_path)
        try:
            drive = read(path, **options)
        except InputError:
            refused += 1
            continue
        found = breaches(drive.site, Limits.of(limits, drive.down))
        assert np.isclose(found["settlement_mm"], value).any(), seed
        assert passed(found, drive.site)[0].startswith("LIMIT PASSED")
    assert refused <= DRAWS / 50


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (np.array([10, -30]), (-30, 10)),
        (pd.Series([-30.0, 10.0]), (-30, 10)),
        ((-30, None), (-30, np.inf)),
        ((-np.inf, 10), (-np.inf, 10)),
        ([-30], (-30, np.inf)),
        (30, (-30, 30)),
    ],
)
def test_limits_in_the_forms_that_callers_give(given, expected):
    assert Limits.of(given, "negative") == expected


@pytest.mark.parametrize(
    "given", ["x", (), 0, (1, 2), (-1, -1), (-1, np.nan), (-1, 1, 2), (None, None)]
)
def test_limits_that_make_no_sense(given):
    with pytest.raises(InputError, match="--limits"):
        Limits.of(given, "negative")


def test_a_limit_in_the_file_is_held_too(tmp_path):
    rows = [
        ["Marker", "Ring", "Settlement (mm)", "Limit (mm)"],
        ["a", 5, -9, "±8"],
        ["b", 7, -12, "+10/-20"],
        ["c", 9, 21, -20],
    ]
    site = read(save(tmp_path / "s.csv", rows), down="negative").site
    assert breaches(site, None)[["marker", "limit_mm"]].to_numpy().tolist() == [["a", -8]]


def test_a_dataframe_is_a_table_and_ahead_0_adds_nothing():
    readings = np.random.default_rng(0).normal(-12, 2, 20).round(1)
    frame = pd.DataFrame({"settlement_mm": readings}, pd.RangeIndex(20, name="ring"))
    with pytest.raises(InputError, match="nothing to forecast"):
        forecast(frame, ahead=0)
    assert forecast(frame.reindex(range(22)), ahead=0).forecasts["position"].tolist() == [20, 21]
    with pytest.raises(InputError, match="path or a DataFrame"):
        forecast(readings)
