"""How paper B trains and tests: a random split of one section, then a second section."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ringcast import metrics
from ringcast.bngr.estimators import BNGR, GRNN
from ringcast.bngr.screening import SEARCHED, screen
from ringcast.datasets import published
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.imputation import fill_missing


@dataclass(frozen=True, eq=False)
class Split:
    """Training and test rows of the chosen inputs and of the settlement in mm.

    `screening` gives the decision on every input of the drive.
    """

    X_train: pd.DataFrame
    y_train: pd.Series
    X_test: pd.DataFrame
    y_test: pd.Series
    screening: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Validation:
    """A fitted regression's estimates in mm.

    Attributes:
        train: `observed`, `predicted` (each row helping to predict itself) and `left_out`.
        test: `observed`, `predicted`, and whether the row is `extrapolated`.
    """

    train: pd.DataFrame
    test: pd.DataFrame

    @property
    def scores(self) -> dict[str, float]:
        """R2 and RMSE on the training rows, leaving each out, and on the test rows."""
        fit = metrics.scores(self.train["observed"], self.train["predicted"])
        left_out = metrics.scores(self.train["observed"], self.train["left_out"])
        test = metrics.scores(self.test["observed"], self.test["predicted"])
        return {
            "train_r2": fit["r2"],
            "train_rmse_mm": fit["rmse_mm"],
            "leave_one_out_r2": left_out["r2"],
            "test_r2": test["r2"],
            "test_rmse_mm": test["rmse_mm"],
            "test_error_sd_mm": (self.test["predicted"] - self.test["observed"]).std(),
            "extrapolated": int(self.test["extrapolated"].sum()),
        }


def random_split(drive: Drive, seed: int = 0, most_inputs: int = 12) -> Split:
    """A random 70% of the readings train, in the order drawn. They alone choose the inputs."""
    rows = np.random.default_rng(seed).permutation(drive.settlement.count())
    count = round(published.B["training_share"] * len(rows))
    return split(drive, rows[:count], np.sort(rows[count:]), most_inputs)


def split(drive: Drive, train: np.ndarray, test: np.ndarray, most_inputs: int = 12) -> Split:
    """Split the readings by row number. An input that starts late gets its training median."""
    markers = drive.surveyed()
    X, y = fill_missing(markers.inputs, markers.inputs.iloc[train]), markers.settlement
    screening = screen(X.iloc[train], y.iloc[train], most_inputs)
    X = X[screening["input"][screening["decision"] == SEARCHED].tolist()]
    if X.columns.empty:
        raise InputError(f"{drive.name} has no input that varies enough for paper B's method.")
    return Split(X.iloc[train], y.iloc[train], X.iloc[test], y.iloc[test], screening)


def extend(first: Split, second: Drive) -> Split:
    """Section 4.3: all of the first section and the start of the second train; its end tests."""
    if missing := [name for name in first.X_train if name not in second.inputs]:
        raise InputError(f"{second.name} lacks inputs of the first section: {missing}")
    markers = second.surveyed()
    X, y = fill_missing(markers.inputs[first.X_train.columns], first.X_train), markers.settlement
    share = published.B["new_section_training_markers"] / published.B["second_section"]["markers"]
    count = round(share * len(y))
    sections = ["first", "first", "second"]
    return replace(
        first,
        X_train=pd.concat([first.X_train, first.X_test, X.iloc[:count]], keys=sections),
        y_train=pd.concat([first.y_train, first.y_test, y.iloc[:count]], keys=sections),
        X_test=X.iloc[count:],
        y_test=y.iloc[count:],
    )


def validate(model: BNGR | GRNN, rows: Split, inputs: Iterable[str]) -> Validation:
    """Fit `model` on some of the inputs, and estimate the training and the test rows."""
    X_train, X_test = rows.X_train[names := list(inputs)], rows.X_test[names]
    model.fit(X_train, rows.y_train)
    train = {"predicted": model.predict(X_train), "left_out": model.leave_one_out()}
    test = {"predicted": model.predict(X_test), "extrapolated": model.extrapolates(X_test)}
    return Validation(
        pd.DataFrame({"observed": rows.y_train, **train}),
        pd.DataFrame({"observed": rows.y_test, **test}),
    )
