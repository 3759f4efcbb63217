"""Mixup (Zhang et al., arXiv 1710.09412) for any batch."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from batchmill.augment.settings import check_alpha
from batchmill.errors import BatchmillError

Mixed = tuple[Tensor, Tensor, Tensor, float]
Seed = int | Sequence[int] | np.random.Generator


def mixup(x: Tensor, y: Tensor, alpha: float = 1.0, *, seed: Seed | None = None) -> Mixed:
    """`(lam * x + (1 - lam) * x[partners], y, y[partners], lam)`, on the batch's device, with one `lam` a batch.

    Without a `seed` it goes on along a stream of its own, which starts from the last `torch.manual_seed`.

    >>> x, y_a, y_b, lam = batchmill.mixup(*batchmill.dataset("results/demo-split.h5")[:16], alpha=0.2, seed=0)
    """
    check_alpha(alpha, "mixup: `alpha`")
    if len(x) != len(y):
        raise BatchmillError(f"mixup: x has {len(x)} rows, and y has {len(y)}")
    partners, lam = pairing(len(x), alpha, _own_stream(torch.initial_seed()) if seed is None else seed)
    index = torch.from_numpy(partners)
    return lam * x + (1 - lam) * x[index.to(x.device)], y, y[index.to(y.device)], lam


def pairing(rows: int, alpha: float, seed: Seed) -> tuple[NDArray[np.int64], float]:
    """Each row's partner, and the weight of the row itself."""
    random = np.random.default_rng(seed)
    return random.permutation(rows), float(random.beta(alpha, alpha)) if alpha else 1.0


@lru_cache(maxsize=1)
def _own_stream(seed: int) -> np.random.Generator:
    return np.random.default_rng(seed)
