import os
import subprocess
import sys

PROGRAM = """
import numpy as np
from omicpanel.solvers.moments import class_moments
print(class_moments(np.array([[1.0], [3.0]]), np.arange(2), np.zeros(2, np.int64))[2].item())
"""


def start(cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "NUMBA_DEBUG_CACHE": "1"}
    return subprocess.Popen(
        [sys.executable, "-c", PROGRAM], env=environment, stdout=subprocess.PIPE, text=True
    )


def finish(process):
    output = process.communicate()[0]
    assert output.endswith("2.0\n")
    return output


def test_parallel_jobs_fill_one_cache_which_mends_itself(tmp_path):
    for process in [start(tmp_path) for _ in range(3)]:
        finish(process)
    assert "data loaded" in finish(start(tmp_path))
    for entry in tmp_path.rglob("*.nb?"):
        entry.write_bytes(entry.read_bytes()[:40])
    finish(start(tmp_path))
    assert "data saved" in finish(start(tmp_path))


def test_runs_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert "data saved" not in finish(start(tmp_path / "file" / "cache"))
