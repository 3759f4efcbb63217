"""SCIP's current LP as a graph, with the features of Gasse et al., arXiv 1906.01629."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

# The columns of `getBipartiteGraphRepresentation` that give ours, in our order.
_VARIABLE_COLUMNS = (
    *("binary", "integer", "implicit_integer", "continuous", "obj_coef", "has_lb", "has_ub", "sol_at_lb", "sol_at_ub"),
    *("sol_frac", "basis_lower", "basis_basic", "basis_upper", "basis_zero", "red_cost", "age", "sol_val"),
    *("best_incumbent_val", "avg_incumbent_val"),
)
_TYPES, _IMPLIED, _CONTINUOUS, _OBJECTIVE, _FRACTION, _REDUCED_COST, _AGE = slice(4), 2, 3, 4, 9, 14, 15
_AGE_OFFSET = 5
_EPSILON = 1e-9  # SCIP's


@contextmanager
def _uncollected() -> Iterator[None]:
    """PySCIPOpt makes a list for each row, column and edge, and the garbage collector would search them many times."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class Observer:
    """Reading the matrix costs more than all else, so it is read again only when the LP's rows or columns change."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._identity: object = None

    @_uncollected()
    def graph(self) -> tuple[Doubles, NDArray[np.int64], Doubles, Doubles]:
        """The constraints, edge index, edges and variables. Without an incumbent, its two features are NaN."""
        model = self._model
        rows, columns = model.getLPRowsData(), model.getLPColsData()
        lengths = [row.getNLPNonz() for row in rows]
        identity = [*map(hash, chain(rows, columns))], [row.name for row in rows], lengths  # addresses are reused
        known = identity == self._identity
        # Given a list of edges as long as its own, PySCIPOpt hands it back and builds none.
        stand_in = [[0, 0, 0]] * sum(lengths) if known and any(lengths) else None
        by_column, entries, by_row, names = model.getBipartiteGraphRepresentation(prev_edge_features=stand_in)
        if not known:
            self._identity = identity
            self._read_matrix(_table(entries, names["edge"]), columns)

        column, row = _table(by_column, names["col"]), _table(by_row, names["row"])
        variables = np.array([column[name] for name in _VARIABLE_COLUMNS])
        objective = column["obj_coef"]
        objective_norm = np.sqrt(np.square(objective).sum())
        lps = model.getNLPs() + _AGE_OFFSET
        variables[_TYPES, self._implied] = np.arange(4)[:, None] == _IMPLIED
        variables[_FRACTION, variables[_CONTINUOUS] == 1] = 0
        variables[[_OBJECTIVE, _REDUCED_COST]] /= objective_norm or 1
        variables[_AGE] /= lps

        norms, scale = np.where(row["norm"] > 0, row["norm"], 1), row["norm"] * objective_norm
        products = np.bincount(self._rows, self._values * objective[self._columns], len(rows))
        cosines = np.divide(products, scale, out=np.zeros(len(rows)), where=scale > _EPSILON)
        duals = row["dual_sol"] / (norms * (objective_norm or 1))
        limits = {"lhs": [one.getLhs() for one in rows], "rhs": [one.getRhs() for one in rows]}
        constraints, edge_index, edges, count = [], [], [], 0
        for side, sign in ("lhs", -1), ("rhs", 1):  # a left side is negated to read as a right side
            has = row[f"has_{side}"] == 1
            biases = (limits[side] - row["bias"]) / norms
            features = sign * cosines, sign * biases, row[f"sol_at_{side}"], row["age"] / lps, sign * duals
            constraints.append(np.array(features)[:, has])
            kept = has[self._rows]
            owners = self._rows[kept]
            edge_index.append([(count - 1 + has.cumsum())[owners], self._columns[kept]])
            edges.append(sign * self._values[kept] / norms[owners])
            count += int(has.sum())
        # Adding 0 turns -0 into 0, which packs smaller.
        return np.hstack(constraints).T + 0.0, np.hstack(edge_index), np.concatenate(edges), variables.T + 0.0

    def _read_matrix(self, entries: dict[str, Doubles], columns: list[Any]) -> None:
        rows, places = entries["row_idx"].astype(np.int64), entries["col_idx"].astype(np.int64)
        order = np.argsort(rows * len(columns) + places, kind="stable")
        self._rows, self._columns, self._values = rows[order], places[order], entries["coef"][order]
        self._implied = np.array([column.getVar().isImpliedIntegral() for column in columns], bool)


def _table(lists: list[list[Any]], names: dict[str, int]) -> dict[str, Doubles]:
    """None becomes NaN."""
    values = np.fromiter(chain.from_iterable(lists), np.float64, len(lists) * len(names)).reshape(-1, len(names))
    return {name: values[:, place] for name, place in names.items()}
