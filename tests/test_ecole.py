"""Our features and scores against Ecole's. BATCHMILL_ECOLE_PYTHON may name another Python that has Ecole."""

import importlib.util
import json
import os
import subprocess
import sys

import pytest
from graph_samples import market_split
from numpy.random import RandomState

from batchmill.branching.layouts import ECOLE_CONSTRAINT_COLUMNS, ECOLE_VARIABLE_COLUMNS
from batchmill.config.milp import FAMILIES
from batchmill.milp.families import generate

PYTHON = os.environ.get("BATCHMILL_ECOLE_PYTHON") or (importlib.util.find_spec("ecole") and sys.executable)

pytestmark = pytest.mark.skipif(not PYTHON, reason="Ecole is not installed, and BATCHMILL_ECOLE_PYTHON is not set")


def compared(root, files, nodes, settings=()):
    arguments = [json.dumps([ECOLE_CONSTRAINT_COLUMNS, ECOLE_VARIABLE_COLUMNS, nodes, dict(settings)]), *files]
    result = subprocess.run(
        [PYTHON, "-P", root / "tests" / "ecole_oracle.py", *arguments],
        env={**os.environ, "PYTHONPATH": str(root / "src")},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    "problem",
    [
        {"family": "setcover", "rows": 300, "columns": 300, "density": 0.1, "max_cost": 20},
        {"family": "cauctions", "items": 50, "bids": 200},
        {"family": "facilities", "customers": 35, "facilities": 30},
        {"family": "indset", "nodes": 90, "affinity": 10},
    ],
    ids=lambda problem: problem["family"],
)
def test_each_family(root, tmp_path, problem):
    (tmp_path / "a.lp").write_text(generate(FAMILIES[problem["family"]].check(problem), RandomState(0)))
    assert compared(root, [tmp_path / "a.lp"], 2)[0]["nodes"] == 2


def test_real_instances(root, real_data):
    found = compared(root, sorted((real_data / "milp").iterdir()), 4)
    assert sum(one["nodes"] for one in found) >= 12


def test_real_instances_that_cuts_and_presolving_would_close(root, real_data):
    settings = {"separating/maxroundsroot": 0, "presolving/maxrounds": 0}
    files = [real_data / "milp" / f"{name}.mps" for name in ("egout", "flugpl", "gt2")]
    assert [one["nodes"] for one in compared(root, files, 4, settings)] == [4, 4, 4]


def test_implied_integers(root, tmp_path):
    (tmp_path / "a.lp").write_text(market_split(RandomState(0)))
    (found,) = compared(root, [tmp_path / "a.lp"], 4, {"separating/maxroundsroot": 0})
    assert found["nodes"] == 4
    assert found["implied"]
