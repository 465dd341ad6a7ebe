import os
import signal
import socket
import time
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_task_stream

from ringcast import InputError, backtest, bngr, parallel, workers
from ringcast.datasets.noise import noise_drive
from ringcast.reproduce.reproduction import reproduce

DRIVE = noise_drive(0, 60, ["white"] * 11)


def assert_same(ones, others):
    # A freshly compiled kernel and a cached one may order their float32 sums differently.
    searches = [table.sort_values("features", ignore_index=True) for table in (ones[0], others[0])]
    columns = ["features", "plausibility", "log_evidence"]
    pd.testing.assert_frame_equal(*(table[columns] for table in searches), rtol=1e-5, atol=1e-9)
    pd.testing.assert_frame_equal(ones[1], others[1], check_exact=True)


def results():
    return bngr.search(DRIVE.inputs, DRIVE.settlement), backtest(DRIVE, ["gcn"]).forecasts


@pytest.fixture(scope="module")
def alone():
    with workers(jobs=1):
        return results()


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield running.scheduler_address


def test_threads_and_processes_give_the_results_of_one(alone, monkeypatch):
    monkeypatch.setattr(parallel, "PROCESS_SECONDS", 1e-12)
    with workers(jobs=2):
        assert os.getpid() not in parallel.spread(os.getpid, [()] * 4, "")[1:]
        assert_same(alone, results())


def test_a_cluster_gives_the_results_of_one_process(alone, cluster):
    with workers(scheduler=cluster):
        assert os.getpid() not in parallel.spread(os.getpid, [()] * 4, "")
        assert_same(alone, results())


def test_a_worker_killed_midway_changes_nothing(cluster, tmp_path):
    def search_or_die(k):
        if k == 5 and not Path(tmp_path, "died").exists():
            Path(tmp_path, "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.1)
        return bngr.search(DRIVE.inputs.iloc[:, k : k + 2], DRIVE.settlement)["log_evidence"][0]

    with workers(scheduler=cluster):
        found = parallel.spread(search_or_die, [(k,) for k in range(10)], "")
    assert (tmp_path / "died").exists()
    assert found == pytest.approx([search_or_die(k) for k in range(10)], rel=1e-7)


def test_an_absent_scheduler_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with (
            pytest.raises(InputError, match="No Dask scheduler answers"),
            workers(scheduler=address),
        ):
            pass
    assert parallel.SCHEDULER not in os.environ


def test_notebooks_send_their_work_to_the_cluster(cluster, tmp_path):
    client = Client(cluster, set_as_default=False)
    with client, get_task_stream(client) as stream, workers(scheduler=cluster):
        reproduce(tmp_path / "there", {}, only=["10"])
    reproduce(tmp_path / "here", {}, only=["10"])
    assert stream.data
    assert len({path.read_bytes() for path in tmp_path.glob("*/B_sensitivity.csv")}) == 1
