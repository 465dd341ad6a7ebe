import numpy as np
import pandas as pd

from ringcast.datasets.rings import draw
from ringcast.paper_a import features
from ringcast.paper_a.features import Preprocessing
from ringcast.paper_a.smoothing import smooth

SERIES = pd.Series(np.sin(np.arange(30.0)) - np.arange(30) / 5)


def test_a_row_in_real_time_has_the_last_modes_of_its_prefix():
    steps = Preprocessing()
    known = features.in_real_time(SERIES, steps, lead=2).loc[25]
    prefix = smooth(SERIES[:24])
    last = features.in_hindsight([prefix], steps).iloc[-1]
    assert known["IMF 1"] == last["IMF 1"] != 0
    assert known["residue"] == last["residue"]
    assert known[["lag 1", "lag 2"]].tolist() == [prefix[23], prefix[22]]


def test_the_residue_and_the_ring_number_are_features_only_on_request():
    rings = draw(0).drive().surveyed()
    usual, more = (
        features.feature_table(rings, steps, lambda y: features.in_hindsight([y], Preprocessing()))
        for steps in (Preprocessing(), Preprocessing(residue=True, ring_number=True))
    )
    assert set(more) - set(usual) == {"position", "surface residue", "cutter head residue"}
    assert more["position"].tolist() == rings.position.tolist()
