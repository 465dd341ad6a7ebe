"""Execute one notebook with papermill, on this interpreter's kernel."""

import contextlib
import logging
import os
import signal
from ast import literal_eval
from collections.abc import Callable, Mapping
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from ringcast.errors import InputError, NotebookError
from ringcast.parallel import ONE_THREAD

logging.getLogger("papermill").setLevel(logging.CRITICAL)  # failures are raised, and said once

DEFAULT_ONLY = "stand-in"


class Run:
    """A notebook with its parameters. If one is not the default, it loses its `stand-in` cells."""

    def __init__(self, path: Path, parameters: Mapping[str, Any]) -> None:
        self.name = path.stem
        self.notebook = nbformat.read(path, as_version=4)
        declared = papermill.inspect_notebook(self.notebook)
        self.parameters = {name: value for name, value in parameters.items() if name in declared}
        numbered = enumerate(self.notebook.cells, 1)
        results_differ = any(
            value != literal_eval(declared[name]["default"])
            for name, value in self.parameters.items()
            if name not in ("out", "saved")
        )
        dropped = DEFAULT_ONLY if results_differ else None
        kept = [(n, cell) for n, cell in numbered if dropped not in cell.metadata.get("tags", [])]
        self.numbers = {cell.id: number for number, cell in kept}
        self.notebook.cells = [cell for _, cell in kept]
        # With no folders to search, `python3` can only be this interpreter's own kernel.
        specs = KernelSpecManager(kernel_dirs=[])
        self.kernel = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs)
        self.stopped = False

    def __len__(self) -> int:
        return sum(cell.cell_type == "code" for cell in self.notebook.cells) + bool(self.parameters)

    def execute(self, folder: Path, on_cell: Callable[[], object] = lambda: None) -> NotebookNode:
        """Run it in `folder`, and give it back with its outputs and no times or paths."""
        running = self.notebook.cells[0]

        def starting(cell: NotebookNode, cell_index: int) -> None:
            nonlocal running
            running = cell
            if self.stopped:
                raise DeadKernelError("stopped")

        try:
            # papermill's `cwd` moves the whole process, and it reads braces in paths as fields.
            launch = {"cwd": str(folder), "env": os.environ | ONE_THREAD}
            quiet = {"extra_arguments": ["--HistoryManager.enabled=False"], "stderr": DEVNULL}
            run_sync(self.kernel.start_kernel)(**launch, **quiet)
            executed = papermill.execute_notebook(
                self.notebook,
                None,
                self.parameters,
                kernel_name="python3",
                progress_bar=False,
                km=self.kernel,
                record_timing=False,
                on_cell_execute=starting,
                on_cell_executed=lambda **_: on_cell(),
            )
        except papermill.PapermillExecutionError as error:
            kind = InputError if error.ename == InputError.__name__ else NotebookError
            raise kind(self._failure(running, f"{error.ename}: {error.evalue}")) from None
        except DeadKernelError:
            raise NotebookError(self._failure(running, "the kernel died")) from None
        finally:
            run_sync(self.kernel.shutdown_kernel)(now=True)
        return _without_stamps(executed)

    def stop(self) -> None:
        """End `execute` promptly, from another thread."""
        self.stopped = True
        if process := getattr(self.kernel.provisioner, "process", None):
            with contextlib.suppress(ProcessLookupError):
                process.send_signal(signal.SIGTERM)

    def _failure(self, cell: NotebookNode, cause: str) -> str:
        source = "".join(f"\n    {line}" for line in cell.source.splitlines())
        number = self.numbers.get(cell.id, "of parameters")
        return f"{self.name}.ipynb failed in cell {number}: {cause}{source}"


def _without_stamps(notebook: NotebookNode) -> NotebookNode:
    del notebook.metadata["papermill"]
    for number, cell in enumerate(notebook.cells, 1):
        del cell.metadata["papermill"]
        if "injected-parameters" in cell.metadata["tags"]:
            cell.id = f"injected-{number}"
        if not cell.metadata["tags"]:
            del cell.metadata["tags"]
    return notebook
