"""The binary classifier of Yu et al., arXiv 2202.04805, for `rff-hdc`: a linear layer with weights of -1 and 1."""

from pathlib import Path

import torch
from torch import Tensor, nn

import batchmill
from batchmill.baselines.training import accuracy, fit

EPOCHS = 1


class BinaryClassifier(nn.Module):
    def __init__(self, dim: int, classes: int) -> None:
        super().__init__()
        self.weight = nn.Linear(dim, classes).weight

    def forward(self, x: Tensor) -> Tensor:
        clipped = nn.functional.hardtanh(self.weight, -1.3, 1.3)  # the gradient passes through this, not the sign
        signs = (clipped - clipped.detach()).add_(self.weight.detach().sign())
        return nn.functional.linear(x, signs).div_(x.shape[1] ** 0.5)


def evaluate(path: Path, train: str, test: str, epochs: int, seed: int) -> dict[str, float]:
    torch.manual_seed(seed)
    batches = batchmill.loader(path, train, 16, shuffle=True, seed=seed)
    model = BinaryClassifier(len(batches.dataset[0][0]), len(batchmill.manifest(path)["classes"]))
    fit(model, batches, epochs)
    return accuracy(model, batchmill.loader(path, test, 256))
