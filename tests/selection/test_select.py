from dataclasses import replace

import numpy as np
import pytest

from ringcast import InputError, select
from ringcast.datasets.noise import noise_drive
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
    assert result.inputs["inclusion"].max() > 0.9  # what the evidence alone would claim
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


def test_an_input_that_only_drifts_with_the_settlement_is_never_vouched_for():
    verdicts = []
    for seed in range(6):
        drive = noise_drive(seed, 100, ["white"] + ["random walk"] * 5, "random walk")
        table = select(replace(drive, settlement=drive.settlement + 2 * drive.inputs.x1)).inputs
        assert table.set_index("input")["verdict"]["x1"] == "selected"
        verdicts += table["verdict"][table["input"] != "x1"].tolist()
    assert "selected, but may be drift" in verdicts
    assert "selected" not in verdicts


def test_a_few_large_events_are_found_by_validation():
    drive = noise_drive(1, 150, ["white"] * 4)
    events = drive.position.isin([20, 55, 90, 130])
    inputs = drive.inputs.assign(x1=drive.inputs.x1 - 40 * events)
    result = select(replace(drive, inputs=inputs, settlement=drive.settlement - 30 * events))
    assert not result.found
    assert chosen(result) == {"x1"}


def test_every_selected_input_has_a_share_of_the_response():
    drive = planted(4, rows=150)
    sand = 1.0 * drive.position.isin(range(50, 95))
    inputs = drive.inputs.assign(sand=sand)
    table = select(replace(drive, inputs=inputs, settlement=drive.settlement - 25 * sand)).inputs
    assert (table.query("selected")["sensitivity_pct"] > 3).tolist() == [True] * 4
