"""Rows with a class: images, features, levels and hypervectors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from batchmill.loading.decode import decoder
from batchmill.loading.rows import Dataset, Rows
from batchmill.loading.statistics import Normalize, moments
from batchmill.store.reader import Artifact


class Pair(tuple[Tensor, Tensor]):
    """One `(x, y)`."""

    __slots__ = ()


class Labelled(Dataset):
    ITEM = Pair

    def __init__(self, artifact: Artifact, part: str, *, normalize: Normalize = False) -> None:
        self.moments = moments(artifact, normalize)
        super().__init__(artifact, part, normalize=self.moments or False)
        self.stored, self._y = artifact.array(f"{part}/x"), artifact.array(f"{part}/y")
        self._decode = decoder(artifact.manifest, self.stored, self.moments)
        self.classes: list[str] = list(artifact.manifest["classes"])

    @cached_property
    def labels(self) -> Rows:
        """Each row's position in `classes`."""
        return self._y.copy()

    def item(self, row: int) -> Pair:
        return Pair(
            (torch.from_numpy(self._decode(np.array([row]))).squeeze_(0), torch.from_numpy(self._y[row, ...].copy()))
        )

    def batch(self, rows: Rows) -> tuple[Tensor, Tensor]:
        y = self.targets(rows)  # first, because it checks the range
        return torch.from_numpy(self._decode(rows)), y

    def targets(self, rows: Rows) -> Tensor:
        return torch.from_numpy(self._y[rows])

    @staticmethod
    def join(items: Sequence[Pair]) -> tuple[Tensor, Tensor]:
        x, y = zip(*items, strict=True)
        return torch.stack(x), torch.stack(y)
