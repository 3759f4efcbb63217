"""A user's transform, image by image. On a whole batch, torchvision would flip all images or none."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from batchmill.errors import BatchmillError

Transform = Callable[[Tensor], Tensor]


def transformed(images: Tensor, transform: Transform, key: np.uint64, places: range) -> Tensor:
    """Each call sees the global generators seeded from its image's place."""
    results = []
    with _generators_restored():
        for image, place in zip(images, places, strict=True):
            seed = int(np.random.SeedSequence([int(key), place]).generate_state(1)[0])
            torch.default_generator.manual_seed(seed)  # `torch.manual_seed` would seed each GPU too
            random.seed(seed)
            np.random.seed(seed ^ 1)  # all three are Mersenne twisters, and should not run in step
            results.append(transform(image))
    for result in results:
        if not isinstance(result, Tensor):
            raise BatchmillError(f"transform: it must return a tensor, and returned a {type(result).__name__}")
    return torch.stack(results)


@contextmanager
def _generators_restored() -> Iterator[None]:
    python, numpy = random.getstate(), np.random.get_state()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
