"""The packed samples of one part, as NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.graphs.decoding import Longs, expand
from batchmill.graphs.sample import CONSTRAINT_FEATURES, VARIABLE_FEATURES, Node, Sample
from batchmill.loading.buffers import BufferPool
from batchmill.store.reader import Artifact


class Stored:
    def __init__(self, artifact: Artifact, part: str) -> None:
        self._path, self.arrays = artifact.path, artifact.columns(part)
        self._pools = [BufferPool() for _ in range(4)]
        sizes = self.arrays["sizes"]
        if sizes.size and not 0 <= sizes.min() <= sizes.max() < 2**31:
            raise self._damaged()

    def joined(self, rows: Longs) -> tuple[Longs, list[NDArray[Any]]]:
        """The samples' sizes, and as one graph their constraints, edge index, edges, variables, candidates, scores."""
        arrays = self.arrays
        sizes = arrays["sizes"].take(rows, axis=0)
        c, v, e, k = sizes.sum(axis=0).tolist()
        pools = self._pools  # one for each size of array
        constraints, variables = pools[0].take((c, CONSTRAINT_FEATURES)), pools[1].take((v, VARIABLE_FEATURES))
        edge_index, edges = pools[2].take((2, e), np.int64), pools[3].take((e, 1))
        candidates, scores = np.empty(k, np.int64), np.empty(k, np.float32)
        if not expand(
            arrays["words"],
            arrays["pieces"],
            arrays["first_pieces"][rows],
            arrays["offsets"].take(rows, axis=0),
            sizes,
            constraints.view(np.uint32),
            edge_index,
            edges.view(np.uint32).reshape(-1),
            variables.view(np.uint32),
            candidates,
            scores.view(np.uint32),
        ):
            raise self._damaged()
        return sizes, [constraints, edge_index, edges, variables, candidates, scores]

    def sample(self, row: int, node: Node) -> Sample:
        """A sample as it was before packing, but for `node`."""
        _, (constraints, edge_index, edges, variables, candidates, scores) = self.joined(np.array([row]))
        choice, missing, dropped = (int(self.arrays[n][row]) for n in ("choices", "no_incumbent", "dropped_candidates"))
        graph = constraints, edge_index.astype(np.uint32), edges.reshape(-1), variables
        return Sample(*graph, candidates.astype(np.uint32), scores, choice, node, bool(missing), dropped)

    def _damaged(self) -> BatchmillError:
        return BatchmillError(f"{self._path} is damaged: its samples cannot be read; delete it and build it again")
