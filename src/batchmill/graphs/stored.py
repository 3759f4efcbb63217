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
        self._pools = [BufferPool() for _ in range(7)]
        sizes = self.arrays["sizes"]
        if sizes.size and not 0 <= sizes.min() <= sizes.max() < 2**31:
            raise self._damaged()

    def joined(self, rows: Longs) -> tuple[Longs, list[NDArray[Any]]]:
        """The samples' sizes, and as one graph their constraints, edge index, edges, variables, candidates, scores."""
        arrays = self.arrays
        sizes = arrays["sizes"].take(rows, axis=0)
        c, v, e, k = sizes.sum(axis=0).tolist()
        shapes = (c, CONSTRAINT_FEATURES), (2, e), (e, 1), (v, VARIABLE_FEATURES), (k,), (k,)
        types = np.float32, np.int64, np.float32, np.float32, np.int64, np.float32
        out = [pool.take(shape, dtype) for pool, shape, dtype in zip(self._pools, shapes, types, strict=False)]
        most = int((sizes * (CONSTRAINT_FEATURES, VARIABLE_FEATURES, 1, 1)).max(initial=0))
        if not expand(
            *(arrays["words"], arrays["pieces"], arrays["first_pieces"][rows], arrays["offsets"].take(rows, axis=0)),
            *(sizes, self._pools[-1].take((most,), np.uint32)),
            *(out[0].view(np.uint32), out[1], out[2].view(np.uint32).reshape(-1)),
            *(out[3].view(np.uint32), out[4], out[5].view(np.uint32)),
        ):
            raise self._damaged()
        return sizes, out

    def sample(self, row: int, node: Node) -> Sample:
        """A sample as it was before packing, but for `node`."""
        _, (constraints, edge_index, edges, variables, candidates, scores) = self.joined(np.array([row]))
        choice, missing, dropped = (int(self.arrays[n][row]) for n in ("choices", "no_incumbent", "dropped_candidates"))
        graph = constraints, edge_index.astype(np.uint32), edges.reshape(-1), variables
        return Sample(*graph, candidates.astype(np.uint32), scores, choice, node, bool(missing), dropped)

    def _damaged(self) -> BatchmillError:
        return BatchmillError(f"{self._path} is damaged: its samples cannot be read; delete it and build it again")
