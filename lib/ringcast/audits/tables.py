"""The committed results of the experiments, in `data/audit`."""

import pandas as pd

from ringcast.io.output import write_csv
from ringcast.resources import DATA
from ringcast.site import SIMULATED

FOLDER = DATA / "audit"


def read(name: str) -> pd.DataFrame:
    """The table of one experiment."""
    return pd.read_csv(FOLDER / f"{name}.csv").drop(columns="data")


def write(name: str, table: pd.DataFrame) -> None:
    """Replace the table of one experiment, with its rows labelled as simulated."""
    write_csv(table.assign(data=SIMULATED), FOLDER / f"{name}.csv", digits=5)
