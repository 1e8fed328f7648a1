"""Running totals of motion on the lattice, as a pyramid over time.

Level 0 has an entry for each frame in which anything moved, so stillness takes no room. Each higher level has
the mean of two entries below, and the same length, so memory is constant whatever the cycle. Because they are
totals, the motion between two entries is one subtraction. They are integers that may wrap, and are as exact
after a year as after a minute.
"""

import numpy as np

from repcam.cycles.lattice import CHANNELS, SPACING, Lattice
from repcam.jit.kernels import frame_kernel
from repcam.motion.directions import flow
from repcam.motion.lanes import i32, span
from repcam.motion.trace import BRIGHTER, CELL_COLUMNS, COLUMN, DARKER, ROW, Sample

RING = 256
"""Entries that a level keeps. Entry i is in row `i % RING`."""


class History:
    def __init__(self, lattice: Lattice, levels: int, began_t: float) -> None:
        self.lattice, self.began_t = lattice, began_t
        self._totals = np.zeros((levels * RING, CHANNELS * lattice.nodes), np.int32)
        self._times = np.full(levels * RING, began_t)
        self.totals, self.times = np.split(self._totals, levels), np.split(self._times, levels)
        self.frame = 0
        self.frame_s = 0.0
        """How long the last few have lasted."""

    def add(self, sample: Sample) -> None:
        self.frame += 1
        self.frame_s += (min(sample.t - sample.since, 1) - self.frame_s) / min(self.frame, 3)
        _deposit(sample.cells, sample.t, self.frame, self.lattice.columns, self._totals, self._times)

    def last(self, level: int) -> int:
        """The newest entry."""
        return (self.frame + 1 >> level) - 1

    def steps(self, level: int, count: int) -> np.ndarray:
        """float32 (count, row): the motion into each of the newest entries."""
        last = self.last(level)
        totals = self.totals[level][np.maximum(np.arange(last - count, last + 1), 0) % RING]
        return (totals[1:] - totals[:-1]).astype(np.float32)


@frame_kernel
def _deposit(
    cells: np.ndarray, t: float, entry: int, columns: int, totals: np.ndarray, times: np.ndarray
) -> None:
    size = totals.shape[1]
    old, new = span(totals, (entry - 1) % RING, 0, size), span(totals, entry % RING, 0, size)
    for j in range(size):
        new[j] = old[j]
    for i in range(len(cells)):
        cell = span(cells, i, 0, CELL_COLUMNS)
        right, down = flow(cell)
        brighter, darker = np.int64(cell[BRIGHTER]), np.int64(cell[DARKER])
        values = (right, down, 10 * (brighter - darker), 10 * (brighter + darker))
        row, lower = divmod(np.int64(cell[ROW]), SPACING)
        column, further = divmod(np.int64(cell[COLUMN]), SPACING)
        for channel in range(CHANNELS):
            near = span(
                totals, entry % RING, size // CHANNELS * channel + row * columns + column, columns + 2
            )
            above, below = (SPACING - lower) * values[channel], lower * values[channel]
            near[0] += above * (SPACING - further)
            near[1] += above * further
            near[np.uint32(columns)] += below * (SPACING - further)
            near[np.uint32(columns + 1)] += below * further
    times[entry % RING] = t
    for level in range(RING, len(times), RING):
        if not entry & 1:
            break
        first, second = level - RING + (entry - 1) % RING, level - RING + entry % RING
        entry >>= 1
        early, late = span(totals, first, 0, size), span(totals, second, 0, size)
        mean = span(totals, level + entry % RING, 0, size)
        for j in range(size):
            mean[j] = i32(early[j] + i32(i32(late[j] - early[j]) >> 1))
        times[level + entry % RING] = (times[first] + times[second]) / 2
