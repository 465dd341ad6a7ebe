"""Whether a drive is one that a paper describes."""

import numpy as np

from ringcast.drive import Drive
from ringcast.published import A, B
from ringcast.simulator import simulate_markers, simulate_rings


def is_authors(paper: str, drive: Drive) -> bool:
    """Whether a measured drive fits all that paper `A` or `B` prints about its own.

    For A that is a reading on each of rings 295-325, with a cutter-head series. For B it is 126
    readings and 12 inputs in the paper's order, the second spanning the printed cover.
    """
    rings = drive.surveyed()
    stand_in = (simulate_rings if paper == "A" else simulate_markers)().settlement
    if drive.simulated or len(rings) != len(stand_in) or np.allclose(rings.settlement, stand_in):
        return False
    if paper == "A":
        printed = list(range(A["first_ring"], A["last_ring"] + 1))
        return rings.cutter_head is not None and rings.position.tolist() == printed
    if rings.inputs.shape[1] != len(B["inputs"]):
        return False
    cover = rings.inputs.iloc[:, 1]
    return bool(np.allclose([cover.min(), cover.max()], B["first_section"]["cover_m"], atol=0.5))
