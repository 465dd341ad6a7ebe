import subprocess
import sys
from pathlib import Path


def ringcast(*arguments):
    command = [Path(sys.executable).with_name("ringcast"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_users_mistake_gives_one_line_and_status_2(tmp_path):
    result = ringcast("reproduce", "--rings", tmp_path / "absent.csv", "--out", tmp_path / "out")
    assert result.returncode == 2
    assert len(result.stderr.splitlines()) == 1
    assert "absent.csv" in result.stderr
