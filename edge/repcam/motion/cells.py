"""The trace's `cells` channel: the whole way from a luma plane to counts of moving pixels."""

from collections.abc import Sequence

import numpy as np

from repcam.kernels import frame_kernel, helper
from repcam.motion.blobs import BLOB_COLUMNS, BORDER, filter_blobs
from repcam.motion.directions import confirm, gather, mark, settle
from repcam.motion.lanes import copy, span
from repcam.motion.shrink import shrink, shrink_factor, soften
from repcam.motion.steady import find_shake, measure_change, relight, warp
from repcam.motion.trace import CELL, CELL_COLUMNS
from repcam.rect import Rect

WORKING_PIXELS = 160 * 120
THRESHOLD = 8
"""Levels of change that count as motion in a clean picture."""
_NOISE_FACTOR = 3  # the threshold rises to this many times the typical tile's mean change
_SEARCH_ABOVE = 2.5  # mean change beyond which the view may have jumped by whole pixels
_SHAKY, _SHAKE_MEMORY = 0.06, 32  # a camera is shaky if it moved in this share of about that many frames
_RELIGHT_ABOVE = 2.0  # mean change beyond which the light may have changed
_UNRELIT = 0.3  # of a change of light, that may be left where highlights clip or its colour differs
_EAGER_EVERY = 7  # frames: a worker is tall too, and looking for a shake costs as much as the whole mask
_UPHEAVAL, _TORN_FRAMES = 3.0, 2  # mean change out of calm, and the frames for which it is passed over
_NO_SHAKE = np.zeros(4)
_SMALLEST = 2 * CELL

_SMALL, _SCRATCH, _NOW, _REFERENCE, _WATCHED, _CODES, _MASK = range(7)


class CellMeter:
    """Measures pictures of one size. It owns every buffer, so a frame allocates nothing."""

    def __init__(self, height: int, width: int, ignore: Sequence[Rect] = ()) -> None:
        self._factor = max(
            shrink_factor(height, width, WORKING_PIXELS), -(-max(height, width) // (255 * CELL))
        )
        rows, columns = height // self._factor // CELL, width // self._factor // CELL
        self._blind = min(rows, columns) * CELL < _SMALLEST
        self.grid = (max(rows, 1), max(columns, 1))
        self._planes = np.zeros((7, rows * CELL, columns * CELL), np.uint8)
        self._planes[_WATCHED, 2:-2, 2:-2] = 255
        for area in ignore:
            down, across = area.slices(height // self._factor, width // self._factor)
            # The blur spreads change by a pixel.
            self._planes[
                _WATCHED, max(down.start - 1, 0) : down.stop + 1, max(across.start - 1, 0) : across.stop + 1
            ] = 0
        self._sums = np.zeros((3, max(width, 256)), np.uint16)
        self._cells = np.zeros((rows * columns, CELL_COLUMNS), np.uint8)
        self._grids = np.zeros((2, rows + 2 * BORDER, columns + 2 * BORDER), np.int32)
        self._work = np.zeros((rows * columns + 1, BLOB_COLUMNS + 2), np.int32)
        self._no_cells, self._is_still = self._cells[:0], True
        self._frame, self._patience = 100, 0
        self._fresh = True
        self._unsteady = 0.0

    def measure(self, luma: np.ndarray, full_range: bool) -> np.ndarray:
        """The cells that moved since the last picture, lent until the next call."""
        if self._blind:
            return self._no_cells
        planes = self._planes
        shrink(luma, self._factor, self._sums[0], planes[_SMALL])
        noise, widespread = _prepare(
            planes, full_range, self._fresh, self._frame % _EAGER_EVERY == 0, self._sums
        )
        # A torn frame would leave its mark on the reference for many more, so a sudden upheaval must last.
        if noise > _UPHEAVAL and self._patience:
            self._patience, self._is_still = self._patience - 1, True
            return self._no_cells
        self._patience = _TORN_FRAMES if noise < _UPHEAVAL / 3 else 0
        self._fresh, shaken = False, False
        lately = self._unsteady > _SHAKY
        if widespread or lately:
            shake = find_shake(planes[_NOW], planes[_REFERENCE], noise > _SEARCH_ABOVE, lately)
            noise, shaken = _follow(planes, shake, noise, self._sums)
        elif noise > _RELIGHT_ABOVE:
            noise = _follow(planes, _NO_SHAKE, noise, self._sums)[0]
        self._unsteady += (shaken - self._unsteady) / _SHAKE_MEMORY
        self._frame = self._frame + 1 & 0x7FFFFFFF
        count = _count(planes, noise, shaken, lately, self._frame, self._cells, self._grids, self._work)
        self._is_still = count < 0
        return self._no_cells if self._is_still else self._cells[:count]

    def forget(self) -> None:
        """The next picture is not to be compared with the last."""
        self._fresh = True

    @property
    def mask(self) -> np.ndarray:
        return self._planes[_MASK] > 255 * self._is_still if not self._blind else np.zeros((1, 1), bool)


@frame_kernel
def _prepare(
    planes: np.ndarray, full_range: bool, fresh: bool, eager: bool, sums: np.ndarray
) -> tuple[float, bool]:
    now, reference = planes[_NOW], planes[_REFERENCE]
    soften(planes[_SMALL], full_range, planes[_SCRATCH], now)
    if fresh:
        _copy_plane(now, reference)
    return measure_change(now, reference, THRESHOLD - 2, eager, sums)


def _follow(planes: np.ndarray, shake: np.ndarray, change: float, sums: np.ndarray) -> tuple[float, bool]:
    now, reference = planes[_NOW], planes[_REFERENCE]
    shaken = bool(shake[0] or shake[1])
    if shaken:
        warp(reference, shake, now, planes[_SCRATCH])
        reference[:] = planes[_SCRATCH]
    relight(reference, now)
    noise = measure_change(now, reference, THRESHOLD, False, sums)[0]
    return noise if shaken else max(noise, _UNRELIT * change), shaken


@frame_kernel
def _count(
    planes: np.ndarray,
    noise: float,
    shaken: bool,
    shaky: bool,
    frame: int,
    cells: np.ndarray,
    grids: np.ndarray,
    work: np.ndarray,
) -> int:
    """How many cells moved, or -1 if the picture is so still that no mask was made."""
    now, reference = planes[_NOW], planes[_REFERENCE]
    threshold = min(max(THRESHOLD, int(_NOISE_FACTOR * (noise + 1))), 60)
    if not shaken and settle(now, reference, threshold):
        return -1
    # A shaky camera that seems to stand still may well have moved a little.
    mark(now, reference, threshold, shaky and not shaken, planes[_WATCHED], planes[_CODES])
    confirm(planes[_CODES], now, reference, planes[_MASK])
    if shaken:  # warping the same reference again and again would blur it
        _copy_plane(now, reference)
    return filter_blobs(cells[: gather(planes[_MASK], cells)], frame, grids, work)


@helper
def _copy_plane(source: np.ndarray, target: np.ndarray) -> None:
    copy(span(source, 0, 0, source.size), span(target, 0, 0, source.size))
