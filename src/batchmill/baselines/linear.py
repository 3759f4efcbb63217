"""A linear probe for images, tables and levels: logistic regression on standardised values, with a unit L2 penalty.

L-BFGS needs no learning rate, and does as well on 100 rows as on a million. Each of its steps reads one epoch.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

import batchmill
from batchmill.baselines.training import accuracy

EPOCHS = 100


class Probe(nn.Module):
    def __init__(self, batches: batchmill.Loader, classes: int) -> None:
        super().__init__()
        rows = len(batches.dataset)
        mean = torch.stack([x.flatten(1).double().sum(0) for x, _ in batches]).sum(0) / rows
        variance = torch.stack([(x.flatten(1) - mean).square().sum(0) for x, _ in batches]).sum(0) / rows
        self.mean, self.scale = mean.float(), variance.rsqrt().where(variance > 0, 0).float()
        self.layer = nn.Linear(len(mean), classes)

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.linear(x.flatten(1) - self.mean, self.layer.weight * self.scale, self.layer.bias)


def evaluate(path: Path, train: str, test: str, epochs: int, seed: int) -> dict[str, float]:
    torch.manual_seed(seed)
    batches = batchmill.loader(path, train, 1024)
    model, rows = Probe(batches, len(batchmill.manifest(path)["classes"])), len(batches.dataset)
    optimizer = torch.optim.LBFGS(model.parameters(), max_iter=epochs, max_eval=epochs, line_search_fn="strong_wolfe")

    def backward(loss: Tensor) -> float:
        torch.autograd.backward(loss / rows)
        return loss.item() / rows

    def epoch() -> float:
        optimizer.zero_grad()
        penalty = backward(model.layer.weight.square().sum() / 2)
        return penalty + sum(backward(cross_entropy(model(x), y, reduction="sum")) for x, y in batches)

    optimizer.step(epoch)  # type: ignore[no-untyped-call]
    return accuracy(model, batchmill.loader(path, test, 1024))
