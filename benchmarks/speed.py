"""Time and peak memory of each job beside its peer, each in a fresh process.

A job is a function that sets up and returns the work to time, or a whole command.
"""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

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


def problems(rings, count):
    from ringcast.datasets.simulator import simulate_drive
    from ringcast.paper_a import hindcast

    return [hindcast.prepare(simulate_drive(s, rings + 3, 1), seed=s).problem for s in range(count)]


def gcn(rings, batched):
    import loops

    from ringcast.paper_a.gcn import GCN

    cases, model = problems(rings, 64), (GCN if batched else loops.GCN)()
    model.fit(cases[0])
    return partial(model.fit, *cases)


def lstm(batched):
    import loops

    from ringcast.datasets.simulator import simulate_drive
    from ringcast.forecasting import refitting
    from ringcast.paper_a.recurrent import Recurrent

    model = (Recurrent if batched else loops.Recurrent)()
    return partial(refitting.paper_a, model, simulate_drive(7, 56, 1), range(20, 56), 1, 0)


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


def measure(job):
    """Seconds and peak megabytes: the best of up to three runs, if they are short."""
    runs = []
    while len(runs) < 3 and sum(seconds for seconds, _ in runs) < 5:
        command = [sys.executable, __file__, job] if isinstance(job, str) else list(map(str, job))
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        said = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed")
        seconds = float(said) if isinstance(job, str) else time.perf_counter() - began
        runs.append((seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)))
    return min(runs)


def files(folder):
    import numpy as np
    import pandas as pd

    from ringcast.datasets.simulator import simulate_drive

    for rings in (500, 5000):
        drive = simulate_drive(7, rings, 1)
        drive.inputs.assign(settlement_mm=drive.settlement).to_csv(folder / f"{rings}.csv")
    for name, rows, columns, each in (
        ("1e5", 10**5, 10, 200),
        ("1e6", 10**6, 10, 200),
        ("200", 500, 200, 1),
        ("2000", 500, 2000, 1),
    ):
        cells = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (rows, columns)).round(2))
        cells.add_prefix("channel ").assign(ring=np.arange(rows) // each).to_csv(
            folder / f"{name}.csv", index=False
        )


def main(folder):
    def command(name, file, *options):
        return [RINGCAST, name, folder / f"{file}.csv", *options]

    subprocess.run(
        [sys.executable, __file__, f"partial(files, Path({str(folder)!r}))"],
        check=True,
        capture_output=True,
    )
    out, python = ("--out", folder / "out"), (sys.executable, "-c")
    forecast = [command("forecast", rings, *out, "--no-report") for rings in (500, 5000)]
    pairs = {
        "BNGR, 4,095 subsets of 88 rows | pyGRNN": ("search(88)", "pygrnn()"),
        "The same, 880 rows | itself at 88": ("search(880)", "search(88)"),
        "64 GCN fits, 31 rings | a loop over GCNConv": ("gcn(31, True)", "gcn(31, False)"),
        "64 GCN fits, 100 rings | the same": ("gcn(100, True)", "gcn(100, False)"),
        "64 GCN fits, 1,000 rings | the same": ("gcn(1000, True)", "gcn(1000, False)"),
        "LSTM grid and 36 forecasts | a plain loop": ("lstm(True)", "lstm(False)"),
        "Default backtest, 36 forecasts | AutoARIMA": ("backtest(True)", "backtest(False)"),
        "select, 50 inputs | itself on 12": ("select(50)", "select(12)"),
        "select, 1,000 readings | itself on 100": ("select(12, 1000)", "select(12, 100)"),
        "forecast, 500 rings | importing torch-geometric and xgboost": (
            forecast[0],
            [*python, "import torch_geometric, xgboost"],
        ),
        "forecast with its report | itself without": (command("forecast", 500, *out), forecast[0]),
        "forecast, 5,000 rings | itself at 500": forecast[::-1],
        "backtest, 5,000 rings | itself at 500": [
            command("backtest", n, *out) for n in (5000, 500)
        ],
        "--help | importing pandas": ([RINGCAST, "--help"], [*python, "import pandas"]),
        "inspect, 500 rings | importing pandas": (
            command("inspect", 500),
            [*python, "import pandas"],
        ),
        "inspect, 1,000,000 samples | itself on 100,000": [
            command("inspect", n) for n in ("1e6", "1e5")
        ],
        "inspect, 2,000 columns | itself on 200": [command("inspect", n) for n in (2000, 200)],
    }
    rows = []
    for names, jobs in pairs.items():
        (job, peer), ((ours, memory), (theirs, their_memory)) = (
            names.split(" | "),
            map(measure, jobs),
        )
        times = {"s": ours, "peer's s": theirs, "time / peer's": ours / theirs}
        rows.append(
            {
                "job": job,
                "peer": peer,
                **times,
                "MB": round(memory),
                "peer's MB": round(their_memory),
            }
        )

    from common import show  # late, since a child's peak memory starts from this process's

    show("Speed and peak memory", rows)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        work = eval(sys.argv[1])
        with contextlib.redirect_stdout(io.StringIO()):
            began = time.perf_counter()
            work()
        print(time.perf_counter() - began)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
