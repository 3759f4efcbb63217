"""A DataLoader that builds whole batches, and for which each pass is the next epoch."""

from collections.abc import Iterator, Mapping
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
import torch
from torch.utils import data

from batchmill.augment.settings import Augment
from batchmill.augment.transforming import Transform
from batchmill.errors import BatchmillError
from batchmill.loading.making import BatchMaker, Device
from batchmill.loading.order import EpochOrder, RankOrder, Request, Rows, epoch_keys, in_process_group
from batchmill.loading.rows import Dataset
from batchmill.loading.workers import Workers


class Loader(data.DataLoader[Any]):
    """`batchmill.loader` makes one. Its `epoch` is that of the next pass.

    Frameworks rebuild a loader from its attributes, so each setting is kept under its argument's name.
    """

    dataset: Dataset

    def __init__(
        self,
        dataset: Dataset,
        batch_size: int | None = 1,
        shuffle: bool | None = False,
        *,
        seed: int = 0,
        epoch: int = 0,
        rows: Any = None,
        samples: int | None = None,
        distributed: bool = False,
        augment: Augment | None = None,
        transform: Transform | None = None,
        device: Device | None = None,
        **options: Any,
    ) -> None:
        seed, epoch = _whole("seed", seed, 0), _whole("epoch", epoch, 0)
        if options.get("sampler") is None and options.get("batch_sampler") is None:
            chosen = range(len(dataset)) if rows is None else dataset.rows(rows)
            if samples is not None and not len(chosen):
                raise BatchmillError("samples: there are no rows to draw from")
            samples = None if samples is None else _whole("samples", samples, 1)
            options["sampler"] = (RankOrder if distributed else EpochOrder)(chosen, bool(shuffle), samples, seed, epoch)
        super().__init__(dataset, batch_size, **options)
        self.seed, self.epoch = seed, epoch
        self.augment, self.transform, self.device = augment, transform, device
        self._sampler_epoch = getattr(self._row_sampler, "epoch", None)  # as last seen
        self._reached: tuple[int, int] | None = None  # the epoch and the batches given, while a pass is unfinished
        self._resuming = False
        self._workers: Workers | None = None
        self._maker()  # so that options which do not fit the data set are refused now

    def set_epoch(self, epoch: int) -> None:
        """Make the next pass this epoch. A loaded state keeps its place if it is of this epoch."""
        self.epoch = _whole("epoch", epoch, 0)
        if hasattr(self._row_sampler, "set_epoch"):
            self._row_sampler.set_epoch(self.epoch)
        self._sampler_epoch = getattr(self._row_sampler, "epoch", None)
        if not (self._resuming and self._reached and self._reached[0] == epoch):
            self._reached, self._resuming = None, False

    def state_dict(self) -> dict[str, Any]:
        """Where the loader stands, in plain values. It is the same on every rank."""
        self._follow_sampler()
        epoch, batches = self._reached or (self.epoch, 0)
        return {"epoch": epoch, "batches": batches, "seed": self.seed, **self._identity()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Make the next pass give the batches that were still to come."""
        for key, value in self._identity().items():
            if state["batches"] and state[key] != value:
                raise BatchmillError(
                    f"the state was saved in mid-epoch with {key} {state[key]!r}, and this loader has {value!r}; "
                    f"to start that epoch again, call set_epoch({state['epoch']})"
                )
        self.seed = state["seed"]
        if isinstance(self.sampler, EpochOrder):
            self.sampler.seed = self.seed
        self.set_epoch(state["epoch"])
        self._reached, self._resuming = (state["epoch"], state["batches"]), True

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        """A generator, so the pass begins at the first batch: frameworks set the epoch after they call `iter`."""
        self._follow_sampler()
        epoch, given = self._reached if self._resuming and self._reached else (self.epoch, 0)
        requests, maker = islice(self._requests(epoch), given, None), self._maker()
        self.epoch, self._reached, self._resuming = epoch + 1, (epoch, given), False
        if self.num_workers or self.pin_memory:
            if not (self._workers and self.persistent_workers):
                self._workers = Workers(self, maker)
            made = self._workers.map(requests)
        else:  # DataLoader's own loop takes longer than a small batch does
            made = ((maker[request], request) for request in requests)
        for batch, request in made:
            given += 1
            self._reached = epoch, given
            yield maker.deliver(batch, request)
        self._reached = None

    @property
    def _row_sampler(self) -> Any:
        return getattr(self.batch_sampler, "sampler", self.sampler)

    def _follow_sampler(self) -> None:
        """`loader.sampler.set_epoch` is the usual way to set the epoch, and the only one that Lightning knows."""
        if (epoch := getattr(self._row_sampler, "epoch", None)) != self._sampler_epoch and epoch is not None:
            self.set_epoch(epoch)

    def _identity(self) -> dict[str, Any]:
        return {
            "digest": self.dataset.artifact.manifest["digest"],
            "part": self.dataset.part,
            "batch_size": self.batch_size,
            "ranks": self._rank()[1],
        }

    def _rank(self) -> tuple[int, int]:
        """This process's number, and how many share the epoch."""
        sampler = self._row_sampler
        if isinstance(sampler, data.DistributedSampler):
            return sampler.rank, sampler.num_replicas
        if in_process_group() and not isinstance(sampler, EpochOrder):
            return torch.distributed.get_rank(), torch.distributed.get_world_size()
        return 0, 1

    def _maker(self) -> BatchMaker:
        collate: Any = _OneItem(self.collate_fn) if self.batch_sampler is None else self.collate_fn
        collate = None if collate is data.default_collate else collate
        return BatchMaker(self.dataset, self.augment, self.transform, collate, self.device)

    def _requests(self, epoch: int) -> Iterator[Request]:
        key, (place, ranks) = epoch_keys(self.seed, epoch)[4:].view(np.uint64)[0], self._rank()
        for rows in self._batches_of_rows(epoch):
            places = range(place, place + len(rows) * ranks, ranks)
            place = places.stop
            yield Request(rows, key, places)

    def _batches_of_rows(self, epoch: int) -> Iterator[Rows]:
        if isinstance(self.sampler, EpochOrder):
            self.sampler.set_epoch(epoch)
            order, size = self.sampler.order(), self.batch_size or 1
            self.sampler.epoch = self._sampler_epoch = epoch + 1
            return (order[start : start + size] for start in range(0, len(self) * size, size))
        return map(
            self.dataset.rows, ([row] for row in self.sampler) if self.batch_sampler is None else self.batch_sampler
        )


class _OneItem:
    """With `batch_size=None`, DataLoader calls `collate_fn` on the item itself."""

    def __init__(self, convert: Any) -> None:
        self._convert = convert

    def __call__(self, items: list[Any]) -> Any:
        return self._convert(items[0])


def _whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise BatchmillError(f"{name}: give a whole number from {least} upwards, not {value!r}")
    return int(value)
