"""Time and peak memory of each job beside its peer, each in a fresh process on one core.

    python benchmarks/speed.py [PART ...]

A job is a whole command, or a function that sets up and returns the work to time.
"""

import argparse
import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

THREADS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
ONE_CORE = {"RINGCAST_JOBS": "1"} | {f"{library}_NUM_THREADS": "1" for library in THREADS}
RINGCAST = str(Path(sys.executable).with_name("ringcast"))


def table(rows, inputs=12):
    from ringcast.datasets.noise import noise_drive

    X = (drive := noise_drive(7, rows, ["white"] * inputs)).inputs
    drive.settlement[:] = X.x1 + X.x2**2 - X.x3 + 0.3 * drive.settlement
    return drive


def search(rows):
    from ringcast import bngr

    drive = table(rows)
    bngr.search(drive.inputs.iloc[:20], drive.settlement.iloc[:20])  # loads the compiled code
    return partial(bngr.search, drive.inputs, drive.settlement)


def pygrnn():
    from pyGRNN.feature_selection import Isotropic_selector

    drive = table(88)
    return partial(
        Isotropic_selector().es,
        drive.inputs.to_numpy(),
        drive.settlement.to_numpy(),
        list(drive.inputs),
    )


def cases(rings, count):
    from ringcast.datasets.simulator import simulate_drive
    from ringcast.paper_a import hindcast

    return [hindcast.prepare(simulate_drive(s, rings + 3, 1), seed=s) for s in range(count)]


def fit_and_predict(model, each):
    from ringcast.paper_a import hindcast

    return hindcast.predictions({"model": hindcast.fit(model, each)}, each)


def gcn(rings, count, ours):
    import loops

    from ringcast.paper_a.gcn import GCN

    def work(each):
        if ours:
            return fit_and_predict(GCN(), each)
        return [loops.gcn(case.examples, case.seed) for case in each]

    work(cases(31, 2))  # torch imports parts of itself at their first use
    return partial(work, cases(rings, count))


def baseline(name, ours):
    import loops

    from ringcast.paper_a.boosting import random_search
    from ringcast.paper_a.lstm import grid_search

    model, [case] = {"lstm": grid_search, "xgboost": random_search}[name](), cases(31, 1)

    def work(candidates):
        if ours:
            return fit_and_predict(model.set_params(candidates=candidates), [case])
        return [getattr(loops, name)(case.examples, case.seed, **each) for each in candidates]

    candidates = model.candidates
    work(candidates[:1])
    return partial(work, candidates)


def backtest(ours):
    import ringcast
    from ringcast.datasets.simulator import simulate_drive

    drive = simulate_drive(7, 280)
    if ours:
        return partial(ringcast.backtest, drive)
    from statsforecast.models import AutoARIMA

    y = drive.settlement.dropna().to_numpy()
    AutoARIMA().forecast(y[:20], h=1)
    return lambda: [AutoARIMA().forecast(y[:t], h=1, level=[90]) for t in range(20, len(y))]


def select(inputs, rows=126):
    import ringcast

    ringcast.select(table(20, 3))
    return partial(ringcast.select, table(rows, inputs))


def ring_log(path, rings):
    from ringcast.datasets.simulator import simulate_drive

    drive = simulate_drive(7, rings, 1)
    return partial(drive.inputs.assign(settlement_mm=drive.settlement).to_csv, path)


def samples(path, rows, columns, per_ring):
    import numpy as np
    import pandas as pd

    cells = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (rows, columns)).round(2))
    cells = cells.add_prefix("channel ").assign(ring=np.arange(rows) // per_ring)
    return partial(cells.to_csv, path, index=False)


def job(function, *arguments):
    """The command that times the work which `function` returns."""
    return [sys.executable, __file__, "--job", json.dumps([function.__name__, *arguments])]


def importing(modules):
    return [sys.executable, "-c", f"import {modules}"]


def written(folder, function, *sizes):
    """A file made in another process, since a child's peak memory starts from its parent's."""
    path = str(folder / f"{function.__name__}{sizes}.csv")
    subprocess.run(job(function, path, *sizes), check=True, stdout=subprocess.DEVNULL)
    return path


# Each part yields the names of a job and of its peer, and their two commands.


def bngr_part(folder):
    yield "BNGR, 4,095 subsets of 88 rows", "pyGRNN", job(search, 88), job(pygrnn)
    yield "The same, 880 rows", "itself at 88", job(search, 880), job(search, 88)


def gcn_part(folder):
    for count, rings in ((64, 31), (1, 31), (32, 100), (8, 1000)):
        sides = (job(gcn, rings, count, ours) for ours in (True, False))
        yield f"GCN fits: {count}, of {rings:,} rings", "a loop over GCNConv", *sides


def baselines_part(folder):
    for name, title in (("lstm", "LSTM grid, 27 fits"), ("xgboost", "XGBoost search, 30 fits")):
        yield title, "a plain loop", job(baseline, name, True), job(baseline, name, False)


def select_part(folder):
    yield "select, 50 inputs", "itself on 12", job(select, 50), job(select, 12)
    yield "select, 1,000 readings", "itself on 126", job(select, 12, 1000), job(select, 12)


def forecast_part(folder):
    logs = [written(folder, ring_log, rings) for rings in (500, 5000)]
    out = ("--out", str(folder / "out"))
    short, long = ([RINGCAST, "forecast", log, *out, "--no-report"] for log in logs)
    libraries = importing("torch_geometric, xgboost")
    yield "forecast, 500 rings", "importing torch-geometric and xgboost", short, libraries
    yield "forecast with its report", "itself without", short[:-1], short
    yield "forecast, 5,000 rings", "itself at 500", long, short
    short, long = ([RINGCAST, "backtest", log, *out] for log in logs)
    yield "backtest, 5,000 rings", "itself at 500", long, short
    yield "Default backtest, 36 forecasts", "AutoARIMA", job(backtest, True), job(backtest, False)


def inspect_part(folder):
    def inspect(*file):
        return [RINGCAST, "inspect", written(folder, *file)]

    yield "--help", "importing pandas", [RINGCAST, "--help"], importing("pandas")
    yield "inspect, 500 rings", "importing pandas", inspect(ring_log, 500), importing("pandas")
    long, short = (inspect(samples, rows, 10, 200) for rows in (10**6, 10**5))
    yield "inspect, 1,000,000 samples", "itself on 100,000", long, short
    wide, narrow = (inspect(samples, 500, columns, 1) for columns in (2000, 200))
    yield "inspect, 2,000 columns", "itself on 200", wide, narrow


PARTS = {
    "bngr": bngr_part,
    "gcn": gcn_part,
    "baselines": baselines_part,
    "select": select_part,
    "forecast": forecast_part,
    "inspect": inspect_part,
}


@cache
def measure(*command):
    """Seconds and peak megabytes: the best of up to three runs, if they are short."""
    runs, first = [], time.perf_counter()
    while len(runs) < 3 and time.perf_counter() - first < 5:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        said = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed")
        seconds = float(said) if "--job" in command else time.perf_counter() - began
        runs.append((seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)))
    return min(runs)


def compare(parts, folder):
    os.environ.update(ONE_CORE)
    if hasattr(os, "sched_setaffinity"):  # on Linux, even a peer's own threads get one core
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    rows = []
    for part in parts:
        for name, peer, *commands in PARTS[part](folder):
            print(name, file=sys.stderr)
            (ours, memory), (theirs, their_memory) = (measure(*each) for each in commands)
            times = {"s": ours, "peer's s": theirs, "time / peer's": ours / theirs}
            memories = {"MB": round(memory), "peer's MB": round(their_memory)}
            rows.append({"job": name, "peer": peer, **times, **memories})

    from common import show  # late, since a child's peak memory starts from this process's

    show("Speed and peak memory", rows)


def time_job(name, *arguments):
    work = globals()[name](*arguments)
    with contextlib.redirect_stdout(io.StringIO()):
        began = time.perf_counter()
        work()
    print(time.perf_counter() - began)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--job", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown parts {sorted(unknown)}; choose from {', '.join(PARTS)}")
    if options.job:
        time_job(*options.job)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            compare(options.parts or PARTS, Path(scratch))
