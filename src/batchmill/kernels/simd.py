"""64-byte vectors for numba kernels.

Numba's loop vectoriser cannot keep a tile of output in registers, or turn comparisons into a bit mask.
These operations can. They are generic LLVM vectors, which become AVX-512, AVX2, SSE or NEON as the
processor allows, with the same results. Nothing checks bounds: callers pad their arrays.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as numba_intrinsic
from numba.extending import models, register_model
from numpy.typing import NDArray

WIDTH = 64

intrinsic: Callable[[Callable[..., Any]], Any] = numba_intrinsic


def aligned_bytes(size: int) -> NDArray[np.uint8]:
    """Uninitialised memory that starts on a cache line. A vector that crosses two costs twice as much."""
    memory = np.empty(size + WIDTH, np.uint8)
    start = -memory.ctypes.data % WIDTH
    return memory[start : start + size]


class Vector(types.Type):  # type: ignore[misc]
    """As many values of one type as fit in 64 bytes."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.lanes = 8 * WIDTH // dtype.bitwidth
        super().__init__(name=f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.lanes))


def _address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.bitcast(builder.gep(array.data, [args[1]]), pointee.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The vector that starts at element `index` of a contiguous array, counted flat."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, signature, args, vector), align=1)

    return Vector(array.dtype)(array, types.intp), generate


@intrinsic
def load_nibbles(_: Any, array: Any, index: Any) -> Any:
    """The 16 halves of 8 bytes as float32, each low half first."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves, words = ir.VectorType(ir.IntType(32), 2), ir.VectorType(ir.IntType(32), 16)
        packed = builder.load(_address(context, builder, signature, args, halves), align=1)
        spread = builder.shuffle_vector(packed, packed, words([lane // 8 for lane in range(16)]))
        nibbles = builder.and_(builder.lshr(spread, words([lane % 8 * 4 for lane in range(16)])), words([15] * 16))
        return builder.sitofp(nibbles, context.get_value_type(signature.return_type))

    return Vector(types.float32)(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """The inverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, args[2].type), align=1)

    return types.void(array, types.intp, Vector(array.dtype)), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to read the cache line of an element, and go on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, word = _address(context, builder, signature, args, ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(2), word(1)])  # to read, into the second level, as data

    return types.void(array, types.intp), generate


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """A vector with `value` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        empty = context.get_value_type(signature.return_type)(ir.Undefined)
        first_lane = ir.VectorType(ir.IntType(32), empty.type.count)(None)
        return builder.shuffle_vector(builder.insert_element(empty, args[0], ir.IntType(32)(0)), empty, first_lane)

    return Vector(value)(value), generate


@intrinsic
def as_bytes(_: Any, vector: Any) -> Any:
    """The same 64 bytes, one to a lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(signature.return_type))

    return Vector(types.uint8)(vector), generate


@intrinsic
def slide(_: Any, a: Any, b: Any) -> Any:
    """`a` without its first lane, followed by the first lane of `b`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.shuffle_vector(*args, ir.VectorType(ir.IntType(32), a.lanes)([*range(1, a.lanes + 1)]))

    return a(a, a), generate


def _lane_by_lane(instruction: str) -> Any:
    def typed(_: Any, a: Any, b: Any) -> Any:
        return a(a, a), lambda context, builder, signature, args: getattr(builder, instruction)(*args)

    typed.__name__ = instruction
    return intrinsic(typed)


add, subtract, bitwise_and, xor = map(_lane_by_lane, ("add", "sub", "and_", "xor"))  # sums wrap around


@intrinsic
def fused(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c` with one rounding, for single float32 values in a loop that numba vectorises."""
    return types.float32(*[types.float32] * 3), lambda context, builder, signature, args: builder.fma(*args)


@intrinsic
def popcount(_: Any, vector: Any) -> Any:
    """The number of set bits in each lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.ctpop.v{vector.lanes}i{vector.dtype.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(args[0].type, [args[0].type]), name)
        return builder.call(function, args)

    return vector(vector), generate


@intrinsic
def at_least(_: Any, a: Any, b: Any) -> Any:
    """A mask whose bit `i` says whether `a[i] >= b[i]`, unsigned."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.icmp_unsigned(">=", *args), ir.IntType(a.lanes))

    return types.Integer.from_bitwidth(a.lanes, signed=False)(a, a), generate


@intrinsic
def where(_: Any, mask: Any, a: Any, b: Any) -> Any:
    """`a[i]` where bit `i` of the mask is set, and `b[i]` elsewhere."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.bitcast(args[0], ir.VectorType(ir.IntType(1), a.lanes)), args[1], args[2])

    return a(types.Integer.from_bitwidth(a.lanes, signed=False), a, a), generate
