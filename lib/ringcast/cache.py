"""Let the notebooks of one run share a slow result. Nothing outlives the run, so none goes stale.

The folder's name lives in the environment, so that each notebook's kernel inherits it.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import joblib
from filelock import FileLock

T = TypeVar("T")

FOLDER = "RINGCAST_RUN_CACHE"


@contextmanager
def shared_results() -> Iterator[None]:
    """Within this block, and in the processes that it starts, `computed_once` remembers."""
    with TemporaryDirectory(prefix="ringcast-") as folder:
        os.environ[FOLDER] = folder
        try:
            yield
        finally:
            os.environ.pop(FOLDER, None)


def computed_once(function: Callable[..., T], *arguments: Any) -> T:
    """`function(*arguments)`. Under `shared_results`, equal calls share one result."""
    folder = os.environ.get(FOLDER)
    if folder is None:
        return function(*arguments)
    with FileLock(Path(folder, f"{joblib.hash(arguments)}.lock")):
        return joblib.Memory(folder, verbose=0).cache(function)(*arguments)
