from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ringcast import InputError
from ringcast.bngr import holdout
from ringcast.datasets.simulator import PLANTED, simulate_markers

DRIVE = simulate_markers()


def test_the_splits_have_the_papers_sizes():
    rows = holdout.random_split(DRIVE)
    assert (len(rows.y_train), len(rows.y_test)) == (88, 38)
    assert sorted([*rows.y_train.index, *rows.y_test.index]) == DRIVE.position.tolist()
    longer = holdout.extend(rows, simulate_markers(section="second_section"))
    assert (len(longer.y_train), longer.y_test.index.tolist()) == (160, list(range(175, 255, 5)))


def test_a_wide_log_is_cut_to_twelve_without_looking_at_test_rows():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(126, 38)), DRIVE.position).add_prefix("noise")
    wide = replace(DRIVE, inputs=DRIVE.inputs.join(noise))
    rows = holdout.random_split(wide)
    assert rows.X_train.shape[1] == 12
    assert set(PLANTED[1:]) < set(rows.X_train)

    inputs, settlement = wide.inputs.copy(), wide.settlement.copy()
    inputs.loc[rows.y_test.index] = rng.normal(size=(38, 50))
    settlement.loc[rows.y_test.index] = 99 * inputs["noise0"]
    again = holdout.random_split(replace(wide, inputs=inputs, settlement=settlement))
    pd.testing.assert_frame_equal(again.screening, rows.screening)


def test_a_second_section_must_have_the_inputs():
    with pytest.raises(InputError, match="lacks inputs"):
        holdout.extend(holdout.random_split(DRIVE), replace(DRIVE, inputs=DRIVE.inputs.iloc[:, 1:]))
