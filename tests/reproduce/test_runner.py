import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ringcast.errors import NotebookError
from ringcast.reproduce.runner import Run

KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}


def notebook(path, *sources):
    cells = [new_code_cell('word = "a"', metadata={"tags": ["parameters"]})]
    cells += [
        new_markdown_cell("aside", metadata={"tags": ["stand-in"]}),
        *map(new_code_cell, sources),
    ]
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), path)
    return path


def test_parameters_stay_text_and_a_users_kernel_is_not_used(tmp_path, monkeypatch):
    (theirs := tmp_path / "kernels/python3").mkdir(parents=True)
    spec = {"argv": ["false"], "display_name": "theirs", "language": "python"}
    (theirs / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    (folder := tmp_path / "隧道 {a}").mkdir()
    path = notebook(folder / "n.ipynb", "open('said', 'wb').write(word.encode())")
    Run(path, {"word": (word := 'false"); {b} \\ 环')}).execute(folder)
    assert (folder / "said").read_bytes().decode() == word


@pytest.mark.parametrize(
    ("source", "cause"), [("1 / 0", "ZeroDivision"), ("import os; os._exit(1)", "the kernel died")]
)
def test_a_failure_names_the_cell_as_the_file_numbers_it(tmp_path, source, cause):
    run = Run(notebook(tmp_path / "n.ipynb", "pass", source, "pass"), {"word": "b"})
    with pytest.raises(NotebookError, match=f"n.ipynb failed in cell 4: {cause}"):
        run.execute(tmp_path)
