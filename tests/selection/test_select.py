from dataclasses import replace

import numpy as np
import pytest

from ringcast import InputError, select
from ringcast.datasets.noise import noise_drive
from ringcast.report.loading import load_example
from ringcast.report.wording import selection as wording


def chosen(result):
    return set(result.inputs["input"][result.inputs["selected"]])


def planted(inputs, rows=90, seed=0):
    drive = noise_drive(seed, rows, ["white"] * inputs)
    X = drive.inputs
    return replace(
        drive, settlement=2 * X.x1 + 3 * np.sin(X.x2) + 2 * X.x3 + 0.5 * drive.settlement
    )


@pytest.mark.parametrize("inputs", [6, 50])
def test_strong_inputs_are_found_also_in_a_wide_log(inputs):
    result = select(planted(inputs))
    assert chosen(result) == {"x1", "x2", "x3"}
    assert len(result.inputs) == inputs
    assert result.inputs["sensitivity_pct"].sum() == pytest.approx(100)
    assert result.validation["r2"][0] > 0.7


def test_a_pair_that_acts_only_together_is_found():
    drive = noise_drive(1, 126, ["white"] * 6)
    result = select(
        replace(drive, settlement=drive.inputs.x2 * drive.inputs.x5 + 0.3 * drive.settlement)
    )
    assert chosen(result) == {"x2", "x5"}
    assert "x2 and x5 act together" in " ".join(wording.selection_answer(result))


def test_drift_alone_supports_no_input_and_blocks_show_it():
    result = select(noise_drive(2, 100, ["random walk"] * 6, "random walk"))
    assert "cannot be told from drift" in set(result.inputs["verdict"])
    assert chosen(result) == set()
    assert result.validation["r2"][0] < 0.5
    assert "supports no input" in wording.selection_answer(result)[0]


def test_near_duplicates_are_a_group_and_constants_are_named():
    drive = planted(4)
    inputs = drive.inputs.assign(twin=drive.inputs.x1 * 9.81 + drive.inputs.x4 / 10, still=3.0)
    table = select(replace(drive, inputs=inputs)).inputs.set_index("input")
    assert (
        table.loc[["x1", "twin"], ["selected", "group"]].to_numpy().tolist()
        == [[True, "x1; twin"]] * 2
    )
    assert table["verdict"]["still"] == "constant"


def test_a_drive_with_no_inputs_is_refused():
    with pytest.raises(InputError, match="no input that varies"):
        select(noise_drive(0, 30, []))


def test_the_examples_three_causes_are_found_with_their_lag():
    drive = load_example()
    result = select(drive)
    assert chosen(result) == set(drive.inputs.columns[:3])
    found = result.inputs.query("selected")
    assert found["mean_lag"].tolist() == pytest.approx([1.1] * 3, abs=0.3)  # as simulated
    assert found["inclusion"].min() > 0.5


def test_an_effect_that_comes_three_rings_late_is_found():
    drive = noise_drive(0, 300, ["white"] * 5)
    settlement = 2 * drive.inputs.x4.shift(3) + 0.5 * drive.settlement
    result = select(replace(drive, settlement=settlement.where(drive.position % 5 == 0)))
    assert chosen(result) == {"x4"}
    assert result.inputs["mean_lag"][0] == pytest.approx(3, abs=0.3)
    assert result.validation["r2"][0] > 0.7


@pytest.mark.parametrize("law", [lambda X: 3 * X.x1, lambda X: X.x1 * 0 + np.arange(len(X))])
def test_the_fewest_readings_with_no_noise_give_finite_numbers(law):
    drive = noise_drive(0, 15, ["white"] * 3)
    result = select(replace(drive, settlement=law(drive.inputs)))
    assert chosen(result) <= {"x1"}
    assert np.isfinite([*result.inputs["inclusion"], *result.validation["rmse_mm"]]).all()


def test_one_wild_reading_hides_no_cause():
    drive = planted(4, rows=40)
    blundered = drive.settlement.mask(drive.position == 9, 999)
    assert chosen(select(replace(drive, settlement=blundered))) == {"x1", "x2", "x3"}


def test_one_wild_input_value_does_not_spoil_the_estimates():
    drive = planted(4)
    inputs = drive.inputs.assign(x1=drive.inputs.x1.mask(drive.position == 9, 9999))
    result = select(replace(drive, inputs=inputs))
    assert chosen(result) == {"x1", "x2", "x3"}
    assert result.validation["r2"][0] > 0.6


def test_a_few_large_events_are_found():
    drive = noise_drive(1, 150, ["white"] * 4)
    events = drive.position.isin([20, 55, 90, 130])
    inputs = drive.inputs.assign(x1=drive.inputs.x1 - 40 * events)
    result = select(replace(drive, inputs=inputs, settlement=drive.settlement - 30 * events))
    assert chosen(result) == {"x1"}


def test_every_selected_input_has_a_share_of_the_response():
    drive = planted(4, rows=150)
    sand = 1.0 * drive.position.isin(range(50, 95))
    inputs = drive.inputs.assign(sand=sand)
    table = select(replace(drive, inputs=inputs, settlement=drive.settlement - 25 * sand)).inputs
    assert (table.query("selected")["sensitivity_pct"] > 3).tolist() == [True] * 4
