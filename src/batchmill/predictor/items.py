"""One part of a `predictor` artifact as a torch Dataset."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from batchmill.errors import BatchmillError
from batchmill.loading.rows import Dataset, Rows
from batchmill.nasbench101.cell import padded, pruned
from batchmill.predictor.inputs import INPUTS, inputs
from batchmill.store.reader import Artifact

Values = TypeVar("Values", bound=float | NDArray[Any] | Tensor)


class Item(dict[str, Tensor]):
    """One cell."""

    __slots__ = ()


class PredictorDataset(Dataset):
    """Items and batches are dicts of `num_vertices`, `adjacency`, `operations`, `mask`, `val_acc` and `test_acc`.

    >>> train = batchmill.dataset("results/demo-predictor-synthetic.h5", "train")
    >>> train[:10]["operations"].shape
    torch.Size([10, 7, 5])
    """

    ITEM = Item

    def __init__(self, artifact: Artifact, part: str) -> None:
        super().__init__(artifact, part)
        self._columns = {key: artifact.array(f"{part}/{key}") for key in (*INPUTS, "val_acc", "test_acc")}
        self.mean: float = artifact.manifest["normalization"]["mean"]
        self.std: float = artifact.manifest["normalization"]["std"]

    @cached_property
    def raw_val_acc(self) -> NDArray[np.float32]:
        """Each row's validation accuracy as a fraction, before normalising."""
        return self.artifact.array(f"{self.part}/raw_val_acc").copy()

    @cached_property
    def raw_test_acc(self) -> NDArray[np.float32]:
        return self.artifact.array(f"{self.part}/raw_test_acc").copy()

    @cached_property
    def diverged(self) -> NDArray[np.bool_]:
        """Which rows had no good repeat. By default, the parts have none."""
        return self.artifact.array(f"{self.part}/diverged").astype(bool)

    def normalize(self, accuracy: Values) -> Values:
        """From a fraction to the scale of `val_acc` and `test_acc`."""
        return cast(Values, (accuracy - self.mean) / self.std)

    def denormalize(self, value: Values) -> Values:
        """From a label or a prediction to a fraction."""
        return cast(Values, value * self.std + self.mean)

    @staticmethod
    def encode(cells: Iterable[tuple[Any, Iterable[str]]]) -> dict[str, Tensor]:
        """Any valid cells, each a matrix and its operations, pruned and made a batch without accuracies.

        >>> train = batchmill.dataset("results/demo-predictor-synthetic.h5", "train")
        >>> train.encode([([[0, 1], [0, 0]], ["input", "output"])])["mask"]
        tensor([[1., 1., 0., 0., 0., 0., 0.]])
        """
        valid = []
        for position, cell in enumerate(cells):
            try:
                if not isinstance(cell, Sequence) or len(cell) != 2:
                    raise BatchmillError("give a list of cells, each a pair of a matrix and its operations")
                valid.append(pruned(*cell))
            except BatchmillError as error:
                raise BatchmillError(f"cells[{position}]: {error}") from None
        return {key: torch.from_numpy(values) for key, values in inputs(*padded(valid)).items()}

    def item(self, row: int) -> Item:
        return Item({key: torch.from_numpy(column[row, ...].copy()) for key, column in self._columns.items()})

    def batch(self, rows: Rows) -> dict[str, Tensor]:
        return {key: torch.from_numpy(column.take(rows, 0)) for key, column in self._columns.items()}

    @staticmethod
    def join(items: Sequence[Item]) -> dict[str, Tensor]:
        return {key: torch.stack([item[key] for item in items]) for key in items[0]}
