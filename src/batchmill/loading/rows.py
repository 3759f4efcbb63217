"""One part of an artifact as a map-style torch Dataset: what all contents share."""

import inspect
import operator
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from torch.utils import data

from batchmill.errors import BatchmillError
from batchmill.loading import collation
from batchmill.store.reader import Artifact, StrPath

Rows = NDArray[np.int64]

_LABELLED = "batchmill.loading.labelled:Labelled"
_CLASSES = {
    "images": _LABELLED,
    "features": _LABELLED,
    "levels": _LABELLED,
    "hypervectors": _LABELLED,
    "predictor": "batchmill.predictor.items:PredictorDataset",
    "graphs": "batchmill.graphs.items:GraphDataset",
}


class Dataset(data.Dataset[Any]):
    """An index gives one item. A slice, or a list or array of indices, gives a batch.

    A subclass defines `ITEM`, `item`, `batch` and `join`, and passes its keyword options up, to be pickled.
    """

    ITEM: ClassVar[type]  # of what `item` returns: a class of our own, which tells `default_collate` to call us

    def __init_subclass__(cls) -> None:
        if "ITEM" in vars(cls):
            collation.register(cls.ITEM, cls.join)

    def __init__(self, artifact: Artifact, part: str, **options: Any) -> None:
        self.artifact, self.part, self._options = artifact, part, options
        self._length: int = artifact.facts(part)["rows"]

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._options), (self.artifact, self.part)

    def __repr__(self) -> str:
        return f"<batchmill.Dataset {self.artifact.path}, part {self.part}, {len(self)} rows>"

    def __len__(self) -> int:
        return self._length

    @cached_property
    def ids(self) -> Rows:
        """Each row's number in the source at the root of the chain, counted across its parts, train first."""
        return self.artifact.array(f"{self.part}/ids").copy()

    def item(self, row: int) -> Any:
        """One sample. The row must be from 0 to the length less one."""
        raise NotImplementedError

    def batch(self, rows: Rows) -> Any:
        """These samples as one batch. The rows must be from 0 to the length less one: kernels do not check."""
        raise NotImplementedError

    @staticmethod
    def join(items: Sequence[Any]) -> Any:
        """What `batch` would give for these items."""
        raise NotImplementedError

    @property
    def collate(self) -> Callable[[Sequence[Any]], Any]:
        """A `collate_fn`: single items as one batch."""
        return partial(collation.collate, self.join)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self.batch(np.arange(*index.indices(len(self))))
        if np.ndim(index):
            return self.batch(self.rows(index))
        row = operator.index(index)
        self._check_bounds(row, row)
        return self.item(row % len(self))

    def __getitems__(self, indices: Sequence[int]) -> collation.Samples:
        return collation.Samples(self, self.rows(indices))

    def rows(self, index: Any) -> Rows:
        """Integers, or a mask, as row numbers that `batch` takes."""
        rows = np.asarray(index)
        if rows.dtype == bool and rows.shape == (len(self),):
            return np.flatnonzero(rows)
        if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
            raise IndexError(f"rows are chosen by integers or a mask, not by {rows.dtype} of shape {rows.shape}")
        least = int(rows.min()) if rows.size else 0
        if rows.size:
            self._check_bounds(least, int(rows.max()))
        rows = rows.astype(np.int64)
        return rows % len(self) if least < 0 else rows

    def _check_bounds(self, least: int, greatest: int) -> None:
        if least < -len(self) or greatest >= len(self):
            raise IndexError(f"index {least if least < -len(self) else greatest} is out of bounds for {len(self)} rows")


def open_part(artifact: Artifact, part: str, **options: Any) -> Dataset:
    """The Dataset for an artifact's content. An option that is False or None counts as not given."""
    content = artifact.manifest["content"]
    if content not in _CLASSES:
        raise BatchmillError(
            f"{artifact.path} holds {content}, not training rows; query it with batchmill.NasBench101, "
            "or build a `predictor` data set from it"
        )
    model: type[Dataset] = resolve_name(_CLASSES[content])
    options = {key: value for key, value in options.items() if value is not None and value is not False}
    if unknown := options.keys() - inspect.signature(model).parameters:
        raise BatchmillError(f"{min(unknown)}: {artifact.path} holds {content}, to which this option does not apply")
    return model(artifact, part, **options)


def dataset(path: StrPath, part: str = "train", *, normalize: Any = False, weighted: bool = False) -> Dataset:
    """One part of an artifact. It also works in a stock DataLoader.

    >>> train = batchmill.dataset("results/demo-split.h5", "train")
    >>> train[10:20][0].shape
    torch.Size([10, 1, 28, 28])
    """
    return open_part(Artifact(path), part, normalize=normalize, weighted=weighted)
