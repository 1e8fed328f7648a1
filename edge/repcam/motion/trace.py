"""The time-stamped motion measurements in which pixels end. All that follows is a function of a trace."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from repcam.motion.strip import Strip
from repcam.rect import Rect

CELL = 4
"""The side of a cell, in pixels of the shrunken picture."""

# The columns of `cells`. Directions run clockwise on the screen from "right".
ROW, COLUMN, DIRECTIONS, BRIGHTER, DARKER, CELL_COLUMNS = 0, 1, 2, 10, 11, 12
HEADINGS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))

# The columns of `moments`. Lengths are in units of the square root of the picture's area.
AREA, CENTROID_X, CENTROID_Y, VARIANCE_X, VARIANCE_Y, MOMENT_COLUMNS = 0, 1, 2, 3, 4, 5

Box = tuple[int, int, int, int]
"""The first row, first column, last row and last column of cells."""
EVERYWHERE: Box = (0, 0, 255, 255)


class Sample(NamedTuple):
    """What moved from `since` to `t`. A repeated frame has no duration and no cells."""

    since: float
    t: float
    grid: tuple[int, int]
    cells: np.ndarray
    moments: np.ndarray
    strip: Strip | None = None
    """For a zone with a line. It is a picture of sorts, so no trace keeps it."""


class Trace(NamedTuple):
    """Samples in a row. Sample i lasts from `times[i]` to `times[i + 1]`."""

    grid: tuple[int, int]
    """Rows and columns of cells in the picture."""
    times: np.ndarray
    """float64 (samples + 1)."""
    offsets: np.ndarray
    """int64 (samples + 1): where each sample's cells begin."""
    cells: np.ndarray
    """uint8 (cell, CELL_COLUMNS): counts of moving pixels, for the cells that have any."""
    moments: np.ndarray
    """float32 (samples, mask setting, MOMENT_COLUMNS): the papers' moments, if the recipe reads them."""

    @property
    def duration_s(self) -> float:
        return float(self.times[-1] - self.times[0])

    def between(self, start_s: float, end_s: float) -> "Trace":
        """The samples that end after `start_s` and by `end_s`."""
        first, last = self.times[1:].searchsorted((start_s, max(end_s, start_s)), "right")
        offsets = self.offsets[first : last + 1]
        cells = self.cells[offsets[0] : offsets[-1]]
        return Trace(
            self.grid, self.times[first : last + 1], offsets - offsets[0], cells, self.moments[first:last]
        )

    def samples(self) -> Iterator[Sample]:
        times, offsets = self.times.tolist(), self.offsets.tolist()
        for i, moments in enumerate(self.moments):
            yield Sample(times[i], times[i + 1], self.grid, self.cells[offsets[i] : offsets[i + 1]], moments)


def collect(samples: Iterable[Sample]) -> Trace:
    """Copies samples, whose arrays are only lent, into a trace."""
    grid, shape = (1, 1), (0, MOMENT_COLUMNS)
    times: list[float] = []
    offsets, cells, moments = [0], bytearray(), bytearray()
    for sample in samples:
        if not times:
            times, grid, shape = [sample.since], sample.grid, sample.moments.shape
        times.append(sample.t)
        offsets.append(offsets[-1] + len(sample.cells))
        cells += sample.cells.tobytes()
        moments += sample.moments.tobytes()
    return Trace(
        grid,
        np.array(times or [0.0]),
        np.array(offsets, np.int64),
        np.frombuffer(cells, np.uint8).reshape(-1, CELL_COLUMNS),
        np.frombuffer(moments, np.float32).reshape(len(offsets) - 1, *shape),
    )


def regrid(trace: Trace, view: Rect, grid: tuple[int, int], new_view: Rect) -> Trace:
    """As a zone with another view and grid would have measured it, roughly. A view is a part of the frame."""
    if (trace.grid, view) == (grid, new_view):
        return trace
    (corner, size), (new_corner, new_size) = (
        (np.array([one.top, one.left]), np.array([one.bottom - one.top, one.right - one.left]) / cells)
        for one, cells in ((view, trace.grid), (new_view, grid))
    )
    places = np.floor((corner + (trace.cells[:, :DIRECTIONS] + 0.5) * size - new_corner) / new_size)
    inside = np.flatnonzero(((places >= 0) & (places < grid)).all(axis=1))
    counts = np.minimum(np.round(trace.cells[:, DIRECTIONS:] * (size / new_size).prod()), 127)
    cells = np.hstack([places, counts])[inside].astype(np.uint8)
    return trace._replace(grid=grid, cells=cells, offsets=inside.searchsorted(trace.offsets))


class RecentTrace:
    """The newest samples of an endless stream, in constant memory."""

    _SAMPLES = 2048
    _CELLS = 1 << 17

    def __init__(self, first: Sample) -> None:
        # Buffers are twice what is promised: when one fills, its newer half moves to the front.
        self._all = Trace(
            first.grid,
            np.full(2 * self._SAMPLES + 1, first.since),
            np.zeros(2 * self._SAMPLES + 1, np.int64),
            np.zeros((2 * self._CELLS, CELL_COLUMNS), np.uint8),
            np.zeros((2 * self._SAMPLES, *first.moments.shape), np.float32),
        )
        self._samples = self._cells = 0

    def add(self, sample: Sample) -> None:
        _, times, offsets, cells, moments = self._all
        size = len(sample.cells)
        if self._samples == len(moments) or self._cells + size > len(cells):
            self._drop_oldest()
        if size:
            cells[self._cells : self._cells + size] = sample.cells
            self._cells += size
        if moments.size:
            moments[self._samples] = sample.moments
        self._samples += 1
        times[self._samples], offsets[self._samples] = sample.t, self._cells

    @property
    def trace(self) -> Trace:
        """A view, good until the next `add`."""
        grid, times, offsets, cells, moments = self._all
        n = self._samples
        return Trace(grid, times[: n + 1], offsets[: n + 1], cells[: self._cells], moments[:n])

    def _drop_oldest(self) -> None:
        _, times, offsets, cells, moments = self._all
        n = self._samples
        first = max(n - self._SAMPLES, int(offsets[: n + 1].searchsorted(self._cells - self._CELLS)))
        skipped = int(offsets[first])
        self._samples, self._cells = n - first, self._cells - skipped
        times[: n - first + 1] = times[first : n + 1]
        offsets[: n - first + 1] = offsets[first : n + 1] - skipped
        moments[: n - first] = moments[first:n]
        cells[: self._cells] = cells[skipped : skipped + self._cells]
