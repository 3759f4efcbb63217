"""Solve instance files in Ecole, and compare each node's features and scores with ours on the same solver state.

It needs only NumPy, PySCIPOpt and Ecole, so it can run in an environment of its own. It prints a line of JSON a file.
"""

import json
import sys

import ecole
import numpy as np

from batchmill.milp.expert import strong_branching
from batchmill.milp.state import Observer

CONSTRAINT_COLUMNS, VARIABLE_COLUMNS, NODES, SETTINGS = json.loads(sys.argv[1])
SETTINGS |= {"separating/maxrounds": 0, "presolving/maxrestarts": 0}


def assert_close(ours, theirs, what):
    np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-10, err_msg=what)


def compare_graphs(model, ours, theirs):
    constraints, edge_index, edges, variables = ours
    in_order = model.getVars(transformed=True)
    places = np.array([variable.getCol().getLPPos() for variable in in_order])
    expected = theirs.variable_features[:, VARIABLE_COLUMNS]
    implied = np.array([variable.isImpliedIntegral() for variable in in_order])
    expected[implied, :4] = 0, 0, 1, 0  # Ecole asks only for the type, and SCIP 10 keeps this apart from it
    expected[implied, 9] = [
        model.feasFrac(variable.getLPSol()) for variable in in_order if variable.isImpliedIntegral()
    ]
    assert_close(variables[places], expected, "variables")

    # Ecole puts the two sides of a row together, and we put all left sides first.
    limits = [limit for row in model.getLPRowsData() for limit in (row.getLhs(), row.getRhs())]
    sides = [place % 2 for place, limit in enumerate(limits) if not model.isInfinity(abs(limit))]
    order = np.argsort(sides, kind="stable")
    assert_close(constraints, theirs.row_features[order][:, CONSTRAINT_COLUMNS], "constraints")

    rows, columns = theirs.edge_features.indices.astype(np.int64)
    index = np.stack([order.argsort()[rows], places[columns]])
    ranked = np.lexsort(index[::-1])
    np.testing.assert_array_equal(edge_index, index[:, ranked])
    assert_close(edges, theirs.edge_features.values[ranked], "edges")
    return places, int(implied.sum())


def compare(file):
    environment = ecole.environment.Branching(ecole.observation.NodeBipartite(), scip_params=SETTINGS)
    environment.seed(0)
    observation, _, _, done, _ = environment.reset(file)
    model = environment.model.as_pyscipopt()
    observer, counts = Observer(model), {"file": file, "nodes": 0, "scores": 0, "implied": 0}
    while not done and counts["nodes"] < NODES:
        places, counts["implied"] = compare_graphs(model, observer.graph(), observation)
        for fractional in False, True:
            candidates, scores = strong_branching(model, fractional)
            ours = np.full(len(places), np.nan)
            ours[[variable.getCol().getLPPos() for variable in candidates]] = scores
            theirs = ecole.observation.StrongBranchingScores(not fractional).extract(environment.model, False)
            np.testing.assert_allclose(ours[places], theirs, rtol=1e-7, atol=0, err_msg="scores")
            counts["scores"] += len(scores)
        counts["nodes"] += 1
        observation, _, _, done, _ = environment.step(int(np.nanargmax(theirs)))
    return counts


for name in sys.argv[2:]:
    print(json.dumps(compare(name)), flush=True)
