"""Share work among cores or a Dask cluster, through joblib, and show its progress.

The two settings live in the environment, so that a notebook's kernel inherits them.
"""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from tqdm import tqdm

from ringcast.errors import InputError

T = TypeVar("T")

JOBS, SCHEDULER = "RINGCAST_JOBS", "RINGCAST_SCHEDULER"
PROCESS_SECONDS = 15.0  # of work left, to repay starting processes that must import torch
# The cores are shared out here, and torch and xgboost crash together on macOS without this.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
_state = threading.local()


def cores() -> int:
    """How many cores the work may use."""
    from joblib import cpu_count

    return int(os.environ.get(JOBS) or cpu_count())


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Say where the work inside a `with` block runs. The results do not depend on it.

    Parameters:
        jobs: How many cores to use, if not all.
        scheduler: The address of a Dask cluster to use instead, whose workers have this ringcast.
    """
    if scheduler:
        _connect(scheduler).close()
    given = {name: str(value) for name, value in ((JOBS, jobs), (SCHEDULER, scheduler)) if value}
    before = {name: os.environ[name] for name in given if name in os.environ}
    os.environ.update(given)
    try:
        yield
    finally:
        for name in given:
            del os.environ[name]
        os.environ.update(before)


def spread(
    function: Callable[..., T], calls: Sequence[tuple], what: str, threads: bool = False
) -> list[T]:
    """Share out calls of one function. Processes start only if the work left repays them.

    Parameters:
        function: It must be importable, unless `threads` is set.
        calls: The arguments of each call.
        what: A label for the progress bar.
        threads: Use threads at once, for a function that releases Python's global lock.

    Returns:
        The results, in the order of the calls.
    """
    if getattr(_state, "busy", False):  # already one piece of shared work
        return [function(*call) for call in calls]
    return list(progress(_results(function, calls, threads), what, len(calls)))


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    """Show a bar on a terminal, once the work has taken a second."""
    return tqdm(items, what, total, leave=False, disable=None, delay=1)


def _results(function: Callable[..., T], calls: Sequence[tuple], threads: bool) -> Iterator[T]:
    from joblib import Parallel, delayed, parallel_config

    if address := os.environ.get(SCHEDULER):
        # Data that is scattered ahead cannot be sent again when its worker dies.
        with _connect(address) as client, parallel_config("dask", client=client):
            yield from Parallel(-1, return_as="generator")(
                delayed(_Call(function, call))() for call in calls
            )
        return
    jobs, began = cores(), time.perf_counter()
    for done, call in enumerate(calls):
        left = len(calls) - done
        seconds_left = (time.perf_counter() - began) / done * left if done else 0.0
        if (threads or seconds_left > PROCESS_SECONDS) and min(jobs, left) > 1:
            pool = Parallel(
                min(jobs, left), "threading" if threads else "loky", return_as="generator"
            )
            yield from pool(delayed(_Call(function, call))() for call in calls[done:])
            return
        yield function(*call)


class _Call:
    """One piece of work with its arguments, inside which nothing is shared out again."""

    def __init__(self, function: Callable[..., Any], arguments: tuple) -> None:
        self.function, self.arguments = function, arguments

    def __call__(self) -> Any:
        _state.busy = True
        try:
            return self.function(*self.arguments)
        finally:
            _state.busy = False


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask: install ringcast with its `dask` extra."
        ) from None
    try:
        client = Client(address, timeout=5, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    try:
        client.wait_for_workers(1, timeout=10)
    except TimeoutError:
        client.close()
        raise InputError(f"The Dask scheduler at {address} has no workers.") from None
    return client
