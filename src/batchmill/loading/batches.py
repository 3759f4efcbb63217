"""DataLoaders that build whole batches, in an order fixed by the seed and the epoch."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils import data

from batchmill.loading.rows import Dataset, dataset, open_part
from batchmill.loading.statistics import Normalize
from batchmill.store.reader import Artifact, StrPath


class EpochOrder(data.Sampler[int]):
    """Every row once, in stored order or shuffled."""

    def __init__(self, rows: int, shuffle: bool, seed: int) -> None:
        self._rows, self._shuffle, self._seed = rows, shuffle, seed
        self._epoch = 0

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def order(self) -> NDArray[np.int64]:
        if not self._shuffle:
            return np.arange(self._rows)
        key = np.random.SeedSequence(self._seed, spawn_key=[self._epoch]).generate_state(4)
        return np.random.RandomState(key).permutation(self._rows)

    def __len__(self) -> int:
        return self._rows

    def __iter__(self) -> Iterator[int]:
        rows: list[int] = self.order().tolist()
        return iter(rows)


class Loader(data.DataLoader[Any]):
    """A DataLoader over which each pass is the next epoch. `batchmill.loader` makes one."""

    dataset: Dataset

    def __init__(
        self,
        dataset: Dataset,
        batch_size: int | None = 1,
        shuffle: bool | None = False,
        *,
        seed: int = 0,
        epoch: int = 0,
        **options: Any,
    ) -> None:
        if options.get("sampler") is None and options.get("batch_sampler") is None:
            options["sampler"] = EpochOrder(len(dataset), bool(shuffle), seed)
        if options.get("collate_fn") is None and batch_size is not None:
            options["collate_fn"] = data.default_collate
        if options.get("generator") is None:  # or DataLoader would draw its workers' seeds from the global one
            options["generator"] = torch.Generator().manual_seed(seed)
        super().__init__(dataset, batch_size, **options)
        self.seed, self.epoch = seed, epoch

    def set_epoch(self, epoch: int) -> None:
        """Make the next pass this epoch."""
        self.epoch = epoch

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        epoch, self.epoch = self.epoch, self.epoch + 1
        if not isinstance(self.sampler, EpochOrder):
            return super().__iter__()
        self.sampler.set_epoch(epoch)
        size = self.batch_size
        if self.num_workers or self.pin_memory or size is None or self.collate_fn is not data.default_collate:
            return super().__iter__()
        # DataLoader's own loop takes longer than a small batch does.
        order = self.sampler.order()
        return (self.dataset.batch(order[start : start + size]) for start in range(0, len(self) * size, size))


def loader(
    path: StrPath,
    part: str = "train",
    batch_size: int | None = 1,
    *,
    shuffle: bool = False,
    seed: int = 0,
    epoch: int = 0,
    normalize: Normalize = False,
    weighted: bool = False,
    **options: Any,
) -> Loader:
    """Batches of one part. Other arguments, such as `drop_last` and `num_workers`, go to DataLoader.

    >>> x, y = next(iter(batchmill.loader("results/demo-hdc.h5", "train", batch_size=128, shuffle=True)))
    >>> x.shape
    torch.Size([128, 10000])
    """
    return Loader(
        dataset(path, part, normalize=normalize, weighted=weighted),
        batch_size,
        shuffle,
        seed=seed,
        epoch=epoch,
        **options,
    )


def loaders(
    path: StrPath,
    batch_size: int | None = 1,
    *,
    shuffle: bool = True,
    drop_last: bool = False,
    normalize: Normalize = False,
    **options: Any,
) -> dict[str, Loader]:
    """A loader for each part. `shuffle` and `drop_last` apply to `train` alone.

    >>> list(batchmill.loaders("results/demo-hdc.h5", batch_size=128))
    ['train', 'val', 'test']
    """
    if per_part := {"sampler", "batch_sampler"} & options.keys():
        raise TypeError(f"a {per_part.pop()} fits one part only; pass it to batchmill.loader")
    artifact = Artifact(path)
    return {
        part: Loader(
            open_part(artifact, part, normalize=normalize),
            batch_size,
            shuffle and part == "train",
            drop_last=drop_last and part == "train",
            **options,
        )
        for part in artifact.parts
    }
