"""A compiled reader for the plain pieces of a large CSV file. It gives up on anything that needs a judgement."""

from typing import TypeVar, cast

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from batchmill.kernels.jit import kernel
from batchmill.sources.classes import Texts, text_of
from batchmill.table.cells import Block
from batchmill.table.columns import Columns

Bytes = NDArray[np.uint8]
Indices = NDArray[np.int64]

_IGNORED, _EMPTY, _TEXT = -1, -2, -3  # a column's role, unless it is a feature's position; a second text is -4
_NEWLINE, _QUOTE, _SPACE, _MINUS, _PLUS, _ZERO, _E = b'\n" -+0e'
_POWERS = np.array([float(10**power) for power in range(65)])
_SIGNS = np.array([1.0, -1.0])  # a branch on the sign would be mispredicted half the time
_ONE, _TEN = np.uint64(1), np.uint64(10)

F = TypeVar("F")


def _step(function: F) -> F:
    """A part of a kernel. To count references to its arrays would cost more than its work."""
    return cast(F, register_jitable(_nrt=False, forceinline=True, error_model="numpy")(function))


class Scanner:
    def __init__(self, columns: Columns, delimiter: str) -> None:
        self._delimiter, self._features = ord(delimiter), len(columns.features)
        self._roles = np.full(len(columns.titles), _IGNORED)
        self._roles[columns.features] = np.arange(self._features)
        self._roles[columns.unnamed] = _EMPTY
        self._roles[columns.texts] = _TEXT - np.arange(len(columns.texts))
        self._texts = [_TEXT - self._roles[at] for at in columns.texts]

    def __call__(self, piece: bytes, mark: str | None) -> tuple[Block, int] | None:
        """The piece's rows and its number of lines. Without a decimal `mark`, only whole numbers are plain."""
        raw = piece + b"\n"
        data = np.frombuffer(raw, np.uint8)
        lines = int(np.count_nonzero(data == _NEWLINE))
        x = np.empty((min(lines, len(raw) // (2 * self._features) + 1), self._features), np.float32)
        spans = np.empty((len(self._texts), 2, len(x)), np.int64)
        point = ord(mark) if mark and ord(mark) != self._delimiter else -1
        rows = _scan(data, self._delimiter, point, self._roles, x, spans)
        if rows < 0:
            return None
        texts = [_texts(raw, *spans[number, :, :rows]) for number in self._texts]
        return (Block(x[:rows], texts), lines - 1) if all(all(text.names) for text in texts) else None


def _texts(raw: bytes, starts: Indices, ends: Indices) -> Texts:
    """Only the first of each is decoded."""
    codes = np.empty(len(starts), np.int64)
    firsts = _distinct(np.frombuffer(raw, np.uint8), starts, ends, codes)
    cells = (raw[start:end].decode() for start, end in zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True))
    return Texts([text_of(c[1:-1].replace('""', '"') if c.startswith('"') else c) for c in cells], codes)


@kernel
def _scan(data: Bytes, delimiter: int, point: int, roles: Indices, x: NDArray[np.float32], spans: Indices) -> int:
    """Fill `x` and the `spans` of the texts, and count the rows, or give -1. `data` ends with a newline.

    One pass, in which a number goes from its bytes to its place with no string in between. Positions are
    unsigned, which spares the test for a negative index.
    """
    at, end, rows = np.uint64(0), np.uint64(len(data)), 0
    while at < end:
        ahead = at
        while data[ahead] == delimiter or data[ahead] == _SPACE:
            ahead += _ONE
        if data[ahead] == _NEWLINE:
            at = ahead + _ONE
            continue
        if rows == len(x):
            return -1
        for column, role in enumerate(roles):
            while data[at] == _SPACE:
                at += _ONE
            start, quoted = at, data[at] == _QUOTE
            if role >= 0:
                x[rows, role], at, plain = _number(data, at + np.uint64(quoted), point)
                if not plain or (quoted and data[at] != _QUOTE):
                    return -1
                at += np.uint64(quoted)
            elif quoted:
                while data[at] == _QUOTE:  # again after a doubled quote
                    at += _ONE
                    while data[at] != _QUOTE:
                        at += _ONE
                        if at == end:
                            return -1
                    at += _ONE
            else:
                while data[at] != delimiter and data[at] != _NEWLINE:
                    at += _ONE
            if role <= _TEXT:
                spans[_TEXT - role, 0, rows], spans[_TEXT - role, 1, rows] = start, at
            if column == len(roles) - 1:
                if role == _EMPTY and at != start:
                    return -1
                while data[at] == delimiter:
                    at += _ONE
                if data[at] != _NEWLINE:
                    return -1
            elif data[at] != delimiter or (role == _EMPTY and at != start):
                return -1
            at += _ONE
        rows += 1
    return rows


@_step
def _digits(data: Bytes, at: np.uint64, value: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Append the digits at `at` to `value`, and find their end."""
    while np.uint8(data[at] - _ZERO) <= 9:
        value, at = value * _TEN + np.uint8(data[at] - _ZERO), at + _ONE
    return value, at


@_step
def _number(data: Bytes, at: np.uint64, point: int) -> tuple[np.float32, np.uint64, bool]:
    """The number at `at`, its end, and whether it surely equals `float32(float(text))`.

    Short numbers take one exact division. Long ones may be off in a double's last bits, which changes the
    float32 only next to a tie: so the value a little below and a little above must round alike.
    """
    negative = data[at] == _MINUS
    start = at = at + np.uint64(negative | (data[at] == _PLUS))
    digits, at = _digits(data, at, np.uint64(0))
    length, power = int(np.int64(at - start)), 0
    if data[at] == point:
        digits, end = _digits(data, at + _ONE, digits)
        power, at = int(np.int64(at + _ONE - end)), end
    plain = length - power > 0
    if length - power > 19:  # they may have overflowed, so take the first 18 that count
        digits = np.uint64(0)
        for place in range(start, at):
            digit = data[place]
            if digits >= np.uint64(10**18):
                power += digit != point
            elif digit != point:
                digits = digits * _TEN + np.uint8(digit - _ZERO)
    if data[at] | 32 == _E:
        at += _ONE
        sign = -1 if data[at] == _MINUS else 1
        at += np.uint64(data[at] == _MINUS or data[at] == _PLUS)
        exponent, start = 0, at
        while np.uint8(data[at] - _ZERO) <= 9 and exponent < 1000:
            exponent, at = 10 * exponent + data[at] - _ZERO, at + _ONE
        power, plain = power + sign * exponent, plain and bool(at > start)
    while data[at] == _SPACE:
        at += _ONE
    scale = _POWERS[min(abs(power), len(_POWERS) - 1)]
    value = digits / scale if power < 0 else digits * scale
    exact = (digits <= np.uint64(2**53)) & (abs(power) <= 22)
    safe = (np.float32(value * (1 - 1e-15)) == np.float32(value * (1 + 1e-15))) & (abs(power) < len(_POWERS))
    plain &= bool((exact | safe) & (value < 3e38))
    return np.float32(value * _SIGNS[np.uint8(negative)]), at, plain


@kernel
def _distinct(data: Bytes, starts: Indices, ends: Indices, codes: Indices) -> Indices:
    """Number the spans by their bytes, in an open hash table, and give the first row of each number."""
    slots, firsts, count = np.full(2 * len(starts) + 1, -1), np.empty(len(starts), np.int64), 0
    for row in range(len(starts)):
        hashed, length = np.uint32(2166136261), ends[row] - starts[row]
        for at in range(starts[row], ends[row]):
            hashed = np.uint32((hashed ^ data[at]) * 16777619)
        slot, same = np.int64(hashed) % len(slots), False
        while slots[slot] >= 0 and not same:
            first = slots[slot]
            same = ends[first] - starts[first] == length
            for at in range(length if same else 0):
                same &= data[starts[first] + at] == data[starts[row] + at]
            if not same:
                slot = (slot + 1) % len(slots)
        if not same:
            slots[slot], firsts[count], codes[row] = row, row, count
            count += 1
        codes[row] = codes[slots[slot]]
    return firsts[:count]
