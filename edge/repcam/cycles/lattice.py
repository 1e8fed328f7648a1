"""The coarse grid of nodes on which motion is summed. A cell is shared among the four nodes around it."""

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.kernels import frame_kernel
from repcam.motion.lanes import dot, f32, span
from repcam.motion.trace import Box
from repcam.rect import Rect

SPACING = 4
"""Cells from one node to the next."""
RIGHT, DOWN, LIGHT, AREA, CHANNELS = 0, 1, 2, 3, 4
"""Normal flow, the change of brightness, and moving pixels. A row of motion is (channel, node)."""
PIXEL = 10 * SPACING * SPACING
"""What one moving pixel adds to the history's totals."""
POOLS = 32

_NEIGHBOUR = 0.4


class Lattice:
    def __init__(self, grid: tuple[int, int], watched: Rect) -> None:
        """`watched` is the part of the grid in which anything can move."""
        rows, self.columns = ((cells - 1) // SPACING + 2 for cells in grid)
        self.grid, self.watched = grid, watched
        self.nodes = -(-rows * self.columns // 8) * 8  # whole vectors
        self.y, self.x = y, x = np.array(np.divmod(np.arange(self.nodes), self.columns), np.float32)
        across, down = (np.maximum(1 - (1 - _NEIGHBOUR) * abs(v[:, None] - v), 0) for v in (x, y))
        self.blur: np.ndarray = across * down
        """(node, node)."""
        left, top, right, bottom = np.array(watched) * np.tile(grid[::-1], 2) / SPACING
        self.border: np.ndarray = np.minimum.reduce([x - left, y - top, right - x, bottom - y]) < 0.6
        wide = int(np.clip(round(np.sqrt(POOLS * (right - left) / (bottom - top))), 1, POOLS))
        pools = _bells(y, top, bottom, POOLS // wide)[:, :, None] * _bells(x, left, right, wide)[:, None]
        self.pools = np.zeros((self.nodes, POOLS), np.float32)
        """Wide, overlapping patches. Cycles are compared in these, so that they may stray a little."""
        self.pools[:, : pools[0].size] = pools.reshape(self.nodes, -1)

    def halo(self, area: np.ndarray) -> np.ndarray:
        """From 0 to 1: the nodes that a mover of this area covers, and those beside them."""
        spread_out(self.blur, area, halo := np.empty_like(area))
        return halo

    def at(self, values: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
        """Values by node, between the nodes at these fractions of the grid."""
        y, x = down[:, None] * self.grid[0] / SPACING, across[:, None] * self.grid[1] / SPACING
        return np.asarray(((1 - abs(y - self.y)).clip(0) * (1 - abs(x - self.x)).clip(0)) @ values)

    def box(self, area: np.ndarray) -> Box:
        busy = area >= tuned.FAINT * area.max()
        y, x = self.y[busy] * SPACING, self.x[busy] * SPACING
        return int(y.min()) - SPACING, int(x.min()) - SPACING, int(y.max()) + SPACING, int(x.max()) + SPACING


@frame_kernel
def spread_out(blur: np.ndarray, area: np.ndarray, halo: np.ndarray) -> None:
    most = f32(0)
    for i in range(len(area)):
        most = max(most, area[i])
    for i in range(len(area)):
        halo[i] = min(dot(span(blur, i, 0, len(area)), area) / (tuned.FAINT * most + 1e-6), 1)


def _bells(places: np.ndarray, first: float, last: float, count: int) -> np.ndarray:
    """(place, bell): Gaussians, spread evenly from `first` to `last`."""
    apart = (last - first) / count
    bells = np.exp(
        -0.5
        * ((places[:, None] - first - apart * (np.arange(count) + 0.5)) / (tuned.POOLING * max(apart, 1)))
        ** 2
    )
    return bells * (bells > 1e-3)  # tiny numbers are slow to multiply
