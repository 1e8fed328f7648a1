"""Tells a worker who leaves from something that arrives. Either makes the place of the work look strange."""

from collections import deque

import numpy as np

from repcam.view.tiles import CENTRES

_BEFORE_S, _AFTER_S = 1.5, 6.0
_FARTHER = 0.08  # of the picture
_LEAST_TILES = 3


class Departure:
    """It goes by where the picture stirs: ever nearer to the place, or ever farther from it."""

    def __init__(self) -> None:
        self.centre = np.full(2, 0.5)
        """Of the place, as down and across."""
        self._stirred: deque[tuple[float, np.ndarray]] = deque(maxlen=32)

    def look(self, t: float, stirred: np.ndarray) -> None:
        self._stirred.append((t, stirred))

    def is_under_way(self, since_t: float) -> bool:
        """`since_t` is when the place became strange."""
        before, after = list[float](), list[float]()
        for t, stirred in self._stirred:
            if since_t - _BEFORE_S <= t <= since_t + _AFTER_S and np.count_nonzero(stirred) >= _LEAST_TILES:
                apart = float(np.linalg.norm(CENTRES[:, stirred].mean(axis=1) - self.centre))
                (before if t <= since_t else after).append(apart)
        return bool(before and after) and after[-1] > max(before) + _FARTHER
