"""Write samples to an artifact, with equal graphs and columns stored once. docs/branching.md gives the format."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128, xxh3_128_intdigest

from batchmill.graphs.columns import encode
from batchmill.graphs.leaks import Ledger
from batchmill.graphs.sample import BIAS, CONSTRAINT_FEATURES, OBJECTIVE, UNKNOWN, VARIABLE_FEATURES, Sample, Words
from batchmill.store.writer import Spool, Writer

PIECE_EDGES = 2048  # on average; a power of two
REMEMBERED = 1 << 21  # hashes in each of two generations, which bounds the memory

_TABLES = {
    "sizes": (4,),
    "offsets": (CONSTRAINT_FEATURES + VARIABLE_FEATURES + 2,),
    **dict.fromkeys(("first_pieces", "choices", "instances", "depths", "max_depths"), ()),
    **dict.fromkeys(("no_incumbent", "dropped_candidates"), ()),
}


class Packer:
    """Adds parts to an artifact. `folder` takes the temporary files."""

    def __init__(self, artifact: Writer, folder: Path) -> None:
        self._artifact, self._folder = artifact, folder
        self._ledger, self._rows = Ledger(), 0

    def add_part(self, part: str, samples: Iterable[Sample]) -> dict[str, Any]:
        """Returns the part's facts in the manifest, for the caller to add to."""
        heap = _Heap(self._folder)
        flat = {name: array("q") for name in _TABLES}
        episodes: dict[Hashable, array[int]] = defaultdict(lambda: array("q"))
        for row, sample in enumerate(samples):
            node = sample.node
            matrices = (np.ascontiguousarray(one.T).view(np.uint32) for one in (sample.constraints, sample.variables))
            columns = [*chain(*matrices), sample.candidates, sample.scores.view(np.uint32)]
            hashes = [xxh3_128_intdigest(column.data) for column in columns]
            graph = _hash(sample.edge_index, sample.edges)
            program = graph ^ hashes[BIAS] ^ hashes[CONSTRAINT_FEATURES + OBJECTIVE] << 1
            flat["instances"].append(self._ledger.enter(part, node, program))
            flat["offsets"].extend(map(heap.offset, hashes, zip(columns, strict=True)))
            flat["first_pieces"].append(heap.first_piece(graph, sample))
            flat["sizes"].extend(map(len, (sample.constraints, sample.variables, sample.edges, sample.candidates)))
            flat["choices"].append(sample.choice)
            flat["depths"].append(node.depth)
            flat["max_depths"].append(node.max_depth)
            flat["no_incumbent"].append(sample.no_incumbent)
            flat["dropped_candidates"].append(sample.dropped_candidates)
            if node.max_depth == UNKNOWN:
                episodes[node.instance, node.episode].append(row)
        tables = {name: np.array(flat.pop(name), np.int64).reshape(-1, *shape) for name, shape in _TABLES.items()}
        for rows in episodes.values():
            tables["max_depths"][rows] = tables["depths"][rows].max()
        return self._write(part, heap, tables)

    def _write(self, part: str, heap: "_Heap", tables: dict[str, NDArray[np.int64]]) -> dict[str, Any]:
        rows = len(tables["sizes"])
        self._artifact.describe(
            part,
            rows,
            instances=len(set(tables["instances"].tolist()) - {UNKNOWN}),
            edges=int(tables["sizes"][:, 2].sum()),
            without_incumbent=int(tables["no_incumbent"].sum()),
            dropped_candidates=int(tables["dropped_candidates"].sum()),
            duplicates=self._ledger.close(part),
        )
        for name, table in {"ids": np.arange(self._rows, self._rows + rows, dtype=np.int64), **tables}.items():
            self._artifact.add(f"{part}/{name}", table)
        self._artifact.add(f"{part}/pieces", heap.pieces.stream())
        self._artifact.add(f"{part}/words", heap.words.stream())
        self._rows += rows
        facts: dict[str, Any] = self._artifact.manifest["parts"][part]
        return facts


class _Heap:
    """The coded columns of one part, and its graphs as lists of pieces."""

    def __init__(self, folder: Path) -> None:
        self.words, self.pieces = Spool(folder, np.uint32), Spool(folder, np.int64, (3,))
        self._young: dict[int, int] = {}
        self._old: dict[int, int] = {}

    def offset(self, key: int, columns: Iterable[Words]) -> int:
        """Where these columns start, one after another. `key` is their hash."""
        if (found := self._known(key)) is None:
            found = self._young[key] = self.words.rows
            for column in columns:
                self.words.append(encode(column))
        return found

    def first_piece(self, key: int, sample: Sample) -> int:
        if (found := self._known(~key)) is None:  # negative, because a piece may be a whole graph
            pieces = np.array(list(self._pieces(sample)), np.int64).reshape(-1, 3)
            found = self._young[~key] = self.pieces.append(pieces)
        return found

    def _known(self, key: int) -> int | None:
        if len(self._young) >= REMEMBERED:
            self._old, self._young = self._young, {}
        if (found := self._young.get(key)) is None and (found := self._old.pop(key, None)) is not None:
            self._young[key] = found
        return found

    def _pieces(self, sample: Sample) -> Iterator[tuple[int, int, int]]:
        """Each constraint's own content decides whether a piece ends with it, so a lost cut changes one piece."""
        (rows, variables), values = sample.edge_index, sample.edges.view(np.uint32)
        if not len(rows):
            return
        bounds = np.concatenate([[0], (rows[1:] != rows[:-1]).nonzero()[0] + 1, [len(rows)]])
        mixed = np.add.reduceat(variables ^ values, bounds[:-1], dtype=np.uint32) * np.uint32(0x9E3779B1)
        closes = mixed // np.uint32(2**32 // PIECE_EDGES) < np.diff(bounds)
        closes[-1] = True
        for start, stop in pairwise([0, *bounds[1:][closes].tolist()]):
            first = rows[start:stop].min()
            columns = rows[start:stop] - first, variables[start:stop], values[start:stop]
            yield self.offset(_hash(*columns, seed=1), columns), stop - start, int(first)


def _hash(*arrays: NDArray[Any], seed: int = 0) -> int:
    """128 bits, so that no two different contents will ever share them by chance."""
    digest = xxh3_128(seed=seed)
    for values in arrays:
        digest.update(values.reshape(-1).data)
    return digest.intdigest()
