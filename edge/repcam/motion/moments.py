"""The trace's `moments` channel: the papers' motion mask, with its centroid and variances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from repcam.kernels import frame_kernel, inlined
from repcam.motion.lanes import distance, i64, span, u8, u16, u32
from repcam.motion.shrink import shrink, shrink_factor, stretch
from repcam.motion.trace import AREA, CENTROID_X, CENTROID_Y, MOMENT_COLUMNS, VARIANCE_X, VARIANCE_Y
from repcam.rect import Rect
from repcam.sources.frame import Frame

PAPER_PIXELS = 320 * 240
_BLANK = 4  # the row of `changed` that stays empty, after the four that take turns


class MaskSetting(NamedTuple):
    threshold: int
    """A pixel has changed if it differs by more than this, in any one colour."""
    neighbours: int
    """It has moved if at least this many of the eight around it have changed too."""


class MomentMeter:
    """Measures pictures of one size under one or more mask settings."""

    def __init__(
        self,
        height: int,
        width: int,
        settings: Sequence[MaskSetting],
        colour: bool,
        ignore: Sequence[Rect] = (),
    ) -> None:
        self._factor = shrink_factor(height, width, PAPER_PIXELS)
        shape = (height // self._factor, width // self._factor)
        self._settings, self._colour = settings, colour
        self._now, self._before = np.zeros((2, 3 if colour else 1, *shape), np.uint8)
        self._ignored = [area.slices(*shape) for area in ignore]
        self._sums = np.zeros(width, np.uint16)
        self._changed, self._columns = moment_buffers(*shape)
        self._moments = np.zeros((len(settings), MOMENT_COLUMNS), np.float32)

    def measure(self, frame: Frame) -> np.ndarray:
        """(setting, MOMENT_COLUMNS) against the last frame, lent until the next call."""
        self._now, self._before = self._before, self._now
        if self._colour:
            if frame.colour is None:
                raise ValueError("this recipe needs frames in colour")
            planes = np.ascontiguousarray(frame.colour.transpose(2, 0, 1))
            for plane, small in zip(planes, self._now, strict=True):
                shrink(plane, self._factor, self._sums, small)
        else:
            shrink(frame.luma, self._factor, self._sums, self._now[0])
            if not frame.full_range:
                stretch(self._now[0])
        for down, across in self._ignored:
            self._now[:, down, across] = 0
        for (threshold, neighbours), out in zip(self._settings, self._moments, strict=True):
            mask_moments(self._now, self._before, threshold, neighbours, self._changed, self._columns, out)
        return self._moments


def moment_buffers(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The `changed` and `columns` that `mask_moments` works in."""
    width += -width % 64
    return np.zeros((5, width + 128), np.uint8), np.zeros(width, np.uint16)


@frame_kernel
def mask_moments(
    now: np.ndarray,
    before: np.ndarray,
    threshold: int,
    neighbours: int,
    changed: np.ndarray,
    columns: np.ndarray,
    out: np.ndarray,
) -> None:
    """Mask and moments of two uint8 (colour, row, column) pictures, whose rows may be padded.

    The mask is never stored: it is summed along rows and columns as it is found, which leaves two short dot
    products for the moments. Beyond the picture nothing changes. With no moving pixel `out` is all zero.
    """
    colours, height, width = now.shape
    columns[:] = 0
    area = first_y = second_y = 0
    busy, above = False, _BLANK
    for y in range(height + 1):
        was_busy, busy = busy, False
        # Most rows have not changed at all, and a pass that stores nothing is the quickest way to tell.
        for colour in range(colours if y < height else 0):
            a, b = span(now[colour], y, 0, width), span(before[colour], y, 0, width)
            if (was_busy and colours == 1) or _largest_change(a, b) > threshold:
                busy |= _compare(a, b, u8(threshold), not busy, span(changed, y & 3, 64, width))
        if was_busy:
            count = _sum_mask(changed, above, y - 1 & 3, y & 3 if busy else _BLANK, u8(neighbours), columns)
            area, first_y, second_y = area + count, first_y + count * (y - 1), second_y + count * (y - 1) ** 2
        above = y - 1 & 3 if was_busy else _BLANK
    first_x = second_x = 0
    for x in range(width):
        first_x, second_x = first_x + i64(columns[x]) * x, second_x + i64(columns[x]) * x * x
    out[:] = 0
    if area:
        pixels, mean_x, mean_y = height * width, first_x / area, first_y / area
        out[AREA] = area / pixels
        out[CENTROID_X], out[CENTROID_Y] = mean_x / np.sqrt(pixels), mean_y / np.sqrt(pixels)
        out[VARIANCE_X] = (second_x / area - mean_x * mean_x) / pixels
        out[VARIANCE_Y] = (second_y / area - mean_y * mean_y) / pixels


@inlined
def _largest_change(a: np.ndarray, b: np.ndarray) -> int:
    largest = u8(0)
    for x in range(len(a)):
        largest = max(largest, distance(a[x], b[x]))
    return largest


@inlined
def _compare(a: np.ndarray, b: np.ndarray, threshold: int, first: bool, changed: np.ndarray) -> bool:
    seen, kept = u8(0), u8(not first)
    for x in range(len(changed)):
        changed[x] = u8(u8(distance(a[x], b[x]) > threshold) | u8(changed[x] & kept))
        seen = u8(seen | changed[x])
    return seen != 0


@inlined
def _sum_mask(
    changed: np.ndarray, above: int, row: int, below: int, neighbours: int, columns: np.ndarray
) -> int:
    """Adds a row's mask to `columns` and returns its area. Only the stretch that changed is read."""
    words = span(changed, row, 64, len(columns)).view(np.uint64)
    first, last = u32(0), u32(len(words) - 4)
    while not words[first] | words[first + u32(1)] | words[first + u32(2)] | words[first + u32(3)]:
        first = u32(first + 4)
    while not words[last] | words[last + u32(1)] | words[last + u32(2)] | words[last + u32(3)]:
        last = u32(last - 4)
    left, n = 8 * i64(first), 8 * (i64(last) + 4 - i64(first))
    up, here = span(changed, above, 63 + left, n + 2), span(changed, row, 63 + left, n + 2)
    down, sums, count = span(changed, below, 63 + left, n + 2), columns[left : left + n], u16(0)
    for x in range(n):
        around = u8(0)
        for i in range(3):
            around = u8(around + up[x + i] + here[x + i] + down[x + i])
        moved = u8(here[x + 1] & u8(around > neighbours))
        sums[x], count = u16(sums[x] + moved), u16(count + moved)
    return i64(count)
