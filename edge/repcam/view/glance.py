"""A very coarse copy of a frame, and its edges.

An edge is a gradient that is scaled to a length of nearly 1, unless it is as faint as noise. So edges are
much the same by day, under a lamp and in infrared.
"""

import numpy as np

from repcam.kernels import frame_kernel
from repcam.motion.lanes import copy, distance, f32, span, u8
from repcam.motion.shrink import MAX_FACTOR, shrink, soften
from repcam.sources.frame import Frame
from repcam.view.pose import UNMOVED, Pose

ROWS, COLUMNS = 60, 80
ACROSS, DOWN, LEVEL = range(3)
"""The planes of edges: the gradient's two parts, and the grey level, which is -1 outside the frame."""
_FAINT, _NOISE = 0.02, 0.7  # a step from pixel to pixel: as a share of the mean level, and in levels
_UNCHANGED = 3  # levels


class Glance:
    def __init__(self, height: int, width: int) -> None:
        self.shape, self.aspect = (height, width), width / height
        self._factor = max(min(height // ROWS, width // COLUMNS, MAX_FACTOR), 1)
        self._planes = np.zeros((4, height // self._factor, width // self._factor), np.uint8)
        self._small, self._scratch, self._soft, self._before = self._planes
        self._sums = np.zeros(width, np.uint16)
        # The last rows and columns of a frame may not fill a block.
        self._scale = width / self._factor, height / self._factor

    def take(self, frame: Frame) -> bool:
        """Whether it differs from the last one that did."""
        shrink(frame.luma, self._factor, self._sums, self._small)
        return bool(_soften_if_new(self._small, self._before, frame.full_range, self._scratch, self._soft))

    def edges(self, pose: Pose, out: np.ndarray) -> np.ndarray:
        """Fills the float32 planes of `out` with the view as it would be had the camera not moved so."""
        if pose == UNMOVED and self._scale == (out.shape[2], out.shape[1]):  # as with the usual camera
            out[LEVEL] = self._soft
        else:
            _sample(self._soft, pose.terms(self.aspect), self._scale, out[LEVEL])
        _edges(out[LEVEL], out[ACROSS], out[DOWN])
        return out


@frame_kernel
def _soften_if_new(
    small: np.ndarray, before: np.ndarray, full_range: bool, scratch: np.ndarray, soft: np.ndarray
) -> bool:
    new, old, most = span(small, 0, 0, small.size), span(before, 0, 0, small.size), u8(0)
    for i in range(len(new)):
        most = max(most, distance(new[i], old[i]))
    if most <= _UNCHANGED:
        return False
    copy(new, old)
    soften(small, full_range, scratch, soft)
    return True


@frame_kernel
def _sample(soft: np.ndarray, terms: tuple[float, ...], scale: tuple[float, float], out: np.ndarray) -> None:
    """Bilinear, in 8-bit fixed point."""
    (height, width), (rows, columns), (a, b, c, d, e, f) = soft.shape, out.shape, terms
    pixels, last_x, last_y = span(soft, 0, 0, soft.size), (width - 1 << 16) - 1, (height - 1 << 16) - 1
    step_x, step_y = int(65536 * scale[0] * a / columns), int(65536 * scale[1] * d / columns)
    for row in range(rows):
        levels, down = span(out, row, 0, columns), (row + 0.5) / rows
        x = int(65536 * (scale[0] * (a * 0.5 / columns + b * down + c) - 0.5))
        y = int(65536 * (scale[1] * (d * 0.5 / columns + e * down + f) - 0.5))
        for column in range(columns):
            near_x, near_y = min(max(x, 0), last_x), min(max(y, 0), last_y)
            at, part_x, part_y = (near_y >> 16) * width + (near_x >> 16), near_x >> 8 & 255, near_y >> 8 & 255
            i, j = np.uint64(at), np.uint64(at + width)
            upper = pixels[i] * (256 - part_x) + pixels[i + np.uint64(1)] * part_x
            lower = pixels[j] * (256 - part_x) + pixels[j + np.uint64(1)] * part_x
            level = f32(upper * (256 - part_y) + lower * part_y) * f32(1 / 65536)
            levels[column] = level if max(abs(x - near_x), abs(y - near_y)) <= 65536 else f32(-1)
            x, y = x + step_x, y + step_y


@frame_kernel
def _edges(level: np.ndarray, across: np.ndarray, down: np.ndarray) -> None:
    (rows, columns), total = level.shape, f32(0)
    levels, length = span(level, 0, 0, level.size), level.size - 2 * columns
    for i in range(len(levels)):
        total += levels[i]
    faint = f32((2 * (_FAINT * total / level.size + _NOISE)) ** 2)
    left, right = span(level, 1, -1, length), span(level, 1, 1, length)
    above, below = span(level, 0, 0, length), span(level, 2, 0, length)
    out_x, out_y = span(across, 1, 0, length), span(down, 1, 0, length)
    for i in range(length):
        x, y = right[i] - left[i], below[i] - above[i]
        gain = f32(min(min(left[i], right[i]), min(above[i], below[i])) >= 0) / np.sqrt(x * x + y * y + faint)
        out_x[i], out_y[i] = gain * x, gain * y
    for row in range(rows):
        across[row, 0] = across[row, columns - 1] = down[row, 0] = down[row, columns - 1] = 0
