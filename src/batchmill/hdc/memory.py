"""Item memories: one hypervector for each level, drawn from a seed or read from a file."""

import math
from decimal import Context, Decimal, localcontext
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.hdc.eigen import symmetric_eigen

Bytes = NDArray[np.uint8]

_NOISE_EIGENVALUE = 1e-11
_DIMS_AT_ONCE = 1024


def rff_memory(levels: int, dim: int, gamma: float, order: int, seed: int) -> Bytes:
    """Correlated Gaussians, cut into `order` equally likely elements (Yu et al., arXiv 2202.04805)."""
    level = np.arange(levels)
    values, vectors = symmetric_eigen(_similarities(levels, gamma)[abs(level[:, None] - level)])
    kept = values > _NOISE_EIGENVALUE
    vectors = vectors[kept]
    scaled = np.sqrt(values[kept])[:, None] * vectors  # the kernel's square root is vectors.T @ scaled
    sigma = math.sqrt((scaled**2).sum(axis=0).max())
    thresholds = [sigma * NormalDist().inv_cdf(k / order) for k in range(1, order)]
    random = np.random.RandomState(seed)
    memory = np.empty((levels, dim), np.uint8)
    for start in range(0, dim, _DIMS_AT_ONCE):
        noise = random.randn(min(_DIMS_AT_ONCE, dim - start), levels)
        memory[:, start : start + len(noise)] = np.searchsorted(thresholds, noise @ vectors.T @ scaled).T
    return memory


def _similarities(levels: int, gamma: float) -> NDArray[np.float64]:
    """The kernel at each distance. It is worked out in decimal, as `exp` and `sin` vary between platforms."""
    found = []
    with localcontext(Context(prec=30)):
        for distance in range(levels):
            closeness = (-((Decimal(gamma) * distance / (levels - 1)) ** 2) / Decimal("2.8")).exp()
            angle = Decimal(math.pi) / 2 * closeness
            sine = term = angle
            for power in range(3, 31, 2):
                term *= -angle * angle / (power * (power - 1))
                sine += term
            found.append(float(sine))
    return np.array(found)


def linear_memory(levels: int, dim: int, seed: int) -> Bytes:
    """Random bits, of which each level flips an equal share more, until the last has flipped half."""
    random = np.random.RandomState(seed)
    base, rank = random.randint(2, size=dim, dtype=np.uint8), random.permutation(dim)
    flipped = np.arange(levels) * (dim // 2) // (levels - 1)
    return base ^ (rank < flipped[:, None])


def linear_keys(positions: int, dim: int, seed: int) -> Bytes:
    """A key for each position and a last row that breaks ties, packed to bits. The memory's stream is another."""
    return np.random.RandomState([seed, 1]).randint(256, size=(positions + 1, -(-dim // 8)), dtype=np.uint8)


def read_memory(path: Path, levels: int, order: int) -> Bytes:
    """A levels x dim array of the elements 0 to order - 1. A binary one may hold -1 for 0."""
    memory = _load(path)
    if memory.ndim != 2 or len(memory) != levels or not memory.size:
        raise BatchmillError(f"{path} should have the shape ({levels}, dim), a row a level, and has {memory.shape}")
    if order == 2 and np.isin(memory, (-1, 1)).all():
        memory = memory > 0
    if len(wrong := np.argwhere(~np.isin(memory, np.arange(order)))):
        level, dimension = wrong[0]
        raise BatchmillError(
            f"{path}: level {level}, dimension {dimension} is {memory[level, dimension]}, "
            f"but the elements of order {order} are the whole numbers 0 to {order - 1}"
        )
    return np.ascontiguousarray(memory, np.uint8)


def _load(path: Path) -> NDArray[Any]:
    try:
        if path.suffix.lower() == ".npy":
            return np.asarray(np.load(path, allow_pickle=False), np.float32)
        import torch

        return torch.as_tensor(torch.load(path, map_location="cpu", weights_only=True)).float().numpy(force=True)
    except Exception as error:  # a damaged pickle can raise nearly anything
        # The libraries' own messages advise turning the safe mode off.
        raise BatchmillError(
            f"{path} is not one array of numbers saved by `numpy.save` or `torch.save`, or is damaged "
            f"({type(error).__name__}); other pickled objects are never loaded"
        ) from None
