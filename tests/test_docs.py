"""The docs' examples run, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    text = page.read_text()
    if "\nringcast example drive.csv" not in text:
        shutil.copy(ROOT / "data/example_drive.csv", tmp_path / "drive.csv")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in re.findall(r"^```(csv|sh|python)\n(.*?)^```", text, re.M | re.S):
        if language == "csv":
            (tmp_path / "log.csv").write_text(code)
            continue
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert (result.returncode, result.stderr) == (0, "")


def test_links_lead_to_files():
    for page in [*PAGES, *ROOT.glob("figures/**/README.md")]:
        for link in re.findall(r'(?:\]\(|src=")(?!https:)([^)#"]+)', page.read_text()):
            assert (page.parent / link).exists(), (page, link)
