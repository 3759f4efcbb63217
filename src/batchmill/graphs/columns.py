"""Code a column of 32-bit words in whichever of seven lossless ways is shortest. decoding.py reads them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.graphs.sample import Words

RUNS, BITS, SPARSE, NIBBLES, TABLE, SHORT, RAW = range(7)
CODE_BITS = 3  # of a column's first word; the others hold the number of words that follow

_LEAST_MEAN_RUN = 8  # shorter runs are slow to expand


def encode(column: Words) -> Words:
    count, ends = len(column), (column[1:] != column[:-1]).nonzero()[0] + 1
    if not len(ends):
        return _joined(RUNS, column[:1], np.array([count][:count], np.uint32))
    ranked = np.sort(column)
    rises = ranked[1:] != ranked[:-1]
    distinct, nonzero = np.count_nonzero(rises) + 1, np.count_nonzero(column)
    _, code = min(
        (8 * len(ends) + 8 if len(ends) * _LEAST_MEAN_RUN < count else np.inf, RUNS),
        (8 + count // 8 if distinct == 2 else np.inf, BITS),
        (6 * nonzero if count <= 1 << 16 else np.inf, SPARSE),
        (4 * distinct + count // 2 if distinct <= 1 << 4 else np.inf, NIBBLES),
        (4 * distinct + count if distinct <= 1 << 8 else np.inf, TABLE),
        (2 * count if ranked[-1] < 1 << 16 else np.inf, SHORT),
        (4 * count, RAW),
    )
    if code == RUNS:
        ends = np.append(ends, count)
        return _joined(RUNS, column[ends - 1], ends.astype(np.uint32))
    if code == BITS:
        return _joined(BITS, ranked[:1], ranked[-1:], np.packbits(column != ranked[0], bitorder="little"))
    if code == SPARSE:
        places = (column != 0).nonzero()[0]
        return _joined(SPARSE, column[places], places.astype(np.uint16))
    if code in (NIBBLES, TABLE):
        table = np.concatenate([ranked[:1], ranked[1:][rises]])
        codes, half = table.searchsorted(column).astype(np.uint8), (count + 1) // 2
        if code == NIBBLES:
            codes[: count - half] |= codes[half:] << 4
        return _joined(code, table, codes[:half] if code == NIBBLES else codes)
    return _joined(code, column.astype(np.uint16) if code == SHORT else column)


def _joined(code: int, *arrays: NDArray[Any]) -> Words:
    body = b"".join([array.tobytes() for array in arrays])
    size = -(-len(body) // 4)
    return np.frombuffer((size << CODE_BITS | code).to_bytes(4, "little") + body.ljust(4 * size, b"\0"), np.uint32)
