"""Look cells up in a `nasbench101` artifact."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.nasbench101.cell import pruned, unpadded
from batchmill.nasbench101.columns import COLUMNS, FINAL, HALFWAY, HASH_ORDER, METRICS, PART, REPEATS
from batchmill.store.reader import Artifact, StrPath


class NasBench101:
    """The table of a `nasbench101` data set. It is mapped from the file, so opening it reads almost nothing.

    A cell is an upper triangular matrix and a name for each vertex. Cells that prune to the same graph, in any
    order of vertices, are the same cell.

    >>> table = batchmill.NasBench101("results/demo-nb101-synthetic.h5")
    >>> len(table), table.budgets
    (2532, (4, 12, 36, 108))
    """

    def __init__(self, path: StrPath | Artifact) -> None:
        self.artifact = artifact = path if isinstance(path, Artifact) else Artifact(path)
        if (content := artifact.manifest["content"]) != "cells":
            raise BatchmillError(f"{artifact.path} holds {content}; NasBench101 opens a `nasbench101` data set")
        self.budgets: tuple[int, ...] = tuple(artifact.manifest["budgets"])
        self.columns: dict[str, NDArray[Any]] = {name: artifact.array(f"{PART}/{name}") for name in COLUMNS}
        self._order = artifact.array(HASH_ORDER)

    def __reduce__(self) -> tuple[Any, ...]:
        return NasBench101, (self.artifact,)

    def __repr__(self) -> str:
        synthetic = ", synthetic metrics" if self.artifact.manifest["synthetic"] else ""
        return f"<batchmill.NasBench101 {self.artifact.path}, {len(self)} cells{synthetic}>"

    def __len__(self) -> int:
        return len(self._order)

    def __contains__(self, hash: str | bytes) -> bool:
        return self._find(hash) is not None

    @staticmethod
    def hash(adjacency: Any, operations: Iterable[str]) -> str:
        """The benchmark's name for a cell. If the cell is invalid, the error says why.

        >>> batchmill.NasBench101.hash([[0, 1], [0, 0]], ["input", "output"])
        '043721b9c7fe8c5fad811d47d83132ec'
        """
        return pruned(adjacency, operations).hash()

    @staticmethod
    def is_valid(adjacency: Any, operations: Iterable[str]) -> bool:
        """Whether the cell is in the search space, even if this table is only a part of that."""
        try:
            pruned(adjacency, operations)
        except BatchmillError:
            return False
        return True

    def hashes(self) -> list[str]:
        """Of all cells, by row."""
        return [text.decode() for text in self.columns["hash"].tolist()]

    def row(self, cell: Any, operations: Iterable[str] | None = None) -> int:
        """The number of a cell, given as its hash or as its matrix and operations. It is its id in a `predictor`."""
        if isinstance(cell, str | bytes) != (operations is None):
            raise BatchmillError("give a cell either as its hash alone, or as its matrix and its operations")
        hash = cell if operations is None else self.hash(cell, operations)
        if (row := self._find(hash)) is None:
            what = "no cell with" if operations is None else "not this valid cell, which has"
            raise BatchmillError(f"{self.artifact.path} holds {len(self):,} cells, but {what} the hash {hash!r}")
        return row

    def cell(self, which: int | str | bytes) -> tuple[NDArray[np.int8], list[str]]:
        """The matrix and the operations for a row or a hash."""
        row = self.row(which) if isinstance(which, str | bytes) else which
        return unpadded(*(self.columns[name][row] for name in ("num_vertices", "adjacency", "operations")))

    def runs(self, epochs: int = 108, halfway: bool = False) -> NDArray[np.float32]:
        """All results for a budget: cell x repeat x [training time, train, validation and test accuracy]."""
        if epochs not in self.budgets:
            listed = ", ".join(map(str, self.budgets))
            raise BatchmillError(f"epochs: {self.artifact.path} has no budget {epochs!r}; its budgets are {listed}")
        return self.columns["metrics"][:, self.budgets.index(epochs), :, HALFWAY if halfway else FINAL]

    def query(
        self,
        cell: Any,
        operations: Iterable[str] | None = None,
        epochs: int = 108,
        repeat: int | Literal["mean"] = 0,
        halfway: bool = False,
    ) -> dict[str, float]:
        """One training run of a cell, or the mean of its three, at the end of `epochs` or halfway there.

        >>> table = batchmill.NasBench101("results/demo-nb101-synthetic.h5")
        >>> list(table.query([[0, 1], [0, 0]], ["input", "output"], epochs=36, repeat="mean"))
        ['trainable_parameters', 'training_time', 'train_accuracy', 'validation_accuracy', 'test_accuracy']
        """
        row = self.row(cell, operations)
        repeats = self.runs(epochs, halfway)[row].tolist()
        if repeat == "mean":
            values = [sum(metric) / REPEATS for metric in zip(*repeats, strict=True)]
        elif isinstance(repeat, Integral) and 0 <= int(repeat) < REPEATS:
            values = repeats[int(repeat)]
        else:
            raise BatchmillError(f"repeat: give 0, 1, 2 or 'mean', not {repeat!r}")
        parameters = self.columns["trainable_parameters"].item(row)
        return {"trainable_parameters": parameters, **dict(zip(METRICS, values, strict=True))}

    def _find(self, hash: object) -> int | None:
        text = hash.encode() if isinstance(hash, str) else hash
        if not isinstance(text, bytes) or len(text) != 32:  # NumPy would convert every hash to another length
            return None
        hashes, text = self.columns["hash"], text.lower()
        row: int = self._order.item(min(int(hashes.searchsorted(text, sorter=self._order)), len(self) - 1))
        return row if hashes[row] == text else None
