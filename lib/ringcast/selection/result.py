"""What `select` finds. It stands apart so that a report need not import the models."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ringcast.drive import Drive
from ringcast.io import results
from ringcast.selection.terms import Term

SELECTED, NOT_SELECTED, CONSTANT = "selected", "not selected", "constant"
LIKE_DRIFT = "cannot be told from drift"


@dataclass(frozen=True, eq=False)
class Selection:
    """What `select` found.

    Attributes:
        inputs: `input`, `inclusion`, `sensitivity_pct`, `selected`, the `verdict` in words, the
            `group` of near duplicates, the `low` and `high` values seen, the test's
            `log_odds` that it matters, and its `mean_lag` in rows of the log.
        models: The most plausible subsets, with the columns of `ringcast.bngr.search`.
        curves: For each selected input, the estimate in mm as it crosses its range.
        felt: Those inputs at each reading. One that acts over several rings is their weighted mean.
        validation: Scores on five blocks of the drive, each predicted from the other four.
        found: The terms that pass the test against drift, with their log posterior odds.
        drive: The drive that was given.
        options: The `seed` that was given.
    """

    inputs: pd.DataFrame
    models: pd.DataFrame
    curves: dict[str, pd.Series]
    felt: pd.DataFrame
    validation: pd.DataFrame
    found: dict[Term, float]
    drive: Drive
    options: dict[str, Any]

    def write(self, folder: str | Path, report: bool = True) -> None:
        """Write `inputs.csv`, `models.csv`, `curves.csv`, `validation.csv` and `report.html`.

        Parameters:
            folder: Where to write. It is created if need be.
            report: Whether to write the page as well as the tables.
        """
        points = [(name, *point) for name, curve in self.curves.items() for point in curve.items()]
        tables = {
            "inputs": self.inputs,
            "models": self.models.assign(features=self.models["features"].map("; ".join)),
            "curves": pd.DataFrame(points, columns=["input", "value", "settlement_mm"]),
            "validation": self.validation,
        }
        results.write(self, tables, Path(folder), "select" if report else None)
