"""Read a sample file in any of the five layouts. Its content tells which."""

import operator
import posixpath
from typing import Any

import numpy as np

from batchmill.errors import BatchmillError
from batchmill.graphs.sample import (
    CONSTRAINT_FEATURES,
    UNKNOWN,
    VARIABLE_FEATURES,
    Node,
    Sample,
    check_indices,
    checked,
)
from batchmill.sources.archives import gunzipped
from batchmill.unpickling import EcoleObject, unpickle

# For each of our columns, Ecole's.
ECOLE_CONSTRAINT_COLUMNS = [1, 0, 2, 4, 3]
ECOLE_VARIABLE_COLUMNS = [1, 2, 3, 4, 0, 5, 6, 10, 11, 9, 15, 16, 17, 18, 7, 12, 8, 13, 14]

_LAYOUTS = "learn2branch, Hybrid (root or node), learn2branch-ecole or the Ecole tutorial"


def read_sample(data: bytes, name: str) -> Sample:
    """Every error starts with `name`."""
    content = unpickle(gunzipped(name, data), name)
    try:
        return _sample(content, name)
    except BatchmillError as error:
        raise BatchmillError(f"{name}: {error}") from None
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise BatchmillError(f"{name}: it is no sample of {_LAYOUTS} ({type(error).__name__}: {error})") from None


def _sample(content: Any, name: str) -> Sample:
    if isinstance(content, list | tuple):
        return _ecole(content, Node(name))
    if content.get("type") == "root":
        state, _, candidates, position, scores = content["root_state"]
        if not 0 <= position < len(candidates):
            raise BatchmillError(f"its label, position {position}, is not among its {len(candidates)} candidates")
        return checked(_graph(state), candidates, scores, operator.index(candidates[position]), _node(content, name, 0))
    if content.get("type") == "node":
        (variables, constraints, edges), chosen, extras, _ = content["obss"]
        graph = constraints, edges["indices"], edges["values"], variables[:, :VARIABLE_FEATURES]
        candidates = np.flatnonzero(np.asarray(extras["scores"]) != -1)
        node = _node(content, name, extras["depth"])
        return checked(graph, candidates, np.asarray(extras["scores"])[candidates], operator.index(chosen), node)
    node = _node(content, name, content.get("node_depth"))
    if len(content["data"]) == 4:
        return _ecole(content["data"], node)
    state, _, chosen, candidates, scores = content["data"]
    return checked(_graph(state), candidates, scores, operator.index(chosen), node)


def _graph(state: Any) -> tuple[Any, Any, Any, Any]:
    constraints, edges, variables = state
    return constraints["values"], edges["indices"], edges["values"], variables["values"]


def _node(content: dict[str, Any], name: str, depth: Any) -> Node:
    depths = depth, content.get("max_depth")
    if not all(value is None or 0 <= operator.index(value) < 2**31 for value in depths):
        raise BatchmillError(f"its depth and greatest depth are {depths}, and must be counts")
    instance = content.get("instance")
    return Node(
        name,
        None if instance is None else posixpath.normpath(str(instance)),
        (str(content.get("episode")), str(content.get("seed"))),
        *(UNKNOWN if value is None else int(value) for value in depths),
    )


def _ecole(data: Any, node: Node) -> Sample:
    state, chosen, candidates, scores = data
    if isinstance(state, EcoleObject):
        fields, edges = state.fields, state.fields["edge_features"].fields
        variables = fields["variable_features" if "variable_features" in fields else "column_features"]
        state = fields["row_features"], (edges["indices"], edges["values"]), variables
    constraints, (edge_index, edges), variables = state
    if (constraints.shape[1], variables.shape[1]) != (CONSTRAINT_FEATURES, VARIABLE_FEATURES):
        raise BatchmillError(
            f"it has {constraints.shape[1]} constraint and {variables.shape[1]} variable features; "
            f"expected Ecole's {CONSTRAINT_FEATURES} and {VARIABLE_FEATURES}"
        )
    if len(scores) != len(variables):
        raise BatchmillError(f"it has {len(scores)} scores for its {len(variables)} variables")
    candidates = np.asarray(candidates)
    check_indices(candidates, len(scores), "a candidate")
    graph = constraints[:, ECOLE_CONSTRAINT_COLUMNS], edge_index, edges, variables[:, ECOLE_VARIABLE_COLUMNS]
    return checked(graph, candidates, np.asarray(scores)[candidates], operator.index(chosen), node)
