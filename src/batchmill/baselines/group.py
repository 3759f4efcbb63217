"""The group classifier of Yu et al., arXiv 2202.04805, for `rff-gvsa`: each class is a vector of group elements."""

import math
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

import batchmill
from batchmill.baselines.training import accuracy, fit

EPOCHS = 1


class GroupClassifier(nn.Module):
    def __init__(self, dim: int, classes: int, order: int) -> None:
        super().__init__()
        self.weight = nn.Linear(dim, classes).weight
        self.radius = nn.Parameter(torch.ones(()))
        self.step = 2 * math.pi / order

    def forward(self, x: Tensor) -> Tensor:
        """`radius * sum(cos(a - b))`, as two matrix products."""
        a, b = self.step * x, self.step * (self.weight if self.training else self.weight.round())
        return (linear(a.cos(), b.cos()) + linear(a.sin(), b.sin())) * (self.radius / math.sqrt(x.shape[1]))


def evaluate(path: Path, train: str, test: str, epochs: int, seed: int) -> dict[str, float]:
    torch.manual_seed(seed)
    manifest, batches = batchmill.manifest(path), batchmill.loader(path, train, 16, shuffle=True, seed=seed)
    model = GroupClassifier(len(batches.dataset[0][0]), len(manifest["classes"]), manifest["encoder"]["order"])
    fit(model, batches, epochs)
    return accuracy(model, batchmill.loader(path, test, 256))
