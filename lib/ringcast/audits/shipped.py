"""The simulated files in `data/`. `python -m ringcast.audits.shipped` writes them."""

import pandas as pd

from ringcast.audits import stand_ins
from ringcast.datasets.simulator import example_drive
from ringcast.io.output import write_csv
from ringcast.resources import DATA
from ringcast.site import SIMULATED


def files() -> dict[str, pd.DataFrame]:
    """The table that each file holds, by its name."""
    rings, markers = (paper.draw(paper.shipped()) for paper in (stand_ins.A, stand_ins.B))
    drives = {
        "simulated_rings.csv": rings.drive(),
        "simulated_markers.csv": markers.drive(0),
        "simulated_new_section.csv": markers.drive(1),
        "example_drive.csv": example_drive(),
    }
    return {
        name: drive.inputs.assign(
            **{f"{kind} settlement (mm)": values for kind, values in drive.series.items()},
            data=SIMULATED,
        ).reset_index()
        for name, drive in drives.items()
    }


if __name__ == "__main__":
    for name, table in files().items():
        write_csv(table, DATA / name, digits=8)
