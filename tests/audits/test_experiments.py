"""A few drives of each committed table are recomputed, so that a stale table fails."""

import numpy as np
import pandas as pd
import pytest

import ringcast
from ringcast.audits import shipped, tables
from ringcast.audits.experiments import EXPERIMENTS
from ringcast.resources import DATA

# The first two have tests of their own. The others are slow, and use the same models as the rest.
NOT_RECOMPUTED = {"A_drives", "B_drives", "A_winners", "A_forecasts_of_noise"}


def test_every_experiment_has_a_table_with_all_of_its_seeds():
    assert {path.stem for path in tables.FOLDER.glob("*.csv")} == set(EXPERIMENTS)
    for name in set(EXPERIMENTS) - {"A_drives", "B_drives"}:
        assert set(tables.read(name)["seed"]) == set(EXPERIMENTS[name].seeds()), name


@pytest.mark.parametrize("name", [name for name in EXPERIMENTS if name not in NOT_RECOMPUTED])
def test_the_table_is_what_the_code_gives(name):
    experiment, stored = EXPERIMENTS[name], tables.read(name)
    seeds = experiment.seeds()[:1]
    found, stored = experiment.run(seeds), stored[stored["seed"].isin(seeds)]
    assert list(found) == list(stored)
    numbers = stored.select_dtypes("number").columns
    assert found.drop(columns=numbers).to_numpy().tolist() == (
        stored.drop(columns=numbers).to_numpy().tolist()
    )
    np.testing.assert_allclose(found[numbers].astype(float), stored[numbers], rtol=0.02, atol=0.005)


@pytest.mark.parametrize("name", shipped.files())
def test_the_shipped_files_are_the_simulators_and_read_as_simulated(name):
    table = shipped.files()[name]
    pd.testing.assert_frame_equal(pd.read_csv(DATA / name), table, check_dtype=False)
    drive = ringcast.read(DATA / name)
    assert drive.simulated
    np.testing.assert_array_equal(drive.settlement, table["surface settlement (mm)"])
    assert drive.inputs.shape[1] == len(table.filter(regex="^(?!ring|data|.*settlement)").columns)
