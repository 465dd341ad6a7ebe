"""`ringcast reproduce`: run the papers' notebooks and gather what they write."""

import hashlib
import json
import platform
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
from tqdm import tqdm

from ringcast import gallery
from ringcast.errors import InputError
from ringcast.output import whole
from ringcast.reader import read
from ringcast.resources import NOTEBOOKS
from ringcast.runner import Run

FEWEST_READINGS = {"rings": 20, "markers": 20, "new_section": 6}
MOST_READINGS = {"rings": 1_000, "markers": 2_000, "new_section": 2_000}
PACKAGES = "ringcast numpy pandas scikit-learn numba EMD-signal torch torch-geometric matplotlib"
SLOWEST = ("06", "07", "08", "05")  # started first, so that the cores finish together
RECORD = "run.json"


def reproduce(
    out: Path,
    files: Mapping[str, Path],
    *,
    only: Sequence[str] = (),
    reading: Mapping[str, Any] | None = None,
    seed: int = 0,
    jobs: int = 1,
    executed: Path | None = None,
) -> None:
    """Write the figures, tables and gallery into `out`, and the notebooks into `executed`.

    `files` may give `rings`, `markers` and `new_section`, which are read with the options in
    `reading`. With none, the stand-ins are used. A notebook's files reach `out` only once it
    has run to its end.
    """
    options = dict(reading or {})
    names = _chosen(files, only)
    _check(files, options)
    paths = {kind: str(path.resolve()) for kind, path in files.items()}
    parameters = {"out": ".", "seed": seed, "reading": options, **paths}
    # That prose is true of the stand-ins at the default seed, and of nothing else.
    without = "stand-in" if files or seed else ""
    runs = [Run(NOTEBOOKS / f"{name}.ipynb", parameters, without) for name in names]
    _guard_inputs(out, files)

    out.mkdir(parents=True, exist_ok=True)
    record = json.loads((out / RECORD).read_bytes()) if (out / RECORD).exists() else {}
    versions = {"python": platform.python_version()} | {p: version(p) for p in PACKAGES.split()}
    with tempfile.TemporaryDirectory(dir=out, prefix=".draft-") as drafts:

        def publish(run: Run, notebook: nbformat.NotebookNode) -> None:
            with whole((executed or out / "notebooks") / f"{run.name}.ipynb") as draft:
                nbformat.write(notebook, draft)
            for file in gallery.files_of(run.name):
                if (made := Path(drafts, run.name, file)).exists():
                    made.replace(out / file)
                else:
                    (out / file).unlink(missing_ok=True)  # it came from other data
            used = {kind: _fingerprint(files[kind]) for kind in files if kind in run.parameters}
            facts = {"files": used, "options": options, "seed": seed, "versions": versions}
            record[run.name] = facts | {"left_out": _left_out(notebook)}
            with whole(out / RECORD) as draft:
                text = json.dumps(dict(sorted(record.items())), indent=1, ensure_ascii=False)
                draft.write_text(text + "\n", encoding="utf-8")

        _execute(runs, Path(drafts), jobs, publish)
    with whole(out / "README.md") as draft:
        draft.write_text(gallery.render(out, record), encoding="utf-8")


def _chosen(files: Mapping[str, Path], only: Sequence[str]) -> list[str]:
    """The notebooks to run. Beside a user's file, the other paper's stand-in is never run."""
    needs = gallery.notebooks()
    numbered = {name[:2]: name for name in needs}
    names = [numbered.get(number.split("_")[0].zfill(2), number) for number in only]
    if "new_section" in files and "markers" not in files:
        raise InputError("--new-section needs --markers, the section that it follows.")
    for name in names:
        if name not in needs:
            raise InputError(
                f"--only: there is no notebook {name!r}. Choose from {', '.join(numbered)}."
            )
        if files and needs[name] not in files:
            raise InputError(f"Notebook {name} needs a file given with --{needs[name]}.")
    names = names or [name for name in needs if not files or needs[name] in files]
    return sorted(set(names), key=lambda name: ((*SLOWEST, name[:2]).index(name[:2]), name))


def _check(files: Mapping[str, Path], options: Mapping[str, Any]) -> None:
    """Refuse an unusable file at once, before any kernel starts."""
    if options and not files:
        raise InputError(f"--{next(iter(options))} needs a file, given with --rings or --markers.")
    for kind, path in files.items():
        readings = read(path, **options).settlement.dropna()
        if not FEWEST_READINGS[kind] <= len(readings) <= MOST_READINGS[kind]:
            raise InputError(
                f"{path.name} has {len(readings):,} readings; --{kind.replace('_', '-')} takes"
                f" {FEWEST_READINGS[kind]} to {MOST_READINGS[kind]:,}."
            )
        if readings.nunique() == 1:
            raise InputError(f"{path.name}: every reading is the same, so there is nothing to fit.")


def _guard_inputs(out: Path, files: Mapping[str, Path]) -> None:
    """Never replace a user's input, or a README or record that is not ours."""
    ours = {
        (out / file).resolve() for name in gallery.notebooks() for file in gallery.files_of(name)
    }
    clashes = [path for path in files.values() if path.resolve() in ours]
    for name, sign in (("README.md", gallery.TITLE), (RECORD, '"left_out"')):
        if (out / name).exists() and sign.encode() not in (out / name).read_bytes():
            clashes.append(out / name)
    if clashes:
        raise InputError(f"{clashes[0]} would be overwritten. Choose another folder for --out.")


def _execute(runs: list[Run], folder: Path, jobs: int, publish: Callable[[Run, Any], None]) -> None:
    def execute(run: Run) -> nbformat.NotebookNode:
        (folder / run.name).mkdir()
        return run.execute(folder / run.name, progress.update)

    progress = tqdm(total=sum(map(len, runs)), unit="cell", disable=None, leave=False)
    with progress, ThreadPoolExecutor(jobs) as pool:
        futures = {pool.submit(execute, run): run for run in runs}
        try:
            for count, future in enumerate(as_completed(futures), 1):
                publish(futures[future], future.result())
                progress.write(f"[{count}/{len(runs)}] {futures[future].name}")
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for run in runs:
                run.stop()


def _fingerprint(path: Path) -> dict[str, str]:
    return {"name": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


def _left_out(notebook: nbformat.NotebookNode) -> dict[str, str]:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    notes = [
        output.get("metadata", {}).get("ringcast", {}).get("left_out", {}) for output in outputs
    ]
    return {name: reason for note in notes for name, reason in note.items()}
