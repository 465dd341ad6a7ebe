"""Which settings go with the settlement? One test decides, and BNGR ranks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from threadpoolctl import threadpool_limits

from ringcast import metrics
from ringcast.arrays import Floats
from ringcast.bngr.screening import near_duplicates
from ringcast.bngr.sensitivity import response_curves, sensitivity
from ringcast.drive import Drive
from ringcast.io.assemble import as_drive
from ringcast.parallel import spread
from ringcast.selection.averaging import AveragedBNGR
from ringcast.selection.readings import Readings
from ringcast.selection.result import CONSTANT, LIKE_DRIFT, NOT_SELECTED, SELECTED, Selection
from ringcast.selection.significance import DriftTest
from ringcast.selection.terms import LAGS, Term

MOST_RANKED = 12
DUPLICATE = 0.95  # rank correlation
BLOCKS = 5


def select(drive: Drive | str | Path, *, seed: int = 0) -> Selection:
    """Find the inputs that go with the settlement, by more than chance and drift would explain.

    A test against drift decides which inputs are selected. BNGR then ranks the inputs, and draws
    the response to each selected one, on the settlement less its drift.

    Parameters:
        drive: A drive, or the path of a ring log, with at least 15 readings.
        seed: For the row orders that BNGR averages over. It cannot change what is selected.

    Returns:
        The verdict on each input, its response in mm, and scores on blocks that were left out.
    """
    drive = as_drive(drive)
    readings = Readings.of(drive)
    with threadpool_limits(1):  # the cores are shared out already
        decision = decide(readings)
        felt = readings.felt(decision.lag_weights)
        ranking = AveragedBNGR(seed).fit(felt[decision.candidates], decision.steady)
        felt, curves = felt[decision.selected], {}
        if decision.selected:
            model = AveragedBNGR(seed, search=False).fit(felt, decision.steady)
            curves = response_curves(model, felt)
        validation = _validation(readings, seed)
    inputs = _verdicts(drive, decision, ranking.inclusion_, curves)
    return Selection(
        inputs, ranking.models_, curves, felt, validation, decision.found, drive, {"seed": seed}
    )


@dataclass(frozen=True, eq=False)
class Decision:
    """What the test made of some readings.

    Attributes:
        groups: The near duplicates that each tested input stands for, itself among them.
        found: The log posterior odds of each term that passed.
        selected: The inputs in those terms.
        like_drift: Other inputs that would pass if the ground were known not to drift.
        candidates: The selected inputs and the runners-up, for BNGR to rank.
        lag_weights: For an input that acts over recent rings, each ring's share of its effect.
        steady: The settlement less its trend and drift, in mm.
    """

    groups: dict[str, list[str]]
    found: dict[Term, float]
    selected: list[str]
    like_drift: list[str]
    candidates: list[str]
    lag_weights: dict[str, Floats]
    steady: Floats


def decide(readings: Readings) -> Decision:
    """Run the test against drift on one input from each group of near duplicates."""
    groups = near_duplicates(readings.inputs, readings.settlement, DUPLICATE)
    X = readings.inputs[list(groups)]
    test = DriftTest(X, readings.settlement, readings.distance, readings.recent)
    found = test.forward()
    selected = [name for name in X if any(name in term.inputs for term in found)]

    model, own_ring = test.regression(found), [Term((name,)) for name in X if name not in selected]
    plain = test.log_odds(own_ring, model.log_factors_without_drift)
    quick = test.log_odds(own_ring, model.log_factors_at_fitted_drift)
    like_drift = [term.inputs[0] for term in own_ring if plain[term] > 0]
    runners_up = sorted(own_ring, key=lambda term: -max(plain[term], quick[term]))
    ranked = [*selected, *(term.inputs[0] for term in runners_up)][:MOST_RANKED]

    steady = model.without_drift(readings.settlement.to_numpy(float))
    weights = {
        term.inputs[0]: _lag_weights(test, found, term, readings.recent[term.inputs[0]], steady)
        for term in found
        if term.lagged
    }
    candidates = [name for name in X if name in ranked]
    return Decision(groups, found, selected, like_drift, candidates, weights, steady)


def _lag_weights(
    test: DriftTest, found: dict[Term, float], term: Term, recent: Floats, steady: Floats
) -> Floats:
    """The weighted mean of an input's recent values that fits best, beside the other inputs."""
    others = [test.basis(other) for other in found if other.inputs != term.inputs]
    design = np.column_stack([np.ones(len(steady)), *others])
    table = np.column_stack([recent / recent.std(), steady])
    table -= design @ np.linalg.lstsq(design, table)[0]
    rising, falling = (nnls(table[:, :-1], sign * table[:, -1]) for sign in (1, -1))
    weights, _ = min(rising, falling, key=lambda fit: fit[1])
    return weights / weights.sum() if weights.any() else np.full(LAGS, 1 / LAGS)


def _verdicts(
    drive: Drive, decision: Decision, inclusion: pd.Series, curves: dict[str, pd.Series]
) -> pd.DataFrame:
    """A row for every input. Near duplicates share the verdict on the one that was tested."""
    shares = sensitivity(curves).set_index("input")["sensitivity_pct"] if curves else {}
    tested = {name: leader for leader, group in decision.groups.items() for name in group}
    rows = []
    for name, values in drive.surveyed().inputs.items():
        leader = tested.get(name)
        if leader is None:
            verdict = CONSTANT
        elif leader in decision.selected:
            verdict = SELECTED
        else:
            verdict = LIKE_DRIFT if leader in decision.like_drift else NOT_SELECTED
        group = decision.groups[leader] if leader else []
        weights = decision.lag_weights.get(leader or "", np.eye(LAGS)[0])
        odds = [value for term, value in decision.found.items() if leader in term.inputs]
        rows.append(
            {
                "input": name,
                "inclusion": inclusion.get(leader, 0.0),
                "sensitivity_pct": shares.get(name, np.nan),
                "selected": verdict == SELECTED,
                "verdict": verdict,
                "group": "; ".join(group) if len(group) > 1 else "",
                "low": values.min(),
                "high": values.max(),
                "log_odds": max(odds, default=np.nan),
                "mean_lag": weights @ np.arange(LAGS) if odds else np.nan,
            }
        )
    order = ["selected", "sensitivity_pct", "inclusion"]
    return pd.DataFrame(rows).sort_values(order, ascending=False, ignore_index=True)


def _validation(readings: Readings, seed: int) -> pd.DataFrame:
    """Scores on blocks of the drive, each predicted after a new selection without it."""
    blocks = np.array_split(np.arange(len(readings.settlement)), BLOCKS)
    calls = [(readings, block, seed) for block in blocks]
    predictions = spread(_predict_block, calls, "blocks", threads=True)
    return metrics.score_table(readings.settlement, pd.concat(predictions))


def _predict_block(readings: Readings, block: np.ndarray, seed: int) -> pd.DataFrame:
    held = readings.take(block)
    rest = readings.take(np.setdiff1d(np.arange(len(readings.settlement)), block))
    y = rest.settlement
    nearest = np.abs(held.distance[:, None] - rest.distance).argmin(axis=1)
    estimates = {"inputs": y.mean(), "mean": y.mean(), "nearest reading": y.to_numpy()[nearest]}
    if y.nunique() > 1 and (rest.inputs.nunique() > 1).any():
        decision = decide(rest)
        if names := decision.selected:
            model = AveragedBNGR(seed, search=False)
            model.fit(rest.felt(decision.lag_weights)[names], decision.steady)
            estimates["inputs"] = model.predict(held.felt(decision.lag_weights)[names])
    return pd.DataFrame(estimates, held.settlement.index)
