"""Which rows an epoch has, in which order, and which of them are this process's."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch.distributed
from numpy.typing import NDArray
from torch.utils import data

from batchmill.errors import BatchmillError

Rows = NDArray[np.int64]


class Request(NamedTuple):
    """All that decides one batch."""

    rows: Rows
    key: np.uint64  # stands for the seed and the epoch
    places: range  # of the rows in the epoch's order, counted over all ranks


def epoch_keys(seed: int, epoch: int) -> NDArray[Any]:
    """Four words for the order, and two for augmentation."""
    return np.random.SeedSequence(seed, spawn_key=[epoch]).generate_state(6)


def in_process_group() -> bool:
    return torch.distributed.is_available() and torch.distributed.is_initialized()


class EpochOrder(data.Sampler[int]):
    """`rows` once each, as given or shuffled; or `samples` of them, drawn with replacement."""

    def __init__(self, rows: Rows | range, shuffle: bool, samples: int | None, seed: int, epoch: int) -> None:
        self._rows, self._shuffle, self._samples = rows, shuffle, samples
        self.seed, self.epoch = seed, epoch

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def order(self) -> Rows:
        rows = np.arange(len(self._rows)) if isinstance(self._rows, range) else self._rows
        if not self._shuffle and self._samples is None:
            return rows
        random = np.random.RandomState(epoch_keys(self.seed, self.epoch)[:4])
        return random.permutation(rows) if self._samples is None else random.choice(rows, self._samples)

    def __len__(self) -> int:
        return self._samples or len(self._rows)

    def __iter__(self) -> Iterator[int]:
        rows: list[int] = self.order().tolist()
        return iter(rows)


class RankOrder(EpochOrder, data.DistributedSampler[int]):
    """One rank's share. Being a DistributedSampler tells frameworks not to divide it again.

    A random order loses its last few rows, so that all ranks take as many steps. A fixed one is shared whole.
    The process group is looked up on use, as a framework may start it after the loader is made.
    """

    @property
    def rank(self) -> int:  # type: ignore[override]
        return torch.distributed.get_rank() if self.num_replicas > 1 else 0

    @property
    def num_replicas(self) -> int:  # type: ignore[override]
        if not in_process_group():
            raise BatchmillError("distributed=True needs a process group; call torch.distributed.init_process_group")
        return torch.distributed.get_world_size()

    def _places(self) -> range:
        total = EpochOrder.__len__(self)
        if self._shuffle or self._samples:
            if total < self.num_replicas:
                raise BatchmillError(f"distributed=True: {total} rows are too few for {self.num_replicas} ranks")
            total -= total % self.num_replicas
        return range(self.rank, total, self.num_replicas)

    def order(self) -> Rows:
        places = self._places()
        return super().order()[places.start : places.stop : places.step].copy()

    def __len__(self) -> int:
        return len(self._places())
