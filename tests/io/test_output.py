import pandas as pd
import pytest

from ringcast.io.output import whole, write_csv


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "table.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.csv", "old")]


def test_text_that_a_spreadsheet_would_run_stays_text(tmp_path):
    write_csv(pd.DataFrame({"=1+1": ["@cmd", "ok"], "n": [-1.5, 2]}), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == "'=1+1,n\n'@cmd,-1.5\nok,2\n"
