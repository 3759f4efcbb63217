"""Let a stock DataLoader take a batch that was built whole, without cutting it up and stacking it again."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor
from torch.utils.data._utils.collate import collate, default_collate_fn_map

Batch = tuple[Tensor, Tensor]


class _Sample(tuple[Tensor, Tensor]):
    """An `(x, y)` pair. Its type is what leads `default_collate` to `_collate_samples`."""

    __slots__ = ()


class Samples(Sequence[Any]):
    """A whole batch that passes for a sequence of samples, which is what a `collate_fn` expects."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch

    def __len__(self) -> int:
        return len(self.batch[1])

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        return _Sample(tensor[index] for tensor in self.batch)


def _collate_samples(samples: Sequence[Any], *, collate_fn_map: Any = None) -> Any:
    if isinstance(samples, Samples):
        return list(samples.batch)
    return collate([tuple(sample) for sample in samples], collate_fn_map=collate_fn_map)


default_collate_fn_map[_Sample] = _collate_samples  # the extension point that `default_collate` documents
