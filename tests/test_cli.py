import hashlib
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from ringcast.datasets.simulator import simulate_drive

AWKWARD = ["=1+1", "<b>bold</b> <script>", "$x_{$ {name} | [a](http://b)", "刀盘扭矩"]


def ringcast(*arguments):
    command = [Path(sys.executable).with_name("ringcast"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def log(tmp_path):
    drive = simulate_drive(5, rings=200, every=3, kind="linear")
    table = drive.inputs.iloc[:, :4].set_axis(AWKWARD, axis=1).assign(沉降=drive.settlement)
    table.iloc[-1, 0] = 99
    table.to_csv(path := tmp_path / "左线 log.csv")
    return path


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (
            "forecast",
            {
                "forecast": "position forecast_mm lower_mm upper_mm p_beyond_limits",
                "scores": "model n rmse_mm mae_mm r2 coverage interval_score",
                "backtest": "position model observed_mm forecast_mm lower_mm upper_mm",
            },
        ),
        (
            "select",
            {
                "inputs": "input inclusion sensitivity_pct selected",
                "models": "features plausibility log_likelihood log_evidence v1 v2",
            },
        ),
    ],
)
def test_tables_and_a_page_in_which_headers_stay_text(log, tmp_path, command, files):
    result = ringcast(command, log, "--out", out := tmp_path / "结果 {x}")
    assert (result.returncode, result.stderr) == (0, "")
    for name, columns in files.items():
        table = pd.read_csv(out / f"{name}.csv")
        assert " ".join(table).startswith(columns)
        assert set(table["data"]) == {"mm assumed"}
        assert not table.astype(str).map(lambda cell: str(cell).startswith("=")).any(axis=None)
    page = (out / "report.html").read_text()
    assert hashlib.sha256(log.read_bytes()).hexdigest() in page
    assert hashlib.sha256(log.read_bytes()).hexdigest() in (out / "run.csv").read_text()
    assert "mm is assumed" in page
    assert "刀盘扭矩" in page
    assert re.search("(&lt;|&#60;)script", page)
    assert not re.search(r'<script|<b>|<a |<link|src="(?!data:)|import ringcast|page\.figure', page)

    assert ringcast(command, log, "--out", out, "--no-report").returncode == 0
    assert not (out / "report.html").exists()


def test_a_passed_limit_is_the_first_line_of_the_summary_and_the_report(tmp_path):
    cases = Path(__file__).parent / "cases/reading"
    files = [cases / "log-155.csv", "--readings", cases / "over-limit-behind.csv"]
    said = ringcast("forecast", "--limits", -30, *files, "--out", tmp_path).stdout
    assert said.startswith("LIMIT PASSED: DBC12 at ring 60 read -41.1 mm")
    first = re.search("<p>(.*?)</p>", (tmp_path / "report.html").read_text(), re.S)[1]
    assert said.splitlines()[0] in first


def test_shuffling_a_files_rows_changes_nothing(log, tmp_path):
    pd.read_csv(log).sample(frac=1, random_state=0).to_csv(tmp_path / "shuffled.csv", index=False)
    for name, path in (("a", log), ("b", tmp_path / "shuffled.csv")):
        ringcast("select", path, "--out", tmp_path / name, "--no-report")
    for name in ("inputs.csv", "models.csv", "validation.csv"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_the_default_forecast_loads_no_heavy_library(log, tmp_path):
    code = (
        "import sys; from ringcast.cli import app; app(sys.argv[1:], standalone_mode=False);"
        " print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, "forecast", log, "--out", tmp_path, "--no-report"]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert not loaded & {"torch", "xgboost", "sklearn", "numba", "matplotlib"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("reproduce --rings {folder}/absent.csv --out {folder}/out", "no such file"),
        ("inspect {log} --out {log}", "would be overwritten"),
        ("forecast {log} --out {folder}/out --limits -30 10", "needs --unit"),
        ("backtest {log} --out {folder}/out --models gnc", "Unknown models"),
        ("backtest {log} --out {log}", "exists"),
        ("select {log} --out {folder}/out --target thrust", "no column 'thrust'"),
        ("forecast {log} --out {folder}/a --out {folder}/b", "--out is given twice"),
        ("forecast {log} --out {folder}/a --unit mm --limits -24 -30", "same side"),
        ("inspect {log} --readings {folder}/absent.csv --readings {log}", "no such file"),
        ("example {log}", "exists already"),
    ],
)
def test_a_mistake_gives_one_line_and_status_2_and_touches_nothing(log, tmp_path, arguments, cause):
    before = log.read_bytes()
    result = ringcast(*(word.format(log=log, folder=tmp_path) for word in arguments.split()))
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert cause in result.stderr
    assert (list(tmp_path.iterdir()), log.read_bytes()) == ([log], before)
