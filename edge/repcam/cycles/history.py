"""Running totals of motion on the lattice, as a pyramid over time.

Only frames in which something moved are kept, so stillness takes no room. A *position* counts those frames,
and may be a fraction. Level 0 has the totals after each of the last frames, level 1 after every second one,
and so on, so memory is the same for any cycle. The motion between two positions is one subtraction. Totals
are integers that may wrap, and are as exact after a year as after a minute.
"""

import numpy as np

from repcam.cycles.lattice import CHANNELS, PIXEL, SPACING, Lattice
from repcam.kernels import frame_kernel, helper
from repcam.motion.directions import flow
from repcam.motion.lanes import copy, f32, i32, span
from repcam.motion.trace import BRIGHTER, CELL_COLUMNS, COLUMN, DARKER, ROW

RING = 256
"""Entries that a level keeps. Entry i is in row `level * RING + i % RING`."""
_TIMED = 4096


class History:
    def __init__(self, lattice: Lattice, levels: int, began_t: float) -> None:
        self.lattice, self.levels, self.began_t = lattice, levels, began_t
        self.totals = np.zeros((levels * RING, CHANNELS * lattice.nodes), np.int32)
        self.times = np.tile([began_t, 0.0], (levels * RING, 1))
        """When each entry's frame ended, and how long it lasted."""
        self.frames = np.zeros((_TIMED, 2))
        """When each of the last frames began and ended, which the upper levels forget."""
        self.frame = 0
        """The newest position."""

    @property
    def frame_s(self) -> float:
        """How long the last few frames have lasted."""
        return sorted(self.times.item((self.frame - back) % RING, 1) for back in range(5))[2]

    def earliest(self, frames: float) -> float:
        """The position from which a cycle of so many frames is still kept in eight entries or more."""
        level = min(max(int(frames).bit_length() - 4, 0), self.levels - 1)
        return max(self.frame - (RING - 2 << level), 0)

    def motion(self, edges: np.ndarray) -> np.ndarray:
        """From (..., edge) positions to (..., edge - 1, channel, node): the pixels that moved in between."""
        steps = np.empty((*edges.shape[:-1], edges.shape[-1] - 1, CHANNELS, self.lattice.nodes), np.float32)
        rows = np.ascontiguousarray(edges, float).reshape(-1, edges.shape[-1])
        _motion(self.totals, self.frame, rows, steps.reshape(-1, self.totals.shape[1]))
        return steps

    def seconds(self, positions: np.ndarray) -> np.ndarray:
        times = np.array(positions, float).ravel()
        _seconds(self.times, self.frame, times)
        return times.reshape(positions.shape)


@helper
def deposit(
    cells: np.ndarray, since: float, t: float, frame: int, columns: int, totals: np.ndarray, times: np.ndarray
) -> None:
    size = totals.shape[1]
    new = span(totals, frame % RING, 0, size)
    copy(span(totals, (frame - 1) % RING, 0, size), new)
    for i in range(len(cells)):
        cell = span(cells, i, 0, CELL_COLUMNS)
        right, down = flow(cell)
        brighter, darker = np.int64(cell[BRIGHTER]), np.int64(cell[DARKER])
        values = (right, down, 10 * (brighter - darker), 10 * (brighter + darker))
        row, lower = divmod(np.int64(cell[ROW]), SPACING)
        column, further = divmod(np.int64(cell[COLUMN]), SPACING)
        for channel in range(CHANNELS):
            near = span(
                totals, frame % RING, size // CHANNELS * channel + row * columns + column, columns + 2
            )
            above, below = (SPACING - lower) * values[channel], lower * values[channel]
            near[0] += above * (SPACING - further)
            near[1] += above * further
            near[np.uint32(columns)] += below * (SPACING - further)
            near[np.uint32(columns + 1)] += below * further
    for level in range(len(times) // RING):
        if frame % (1 << level):
            break
        entry = level * RING + (frame >> level) % RING
        copy(new, span(totals, entry, 0, size))
        times[entry, 0], times[entry, 1] = t, t - since


@helper
def locate(position: float, frame: int, levels: int) -> tuple[int, int, float, int]:
    """At the finest level that has it: the rows before and after, its share of the way, and the level."""
    level = 0
    while level < levels - 1 and (frame >> level) - (int(position) >> level) >= RING:
        level += 1
    entry = int(position) >> level
    share = position / (1 << level) - entry
    return level * RING + entry % RING, level * RING + (entry + 1) % RING, share, level


@helper
def motion_between(totals: np.ndarray, frame: int, first: float, last: float, out: np.ndarray) -> None:
    a, after_a, into_a, _ = locate(first, frame, len(totals) // RING)
    b, after_b, into_b, _ = locate(last, frame, len(totals) // RING)
    for j in range(len(out)):
        whole = f32(i32(totals[b, j] - totals[a, j]))
        head = f32(into_a) * f32(i32(totals[after_a, j] - totals[a, j]))
        tail = f32(into_b) * f32(i32(totals[after_b, j] - totals[b, j]))
        out[j] = (whole - head + tail) * f32(1 / PIXEL)


@helper
def time_at(times: np.ndarray, frame: int, position: float) -> float:
    """A rest between two frames lies just after the whole position between them."""
    before, after, share, level = locate(position, frame, len(times) // RING)
    moving_s = min(times[after, 0] - times[before, 0], times[after, 1] * (1 << level))
    return times[after, 0] - (1 - share) * moving_s if share else times[before, 0]


@frame_kernel
def _motion(totals: np.ndarray, frame: int, edges: np.ndarray, out: np.ndarray) -> None:
    steps = edges.shape[1] - 1
    for i in range(len(out)):
        row, k = divmod(i, steps)
        motion_between(totals, frame, edges[row, k], edges[row, k + 1], span(out, i, 0, out.shape[1]))


@frame_kernel
def _seconds(times: np.ndarray, frame: int, positions: np.ndarray) -> None:
    for i in range(len(positions)):
        positions[i] = time_at(times, frame, positions[i])
