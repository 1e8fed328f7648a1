"""Cuts a small patch along and across a counting line out of each frame.

Each cell is the mean of four pixels, fetched through a table that is made once for a size of frame, so the
cost depends neither on that size nor on the line's angle. A coarse lattice over the whole picture tells how
the light has just changed, and the patch is scaled to undo that.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from repcam.sources.frame import Frame

ALONG = 32
ACROSS = 25
ON_LINE = ACROSS // 2
CELL = 0.01
"""A cell's size across the line, as a share of the picture's longer side."""

_TAPS = np.array([(-3, -1), (-1, 3), (1, -3), (3, 1)]) / 8  # a rotated grid: four places on each axis
_LATTICE = 11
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


class StripMeter:
    def __init__(self, line: Line) -> None:
        if tuple(line[:2]) == tuple(line[2:]):
            raise ValueError(f"a line needs two different ends, not {line}")
        self._line = line
        self._layout: tuple[int, ...] = ()
        self._offsets = np.empty(0, np.intp)
        self._pitch = 1.0
        self._mean = np.full(len(_TAPS), 1 / len(_TAPS), np.float32)
        self._lattice: np.ndarray | None = None
        self._gain = 1.0
        self._t = -math.inf

    def feed(self, frame: Frame) -> Strip | None:
        """None for a frame that is no later than the last."""
        elapsed_s, luma = frame.t - self._t, frame.luma
        self._t = frame.t
        if elapsed_s <= 0:
            return None
        (height, width), stride = luma.shape, luma.strides[0]
        if stride < width or luma.strides[1] != 1:
            luma, stride = luma.copy(), width
        if self._layout != (height, width, stride):
            self._layout = height, width, stride
            self._offsets = _offsets(self._line, height, width, stride)
            x1, y1, x2, y2 = self._line
            self._pitch = (
                math.hypot((x2 - x1) * width, (y2 - y1) * height) / ALONG / CELL / max(width, height)
            )
        flat = luma.ravel() if stride == width else as_strided(luma, ((height - 1) * stride + width,), (1,))
        levels = self._mean.dot(flat.take(self._offsets).astype(np.float32))
        if not frame.full_range:
            levels -= _VIDEO_BLACK
            levels *= _VIDEO_GAIN
        cells = levels[: ACROSS * ALONG].reshape(ACROSS, ALONG)
        return Strip(frame.t, cells * self._steady(levels[ACROSS * ALONG :], elapsed_s), self._pitch)

    def _steady(self, lattice: np.ndarray, elapsed_s: float) -> float:
        """The gain that undoes recent changes of light. A passing item hardly moves the median ratio."""
        lattice = np.maximum(lattice, 1)
        ratios = (lattice if self._lattice is None else self._lattice) / lattice
        ratios.sort()
        self._lattice = lattice
        self._gain = (self._gain * float(ratios[len(ratios) // 2])) ** math.exp(-elapsed_s / _LIGHT_S)
        return self._gain


def _offsets(line: Line, height: int, width: int, stride: int) -> np.ndarray:
    """(tap, the cells and then the lattice). What lies outside the picture repeats its edge."""
    size = np.array((width, height))
    start, end = np.reshape(line, (2, 2)) * size
    along = end - start
    across = np.array((along[1], -along[0])) / np.hypot(*along) * CELL * size.max()
    cells = _grid(start - across * ACROSS / 2, across, ACROSS, along / ALONG, ALONG)
    right, down = np.diag(size / _LATTICE)
    points = np.hstack([cells, _grid(np.zeros(2), right, _LATTICE, down, _LATTICE)])
    return np.clip(points, 0, size - 1).astype(np.intp) @ np.array((1, stride))


def _grid(corner: np.ndarray, down: np.ndarray, rows: int, right: np.ndarray, columns: int) -> np.ndarray:
    """(tap, cell, x and y) for cells with sides `down` and `right`."""
    places = np.indices((rows, columns)).reshape(2, -1).T + 0.5 + _TAPS[:, None]
    return corner + places @ np.array((down, right))
