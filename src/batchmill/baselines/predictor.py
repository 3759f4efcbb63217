"""The accuracy predictor of Wen et al., arXiv 1912.00848: a graph convolution that follows edges both ways."""

import os

import torch
from torch import Tensor, nn

import batchmill

EPOCHS = 300


class Predictor(nn.Module):
    def __init__(self, width: int = 144, layers: int = 3) -> None:
        super().__init__()
        # Each layer has one weight matrix for each direction, side by side.
        self.layers = nn.ModuleList(nn.Linear(size, 2 * width, bias=False) for size in [5] + [width] * (layers - 1))
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Sequential(nn.Linear(width, 128), nn.ReLU(), self.dropout, nn.Linear(128, 1))
        for weight in self.layers.parameters():
            nn.init.kaiming_uniform_(weight)

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        links = batch["adjacency"] + torch.eye(7)
        means = nn.functional.normalize(torch.stack([links, links.mT], dim=1), p=1, dim=-1)  # N x 2 x 7 x 7
        x = batch["operations"]
        for layer in self.layers:
            both_ways = layer(x).unflatten(-1, (2, -1)).transpose(1, 2)
            x = self.dropout((means @ both_ways).relu().mean(dim=1))
        pooled = x.sum(dim=1) / batch["num_vertices"][:, None]  # without biases, the padding has stayed 0
        prediction: Tensor = self.head(pooled)[:, 0]
        return prediction


def evaluate(path: str | os.PathLike[str], train: str, test: str, epochs: int, seed: int) -> dict[str, float]:
    """Predict the validation accuracy. `mse` is in squared percentage points, as in the paper."""
    from scipy.stats import kendalltau  # slow to import, and every baseline's job imports this file

    torch.manual_seed(seed)
    model = Predictor()
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-4, weight_decay=1e-3, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs)
    batches = batchmill.loader(path, train, batch_size=10, shuffle=True, seed=seed)
    for _ in range(epochs):
        for batch in batches:
            optimizer.zero_grad()
            torch.autograd.backward(nn.functional.mse_loss(model(batch), batch["val_acc"]))
            optimizer.step()
        schedule.step()

    model.eval()
    with torch.no_grad():
        pairs = [(model(batch), batch["val_acc"]) for batch in batchmill.loader(path, test, batch_size=250)]
    predicted, true = (torch.cat(column) for column in zip(*pairs, strict=True))
    points = 100 * batchmill.manifest(path)["normalization"]["std"]
    return {
        "mse": ((predicted - true) * points).square().mean().item(),
        "kendall_tau": float(kendalltau(predicted, true).statistic),
    }
