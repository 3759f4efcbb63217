"""One branching decision, and the checks that it passes before it is stored."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from batchmill.errors import BatchmillError

CONSTRAINT_FEATURES, VARIABLE_FEATURES = 5, 19
BIAS, OBJECTIVE, INCUMBENT = 1, 4, slice(17, 19)  # a constraint's column, and a variable's
UNKNOWN = -1

Floats = NDArray[np.float32]
Words = NDArray[np.uint32]


@dataclass(frozen=True)
class Node:
    """Where a sample was taken."""

    source: str  # for messages
    instance: str | None = None
    episode: Hashable = None  # tells apart the times that one instance was solved
    depth: int = UNKNOWN
    max_depth: int = UNKNOWN  # if unknown, the deepest sample of the episode gives it


@dataclass(frozen=True)
class Sample:
    constraints: Floats
    edge_index: Words  # 2 x edges: constraint, variable
    edges: Floats
    variables: Floats
    candidates: Words
    scores: Floats
    choice: int  # a position in `candidates`
    node: Node
    no_incumbent: bool = False
    dropped_candidates: int = 0


def checked(
    graph: tuple[ArrayLike, ArrayLike, ArrayLike, ArrayLike],
    candidates: ArrayLike,
    scores: ArrayLike,
    chosen: int,
    node: Node,
) -> Sample:
    """`graph` is the constraints, edge index, edges and variables. `chosen` is a variable's number."""
    constraints = _features(graph[0], CONSTRAINT_FEATURES, "constraint")
    variables = _features(graph[3], VARIABLE_FEATURES, "variable")
    edges, edge_index = _floats(graph[2]).reshape(-1), np.asarray(graph[1])
    if edge_index.shape != (2, len(edges)):
        raise BatchmillError(f"it has {len(edges)} edge values, and edge indices of shape {edge_index.shape}")
    check_indices(edge_index[0], len(constraints), "an edge's constraint")
    check_indices(edge_index[1], len(variables), "an edge's variable")
    missing = np.isnan(variables[:, INCUMBENT])
    variables[:, INCUMBENT][missing] = 0
    for name, values in ("constraint", constraints), ("edge", edges), ("variable", variables):
        if not np.isfinite(values).all():
            raise BatchmillError(f"one of its {name} features is NaN, or too large for float32")

    candidates, scores = np.asarray(candidates), np.asarray(scores, np.float64)
    if candidates.ndim != 1 or scores.shape != candidates.shape:
        raise BatchmillError(f"it has candidates of shape {candidates.shape}, and scores of shape {scores.shape}")
    check_indices(candidates, len(variables), "a candidate")
    if chosen not in candidates:
        raise BatchmillError(f"its label, variable {chosen}, is not a candidate")
    valid = scores >= 0  # where strong branching fails, it leaves NaN or -1e20
    if chosen not in (kept := candidates[valid]):
        raise BatchmillError(f"its label, variable {chosen}, has no valid score: {scores[candidates == chosen][0]}")
    return Sample(
        constraints,
        edge_index.astype(np.uint32, order="C"),
        edges,
        variables,
        kept.astype(np.uint32),
        np.minimum(scores[valid], np.finfo(np.float32).max).astype(np.float32),  # two infeasible children score 1e40
        int(np.argmax(kept == chosen)),
        node,
        bool(missing.any()),
        len(candidates) - len(kept),
    )


def check_indices(indices: NDArray[Any], count: int, what: str) -> None:
    if not indices.size:
        return
    if indices.dtype.kind not in "iu":
        raise BatchmillError(f"{what} is given as {indices.dtype}, not as a whole number")
    for extreme in int(indices.min()), int(indices.max()):
        if not 0 <= extreme < count:
            raise BatchmillError(f"{what} is out of range: it is {extreme}, and there are {count}")


def _features(values: ArrayLike, columns: int, name: str) -> Floats:
    features = _floats(values)
    if features.ndim != 2 or features.shape[1] != columns:
        raise BatchmillError(f"its {name} features have the shape {features.shape}; expected {columns} columns")
    return features


def _floats(values: ArrayLike) -> Floats:
    """A copy, column by column, as it will be stored."""
    with np.errstate(over="ignore"):
        return np.array(values, np.float32, order="F")
