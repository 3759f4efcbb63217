"""The training loop and the score that the classifiers share."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

import batchmill


def fit(model: nn.Module, batches: batchmill.Loader, epochs: int) -> None:
    """Adam at 0.01, as in Yu et al., arXiv 2202.04805.

    The last step's weights are noisy, so the model ends with their mean over the second half of the last epoch.
    """
    optimizer = torch.optim.Adam(model.parameters(), 0.01, fused=True)
    weights = [parameter.detach() for parameter in model.parameters()]
    means, half = [weight.clone() for weight in weights], len(batches) // 2
    for epoch in range(epochs):
        for step, (x, y) in enumerate(batches):
            optimizer.zero_grad()
            torch.autograd.backward(cross_entropy(model(x), y))
            optimizer.step()
            if epoch == epochs - 1 and step >= half:
                for mean, weight in zip(means, weights, strict=True):
                    mean.lerp_(weight, 1 / (step - half + 1))
    for mean, weight in zip(means, weights, strict=True):
        weight.copy_(mean)
    model.eval()


@torch.no_grad()
def accuracy(scores: Callable[[Tensor], Tensor], batches: Iterable[tuple[Tensor, Tensor]]) -> dict[str, float]:
    hits = torch.cat([scores(x).argmax(1) == y for x, y in batches])
    return {"accuracy": int(hits.sum()) / len(hits)}
