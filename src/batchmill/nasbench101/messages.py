"""A record's metrics, a protobuf message. Every field is optional, and unknown ones are passed over."""

import numpy as np
from numpy.typing import NDArray

from batchmill.kernels.jit import kernel
from batchmill.nasbench101.columns import METRICS
from batchmill.nasbench101.tfrecord import Block, Bytes
from batchmill.nasbench101.words import byte, word

EVALUATIONS = 3  # at the start, halfway and at the end

_VARINT, _DOUBLE, _SIZED, _GROUP, _GROUP_END, _FLOAT = range(6)
_EVALUATION, _PARAMETERS = 1 << 3 | _SIZED, 2 << 3 | _VARINT
_FIRST_METRIC, _METRICS = 2, len(METRICS)  # an evaluation's fields 2 to 5
_DOUBLES = 1 + _METRICS
_MALFORMED, _BEYOND = -1, 1 << 60


def parse_messages(
    block: Block, messages: Bytes, ends: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Each record's trainable parameters, and its metrics halfway and at the end. An absent field is 0."""
    parameters, metrics = np.zeros(len(ends), np.int32), np.zeros((len(ends), 2, _METRICS), np.float32)
    index, evaluations = _parse(messages, ends, parameters, metrics)
    if evaluations == _MALFORMED:
        raise block.error(index, "its metrics are not a protobuf message")
    if evaluations != EVALUATIONS:
        raise block.error(index, f"it has {evaluations} evaluations, not those at the start, halfway and at the end")
    if not (finite := np.isfinite(metrics)).all():
        raise block.error(int(np.argwhere(~finite)[0, 0]), "one of its metrics is not a finite number")
    return parameters, metrics


@kernel
def _varint(data: Bytes, at: int) -> tuple[int, int]:
    """The value, and the position after it."""
    value, shift = byte(data, at) & 0x7F, 7
    while byte(data, at) & 0x80:
        if shift == 70:
            return 0, _BEYOND
        at += 1
        value, shift = value | (byte(data, at) & 0x7F) << shift, shift + 7
    return value, at + 1


@kernel
def _double(data: Bytes, at: int) -> float:
    return np.int64(word(data, at)).view(np.float64)


@kernel
def _has_every_double(data: Bytes, at: int, limit: int) -> bool:
    """Whether an evaluation starts with its five doubles in order, nine bytes each, as writers put them."""
    wrong = 0
    for field in range(_DOUBLES):
        wrong |= byte(data, at + 9 * field) ^ ((field + 1) << 3 | _DOUBLE)
    return not wrong and at + 9 * _DOUBLES <= limit


@kernel
def _parse(
    data: Bytes, ends: NDArray[np.int64], parameters: NDArray[np.int32], metrics: NDArray[np.float32]
) -> tuple[int, int]:
    """The first record that is malformed or lacks an evaluation, and its number of evaluations.

    One flat loop reads both levels of the message: inside an evaluation, `limit` is where that ends.
    """
    at = 0
    for record in range(len(ends)):
        end = limit = ends[record]
        inside, evaluations, groups = False, 0, 0
        while at < end:
            tag, at = _varint(data, at)
            wire, metric = tag & 7, (tag >> 3) - _FIRST_METRIC
            if tag < 8 or at > limit:
                return record, _MALFORMED
            if wire == _DOUBLE:
                if inside and not groups and 0 <= metric < _METRICS and 2 <= evaluations <= EVALUATIONS:
                    metrics[record, evaluations - 2, metric] = _double(data, at)
                at += 8
            elif wire == _VARINT:
                value, at = _varint(data, at)
                if tag == _PARAMETERS and not (inside or groups):
                    parameters[record] = value
            elif wire == _SIZED:
                size, at = _varint(data, at)
                if not 0 <= size <= limit - at:
                    return record, _MALFORMED
                if tag == _EVALUATION and not (inside or groups):
                    inside, evaluations, limit = True, evaluations + 1, at + size
                    if _has_every_double(data, at, limit):
                        for metric in range(_METRICS * (2 <= evaluations <= EVALUATIONS)):
                            metrics[record, evaluations - 2, metric] = _double(data, at + 9 * metric + 10)
                        at += 9 * _DOUBLES
                else:
                    at += size
            elif wire == _FLOAT:
                at += 4
            elif wire == _GROUP or (wire == _GROUP_END and groups):
                groups += 1 if wire == _GROUP else -1
            else:
                return record, _MALFORMED
            if at >= limit:
                if at > limit or groups:
                    return record, _MALFORMED
                inside, limit = False, end
        if evaluations != EVALUATIONS:
            return record, evaluations
    return len(ends), EVALUATIONS
