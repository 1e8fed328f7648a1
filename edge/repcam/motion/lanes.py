"""What the pixel loops need in order to compile to 8 and 16-bit vector lanes.

Numba widens every integer to 64 bits, so each step is cast back; and it vectorises only over arrays that
it knows to be contiguous, which `span` provides for any plane.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import make_array, populate_array

from repcam.kernels import helper

u8: Any = np.uint8
i16: Any = np.int16
u16: Any = np.uint16
i32: Any = np.int32
u32: Any = np.uint32
i64: Any = np.int64
f32: Any = np.float32


@intrinsic
def span(_context: Any, plane: Any, row: Any, column: Any, length: Any) -> Any:
    """`length` adjacent items of a 2D array from (row, column) on, unchecked. They may cross rows."""
    result = types.Array(plane.dtype, 1, "C")

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        source = make_array(plane)(context, builder, arguments[0])
        row_bytes = builder.mul(arguments[1], builder.extract_value(source.strides, 0))
        first = builder.gep(cgutils.pointer_add(builder, source.data, row_bytes), [arguments[2]])
        view = make_array(result)(context, builder)
        size = context.get_constant(types.intp, plane.dtype.bitwidth // 8)
        populate_array(view, data=first, shape=[arguments[3]], strides=[size], itemsize=size, meminfo=None)
        return view._getvalue()

    return result(plane, types.intp, types.intp, types.intp), generate


@helper
def distance(a: int, b: int) -> int:
    """|a - b| of two bytes."""
    return u8(max(u8(a), u8(b)) - min(u8(a), u8(b)))


@helper
def mean(a: int, b: int) -> int:
    """The mean of two bytes, rounded up: one instruction on x86 and on ARM."""
    return u8(u16(u16(a) + u16(b) + u16(1)) >> 1)


@helper
def pick(first: bool, a: int, b: int) -> int:
    """One of two bytes, with no branch: a load or store under a condition keeps a loop scalar."""
    return u8(u8(b) ^ u8(u8(u8(a) ^ u8(b)) & u8(-u8(first))))


@helper
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@helper
def dot(a: np.ndarray, b: np.ndarray) -> float:
    """Of two rows of float32. Numba's own needs SciPy."""
    total = f32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
