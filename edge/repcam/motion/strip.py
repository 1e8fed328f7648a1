"""Cuts a small patch along and across a counting line out of each frame.

Each cell is the mean of four pixels, fetched through a table that is made once for a size of frame, so the
cost depends neither on that size nor on the line's angle. A coarse lattice over the whole picture tells how
the light has just changed, and the patch is scaled to undo that. A row of points goes on past each end of the
line, where someone who walks by shows and an item does not.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import types

from repcam.kernels import for_any_plane, frame_kernel
from repcam.motion.lanes import f32, span
from repcam.sources.frame import Frame

ALONG = 32
ACROSS = 25
ON_LINE = ACROSS // 2
CELL = 0.01
"""A cell's size across the line, as a share of the picture's longer side."""

_TAPS = np.array([(-3, -1), (-1, 3), (1, -3), (3, 1)]) / 8  # a rotated grid: four places on each axis
_LATTICE = 11
_BEYOND, _STIRRED = 16, 8.0  # points past each end, over the line's own length; and a change in grey levels
_LIGHT_S = 5.0  # slower changes of the light are passed on
_VIDEO_BLACK, _VIDEO_GAIN = 16, 255 / 219

Line = tuple[float, float, float, float]
"""x1, y1, x2, y2, in fractions of the whole picture."""


class Strip(NamedTuple):
    t: float
    cells: np.ndarray
    """float32 (ACROSS, ALONG) grey levels. The middle slice lies on the line, and later ones toward its
    normal (y2 - y1, x1 - x2)."""
    pitch: float
    """A cell's size along the line over its size across."""
    beyond: float = 0.0
    """How much has just changed past both ends alike, in lengths of the line. A worker stirs only one."""
    has_jumped: bool = False
    """It shows another part of the scene than the last did."""


class StripMeter:
    def __init__(self, line: Line) -> None:
        if tuple(line[:2]) == tuple(line[2:]):
            raise ValueError(f"a line needs two different ends, not {line}")
        self._line = line
        self._layout: tuple[int, ...] = ()
        self._taps, self._pitch = np.empty((0, len(_TAPS), 2), np.int32), 1.0
        self._lattice = np.zeros((2, _LATTICE**2), f32)  # its last levels, and how each has changed
        self._beyond = np.zeros((2, 2 * _BEYOND), f32)  # its levels in this frame and the last
        self._gain, self.has_jumped = 1.0, False
        self._t = -math.inf

    def feed(self, frame: Frame) -> Strip | None:
        """None for a frame that is no later than the last."""
        elapsed_s, luma = frame.t - self._t, frame.luma
        self._t = frame.t
        if elapsed_s <= 0:
            return None
        if self._layout != luma.shape:
            self._layout, (height, width), (x1, y1, x2, y2) = luma.shape, luma.shape, self._line
            self._taps = _taps(self._line, height, width)
            length = math.hypot((x2 - x1) * width, (y2 - y1) * height)
            self._pitch = length / ALONG / CELL / max(width, height)
        cells, kept = np.empty((ACROSS, ALONG), f32), math.exp(-elapsed_s / _LIGHT_S)
        self._gain, beyond = _cut(
            luma, frame.full_range, self._taps, self._lattice, self._beyond, self._gain, kept, cells
        )
        has_jumped, self.has_jumped = self.has_jumped, False
        return Strip(frame.t, cells, self._pitch, beyond, has_jumped)


@for_any_plane(
    types.bool_,
    types.int32[:, :, ::1],
    types.float32[:, ::1],
    types.float32[:, ::1],
    types.float64,
    types.float64,
    types.float32[:, ::1],
)
@frame_kernel
def _cut(
    luma: np.ndarray,
    full_range: bool,
    taps: np.ndarray,
    lattice: np.ndarray,
    beyond: np.ndarray,
    gain: float,
    kept: float,
    cells: np.ndarray,
) -> tuple[float, float]:
    """Returns the gain that undoes recent changes of light, and the strip's `beyond`."""
    out, levels, ratios = span(cells, 0, 0, cells.size), lattice[0], lattice[1]
    for i in range(len(taps)):
        total = 0
        for tap in range(len(_TAPS)):
            total += luma[np.uint32(taps[i, tap, 1]), np.uint32(taps[i, tap, 0])]
        level = f32(total / len(_TAPS) if full_range else (total / len(_TAPS) - _VIDEO_BLACK) * _VIDEO_GAIN)
        point = i - len(out)
        if point < 0:
            out[i] = level
        elif point >= len(levels):
            beyond[0, point - len(levels)] = level
        else:
            level = max(level, f32(1))
            ratios[point], levels[point] = levels[point] / level if levels[point] else 1, level
    median = f32(np.inf)  # which a passing item hardly moves
    for ratio in ratios:
        below = np.int32(0)
        for i in range(len(ratios)):
            below = np.int32(below + (ratios[i] <= ratio))
        median = min(median, ratio) if below > len(ratios) // 2 else median
    gain = (gain * median) ** kept
    for i in range(len(out)):
        out[i] *= f32(gain)
    stirred = before = 0
    for i in range(2 * _BEYOND):
        stirred += abs(beyond[0, i] * median - beyond[1, i]) > _STIRRED
        beyond[1, i], before = beyond[0, i], stirred if i < _BEYOND else before
    return gain, 2 * min(before, stirred - before) / _BEYOND


def _taps(line: Line, height: int, width: int) -> np.ndarray:
    """(cells, lattice and points beyond; tap; x and y). What lies outside the picture repeats its edge."""
    size = np.array((width, height))
    start, end = np.reshape(line, (2, 2)) * size
    along = end - start
    across = np.array((along[1], -along[0])) / np.hypot(*along) * CELL * size.max()
    cells = _grid(start - across * ACROSS / 2, across, ACROSS, along / ALONG, ALONG)
    right, down = np.diag(size / _LATTICE)
    beyond = [
        _grid(first - across / 2, across, 1, along / _BEYOND, _BEYOND) for first in (start - along, end)
    ]
    points = np.hstack([cells, _grid(np.zeros(2), right, _LATTICE, down, _LATTICE), *beyond])
    return np.clip(points, 0, size - 1).swapaxes(0, 1).astype(np.int32, order="C")


def _grid(corner: np.ndarray, down: np.ndarray, rows: int, right: np.ndarray, columns: int) -> np.ndarray:
    """(tap, cell, x and y) for cells with sides `down` and `right`."""
    places = np.indices((rows, columns)).reshape(2, -1).T + 0.5 + _TAPS[:, None]
    return corner + places @ np.array((down, right))
