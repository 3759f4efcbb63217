"""The true search space up to a number of vertices, with made-up metrics, written as the benchmark's TFRecord."""

from binascii import b2a_base64
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from batchmill.atomic import drafting, publish
from batchmill.nasbench101.cell import INNER, INPUT, MAX_EDGES, OUTPUT, Cell, on_a_path, padded, unpadded
from batchmill.nasbench101.columns import BUDGETS, METRICS, REPEATS, Cells
from batchmill.nasbench101.messages import EVALUATIONS
from batchmill.nasbench101.tfrecord import framed

_CHANCE = 0.1  # the accuracy before training, and of a run that diverged
_FIELD = np.dtype([("tag", "u1"), ("value", "<f8")])
_EVALUATION = np.dtype([("tag", "u1"), ("size", "u1"), ("fields", _FIELD, 1 + len(METRICS))])
_CELLS_AT_ONCE = 512


def search_space(most_vertices: int) -> dict[str, Cell]:
    """One cell for each hash, the smallest first."""
    cells: dict[str, Cell] = {}
    for vertices in range(2, most_vertices + 1):
        pairs = list(combinations(range(vertices), 2))
        for count in range(vertices - 1, MAX_EDGES + 1):
            for edges in combinations(pairs, count):
                if len(on_a_path(edges, vertices)) == vertices:
                    for inner in product(range(len(INNER)), repeat=vertices - 2):
                        cell = Cell(edges, (INPUT, *inner, OUTPUT))
                        cells.setdefault(cell.hash(), cell)
    return cells


def made_up(cells: dict[str, Cell], seed: int) -> Cells:
    """Convolutions and a direct edge to the output raise the accuracy. Some runs, and some whole cells, diverge.

    Only uniform draws and arithmetic go in, which give the same bits on every platform.
    """
    random = np.random.RandomState(seed)
    vertices, adjacency, operations = padded(list(cells.values()))
    inner = np.arange(operations.shape[1]) < vertices[:, None]
    wide, narrow = (((operations == code) & inner).sum(axis=1) for code in (0, 1))
    parameters = 227_274 + 2_400_000 * wide + 500_000 * narrow
    skips, fan_in = adjacency[np.arange(len(cells)), 0, vertices - 1], adjacency[:, 0].sum(axis=1)
    error = 0.05 + 0.09 / (1 + wide + 0.4 * narrow) - 0.008 * skips + 0.002 * fan_in
    epochs = np.array(BUDGETS)[:, None, None] * np.array([0.5, 1])  # budget x repeat x moment
    shape = (len(cells), len(BUDGETS), REPEATS, 2)
    validation = 1 - error[:, None, None, None] * (1 + 8 / epochs) + random.uniform(-0.004, 0.004, shape)
    test = validation - random.uniform(0.002, 0.008, shape)
    accuracies = np.stack([np.minimum(1, validation + 0.08), validation, test], axis=-1)
    accuracies[(random.rand(*shape[:3]) < 0.01) | (random.rand(len(cells), 1, 1) < 0.003)] = _CHANCE
    seconds = (3 + parameters / 1e6)[:, None, None, None] * epochs * random.uniform(0.99, 1.01, shape)
    metrics = np.concatenate([seconds[..., None], accuracies], axis=-1).astype(np.float32)
    hashes = np.array(list(cells), "S32")
    return Cells.of(BUDGETS, hashes, vertices, parameters.astype(np.int32), adjacency, operations, metrics)


def write_records(cells: Cells, output: Path) -> None:
    with drafting(output) as draft:
        with draft.open("wb") as file:
            for start in range(0, len(cells.columns["hash"]), _CELLS_AT_ONCE):
                file.write(framed(list(payloads(cells, slice(start, start + _CELLS_AT_ONCE)))).data)
        publish(draft, output)


def payloads(cells: Cells, rows: slice) -> Iterator[bytes]:
    """A record for each run of some cells."""
    hashes, counts, parameters, matrices, codes, metrics = (column[rows] for column in cells.columns.values())
    runs = _evaluations(cells.budgets, metrics).view(f"V{EVALUATIONS * _EVALUATION.itemsize}")[..., 0].tolist()
    for row, hash in enumerate(hashes.tolist()):
        matrix, names = unpadded(counts[row], matrices[row], codes[row])
        graph = b'"%s", "%s"' % ((matrix + ord("0")).tobytes(), ",".join(names).encode())
        rest = b"\x10" + _varint(int(parameters[row])) + b"\x19" + bytes(8)  # the parameters, and a total time of 0
        for epochs, repeats in zip(cells.budgets, runs[row], strict=True):
            for run in repeats:
                yield b'["%s", %d, %s, "%s"]' % (hash, epochs, graph, b2a_base64(run + rest, newline=False))


def _evaluations(budgets: list[int], metrics: NDArray[np.float32]) -> NDArray[np.void]:
    """Each run's three evaluations, in protobuf's wire format."""
    evaluations = np.zeros((*metrics.shape[:3], EVALUATIONS), _EVALUATION)
    evaluations["tag"], evaluations["size"] = 0x0A, _EVALUATION["fields"].itemsize
    evaluations["fields"]["tag"] = np.arange(1, 2 + len(METRICS)) << 3 | 1
    values = evaluations["fields"]["value"]
    values[..., 0] = np.array(budgets)[:, None, None] * np.array([0, 0.5, 1])
    values[..., 0, 2:] = _CHANCE
    values[..., 1:, 1:] = metrics
    return evaluations


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
