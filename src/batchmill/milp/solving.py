"""Solve one instance with SCIP, and record the expert's decisions."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyscipopt
from numpy.random import RandomState
from pyscipopt import SCIP_LPSOLSTAT, SCIP_RESULT

from batchmill.config.milp import Solving
from batchmill.errors import BatchmillError
from batchmill.graphs.sample import Node, Sample, checked
from batchmill.milp.expert import strong_branching
from batchmill.milp.state import Observer

SAMPLED = "sampled"
BARREN = "closed_at_root", "infeasible", "unbounded", "unsampled", "solver_failed"
AT_ROOT, INFEASIBLE, UNBOUNDED, UNSAMPLED, FAILED = BARREN

_FIRST = 1_000_000  # a priority above all of SCIP's own branching rules


def versions() -> dict[str, str]:
    model = pyscipopt.Model(createscip=False)
    numbers = model.getMajorVersion(), model.getMinorVersion(), model.getTechVersion()
    return {"pyscipopt": pyscipopt.__version__, "scip": ".".join(map(str, numbers))}


def load(text: bytes, suffix: str, name: str, settings: Solving, seed: int) -> Any:
    """A model that is ready to solve. It has no time limit, which would make runs differ."""
    model = pyscipopt.Model()
    model.hideOutput()
    model.setParams(
        {
            "randomization/permutevars": True,
            "randomization/permutationseed": seed,
            "randomization/randomseedshift": seed,
            "separating/maxrounds": 0,
            "separating/maxroundsroot": -1 if settings.root_cuts else 0,
            "presolving/maxrestarts": 0,
            "limits/nodes": settings.node_limit,
            "branching/pscost/priority": _FIRST - 1,
            "misc/catchctrlc": False,  # or an interrupted solve would pass for a finished one
        }
    )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"instance{suffix}")
        file.write_bytes(text)
        try:
            model.readProblem(str(file))
        except Exception as error:  # PySCIPOpt raises the base class too
            raise BatchmillError(f"{name} is no valid {suffix} file ({error}); SCIP's reason is above") from None
    if not model.getNVars():
        raise BatchmillError(f"{name} is no valid {suffix} file: SCIP finds no variables in it")
    return model


class Recorder(pyscipopt.Branchrule):  # type: ignore[misc]
    """Asks the expert at some nodes, and leaves the others to pseudo-costs.

    It stops at `wanted` samples, but not before the instance is known to be feasible. So a solve that is cut short
    gives the first samples of the whole one.
    """

    def __init__(self, name: str, settings: Solving, random: RandomState, wanted: int) -> None:
        self._name, self._settings, self._random, self._wanted = name, settings, random, wanted
        self._error: BaseException | None = None
        self._branched = False
        self.samples: list[Sample] = []
        self.cut_short = False

    def solve(self, model: Any) -> str:
        """Returns how it went. Only an instance that is `SAMPLED` leaves any `samples`."""
        self._observer = Observer(model)
        model.includeBranchrule(self, "recorder", "", priority=_FIRST, maxdepth=-1, maxbounddist=1)
        try:
            model.optimize()
            status = model.getStatus()
        except Exception as error:
            if "LP solver" not in str(error):
                raise
            status = FAILED  # numerical trouble would come back on every try, and so stop the data set for good
        model.free()
        if self._error:
            raise self._error
        if status in ("infeasible", "inforunbd"):
            self.samples.clear()
            return INFEASIBLE
        if self.samples:
            return SAMPLED
        return str(status) if status in (UNBOUNDED, FAILED) else UNSAMPLED if self._branched else AT_ROOT

    def branchexeclp(self, allowaddcons: bool) -> dict[str, Any]:
        try:
            if self._decide():
                return {"result": SCIP_RESULT.BRANCHED}
        except BaseException as error:  # it cannot pass through SCIP
            self._error = error
            self.model.interruptSolve()
        return {"result": SCIP_RESULT.DIDNOTRUN}

    def branchexecps(self, allowaddcons: bool) -> dict[str, Any]:
        return {"result": SCIP_RESULT.DIDNOTRUN}

    branchexecext = branchexecps

    def _decide(self) -> bool:
        model, self._branched = self.model, True
        if len(self.samples) >= self._wanted and model.getNSols():
            self.cut_short = True
            model.interruptSolve()
            return False
        if self._random.rand() >= self._settings.expert_probability or model.getLPSolstat() != SCIP_LPSOLSTAT.OPTIMAL:
            return False
        graph = self._observer.graph()
        candidates, scores = strong_branching(model, self._settings.candidates == "fractional")
        if np.isnan(scores).all():
            return False
        best, places = int(np.nanargmax(scores)), [variable.getCol().getLPPos() for variable in candidates]
        try:
            self.samples.append(checked(graph, places, scores, places[best], Node(self._name, depth=model.getDepth())))
        except BatchmillError as error:
            raise BatchmillError(f"{self._name}, node {model.getNNodes()}: {error}") from None
        model.branchVar(candidates[best])
        return True
