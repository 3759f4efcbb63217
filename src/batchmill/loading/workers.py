"""Make batches in worker processes, or pin them, through a plain DataLoader."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils import data

from batchmill.loading.making import BatchMaker
from batchmill.loading.order import Request

_PASSED_ON = (
    *("num_workers", "multiprocessing_context", "persistent_workers", "prefetch_factor", "timeout"),
    *("worker_init_fn", "pin_memory", "pin_memory_device"),
)


class Workers:
    """Takes its options from `loader`. Persistent workers live as long as it does."""

    def __init__(self, loader: data.DataLoader[Any], maker: BatchMaker) -> None:
        self._requests = _Requests()
        self._loader = data.DataLoader(
            maker,
            batch_size=None,
            sampler=self._requests,
            collate_fn=_unchanged,
            generator=loader.generator or torch.Generator(),  # or the workers' seeds would come from the global one
            **{name: getattr(loader, name) for name in _PASSED_ON},
        )

    def map(self, requests: Iterator[Request]) -> Iterator[tuple[Any, Request]]:
        sent: deque[Request] = deque()

        def noted() -> Iterator[Request]:
            for request in requests:
                sent.append(request)
                yield request

        self._requests.current = noted()
        return ((batch, sent.popleft()) for batch in self._loader)


class _Requests:
    current: Iterator[Request]

    def __iter__(self) -> Iterator[Request]:
        return self.current


def _unchanged(batch: Any) -> Any:
    return batch
