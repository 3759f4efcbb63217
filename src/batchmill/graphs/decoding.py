"""Expand packed samples straight into a batch.

It is fast because a piece of a graph, or a sample's features, is expanded in the cache, and each byte of the
batch is then written once, in order. Whatever the file holds, nothing outside the arrays is touched.
"""

import numpy as np
from numpy.typing import NDArray

from batchmill.graphs.columns import BITS, CODE_BITS, NIBBLES, RAW, RUNS, SHORT, SPARSE, TABLE
from batchmill.graphs.sample import CONSTRAINT_FEATURES, VARIABLE_FEATURES, Words
from batchmill.kernels.jit import kernel

Longs = NDArray[np.int64]

_DAMAGED = -1


@kernel
def expand_column(words: Words, offset: int, out: Words) -> int:
    """Returns the offset of the next column, or -1 if this is no column of that length."""
    if not 0 <= offset < len(words):
        return _DAMAGED
    code, count = words[offset] & (1 << CODE_BITS) - 1, len(out)
    body = words[offset + 1 : offset + 1 + (words[offset] >> CODE_BITS)]
    size = len(body)
    if code == RUNS:
        start, runs = 0, size // 2
        for run in range(runs):
            value, stop = body[run], int(body[runs + run])
            for i in range(np.uint64(start), np.uint64(min(stop, count))):
                out[i] = value
            start = stop
        if start != count:
            return _DAMAGED
    elif code == BITS and size == 2 + (count + 31) // 32:
        low, high = body[0], body[1]
        for word in range(count // 32):
            bits = body[2 + word]
            for bit in range(32):
                out[32 * word + bit] = high if bits & np.uint32(1 << bit) else low
        for i in range(count // 32 * 32, count):
            out[i] = high if body[size - 1] >> i % 32 & 1 else low
    elif code == SPARSE and count:
        out[:] = 0
        places = body[2 * size // 3 :].view(np.uint16)
        for i in range(2 * size // 3):
            out[min(np.uint32(places[i]), np.uint32(count - 1))] = body[i]
    elif code == NIBBLES and size > (count + 7) // 8:
        entries, half = size - (count + 7) // 8, (count + 1) // 2
        codes, last, rest = body[entries:].view(np.uint8), np.uint8(min(entries, 16) - 1), out[half:]
        for i in range(half):
            out[i] = body[min(np.uint8(codes[i] & 15), last)]
        for i in range(count - half):
            rest[i] = body[min(np.uint8(codes[i] >> 4), last)]
    elif code == TABLE and size > (count + 3) // 4:
        entries = size - (count + 3) // 4
        codes, last = body[entries:].view(np.uint8), np.uint8(min(entries, 256) - 1)
        for i in range(count):
            out[i] = body[min(codes[i], last)]
    elif code == SHORT and size == (count + 1) // 2:
        halves = body.view(np.uint16)
        for i in range(count):
            out[i] = halves[i]
    elif code == RAW and size == count:
        for i in range(count):
            out[i] = body[i]
    else:
        return _DAMAGED
    return offset + 1 + size


@kernel
def _indices(words: Words, offset: int, shift: int, scratch: Words, out: Longs) -> int:
    following = expand_column(words, offset, scratch[: len(out)])
    for i in range(len(out)):
        out[i] = scratch[i] + shift
    return following


@kernel
def _features(words: Words, offsets: Longs, scratch: Words, out: Words) -> bool:
    count, width = out.shape
    columns = scratch[: width * count].reshape(width, count)
    for j in range(width):
        if expand_column(words, offsets[j], columns[j]) < 0:
            return False
    if width == VARIABLE_FEATURES:  # a constant width lets the inner loop unroll
        for i in range(count):
            for j in range(VARIABLE_FEATURES):
                out[i, j] = columns[j, i]
    else:
        for i in range(count):
            for j in range(CONSTRAINT_FEATURES):
                out[i, j] = columns[j, i]
    return True


@kernel
def expand(
    words: Words,
    pieces: Longs,
    first_pieces: Longs,
    offsets: Longs,
    sizes: Longs,
    constraints: Words,
    edge_index: Longs,
    edges: Words,
    variables: Words,
    candidates: Longs,
    scores: Words,
) -> bool:
    """Fill the last six arrays with the samples that the tables list. False if they are damaged."""
    c = v = e = k = room = 0
    for size in sizes:
        room = max(room, size[0] * CONSTRAINT_FEATURES, size[1] * VARIABLE_FEATURES, size[2], size[3])
    scratch = np.empty(room, np.uint32)
    for sample in range(len(sizes)):
        own, piece = offsets[sample], first_pieces[sample]
        c_end, v_end, e_end, k_end = (
            c + sizes[sample, 0],
            v + sizes[sample, 1],
            e + sizes[sample, 2],
            k + sizes[sample, 3],
        )
        if not (
            _features(words, own, scratch, constraints[c:c_end])
            and _features(words, own[CONSTRAINT_FEATURES:], scratch, variables[v:v_end])
            and _indices(words, own[-2], v, scratch, candidates[k:k_end]) >= 0
            and expand_column(words, own[-1], scores[k:k_end]) >= 0
        ):
            return False
        while e < e_end:
            if not (0 <= piece < len(pieces) and 0 < pieces[piece, 1] <= e_end - e):
                return False
            stop = e + pieces[piece, 1]
            offset = _indices(words, pieces[piece, 0], c + pieces[piece, 2], scratch, edge_index[0][e:stop])
            offset = _indices(words, offset, v, scratch, edge_index[1][e:stop])
            if expand_column(words, offset, edges[e:stop]) < 0:
                return False
            e, piece = stop, piece + 1
        c, v, k = c_end, v_end, k_end
    return True
