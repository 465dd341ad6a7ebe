import json
import re
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

from ringcast import InputError
from ringcast.errors import NotebookError
from ringcast.report import gallery
from ringcast.reproduce import reproduction
from ringcast.reproduce.reproduction import reproduce
from ringcast.resources import DATA, NOTEBOOKS

AWKWARD = ["=1+1", "<b>", "$x_{$", "{name}", "[28]総推力", "刀盘扭矩"]


@pytest.fixture
def log(tmp_path):
    """A made-up log like a site's: wide, with straight lines between every fifth ring."""
    rng = np.random.default_rng(0)
    rings = np.arange(5, 121)
    table = pd.DataFrame(rng.normal(size=(len(rings), 14)).round(3))
    table.columns = AWKWARD + [f"channel {k}" for k in range(8)]
    readings = (-20 + 3 * table[AWKWARD[:4]].sum(axis=1)[::5]).round(2)
    table = table.assign(环号=rings, 地表沉降=np.interp(rings, rings[::5], readings).round(4))
    table.to_csv(path := tmp_path / "左线 log.csv", index=False)
    return path


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_every_notebook_runs_on_a_users_drive_with_no_word_of_the_stand_ins(log, tmp_path):
    out, before = tmp_path / "结果 {x}", log.read_bytes()
    out.mkdir()
    (out / "B_fig13_new_section.png").write_bytes(b"from another drive")
    with pytest.raises(InputError, match=r"B_fig13_new_section\.png would be overwritten"):
        reproduce(out, {"rings": log, "markers": log})
    (out / "run.json").write_text('{"11_bngr_new_section": {"left_out": {}}}')  # so it is ours
    reproduce(out, {"rings": log, "markers": log})

    expected = {file for name in list(gallery.notebooks())[:11] for file in gallery.files_of(name)}
    lacking = {
        "B_fig03_cover.png",
        "B_fig13_new_section.png",
        "B_new_section_scores.csv",
        "A_fig09_percentiles.png",
        *(file for file in expected if re.search("_(among|facts|readings|recovery)", file)),
    }
    assert {p.name for p in out.iterdir()} == expected - lacking | {
        "README.md",
        "run.json",
        "notebooks",
    }
    for path, data in contents(out).items():
        if path.suffix not in (".png", ".pdf"):
            text = re.sub(r'"image/png": ".*"', "", data.decode())
            assert not re.search("stand-in|simulat|stderr", text, re.IGNORECASE), path
            assert path.suffix == ".csv" or "<b>" not in text, path
    readme = (out / "README.md").read_text()
    for reason in (
        "no cutter-head series",
        "No second section",
        "cover depth",
        "2 of the 14 inputs",
    ):
        assert reason in readme
    scores = pd.read_csv(out / "A_table3_scores.csv")
    assert set(scores["n"]) == {5}  # a fifth of the 24 readings, not of the 116 rows
    assert set(scores["protocol"]) == {"hindcast"}
    assert log.read_bytes() == before


def test_a_rerun_gives_the_same_bytes_and_a_failure_leaves_them_whole(tmp_path, monkeypatch):
    reproduce(out := tmp_path / "out", {}, only=["02"])
    first = contents(out)
    assert json.loads(first[Path("run.json")])["02_smoothing"]["seed"] == 0
    reproduce(out, {}, only=["2"])
    assert contents(out) == first

    broken = Path(shutil.copytree(NOTEBOOKS, tmp_path / "notebooks"))
    notebook = nbformat.read(broken / "02_smoothing.ipynb", as_version=4)
    notebook.cells[1].source += "\nsigma = 3.0"
    notebook.cells.append(nbformat.v4.new_code_cell("1 / 0"))
    nbformat.write(notebook, broken / "02_smoothing.ipynb")
    monkeypatch.setattr(reproduction, "NOTEBOOKS", broken)
    with pytest.raises(
        NotebookError, match=f"02_smoothing.ipynb failed in cell {len(notebook.cells)}"
    ):
        reproduce(out, {}, only=["02"])
    assert contents(out) == first


@pytest.mark.parametrize(
    ("kinds", "options", "cause"),
    [
        ([], {"only": ["99"]}, "no notebook '99'"),
        (["rings"], {"only": ["08"]}, "needs a file given with --markers"),
        (["new_section"], {}, "needs --markers"),
        ([], {"authors_data": True}, "--authors-data needs their file"),
        (["rings"], {"authors_data": True}, "rings 295-325"),
        (["markers"], {"only": ["14"]}, "say so with --authors-data"),
        ([], {"reading": {"unit": "cm"}}, "--unit needs a file"),
        (["rings"], {"reading": {"target": "absent"}}, "no column 'absent'"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(log, tmp_path, kinds, options, cause):
    with pytest.raises(InputError, match=cause):
        reproduce(tmp_path / "out", dict.fromkeys(kinds, log), **options)
    assert not (tmp_path / "out").exists()


def test_a_look_alike_file_is_judged_only_when_declared_the_authors(tmp_path):
    table = pd.read_csv(DATA / "simulated_markers.csv").drop(columns="data")
    table["surface settlement (mm)"] += 0.01
    table.to_csv(path := tmp_path / "theirs.csv", index=False)
    assert reproduction.LEDGER not in reproduction._chosen({"markers": path}, (), False)

    reproduce(out := tmp_path / "out", {"markers": path}, only=["14"], authors_data=True)
    verdicts = pd.read_csv(out / "claims.csv").query("kind == 'site'").groupby("paper")["verdict"]
    assert set(verdicts.get_group("A")) == {"needs the authors' data"}
    assert "reproduced" in set(verdicts.get_group("B"))


def test_a_readme_that_is_not_ours_is_never_replaced(tmp_path):
    (tmp_path / "README.md").write_text("my notes")
    with pytest.raises(InputError, match="would be overwritten"):
        reproduce(tmp_path, {}, only=["02"])
    assert (tmp_path / "README.md").read_text() == "my notes"
