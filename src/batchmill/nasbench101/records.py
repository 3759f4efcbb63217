"""Read the published TFRecord files into a table."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.kernels.jit import kernel
from batchmill.nasbench101.cell import pruned, unpadded
from batchmill.nasbench101.columns import BUDGETS, METRICS, REPEATS, Cells
from batchmill.nasbench101.messages import parse_messages
from batchmill.nasbench101.numbering import Numbering
from batchmill.nasbench101.payloads import GRAPH, HASH_WORDS, parse_payloads, unpack_graphs
from batchmill.nasbench101.tfrecord import Block, read_blocks, record_error
from batchmill.parallel import ordered_map


class Runs(NamedTuple):
    """What consecutive records say, each of one training run."""

    budgets: NDArray[np.int8]
    parameters: NDArray[np.int32]
    metrics: NDArray[np.float32]


Numbered = list[tuple[NDArray[np.int32], Runs]]  # each block's rows in the table, and its runs


def read_records(path: Path, threads: int) -> Cells:
    numbering = Numbering()
    blocks: Numbered = []
    for block, identities, runs in ordered_map(_parse, read_blocks(path), threads):
        rows, differing = numbering.rows(identities)
        for index in differing:
            if not _isomorphic(identities[index, GRAPH], numbering.identities[rows[index], GRAPH]):
                raise block.error(index, "an earlier record has the same hash and another graph")
        blocks.append((rows, runs))
    if not blocks:
        raise BatchmillError(f"{path} is empty: it has no record")
    return _table(path, numbering.identities, blocks)


def _parse(block: Block) -> tuple[Block, NDArray[np.int64], Runs]:
    identities, budgets, messages, ends = parse_payloads(block)
    return block, identities, Runs(budgets, *parse_messages(block, messages, ends))


def _isomorphic(*graphs: int) -> bool:
    with suppress(BatchmillError):
        return (
            len({pruned(*unpadded(*cell)).hash() for cell in zip(*unpack_graphs(np.array(graphs)), strict=True)}) == 1
        )
    return False


def _table(path: Path, identities: NDArray[np.int64], blocks: Numbered) -> Cells:
    present = [any((runs.budgets == budget).any() for _, runs in blocks) for budget in range(len(BUDGETS))]
    budgets = [epochs for epochs, found in zip(BUDGETS, present, strict=True) if found]
    counts = np.zeros((len(identities), len(budgets)), np.int32)
    parameters = np.zeros(len(identities), np.int32)
    metrics = np.empty((*counts.shape, REPEATS, 2, len(METRICS)), np.float32)
    for rows, runs in blocks:
        _place(rows, runs, np.cumsum(present) - 1, counts, parameters, metrics)
    vertices, adjacency, operations = unpack_graphs(identities[:, GRAPH])
    hashes = np.ascontiguousarray(identities[:, :HASH_WORDS]).view("S32")[:, 0]
    cells = Cells.of(budgets, hashes, vertices, parameters, adjacency, operations, metrics)
    if fault := cells.first_fault():
        raise record_error(path, _records_of(fault[0], blocks)[0], fault[1])
    if len(wrong := np.argwhere(counts != REPEATS)):
        row, budget = wrong[0]
        found = counts[row, budget]
        surplus = found > REPEATS
        raise record_error(
            path,
            _records_of(row, blocks, BUDGETS.index(budgets[budget]))[REPEATS]
            if surplus
            else _records_of(row, blocks)[-1],
            f"its cell {hashes[row].decode()} has {found} repeats at {budgets[budget]} epochs, not {REPEATS}; the file "
            + ("holds records twice" if surplus else f"is incomplete: it ends at record {counts.sum()}"),
        )
    return cells


def _records_of(row: int, blocks: Numbered, budget: int | None = None) -> list[int]:
    chosen = [(rows == row) & (budget is None or runs.budgets == budget) for rows, runs in blocks]
    return np.flatnonzero(np.concatenate(chosen)).tolist()


@kernel
def _place(
    rows: NDArray[np.int32],
    runs: Runs,
    columns: NDArray[np.int64],
    counts: NDArray[np.int32],
    parameters: NDArray[np.int32],
    metrics: NDArray[np.float32],
) -> None:
    """Put each run after the earlier repeats of its cell and budget."""
    source, target = runs.metrics.reshape(-1), metrics.reshape(-1)
    width = 2 * len(METRICS)
    for record in range(len(rows)):
        row, column = rows[record], columns[runs.budgets[record]]
        repeat = counts[row, column]
        counts[row, column] += 1
        parameters[row] = parameters[row] or runs.parameters[record]
        if repeat < REPEATS:
            start = ((row * counts.shape[1] + column) * REPEATS + repeat) * width
            for place in range(width):
                target[np.uint64(start + place)] = source[np.uint64(record * width + place)]
