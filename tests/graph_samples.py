"""Made-up branching samples in each layout, and small instances."""

import gzip
import pickle
import sys
from types import ModuleType, SimpleNamespace
from unittest.mock import patch

import numpy as np

from batchmill.branching.build import build_branching
from batchmill.config.branching import Branching

LAYOUTS = ("learn2branch", "root", "node", "ecole", "tutorial")
TINY = {
    "problem": {"family": "setcover", "rows": 60, "columns": 40, "density": 0.15, "max_cost": 1},
    "root_cuts": False,
}

# Where Ecole has each of our columns, by name, from the enums in its node-bipartite.hpp.
OURS = (
    "binary integer implied continuous cost has_lb has_ub at_lb at_ub "
    "frac lower basic upper zero reduced age value inc avg"
)
ECOLE = (
    "cost binary integer implied continuous has_lb has_ub reduced value "
    "frac at_lb at_ub age inc avg lower basic upper zero"
)
OUR_ROWS, ECOLE_ROWS = "cosine bias tight age dual", "bias cosine tight dual age"


def state(seed=0, constraints=4, variables=7, edges=12, **changes):
    """One sample, in our order of columns."""
    random = np.random.RandomState(seed)
    candidates = np.sort(random.permutation(variables)[:3])
    fields = {
        "constraints": random.randn(constraints, 5),
        "edge_index": np.stack([random.randint(count, size=edges) for count in (constraints, variables)]),
        "edges": random.randn(edges, 1),
        "variables": random.randn(variables, 19),
        "candidates": candidates,
        "scores": random.rand(3),
        "chosen": int(candidates[1]),
        "instance": f"instances/{seed}.lp",
        "depth": seed % 5,
    }
    return SimpleNamespace(**fields | changes)


def pickled(s, layout):
    edges = {"names": [], "indices": s.edge_index.astype(np.int32), "values": s.edges}
    graph = {"values": s.constraints}, edges, {"values": s.variables}
    about = {"episode": 0, "instance": np.str_(s.instance), "seed": 1}
    everyone = np.full(len(s.variables), -1.0 if layout == "node" else np.nan)
    everyone[s.candidates[s.candidates < len(everyone)]] = s.scores[s.candidates < len(everyone)]
    constraints = s.constraints[:, [OUR_ROWS.split().index(name) for name in ECOLE_ROWS.split()]]
    variables = s.variables[:, [OURS.split().index(name) for name in ECOLE.split()]]
    index, rest = s.edge_index.astype(np.uint64), [np.uint64(s.chosen), s.candidates.astype(np.uint64), everyone]
    if layout == "learn2branch":
        data = [graph, None, s.chosen, s.candidates.tolist(), s.scores.tolist()]
        return pickle.dumps({**about, "node_depth": s.depth, "data": data})
    if layout == "root":
        position = np.append(np.flatnonzero(s.candidates == s.chosen), len(s.candidates))[0]
        data = [graph, None, s.candidates, position, s.scores]
        return pickle.dumps({**about, "type": "root", "root_state": data, "max_depth": 8})
    if layout == "node":
        wide = np.hstack([s.variables, np.full((len(s.variables), 73), np.nan)])
        data = [[wide, s.constraints, edges], s.chosen, {"depth": s.depth, "scores": everyone}, None]
        return pickle.dumps({**about, "type": "node", "root_state": "root.pkl", "obss": data, "max_depth": 8})
    if layout == "ecole":
        return pickle.dumps({**about, "data": [(constraints, (index, s.edges[:, 0]), variables), *rest]})
    module = ModuleType("ecole.core.observation")

    def ecole(name, **fields):
        setattr(module, name, type(name, (), {"__module__": module.__name__}))
        vars(made := getattr(module, name)()).update(fields)
        return made

    named = {"column_features" if layout == "old tutorial" else "variable_features": variables}
    matrix = ecole("coo_matrix", values=s.edges[:, 0], indices=index, shape=[len(constraints), len(variables)])
    with patch.dict(sys.modules, dict.fromkeys(("ecole", "ecole.core", module.__name__), module)):
        return pickle.dumps([ecole("NodeBipartiteObs", row_features=constraints, edge_features=matrix, **named), *rest])


def write(file, sample, layout="node"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(gzip.compress(pickled(sample, layout), mtime=0))
    return file


def imported(path, output, threads=1, **settings):
    build_branching(Branching(path=str(path), **settings), [path], output, threads)
    return output


def market_split(random, slack=True):
    """Equations that need branching. Their slacks can only be whole; without them most are infeasible."""
    weights = random.randint(1, 100, (2, 14))
    rows = [
        " ".join(f"+{weight} x{j}" for j, weight in enumerate(row)) + f" + s{i} - t{i}" * slack + f" = {row.sum() // 2}"
        for i, row in enumerate(weights)
    ]
    objective = "s0 + t0 + s1 + t1" if slack else "x0"
    return "\n".join(["minimize", objective, "subject to", *rows, "binary", *(f"x{j}" for j in range(14)), "end", ""])
