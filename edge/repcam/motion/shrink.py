"""Brings any picture down to the size at which motion is measured."""

import math

import numpy as np
from numba import types

from repcam.kernels import for_any_plane, frame_kernel, helper
from repcam.motion.lanes import copy, mean, span, u8, u16, u32

MAX_FACTOR = 256  # a column of this many bytes still fits 16 bits


def shrink_factor(height: int, width: int, pixels: int) -> int:
    """The whole number by which to divide both sides to come nearest to `pixels`."""
    return max(1, min(round(math.sqrt(height * width / pixels)), height // 16, width // 16, MAX_FACTOR))


def shrink(luma: np.ndarray, factor: int, sums: np.ndarray, small: np.ndarray) -> None:
    """Fills `small` with the means of factor x factor blocks. `sums` is uint16, as long as a row of luma."""
    _shrink(luma, factor, sums, small)


@for_any_plane(types.intp, types.uint16[::1], types.uint8[:, ::1])
@frame_kernel
def _shrink(luma: np.ndarray, factor: int, sums: np.ndarray, small: np.ndarray) -> None:
    height, width = small.shape
    for y in range(height):
        out = span(small, y, 0, width)
        if factor == 1:
            copy(span(luma, y, 0, width), out)
        elif factor == 2:
            upper = span(luma, 2 * y, 0, 2 * width).view(np.uint16)
            lower = span(luma, 2 * y + 1, 0, 2 * width).view(np.uint16)
            for x in range(width):
                total = u16((upper[x] & 255) + (upper[x] >> 8) + (lower[x] & 255) + (lower[x] >> 8) + 2)
                out[x] = u8(total >> 2)
        else:
            _sum_rows(luma, factor * y, factor, sums[: factor * width])
            _sum_columns(sums, factor, out)


@helper
def _sum_rows(luma: np.ndarray, top: int, rows: int, sums: np.ndarray) -> None:
    length = len(sums)
    first = span(luma, top, 0, length)
    for x in range(length):
        sums[x] = first[x] if rows % 2 else 0
    for y in range(top + rows % 2, top + rows, 2):
        upper, lower = span(luma, y, 0, length), span(luma, y + 1, 0, length)
        for x in range(length):
            sums[x] = u16(sums[x] + u16(u16(upper[x]) + u16(lower[x])))


@helper
def _sum_columns(sums: np.ndarray, factor: int, out: np.ndarray) -> None:
    if factor == 4:  # 640x480: a fixed stride lets this vectorise
        for x in range(len(out)):
            out[x] = u8(u16(sums[4 * x] + sums[4 * x + 1] + sums[4 * x + 2] + sums[4 * x + 3] + 8) >> 4)
        return
    reciprocal = (1 << 40) // (factor * factor) + 1
    for x in range(len(out)):
        total = u32(factor * factor // 2)
        for i in range(factor):
            total = u32(total + sums[u32(x * factor + i)])
        out[x] = u8(np.int64(total) * reciprocal >> 40)


@frame_kernel
def soften(small: np.ndarray, full_range: bool, scratch: np.ndarray, out: np.ndarray) -> None:
    """Blurs by 1-2-1 each way, against noise and aliasing, and stretches video range to 0..255."""
    height, width = small.shape
    length = (height - 2) * width
    above, here, below = span(small, 0, 0, length), span(small, 1, 0, length), span(small, 2, 0, length)
    tall = span(scratch, 1, 0, length)
    for i in range(length):
        tall[i] = mean(mean(above[i], below[i]), here[i])
    copy(span(small, 0, 0, width), span(scratch, 0, 0, width))
    copy(span(small, height - 1, 0, width), span(scratch, height - 1, 0, width))

    length = height * width - 2
    left, middle, right = (
        span(scratch, 0, 0, length),
        span(scratch, 0, 1, length),
        span(scratch, 0, 2, length),
    )
    wide = span(out, 0, 1, length)
    for i in range(length):
        wide[i] = mean(mean(left[i], right[i]), middle[i])
    for y in range(height):
        out[y, 0], out[y, width - 1] = scratch[y, 0], scratch[y, width - 1]

    if not full_range:
        stretch(out)


@frame_kernel
def stretch(picture: np.ndarray) -> None:
    """From video range to full range, in place."""
    pixels = span(picture, 0, 0, picture.size)
    for i in range(len(pixels)):
        level = u8(min(max(pixels[i], u8(16)), u8(235)) - u8(16))
        pixels[i] = u8(u16(u16(level) * u16(298) + u16(128)) >> 8)
