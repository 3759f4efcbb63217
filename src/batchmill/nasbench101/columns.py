"""The table's arrays, which are those of `nasbench.hdf5`, and what must hold for them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from batchmill.nasbench101.cell import INNER, INPUT, MAX_VERTICES, OUTPUT

PUBLISHED_CELLS = 423_624
BUDGETS = (4, 12, 36, 108)
REPEATS = 3
HALFWAY, FINAL = 0, 1
METRICS = ("training_time", "train_accuracy", "validation_accuracy", "test_accuracy")
VALIDATION = 2

COLUMNS: dict[str, tuple[str, tuple[int, ...]]] = {  # the type, and the shape of a row; -1 is the number of budgets
    "hash": ("S32", ()),
    "num_vertices": ("int8", ()),
    "trainable_parameters": ("int32", ()),
    "adjacency": ("int8", (MAX_VERTICES, MAX_VERTICES)),
    "operations": ("int8", (MAX_VERTICES,)),
    "metrics": ("float32", (-1, REPEATS, 2, len(METRICS))),
}
PART = "all"
HASH_ORDER = "_hash_order"  # the rows in ascending order of their hashes


@dataclass(frozen=True)
class Cells:
    """A table in memory."""

    budgets: list[int]
    columns: dict[str, NDArray[Any]]
    synthetic: bool = False  # whether the file says that its metrics are made up

    @classmethod
    def of(cls, budgets: Iterable[int], *columns: NDArray[Any], synthetic: bool = False) -> Self:
        """From arrays in the order of `COLUMNS`."""
        return cls(list(budgets), dict(zip(COLUMNS, columns, strict=True)), synthetic)

    def first_fault(self) -> tuple[int, str] | None:
        """A row whose hash or graph is malformed, and why."""
        for wrong, reason in self._faults():
            if wrong.any():
                return int(np.argwhere(wrong)[0, 0]), reason
        return None

    def _faults(self) -> Iterator[tuple[NDArray[np.bool_], str]]:
        text = self.columns["hash"].view(np.uint8).reshape(-1, 32)
        yield (text - ord("0") > 9) & (text - ord("a") > 5), "its hash is not 32 lower-case hexadecimal digits"
        vertices = self.columns["num_vertices"]
        yield (vertices < 2) | (vertices > MAX_VERTICES), f"it must have 2 to {MAX_VERTICES} vertices"
        count, vertex = np.ogrid[: MAX_VERTICES + 1, :MAX_VERTICES]  # the limits below are by number of vertices
        possible = (vertex > vertex.T) & (vertex < count)[:, None]
        yield (
            self.columns["adjacency"].view(np.uint8) > possible.take(vertices, axis=0),
            "its adjacency is not an upper triangular matrix of 0 and 1 over its vertices",
        )
        least = np.where(vertex == 0, INPUT, np.where(vertex == count - 1, OUTPUT, 0)).astype(np.int8)
        span = (((vertex > 0) & (vertex < count - 1)) * (len(INNER) - 1)).astype(np.uint8)
        yield (
            (self.columns["operations"] - least.take(vertices, axis=0)).view(np.uint8) > span.take(vertices, axis=0),
            "its operations are not the input, known operations and the output",
        )
