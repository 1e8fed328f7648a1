"""Tells a worker who leaves from something that arrives. Either makes the place of the work look strange."""

from collections import deque

import numpy as np

from repcam.view.tiles import CENTRES

_WITHIN_S = 6.0
_STEP, _FARTHER = 0.3, 0.1  # of the picture: the most from look to look, and the least in all
_LEAST_TILES = 3


class Departure:
    """It goes by where the picture stirs: ever nearer to the place, or ever farther from it."""

    def __init__(self) -> None:
        self.centre = np.full(2, 0.5)
        """Of the place, as down and across."""
        self._stirred: deque[tuple[float, np.ndarray]] = deque(maxlen=32)

    def look(self, t: float, stirred: np.ndarray) -> None:
        self._stirred.append((t, stirred))

    def is_under_way(self, since_t: float, now_t: float) -> bool:
        """`since_t` is when the place became strange."""
        if now_t - since_t > _WITHIN_S:
            return False
        before = self._reach([tiles for t, tiles in reversed(self._stirred) if 0 <= since_t - t < _WITHIN_S])
        after = self._reach([tiles for t, tiles in self._stirred if 0 < t - since_t < _WITHIN_S])
        return bool(before and after) and after[-1] > max(before) + _FARTHER

    def _reach(self, looks: list[np.ndarray]) -> list[float]:
        """How far from the place the stir is at each look, followed from there."""
        at, found = self.centre, []
        for stirred in looks:
            near = (tiles := CENTRES[:, stirred])[:, np.linalg.norm(tiles.T - at, axis=1) < _STEP]
            if near.shape[1] < _LEAST_TILES:
                continue
            found.append(float(np.linalg.norm((at := near.mean(axis=1)) - self.centre)))
        return found
