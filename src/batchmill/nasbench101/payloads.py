"""A record's JSON: `[hash, epochs, adjacency, operations, base64 metrics]`."""

import json
import string
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from batchmill.kernels.jit import kernel
from batchmill.kernels.simd import WIDTH, at_least, load, splat
from batchmill.nasbench101.cell import INNER, INPUT, MAX_VERTICES, OUTPUT
from batchmill.nasbench101.columns import BUDGETS
from batchmill.nasbench101.tfrecord import Block, Bytes, joined
from batchmill.nasbench101.words import byte, put_word, word

HASH_WORDS = 4
GRAPH = HASH_WORDS  # an identity is the hash's text, and then one word for the graph:
_OPERATIONS_BIT, _VERTICES_BIT = 49, 59  # the adjacency digits, 2 bits for each inner operation, the vertex count

_FAULTS = (
    "it is not a JSON list of hash, epochs, adjacency, operations and metrics",
    "its hash is not a text of 32 digits",
    f"its epochs are not one of {', '.join(map(str, BUDGETS))}",
    f"its adjacency is not n * n digits 0 and 1, for its n operations and n up to {MAX_VERTICES}",
    f"its operations are not input, up to {MAX_VERTICES - 2} of {', '.join(INNER)}, and output",
    "its metrics are not base64",
)
_QUOTE, _COMMA, _OPEN, _CLOSE, _EQUALS, _ZERO, _ONE = b'",[]=01'
_PHRASES = [*(f"{name}," for name in INNER), '"input,', 'output"']
_FIRST, _LAST = len(INNER), len(INNER) + 1
_PHRASE_BYTES = np.array(_PHRASES, f"S{WIDTH}").view(np.uint8)
_PHRASE_LENGTHS = np.array([len(phrase) for phrase in _PHRASES])
_KINDS = len(INNER)


def _base64_tables() -> NDArray[np.int32]:
    """What a character adds to three little-endian bytes, by its place among four; -1 if it is no digit."""
    digits = list(f"{string.ascii_uppercase}{string.ascii_lowercase}{string.digits}+/".encode())
    tables = np.full((4, 256), -1, np.int32)
    tables[:, digits] = (np.arange(64, dtype=np.uint32) << np.array([[26], [20], [14], [8]], np.uint32)).byteswap()
    return tables


_BASE64 = _base64_tables()


def parse_payloads(block: Block) -> tuple[NDArray[np.int64], NDArray[np.int8], Bytes, NDArray[np.int64]]:
    """Each record's identity and position in `BUDGETS`; the decoded messages, and where each of them ends."""
    count = len(block.spans)
    identities, budgets = np.empty((count, HASH_WORDS + 1), np.int64), np.empty(count, np.int8)
    results = identities, budgets, np.empty_like(block.data), np.empty(count, np.int64)
    index, fault = _parse(block.data, block.spans, *results)
    if index < count:  # the kernel knows no escapes, so have them resolved before it tries again
        data, spans = joined([_unescaped(block.data[start:end].tobytes()) for start, end in block.spans])
        index, fault = _parse(data, spans, *results)
    if index < count:
        raise block.error(index, _FAULTS[fault])
    return results


def unpack_graphs(graphs: NDArray[np.int64]) -> tuple[NDArray[np.int8], NDArray[np.int8], NDArray[np.int8]]:
    """The graph words as vertex counts, padded matrices and padded operations."""
    vertices = (graphs >> _VERTICES_BIT).astype(np.int8)
    adjacency = np.zeros((len(graphs), MAX_VERTICES, MAX_VERTICES), np.int8)
    operations = np.zeros((len(graphs), MAX_VERTICES), np.int8)
    _unpack(np.ascontiguousarray(graphs), adjacency, operations)
    return vertices, adjacency, operations


def _unescaped(payload: bytes) -> bytes:
    """Base64 may be broken into lines. What is not JSON stays as it is, for the kernel to refuse."""
    try:
        *fields, metrics = json.loads(payload.decode())
        plain = json.dumps([*fields, "".join(metrics.split())], separators=(",", ":")).encode()
    except (AttributeError, RecursionError, TypeError, ValueError):
        return b""
    return plain if len(fields) == 4 and len(plain) <= len(payload) else payload


@kernel
def _skip_spaces(data: Bytes, at: int, end: int) -> int:
    while byte(data, at) <= 32 and 1 << byte(data, at) & 0x100002600 and at < end:  # space, tab, CR, LF
        at += 1
    return at


@kernel
def _after(data: Bytes, at: int, end: int, mark: int) -> int:
    """The position after a mark and the spaces around it, or `end` if the mark is not there."""
    at = _skip_spaces(data, at, end)
    return _skip_spaces(data, at + 1, end) if at < end and byte(data, at) == mark else end


@kernel
def _equal(a: Any, b: Any) -> int:
    return np.int64(at_least(a, b) & at_least(b, a))  # type: ignore[return-value]


@kernel
def _phrase_length(text: Any, phrase: int) -> int:
    """The phrase's length if the text starts with it, and otherwise 0."""
    length: int = _PHRASE_LENGTHS[phrase]
    return length * (~_equal(text, load(_PHRASE_BYTES, phrase * WIDTH)) & (1 << length) - 1 == 0)


@kernel
def _parse(
    data: Bytes,
    spans: NDArray[np.int64],
    identities: NDArray[np.int64],
    budgets: NDArray[np.int8],
    messages: Bytes,
    ends: NDArray[np.int64],
) -> tuple[int, int]:
    """The first record that does not parse, and its fault.

    One vector comparison reads a whole matrix or an operation's name, and no text is scanned twice.
    """
    out = 0
    for record in range(len(spans)):
        end = spans[record, 1]
        at = _after(data, spans[record, 0], end, _OPEN)
        if at >= end:
            return record, 0
        if byte(data, at) != _QUOTE or byte(data, at + 33) != _QUOTE:
            return record, 1
        for place in range(HASH_WORDS):
            identities[record, place] = word(data, at + 1 + 8 * place)

        at, epochs, budget = _after(data, at + 34, end, _COMMA), 0, -1
        while _ZERO <= byte(data, at) <= _ZERO + 9 and epochs < 1000:
            at, epochs = at + 1, 10 * epochs + byte(data, at) - _ZERO
        for place in range(len(BUDGETS)):
            budget = place if epochs == BUDGETS[place] else budget
        at = _after(data, at, end, _COMMA)
        if budget < 0 or at >= end:
            return record, 2
        budgets[record] = budget

        text = load(data, at + 1)
        ones = _equal(text, splat(np.uint8(_ONE)))
        digits = trailing_zeros(~(ones | _equal(text, splat(np.uint8(_ZERO)))) | 1 << 62)
        if byte(data, at) != _QUOTE or byte(data, at + 1 + digits) != _QUOTE:
            return record, 3
        graph = ones & (1 << digits) - 1

        at, vertices = _after(data, at + digits + 2, end, _COMMA), 2
        step = _phrase_length(load(data, at), _FIRST)
        while step:
            at, step = at + step, 0
            text = load(data, at)
            if vertices == MAX_VERTICES:
                break
            for code in range(_KINDS):
                length = _phrase_length(text, code)
                step += length
                graph |= code * (length > 0) << _OPERATIONS_BIT + 2 * (vertices - 2)
            vertices += step > 0
        step = _phrase_length(text, _LAST)
        if not step:
            return record, 4
        if digits != vertices * vertices:
            return record, 3
        identities[record, GRAPH] = graph | vertices << _VERTICES_BIT

        at = _after(data, at + step, end, _COMMA) + 1
        if at > end or byte(data, at - 1) != _QUOTE:
            return record, 5
        while True:
            three, four = 0, word(data, at)
            for place in range(4):
                three |= _BASE64[place, four >> 8 * place & 0xFF]
            if three < 0:
                break
            put_word(messages, out, three)
            at, out = at + 4, out + 3
        three = rest = 0
        while _BASE64[rest, byte(data, at)] >= 0:
            three, at, rest = three | _BASE64[rest, byte(data, at)], at + 1, rest + 1
        put_word(messages, out, three)
        out += max(0, rest - 1)
        ends[record] = out
        while 2 <= rest < 4 and byte(data, at) == _EQUALS:
            at, rest = at + 1, rest + 1
        if rest % 4 or byte(data, at) != _QUOTE:
            return record, 5
        at = _skip_spaces(data, at + 1, end)
        if byte(data, at) != _CLOSE or _skip_spaces(data, at + 1, end) != end:
            return record, 0
    return len(spans), 0


@kernel
def _unpack(graphs: NDArray[np.int64], adjacency: NDArray[np.int8], operations: NDArray[np.int8]) -> None:
    for row in range(len(graphs)):
        graph = graphs[row]
        vertices = graph >> _VERTICES_BIT
        for source in range(vertices):
            operations[row, source] = graph >> _OPERATIONS_BIT + 2 * (source - 1) & 3
            for target in range(vertices):
                adjacency[row, source, target] = graph >> source * vertices + target & 1
        operations[row, 0], operations[row, vertices - 1] = INPUT, OUTPUT
