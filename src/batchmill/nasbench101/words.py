"""Eight bytes at a time, for the kernels that read records. Nothing checks bounds: callers pad their arrays."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from batchmill.kernels.simd import intrinsic

PADDING = 128  # zero bytes after the data, so that a wide load stays inside and every scan stops

_I64 = ir.IntType(64)


def _crc_tables() -> Any:
    """Row k holds the CRC32C of each byte followed by k zero bytes."""
    crc, rows = np.arange(256, dtype=np.uint32), []
    for _ in range(8):
        for _ in range(8):
            crc = (crc >> 1) ^ (crc & 1) * np.uint32(0x82F63B78)
        rows.append(crc)
    return np.array(rows, np.int64)


CRC_TABLES = _crc_tables()


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])


@intrinsic
def byte(_: Any, data: Any, at: Any) -> Any:
    """`data[at]`, without the test for a negative index."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.load(_pointer(context, builder, signature, args)), _I64)

    return types.int64(data, types.intp), generate


@intrinsic
def word(_: Any, data: Any, at: Any) -> Any:
    """The little-endian int64 that starts at any byte."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.bitcast(_pointer(context, builder, signature, args), _I64.as_pointer()), align=1)

    return types.int64(data, types.intp), generate


@intrinsic
def put_word(_: Any, data: Any, at: Any, value: Any) -> Any:
    """The inverse of `word`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], builder.bitcast(_pointer(context, builder, signature, args), _I64.as_pointer()), align=1)

    return types.void(data, types.intp, types.int64), generate


@intrinsic
def crc_step(_: Any, crc: Any, value: Any) -> Any:
    """A CRC32C after eight more bytes: one instruction with SSE 4.2, and eight look-ups elsewhere."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if "+crc32" not in context.codegen().magic_tuple()[2].split(","):
            return context.compile_internal(builder, _crc_step_by_tables, signature, args)
        kind = ir.FunctionType(_I64, [_I64, _I64])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse42.crc32.64.64"), args)

    return types.int64(types.int64, types.int64), generate


def _crc_step_by_tables(crc: int, value: int) -> int:
    mixed, crc = crc ^ value, 0
    for place in range(8):
        crc ^= CRC_TABLES[7 - place, mixed >> 8 * place & 0xFF]
    return crc
