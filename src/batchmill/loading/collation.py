"""Let a stock DataLoader build a batch whole, in place of building its samples and joining them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from torch.utils.data._utils.collate import default_collate_fn_map

if TYPE_CHECKING:
    from batchmill.loading.rows import Dataset

Join = Callable[[Sequence[Any]], Any]


class Samples(Sequence[Any]):
    """Rows that pass for a sequence of samples, which is what a `collate_fn` expects."""

    def __init__(self, dataset: "Dataset", rows: NDArray[np.int64]) -> None:
        self._dataset, self._rows = dataset, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self._dataset.item(row) for row in self._rows[index].tolist()]
        return self._dataset.item(int(self._rows[index]))

    def batch(self) -> Any:
        return self._dataset.batch(self._rows)


def collate(join: Join, samples: Sequence[Any], *, collate_fn_map: Any = None) -> Any:
    return samples.batch() if isinstance(samples, Samples) else join(samples)


def register(item_type: type, join: Join) -> None:
    """Make `default_collate` batch items of this type our way, through the extension point that it documents."""
    default_collate_fn_map[item_type] = partial(collate, join)
