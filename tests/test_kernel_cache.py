import os
import subprocess
import sys

import pytest

MODULE = """
from batchmill.kernels.jit import kernel

@kernel
def twice(x):
    return x + x
"""
CALL = "import mine; print(mine.twice({}), sum(mine.twice.stats.cache_hits.values()))"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "mine.py").write_text(MODULE)
    inherited = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}

    def started(value, **env):
        command = [sys.executable, "-c", CALL.format(value)]
        return subprocess.Popen(command, cwd=tmp_path, env=inherited | env, stdout=subprocess.PIPE, text=True)

    return started


def said(process):
    return process.communicate()[0].split()


def test_jobs_that_start_together_each_keep_their_own_code(start, tmp_path):
    values = [3, 0.25, 2j]
    for hits in ("0", "1"):
        jobs = [start(value) for value in values]
        assert [said(job) for job in jobs] == [[str(2 * value), hits] for value in values]
    (tmp_path / "mine.py").write_text(MODULE.replace("x + x", "x + x + 100"))
    assert said(start(3)) == ["106", "0"]


def test_an_install_that_cannot_be_written_caches_elsewhere_or_not_at_all(start, tmp_path):
    (tmp_path / "__pycache__").write_text("a file in the folder's place, which stops even root")
    for hits in ("0", "1"):
        assert said(start(3, XDG_CACHE_HOME=str(tmp_path / "home"), HOME=str(tmp_path))) == ["6", hits]
    nowhere = str(tmp_path / "__pycache__")
    assert said(start(3, XDG_CACHE_HOME=nowhere, HOME=nowhere)) == ["6", "0"]
