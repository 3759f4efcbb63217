"""Branching samples as tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from batchmill.errors import BatchmillError
from batchmill.graphs.sample import UNKNOWN, Floats
from batchmill.graphs.stored import Stored
from batchmill.loading.rows import Dataset, Rows
from batchmill.store.reader import Artifact


class Graph(NamedTuple):
    """One sample. `choice` is a position in `candidates`."""

    constraints: Tensor
    edge_index: Tensor
    edges: Tensor
    variables: Tensor
    candidates: Tensor
    choice: Tensor
    scores: Tensor
    weight: Tensor


class GraphBatch(NamedTuple):
    """Samples as one graph. Each of `choices` is a position among its own sample's candidates."""

    constraints: Tensor
    edge_index: Tensor
    edges: Tensor
    variables: Tensor
    num_constraints: Tensor
    num_variables: Tensor
    num_candidates: Tensor
    candidates: Tensor
    choices: Tensor
    scores: Tensor
    weights: Tensor


class GraphDataset(Dataset):
    ITEM = Graph

    def __init__(self, artifact: Artifact, part: str, *, weighted: bool = False) -> None:
        super().__init__(artifact, part, weighted=weighted)
        self._stored = Stored(artifact, part)
        self._choices = self._stored.arrays["choices"]
        self._weights = self._depth_weights() if weighted else np.ones(len(self), np.float32)

    def item(self, row: int) -> Graph:
        *arrays, scores = self._stored.joined(np.array([row]))[1]
        choice, weight = self._choices[row, ...].copy(), self._weights[row, ...].copy()
        return Graph._make(map(torch.from_numpy, (*arrays, choice, scores, weight)))

    def batch(self, rows: Rows) -> GraphBatch:
        sizes, (*graph, candidates, scores) = self._stored.joined(rows)
        counts = [sizes[:, column].astype(np.int32) for column in (0, 1, 3)]
        arrays = *graph, *counts, candidates, self._choices[rows], scores, self._weights[rows]
        return GraphBatch._make(map(torch.from_numpy, arrays))

    @staticmethod
    def join(items: Sequence[Graph]) -> GraphBatch:
        constraints, edge_index, edges, variables, candidates, choices, scores, weights = zip(*items, strict=True)
        counts = torch.tensor([[len(one) for one in field] for field in (constraints, variables, candidates)])
        shifts = (counts.cumsum(1) - counts)[:2].T
        return GraphBatch(
            torch.cat(constraints),
            torch.cat([index + shift[:, None] for index, shift in zip(edge_index, shifts, strict=True)], dim=1),
            torch.cat(edges),
            torch.cat(variables),
            counts[0].int(),
            counts[1].int(),
            counts[2].int(),
            torch.cat([own + shift[1] for own, shift in zip(candidates, shifts, strict=True)]),
            torch.stack(choices),
            torch.cat(scores),
            torch.stack(weights),
        )

    def _depth_weights(self) -> Floats:
        """The sigmoidal decay of Gupta et al., arXiv 2006.15212: 1 at the root, and 0.61 at the deepest node."""
        depths, max_depths = self._stored.arrays["depths"], self._stored.arrays["max_depths"]
        if unknown := np.count_nonzero(depths == UNKNOWN):
            raise BatchmillError(
                f"weighted: {unknown:,} samples of {self.artifact.path}, part {self.part}, have no depth, "
                "as Ecole's layouts record none"
            )
        weights: Floats = (1 + np.exp(-0.5)) / (1 + np.exp(depths / np.maximum(max_depths, 1) - 0.5))
        return weights.astype(np.float32)
