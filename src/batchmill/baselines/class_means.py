"""The nearest class mean by cosine, for `linear-hdc`. It takes one pass and draws nothing."""

from pathlib import Path

import torch
from torch.nn.functional import normalize

import batchmill
from batchmill.baselines.training import accuracy

EPOCHS = 1


def evaluate(path: Path, train: str, test: str, epochs: int, seed: int) -> dict[str, float]:
    batches = batchmill.loader(path, train, 256)
    sums = torch.zeros(len(batchmill.manifest(path)["classes"]), len(batches.dataset[0][0]))
    for x, y in batches:
        sums.index_add_(0, y, x)
    directions = normalize(sums).T
    return accuracy(lambda x: x @ directions, batchmill.loader(path, test, 256))
