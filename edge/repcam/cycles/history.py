"""Running totals of motion on a coarse lattice, at a steady tick.

Because they are totals, the motion over any stretch of time is one subtraction, so one history serves every
cadence. They are integers that may wrap, so they are as exact after a year as after a minute.
"""

import numpy as np

from repcam.jit.kernels import frame_kernel, inlined
from repcam.motion.directions import flow
from repcam.motion.lanes import copy, i32, span
from repcam.motion.trace import BRIGHTER, CELL_COLUMNS, COLUMN, DARKER, ROW, Sample

TICK_HZ = 30
TICKS = 1280  # over three of the slowest cycles
SPACING = 4
"""Cells from one node of the lattice to the next. A cell is shared among the four nodes around it."""

# A node's channels. The change of brightness still repeats where motion is too fast to show a direction.
RIGHT, DOWN, LIGHT, AREA, CHANNELS = 0, 1, 2, 3, 4
_LIGHT_WEIGHT = 3  # against 10 for flow
LIGHT_SHARE = _LIGHT_WEIGHT / 10
"""LIGHT over AREA, where every pixel got brighter."""
PIXEL = 10 * SPACING * SPACING
"""What one moving pixel adds to AREA."""


class History:
    def __init__(self, first: Sample) -> None:
        self.shape = ((first.grid[0] - 1) // SPACING + 2, (first.grid[1] - 1) // SPACING + 2)
        self.nodes = self.shape[0] * self.shape[1]
        self.totals = np.zeros((TICKS + 2, CHANNELS * self.nodes), np.int32)
        """Row `tick % TICKS` holds (node, channel) up to that tick. The last two rows are for `_deposit`."""
        self._origin_s = first.since
        self.tick = 0

    def add(self, sample: Sample) -> None:
        since, until = self.ticks(sample.since), self.ticks(sample.t)
        self.tick = _deposit(sample.cells, since, until, self.tick, self.shape[1], self.totals)

    def seconds(self, tick: float) -> float:
        return self._origin_s + tick / TICK_HZ

    def ticks(self, seconds: float) -> float:
        return (seconds - self._origin_s) * TICK_HZ

    def moved(self, ticks: int) -> float:
        """Moving pixels in the whole picture over the last ticks."""
        return _moved(self.totals, self.tick, ticks) / PIXEL

    def area(self, since: float, until: float) -> np.ndarray:
        """Moving pixels at each node over these ticks."""
        first, last = self.totals[int(since) % TICKS], self.totals[int(until) % TICKS]
        return (last[AREA::CHANNELS] - first[AREA::CHANNELS]) / PIXEL


@inlined
def at(totals: np.ndarray, tick: int) -> np.ndarray:
    return span(totals, tick % TICKS, 0, totals.shape[1])


@frame_kernel
def _moved(totals: np.ndarray, tick: int, ticks: int) -> int:
    late, early, total = at(totals, tick), at(totals, tick - ticks), 0
    for j in range(AREA, len(late), CHANNELS):
        total += i32(late[j] - early[j])
    return total


@frame_kernel
def _deposit(
    cells: np.ndarray, since: float, until: float, tick: int, columns: int, totals: np.ndarray
) -> int:
    """Spreads a sample evenly over the ticks that it spans, and returns the last whole one."""
    size = totals.shape[1]
    total, step = span(totals, TICKS, 0, size), span(totals, TICKS + 1, 0, size)
    step[:] = 0
    for i in range(len(cells)):
        cell = span(cells, i, 0, CELL_COLUMNS)
        right, down = flow(cell)
        brighter, darker = np.int64(cell[BRIGHTER]), np.int64(cell[DARKER])
        values = (
            i32(right),
            i32(down),
            i32(_LIGHT_WEIGHT * (brighter - darker)),
            i32(10 * (brighter + darker)),
        )
        row, lower = divmod(np.int64(cell[ROW]), SPACING)
        column, further = divmod(np.int64(cell[COLUMN]), SPACING)
        for side in range(2):
            pair = span(totals, TICKS + 1, ((row + side) * columns + column) * CHANNELS, 2 * CHANNELS)
            share = lower if side else SPACING - lower
            for channel in range(CHANNELS):
                pair[channel] += i32(share * (SPACING - further)) * values[channel]
                pair[CHANNELS + channel] += i32(share * further) * values[channel]
    last = max(int(until + 1e-6), tick)
    for k in range(max(tick, last - TICKS) + 1, last + 1):
        copy(total, at(totals, k))
        if len(cells):
            part, out = np.float32(min(max((k - since) / max(until - since, 1e-6), 0.0), 1.0)), at(totals, k)
            for j in range(size):
                out[j] = i32(out[j] + i32(part * np.float32(step[j])))
    for j in range(size):
        total[j] = i32(total[j] + step[j])
    return last
