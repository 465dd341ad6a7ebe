"""`ringcast reproduce`: run the papers' notebooks and gather what they write."""

import json
import platform
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from importlib.metadata import packages_distributions, version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from tqdm import tqdm

from ringcast.audits.sites import require_authors
from ringcast.bngr import holdout
from ringcast.cache import shared_results
from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.io.assemble import read
from ringcast.io.output import not_ours, protect, whole
from ringcast.parallel import cores
from ringcast.report import gallery
from ringcast.reproduce.runner import Run
from ringcast.resources import NOTEBOOKS

FEWEST_READINGS = {"rings": 20, "markers": 20, "new_section": 6}
MOST_READINGS = {"rings": 1_000, "markers": 2_000, "new_section": 2_000}
PACKAGES = "ringcast numpy pandas scikit-learn numba EMD-signal torch torch-geometric matplotlib"
SLOWEST = ("06", "05", "08")  # started first, so that the cores finish together
MOST_KERNELS = 4  # each may hold a copy of torch
LEDGER = "14_claims"
RECORD = "run.json"


def reproduce(
    out: Path,
    files: Mapping[str, Path],
    *,
    only: Sequence[str] = (),
    reading: Mapping[str, Any] | None = None,
    seed: int = 0,
    executed: Path | None = None,
    authors_data: bool = False,
) -> None:
    """Write the figures, tables and gallery into `out`, and the notebooks into `executed`.

    `files` may give `rings`, `markers` and `new_section`, which are read with the options in
    `reading`. With none, the stand-ins are used. A notebook's files reach `out` only once it
    has run to its end. Only with `authors_data` are the files taken for the papers' own, and the
    claims about those sites judged on them.
    """
    options = dict(reading or {})
    if options.get("readings"):
        options["readings"] = [str(Path(path).resolve()) for path in options["readings"]]
    names = _chosen(files, only, authors_data)
    drives = _read(files, options)
    if "markers" in drives:  # its inputs are checked here, so that no notebook starts in vain
        first = holdout.random_split(drives["markers"], seed)
        if "new_section" in drives:
            holdout.extend(first, drives["new_section"])
    for paper, kind in (("A", "rings"), ("B", "markers")):
        if authors_data and kind in drives:
            require_authors(paper, drives[kind])
    paths = {kind: str(path.resolve()) for kind, path in files.items()}
    parameters = {"out": ".", "seed": seed, "reading": options, "authors_data": authors_data}
    parameters |= paths
    runs = [Run(NOTEBOOKS / f"{name}.ipynb", parameters) for name in names]
    record = _guarded_record(out, names, [*files.values(), *options.get("readings", ())])

    ran = executed or out / "notebooks"
    out.mkdir(parents=True, exist_ok=True)
    packages = [*PACKAGES.split(), *packages_distributions().get("xgboost", [])]
    versions = {"python": platform.python_version()} | {p: version(p) for p in packages}

    def publish(run: Run, notebook: nbformat.NotebookNode, drafts: Path) -> None:
        with whole(ran / f"{run.name}.ipynb") as draft:
            nbformat.write(notebook, draft)
        for file in gallery.files_of(run.name):
            if (drafts / file).exists():
                (drafts / file).replace(out / file)
            else:
                (out / file).unlink(missing_ok=True)  # it came from other data
            pdf = Path(file).with_suffix(".pdf")
            if (drafts / pdf).exists():
                with whole(ran / "pdf" / pdf) as draft:
                    draft.write_bytes((drafts / pdf).read_bytes())
            else:
                (ran / "pdf" / pdf).unlink(missing_ok=True)
        sums = [drive.source["sha256"] for kind, drive in drives.items() if kind in run.parameters]
        used = {name: digest for each in sums for name, digest in each.items()}
        facts = {"sha256": used, "options": options, "seed": seed, "versions": versions}
        record[run.name] = facts | {"left_out": _left_out(notebook)}
        with whole(out / RECORD) as draft:
            text = json.dumps(dict(sorted(record.items())), indent=1, ensure_ascii=False)
            draft.write_text(text + "\n", encoding="utf-8")

    jobs = min(cores(), len(runs), MOST_KERNELS)
    # Every kernel may use all cores: only long work starts processes, and it then ends last.
    with shared_results():
        _execute(runs, out, jobs, publish)
    with whole(out / "README.md") as draft:
        draft.write_text(gallery.render(out, ran, record), encoding="utf-8")


def _chosen(files: Mapping[str, Path], only: Sequence[str], authors_data: bool) -> list[str]:
    """The notebooks to run. Beside a user's file, the other paper's stand-in is never run."""
    needs = gallery.notebooks()
    numbered = {name[:2]: name for name in needs}
    names = [numbered.get(number.split("_")[0].zfill(2), number) for number in only]
    if "new_section" in files and "markers" not in files:
        raise InputError("--new-section needs --markers, the section that it follows.")
    if authors_data and not files:
        raise InputError("--authors-data needs their file, given with --rings or --markers.")
    if LEDGER in names and files and not authors_data:
        raise InputError(
            f"Notebook {LEDGER} is about the papers' own sites. If these are the authors' files,"
            " say so with --authors-data."
        )
    for name in names:
        if name not in needs:
            raise InputError(
                f"--only: there is no notebook {name!r}. Choose from {', '.join(numbered)}."
            )
        if files and needs[name] in ("rings", "markers") and needs[name] not in files:
            raise InputError(f"Notebook {name} needs a file given with --{needs[name]}.")
    names = names or [name for name in needs if needs[name] in (files or ("rings", "markers"))]
    # The ledger is about the papers' sites, and has nothing to say of any other drive.
    if not only and (authors_data or not files):
        names.append(LEDGER)
    return sorted(set(names), key=lambda name: ((*SLOWEST, name[:2]).index(name[:2]), name))


def _read(files: Mapping[str, Path], options: Mapping[str, Any]) -> dict[str, Drive]:
    """Refuse an unusable file at once, before any kernel starts."""
    if options and not files:
        raise InputError(f"--{next(iter(options))} needs a file, given with --rings or --markers.")
    drives = {kind: read(path, **options) for kind, path in files.items()}
    for kind, path in files.items():
        drives[kind].require(FEWEST_READINGS[kind], order=kind == "rings")
        if len(readings := drives[kind].settlement.dropna()) > MOST_READINGS[kind]:
            limit = f"--{kind.replace('_', '-')} takes at most {MOST_READINGS[kind]:,}"
            raise InputError(f"{path.name}: It has {len(readings):,} readings; {limit}.")
        if readings.nunique() == 1:
            raise InputError(f"{path.name}: every reading is the same, so there is nothing to fit.")
    return drives


def _guarded_record(out: Path, names: list[str], inputs: list[Path]) -> dict[str, Any]:
    """The record of earlier runs in `out`. Refuse to replace a file that they did not write."""
    protect(inputs, [out / file for name in names for file in gallery.files_of(name)])
    for file, sign in (("README.md", gallery.TITLE), (RECORD, '"left_out"')):
        if (out / file).exists() and sign.encode() not in (out / file).read_bytes():
            raise not_ours(out / file)
    record = json.loads((out / RECORD).read_bytes()) if (out / RECORD).exists() else {}
    for name in set(names) - set(record):
        for file in [*gallery.files_of(name), f"notebooks/{name}.ipynb"]:
            if (out / file).exists():
                raise not_ours(out / file)
    return record


def _execute(
    runs: list[Run], out: Path, jobs: int, publish: Callable[[Run, Any, Path], None]
) -> None:
    """Run the notebooks side by side, each in a folder of its own."""
    with ExitStack() as stack:
        drafts = {
            run: Path(stack.enter_context(TemporaryDirectory("", ".draft-", out))) for run in runs
        }
        cells = stack.enter_context(
            tqdm(total=sum(map(len, runs)), unit="cell", disable=None, leave=False)
        )
        pool = stack.enter_context(ThreadPoolExecutor(jobs))
        for run in runs:
            stack.callback(run.stop)
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        futures = {pool.submit(run.execute, drafts[run], cells.update): run for run in runs}
        for done, future in enumerate(as_completed(futures), 1):
            publish(run := futures[future], future.result(), drafts[run])
            cells.write(f"[{done}/{len(runs)}] {run.name}")


def _left_out(notebook: nbformat.NotebookNode) -> dict[str, str]:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    notes = [
        output.get("metadata", {}).get("ringcast", {}).get("left_out", {}) for output in outputs
    ]
    return {name: reason for note in notes for name, reason in note.items()}
