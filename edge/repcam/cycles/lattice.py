"""The coarse grid of nodes on which motion is summed. A cell is shared among the four nodes around it."""

import numpy as np

from repcam.motion.trace import Box
from repcam.sources.frame import Rect

SPACING = 4
"""Cells from one node to the next."""
RIGHT, DOWN, LIGHT, AREA, CHANNELS = 0, 1, 2, 3, 4
"""Normal flow, the change of brightness, and moving pixels. A row of motion is (channel, node), flattened."""
PIXEL = 10 * SPACING * SPACING
"""What one moving pixel adds to a row."""

_NEIGHBOUR = 0.4
_FAINT = 0.08  # of the busiest node


class Lattice:
    def __init__(self, grid: tuple[int, int], watched: Rect) -> None:
        """`watched` is the part of the grid in which anything can move."""
        rows, self.columns = ((cells - 1) // SPACING + 2 for cells in grid)
        self.nodes = -(-rows * self.columns // 8) * 8  # whole vectors
        self.y, self.x = np.array(np.divmod(np.arange(self.nodes), self.columns), np.float32)
        across, down = (np.maximum(1 - (1 - _NEIGHBOUR) * abs(v[:, None] - v), 0) for v in (self.x, self.y))
        self.blur: np.ndarray = across * down
        """(node, node)."""
        left, top, right, bottom = np.array(watched) * np.tile(grid[::-1], 2) / SPACING
        inset = np.minimum.reduce([self.x - left, self.y - top, right - self.x, bottom - self.y])
        self.border: np.ndarray = inset < 0.6

    def halo(self, area: np.ndarray) -> np.ndarray:
        """From 0 to 1: the nodes that a mover of this area covers, and those beside them."""
        return np.minimum(self.blur @ area / (0.3 * area.max() + 1e-6), 1)

    def box(self, area: np.ndarray) -> Box:
        busy = area >= _FAINT * area.max()
        y, x = self.y[busy] * SPACING, self.x[busy] * SPACING
        return int(y.min()) - SPACING, int(x.min()) - SPACING, int(y.max()) + SPACING, int(x.max()) + SPACING
