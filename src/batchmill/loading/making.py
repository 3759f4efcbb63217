"""From a request to a batch: made here or in a worker, and then delivered to the device."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor
from torch.utils import data

from batchmill.augment.batches import Augmenter
from batchmill.augment.settings import Augment
from batchmill.augment.transforming import Transform
from batchmill.errors import BatchmillError
from batchmill.hdc.encoding import packing_of
from batchmill.loading.collation import Samples
from batchmill.loading.labelled import Labelled
from batchmill.loading.order import Request
from batchmill.loading.rows import Dataset

Device = str | int | torch.device


class BatchMaker(data.Dataset[Any]):
    """A data set whose index is a `Request`, so that a plain DataLoader can spread requests over workers."""

    def __init__(
        self,
        dataset: Dataset,
        augment: Augment | None,
        transform: Transform | None,
        collate: Callable[[Any], Any] | None,
        device: Device | None,
    ) -> None:
        self._dataset, self._collate = dataset, collate
        self._device = None if device is None else torch.device(device)
        augments = transform is not None or augment not in (None, Augment())
        self._augmenter = Augmenter(dataset, augment, transform) if augments else None
        self._mixes = bool(augment and augment.mixup)
        if collate and self._mixes:
            raise BatchmillError("augment: mixup makes whole batches, so it needs a `batch_size` and no `collate_fn`")
        encoder = dataset.artifact.manifest.get("encoder")
        travels = self._device is not None and self._device.type != "cpu" and not collate
        self._packing = packing_of(encoder) if encoder and travels else None

    def __getitem__(self, request: Request) -> Any:
        dataset, rows = self._dataset, request.rows
        if self._packing:
            assert isinstance(dataset, Labelled)
            return torch.from_numpy(dataset.stored.take(rows, axis=0)), dataset.targets(rows)
        if self._augmenter:
            batch = self._augmenter(request)
            return self._collate(list(zip(*batch, strict=True))) if self._collate else batch
        return self._collate(list(Samples(dataset, rows))) if self._collate else dataset.batch(rows)

    def deliver(self, batch: Any, request: Request) -> Any:
        if self._device is None:
            return batch
        batch = _moved(batch, self._device)
        if not self._packing:
            return batch
        x, y = self._packing.unpack_on_device(batch[0]), batch[1]
        return self._augmenter.mixed(x, y, request) if self._augmenter and self._mixes else (x, y)


def _moved(value: Any, device: torch.device) -> Any:
    if isinstance(value, Tensor):
        return value.to(device, non_blocking=value.is_pinned())
    if isinstance(value, Mapping):
        return {key: _moved(item, device) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))(_moved(item, device) for item in value)
    return value
