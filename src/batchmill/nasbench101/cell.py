"""One cell of the search space: pruning, validity, and the hash that isomorphic cells share."""

from collections.abc import Iterable, Sequence
from hashlib import md5
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError

MAX_VERTICES, MAX_EDGES = 7, 9
INNER = ("conv3x3-bn-relu", "conv1x1-bn-relu", "maxpool3x3")  # the position is the code
INPUT, OUTPUT = -1, -2
NAMES = (*INNER, "output", "input")  # by code, the negative ones included

Edge = tuple[int, int]


class Cell(NamedTuple):
    """A valid, pruned cell."""

    edges: Sequence[Edge]
    codes: Sequence[int]  # each vertex's operation

    def hash(self) -> str:
        """Each vertex's digest absorbs those of its neighbours, once for every vertex."""
        sources: list[list[int]] = [[] for _ in self.codes]
        targets: list[list[int]] = [[] for _ in self.codes]
        for source, target in self.edges:
            sources[target].append(source)
            targets[source].append(target)
        digests = _digests(map(str, zip(map(len, targets), map(len, sources), self.codes, strict=True)))
        for _ in self.codes:
            before, after = [""] * len(digests), [""] * len(digests)
            for vertex in sorted(range(len(digests)), key=digests.__getitem__):  # so each vertex gets them sorted
                for target in targets[vertex]:
                    before[target] += digests[vertex]
                for source in sources[vertex]:
                    after[source] += digests[vertex]
            digests = _digests(map("|".join, zip(before, after, digests, strict=True)))
        return _digests([str(sorted(digests))])[0]


def pruned(adjacency: Any, operations: Iterable[str]) -> Cell:
    """Without the vertices that are on no path from input to output. An error says why a cell is invalid."""
    if isinstance(operations, str) or not isinstance(operations, Iterable):
        raise _invalid(f"its operations must be a list of names, one for each vertex, not {operations!r}")
    names = list(operations)
    edges = _edges(adjacency, len(names))
    places = {vertex: place for place, vertex in enumerate(on_a_path(edges, len(names)))}
    if len(places) < 2:
        raise _invalid("it is disconnected: no path leads from the input to the output")
    edges = [(places[source], places[target]) for source, target in edges if source in places and target in places]
    for count, most, what in ((len(places), MAX_VERTICES, "vertices"), (len(edges), MAX_EDGES, "edges")):
        if count > most:
            raise _invalid(f"it has more than {most} {what}: {count} after pruning")
    first, *inner, last = (str(names[vertex]) for vertex in places)
    if (first, last) != ("input", "output"):
        raise _invalid(f"its operations must start with 'input' and end with 'output', not {first!r} and {last!r}")
    if unknown := [name for name in inner if name not in INNER]:
        raise _invalid(f"the operation {unknown[0]!r} is not one of {', '.join(INNER)}")
    return Cell(edges, [INPUT, *map(INNER.index, inner), OUTPUT])


def on_a_path(edges: Sequence[Edge], vertices: int) -> list[int]:
    """The vertices that the first reaches and that reach the last. `edges` are in ascending order."""
    reached, reaching = {0}, {vertices - 1}
    for source, target in edges:
        if source in reached:
            reached.add(target)
    for source, target in reversed(edges):
        if target in reaching:
            reaching.add(source)
    return sorted(reached & reaching)


def padded(cells: Sequence[Cell]) -> tuple[NDArray[np.int8], NDArray[np.int8], NDArray[np.int8]]:
    """The vertex counts, and the matrices and operation codes filled up with zeros to 7 vertices."""
    adjacency = np.zeros((len(cells), MAX_VERTICES, MAX_VERTICES), np.int8)
    operations = np.zeros((len(cells), MAX_VERTICES), np.int8)
    for row, cell in enumerate(cells):
        operations[row, : len(cell.codes)] = cell.codes
        for source, target in cell.edges:
            adjacency[row, source, target] = 1
    return np.array([len(cell.codes) for cell in cells], np.int8), adjacency, operations


def unpadded(vertices: int, adjacency: NDArray[np.int8], codes: NDArray[np.int8]) -> tuple[NDArray[np.int8], list[str]]:
    """One row of `padded`, as the matrix and names that `pruned` takes."""
    return adjacency[:vertices, :vertices].copy(), [NAMES[code] for code in codes[:vertices].tolist()]


def _digests(texts: Iterable[str]) -> list[str]:
    return [md5(text.encode(), usedforsecurity=False).hexdigest() for text in texts]


def _edges(adjacency: Any, vertices: int) -> list[Edge]:
    try:
        matrix = np.asarray(adjacency.tolist() if hasattr(adjacency, "detach") else adjacency)  # any torch tensor
    except ValueError:
        raise _invalid("its matrix must be square, and the rows differ in length") from None
    if matrix.shape != (vertices, vertices):
        raise _invalid(f"its matrix must be square with a row for each of {vertices} operations, not {matrix.shape}")
    sources, targets = matrix.nonzero()
    if odd := [value for value in matrix[sources, targets].tolist() if value != 1]:
        raise _invalid(f"its matrix must hold only 0 and 1, not {odd[0]!r}")
    edges = list(zip(sources.tolist(), targets.tolist(), strict=True))
    if backward := [edge for edge in edges if edge[0] >= edge[1]]:
        raise _invalid(f"its matrix must be upper triangular with an empty diagonal, and has a 1 at {backward[0]}")
    return edges


def _invalid(reason: str) -> BatchmillError:
    return BatchmillError(f"the cell is invalid: {reason}")
