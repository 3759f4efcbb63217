"""One part of an artifact as a map-style torch Dataset."""

import operator
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils import data

from batchmill.loading.collation import Batch, Samples
from batchmill.loading.decode import decoder
from batchmill.loading.statistics import Moments, Normalize, moments
from batchmill.store.reader import Artifact, StrPath


class Dataset(data.Dataset[Batch]):
    """An index gives one `(x, y)`. A slice, or a list or array of indices, gives a batch."""

    def __init__(self, artifact: Artifact, part: str, moments: Moments | None = None) -> None:
        self._artifact, self._part, self._moments = artifact, part, moments
        self._columns = artifact.columns(part)
        self._y = self._columns["y"]
        self._decode = decoder(artifact.manifest, artifact.array(f"{part}/x"), moments)
        self.classes: list[str] = list(artifact.manifest["classes"])

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, (self._artifact, self._part, self._moments)

    def __repr__(self) -> str:
        return f"<batchmill.Dataset {self._artifact.path}, part {self._part}, {len(self)} rows>"

    def __len__(self) -> int:
        return len(self._y)

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """Each row's position in `classes`."""
        return self._y.copy()

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        """Each row's number in the source at the root of the chain, counted across its parts, train first."""
        return self._columns["ids"].copy()

    def __getitem__(self, index: Any) -> Batch:
        if isinstance(index, slice):
            return self.batch(np.arange(*index.indices(len(self))))
        if np.ndim(index):
            return self.batch(self._indices(index))
        row = operator.index(index)
        y = self._y[row, ...].copy()
        x = self._decode(np.array([row % len(self)]))
        return torch.from_numpy(x).squeeze_(0), torch.from_numpy(y)

    def __getitems__(self, indices: Sequence[int]) -> Samples:
        return Samples(self.batch(self._indices(indices)))

    def batch(self, rows: NDArray[np.int64]) -> Batch:
        """The batch of rows whose numbers are not negative."""
        y = self._y[rows]  # first, because it checks the range and the kernels do not
        return torch.from_numpy(self._decode(rows)), torch.from_numpy(y)

    @staticmethod
    def collate(samples: Sequence[Batch]) -> Batch:
        """Single items as one batch."""
        if isinstance(samples, Samples):
            return samples.batch
        x, y = data.default_collate(list(samples))
        return x, y

    def _indices(self, index: Any) -> NDArray[np.int64]:
        rows = np.asarray(index)
        if rows.dtype == bool and rows.shape == self._y.shape:
            return np.flatnonzero(rows)
        if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
            raise IndexError(
                f"rows are chosen by integers or a mask, not by {rows.dtype} of shape {rows.shape}"
            )
        rows = rows.astype(np.int64)
        if rows.size and (least := rows.min()) < 0:
            if least < -len(self):
                raise IndexError(f"index {least} is out of bounds for {len(self)} rows")
            rows[rows < 0] += len(self)
        return rows


def dataset(path: StrPath, part: str = "train", *, normalize: Normalize = False) -> Dataset:
    """One part of an artifact. It also works in a stock DataLoader.

    >>> train = batchmill.dataset("results/demo-split.h5", "train")
    >>> train[10:20][0].shape
    torch.Size([10, 1, 28, 28])
    """
    artifact = Artifact(path)
    return Dataset(artifact, part, moments(artifact, normalize))
