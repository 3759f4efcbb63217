"""The bipartite graph convolution of Gasse et al., arXiv 1906.01629, which learns to imitate strong branching."""

import os

import torch
from torch import Tensor, nn

import batchmill
from batchmill.graphs.items import GraphBatch

EPOCHS = 10
BATCH_SIZE, WIDTH, LEARNING_RATE = 8, 64, 1e-3


class PreNorm(nn.Module):
    """Standardises each feature with the mean and deviation of the first input that it sees."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("deviation", torch.zeros(features))

    def forward(self, x: Tensor) -> Tensor:
        if not self.deviation.any():
            deviation, self.mean = torch.std_mean(x.detach(), dim=0, correction=0)
            self.deviation = torch.where(deviation > 1e-6, deviation, 1)
        return (x - self.mean) / self.deviation


def perceptron(inputs: int, outputs: int = WIDTH) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, outputs))


class HalfConvolution(nn.Module):
    """Each target sums a message from each of its edges. The messages' last layer is linear, so it follows the sum."""

    def __init__(self) -> None:
        super().__init__()
        self.source, self.target = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH, bias=False)
        self.edge = nn.Parameter(torch.randn(1, WIDTH) / WIDTH**0.5)
        self.summed = nn.Sequential(nn.Linear(WIDTH, WIDTH), PreNorm(WIDTH))
        self.update = perceptron(2 * WIDTH)

    def forward(self, sources: Tensor, targets: Tensor, starts: Tensor, ends: Tensor, edges: Tensor) -> Tensor:
        messages = self.source(sources).index_select(0, starts)
        messages = messages.add_(self.target(targets).index_select(0, ends)).addmm_(edges, self.edge).relu_()
        sums = torch.zeros_like(targets).index_add_(0, ends, messages)
        updated: Tensor = self.update(torch.cat([self.summed(sums), targets], dim=1))
        return updated


class Gcnn(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.constraints = nn.Sequential(PreNorm(5), perceptron(5), nn.ReLU())
        self.variables = nn.Sequential(PreNorm(19), perceptron(19), nn.ReLU())
        self.edges = PreNorm(1)
        self.to_constraints, self.to_variables = HalfConvolution(), HalfConvolution()
        self.head = perceptron(WIDTH, 1)

    def forward(self, batch: GraphBatch) -> Tensor:
        """A row of logits for each sample, one for each of its candidates."""
        (rows, columns), edges = batch.edge_index, self.edges(batch.edges)
        variables = self.variables(batch.variables)
        constraints = self.to_constraints(variables, self.constraints(batch.constraints), columns, rows, edges)
        variables = self.to_variables(constraints, variables, rows, columns, edges)
        return padded(self.head(variables[batch.candidates]).squeeze(1), batch.num_candidates)


def padded(values: Tensor, counts: Tensor) -> Tensor:
    return nn.utils.rnn.pad_sequence(list(torch.split(values, counts.tolist())), True, -torch.inf)


def hits(logits: Tensor, batch: GraphBatch, picks: int) -> tuple[Tensor, Tensor]:
    """For each sample: whether the top picks hold a best-scored candidate, and the chance that random ones do."""
    scores = padded(batch.scores, batch.num_candidates)
    best = scores == scores.amax(dim=1, keepdim=True)
    found = best.gather(1, logits.topk(min(picks, logits.shape[1])).indices).any(dim=1)
    left = batch.num_candidates[:, None] - torch.arange(picks)  # before each draw
    missed = ((left - best.sum(dim=1, keepdim=True)).clamp(min=0) / left.clamp(min=1)).prod(dim=1)
    return found, 1 - missed


def evaluate(path: str | os.PathLike[str], train: str, test: str, epochs: int, seed: int) -> dict[str, float]:
    torch.manual_seed(seed)
    model = Gcnn()
    with torch.no_grad():  # this sets the PreNorm layers
        model(next(iter(batchmill.loader(path, train, batch_size=32, shuffle=True, seed=seed))))
    batches = batchmill.loader(path, train, batch_size=BATCH_SIZE, shuffle=True, seed=seed)
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs * len(batches))
    for _ in range(epochs):
        for batch in batches:
            optimizer.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(model(batch), batch.choices))
            optimizer.step()
            schedule.step()

    totals = dict.fromkeys(("accuracy_at_1", "accuracy_at_5", "random_at_1", "random_at_5"), 0.0)
    with torch.no_grad():
        for batch in (batches := batchmill.loader(path, test, batch_size=BATCH_SIZE)):
            logits = model(batch)
            for picks in 1, 5:
                found, chance = hits(logits, batch, picks)
                totals[f"accuracy_at_{picks}"] += found.sum().item()
                totals[f"random_at_{picks}"] += chance.sum().item()
    return {metric: total / len(batches.dataset) for metric, total in totals.items()}
