from pathlib import Path

import pandas as pd
import pytest

from ringcast import InputError, forecast, read
from ringcast.io.output import whole, write_csv
from ringcast.report.inspection import write_tidy


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "table.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.csv", "old")]


def test_text_that_a_spreadsheet_would_run_stays_text(tmp_path):
    write_csv(pd.DataFrame({"=1+1": ["@cmd", "ok"], "n": [-1.5, 2]}), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == "'=1+1,n\n'@cmd,-1.5\nok,2\n"


def test_chinese_opens_rightly_in_excel(tmp_path):
    write_csv(pd.DataFrame({"环号": [1]}), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_bytes() == "\ufeff环号\n1\n".encode()


@pytest.fixture(scope="module")
def drive():
    return read(Path(__file__).parents[1] / "cases/reading/extra-survey-last.csv")


@pytest.mark.parametrize("name", ["scores.csv", "run.csv", "forecast.csv"])
@pytest.mark.parametrize("ran_before", [False, True])
def test_a_file_that_ringcast_did_not_write_is_never_replaced(tmp_path, drive, name, ran_before):
    result = forecast(drive)
    if ran_before:
        result.write(tmp_path, report=False)
    (tmp_path / name).write_text("the site's own")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(InputError, match="would be overwritten"):
        result.write(tmp_path, report=False)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_breaches_of_an_earlier_run_do_not_stay(tmp_path, drive):
    for limit in (-30, -50):
        forecast(drive, limits=limit).write(tmp_path, report=False)
        assert (tmp_path / "breaches.csv").exists() == (limit == -30)


@pytest.mark.parametrize("name", ["book.xlsx", "log.csv"])
def test_the_tidy_table_replaces_only_a_tidy_table(tmp_path, drive, name):
    (tmp_path / name).write_text(own := "position,settlement_mm,Notes\n1,-2,a\n2,-3,b\n3,-9,c\n")
    with pytest.raises(InputError, match="--out"):
        write_tidy(drive, tmp_path / name)
    for _ in range(2):
        write_tidy(drive, tmp_path / "tidy.csv")
    assert (tmp_path / name).read_text() == own
