import os
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

from ringcast.cache import FOLDER, computed_once, shared_results

CALL = "import uuid, ringcast.cache as c; print(c.computed_once(uuid.uuid4))"


def test_processes_share_a_result_for_one_run_only():
    with shared_results():
        folder, first = Path(os.environ[FOLDER]), computed_once(uuid4)
        assert subprocess.check_output([sys.executable, "-c", CALL], text=True) == f"{first}\n"
    assert not folder.exists()
    assert len({first, computed_once(uuid4), computed_once(uuid4)}) == 3
